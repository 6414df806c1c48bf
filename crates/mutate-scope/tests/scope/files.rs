//! Which files and lines count as changed.

use mutate_core::Tree;
use mutate_scope::Selection;

use crate::folder::{FIVE_LINES, Folder, lines, notices};

#[test]
fn committed_staged_unstaged_and_untracked_lines_are_in_scope() {
    let repo = Folder::on_branch();
    repo.commit("lib.rs", "ONE\ntwo\nthree\nfour\nfive\n");
    repo.write("lib.rs", "ONE\ntwo\nTHREE\nfour\nfive\n").git("add lib.rs");
    repo.write("lib.rs", "ONE\ntwo\nTHREE\nfour\nFIVE\n").write("new dir/é.rs", "a\n");
    assert_eq!(lines(&repo.since("main")), "lib.rs:1,3,5 new dir/é.rs");

    repo.write("lib.rs", FIVE_LINES);
    assert_eq!(lines(&repo.since("main")), "new dir/é.rs", "an edit that was undone");
}

#[test]
fn edit_that_git_is_told_to_overlook_is_in_scope() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = Folder::on_branch();
        repo.git(&format!("update-index {flag} lib.rs"));
        repo.write("lib.rs", FIVE_LINES.replace("two", "TWO"));
        assert_eq!(lines(&repo.since("main")), "lib.rs:2");
    }
}

#[test]
fn files_that_only_lost_lines_are_named_apart() {
    let repo = Folder::on_main();
    repo.commit("gone.rs", "a\n");
    repo.write("lib.rs", "one\nfive\n").shell("rm gone.rs");
    assert_eq!(lines(&repo.since("main")), "-gone.rs -lib.rs");
}

#[test]
fn renamed_file_has_only_its_edits_in_scope() {
    for command in ["git mv", "mv"] {
        let repo = Folder::on_branch();
        repo.shell(&format!("mkdir src; {command} lib.rs src/moved.rs"));
        assert_eq!(lines(&repo.since("main")), "");
        repo.write("src/moved.rs", FIVE_LINES.replace("two", "TWO").replace('\n', "\r\n"));
        assert_eq!(lines(&repo.since("main")), "src/moved.rs:2");
        repo.write("src/moved.rs", "one\nother\ntext\nentirely\n");
        assert_eq!(lines(&repo.since("main")), "src/moved.rs -lib.rs");
    }
}

#[test]
fn copy_is_new_and_the_closest_file_is_the_rename() {
    let repo = Folder::on_branch();
    repo.write("a.rs", FIVE_LINES);
    assert_eq!(lines(&repo.since("main")), "a.rs");
    repo.write("a.rs", "1\n2\nthree\nfour\nfive\n").write("b.rs", "1\ntwo\nthree\nfour\nfive\n");
    repo.shell("rm lib.rs");
    assert_eq!(lines(&repo.since("main")), "a.rs b.rs:1");
}

#[test]
fn modes_and_links_have_no_lines() {
    let repo = Folder::on_branch();
    repo.shell("chmod +x lib.rs; ln -s lib.rs link.rs; ln -s nowhere broken.rs; mkfifo pipe.rs");
    let change = repo.since("main");
    assert_eq!(lines(&change), "");
    assert_eq!(change.tree.files(), ["broken.rs", "lib.rs", "link.rs"]);
    assert_eq!(change.tree.read("link.rs".into()).unwrap(), FIVE_LINES.as_bytes());
    assert_eq!(change.tree.read("pipe.rs".into()), None);
}

#[test]
fn source_that_git_takes_for_binary_keeps_its_lines() {
    let repo = Folder::on_main();
    repo.commit(".gitattributes", "*.rs -diff\n");
    repo.write("lib.rs", FIVE_LINES.replace("two", "t\0o"));
    assert_eq!(lines(&repo.since("main")), "lib.rs:2");
}

#[test]
fn line_ends_and_byte_order_marks_are_no_change() {
    let repo = Folder::on_branch();
    let saved = format!("\u{feff}{}", FIVE_LINES.trim_end().replace('\n', "\r\n"));
    assert_eq!(lines(&repo.write("lib.rs", &saved).since("main")), "");
    repo.commit("lib.rs", &saved.replace("four", "FOUR"));
    assert_eq!(lines(&repo.since("main")), "lib.rs:4");
}

#[test]
fn other_repositories_inside_are_left_out() {
    let (repo, library) = (Folder::on_branch(), Folder::on_main());
    repo.git(&format!("-c protocol.file.allow=always submodule add -q '{}' part", library.root));
    repo.write("part/lib.rs", "edited\n").write("nested/a.rs", "a\n").git("init -q nested");
    let change = repo.since("main");
    assert_eq!(lines(&change), ".gitmodules");
    assert!(notices(&change).starts_with("files_left_out") && notices(&change).contains("part"));
    assert_eq!(repo.open("part", &[]).root(), repo.root.join("part"));
}

#[test]
fn ignored_files_are_those_that_git_ignores() {
    let repo = Folder::on_main();
    repo.write(".gitignore", "\u{feff}*.gen.rs\r\n/out\r\n")
        .write("sub/.gitignore", "!kept.gen.rs\n");
    repo.write(".git/info/exclude", "/local.rs\n").write("../personal", "mine.rs\n");
    repo.git("config core.excludesFile ../personal");
    let names = "a.gen.rs sub/kept.gen.rs out/a.rs out/forced.rs sub/out/a.rs local.rs sub/local.rs mine.rs .hidden.rs sub.rs sub-a.rs";
    for path in names.split(' ') {
        repo.write(path, "a\n");
    }
    repo.git("add -f out/forced.rs");
    let listed = repo.git("ls-files --cached --others --exclude-standard");
    let mut expected: Vec<_> = listed.lines().map(camino::Utf8PathBuf::from).collect();
    expected.sort();
    assert_eq!(repo.change(Selection::All).tree.files(), expected);
}

#[test]
fn plain_folder_leaves_out_ignored_files_and_caches() {
    let folder = Folder::plain();
    folder.write("src/lib.rs", "a\n").write(".gitignore", "/tmp\n").write("tmp/a.rs", "b\n");
    folder.write("target/CACHEDIR.TAG", "").write("target/out.rs", "c\n");
    assert_eq!(lines(&folder.change(Selection::All)), ".gitignore src/lib.rs");
    assert_eq!(folder.refusal(Selection::Staged).code(), "usage");
}

#[test]
fn ignored_folder_is_a_project_of_its_own() {
    let repo = Folder::on_main();
    repo.write(".gitignore", "/scratch\n").write("scratch/demo/a.rs", "a\n");
    let checkout = repo.open("scratch/demo", &[]);
    assert_eq!(checkout.root(), repo.root.join("scratch/demo"));
    assert_eq!(lines(&checkout.change(&Selection::All).unwrap()), "a.rs");
}

#[test]
fn paths_start_at_the_root_of_a_linked_worktree() {
    let repo = Folder::on_main();
    repo.write(".git/info/exclude", "local.rs\n").git("worktree add -q -b change ../linked");
    repo.write("../linked/sub/new.rs", "a\n").write("../linked/local.rs", "b\n");
    let checkout = repo.open("../linked/sub", &[]);
    assert_eq!(checkout.root(), repo.root.with_file_name("linked"));
    assert_eq!(lines(&checkout.change(&Selection::DefaultBase).unwrap()), "sub/new.rs");
}

#[test]
fn second_spelling_of_a_tracked_file_is_not_a_new_file() {
    let repo = Folder::on_branch();
    repo.shell("git config core.ignoreCase true; test -e LIB.rs || ln lib.rs LIB.rs");
    assert_eq!(lines(&repo.since("main")), "");
}

#[test]
fn lines_are_those_that_git_diff_adds() {
    let (repo, mut random) = (Folder::on_main(), fastrand::Rng::with_seed(1));
    let mut fresh = (0..).map(|number| format!("line {number}\n"));
    let mut texts: Vec<Vec<_>> = (0..40).map(|_| fresh.by_ref().take(30).collect()).collect();
    for round in ["git add -A; git commit -qm Before", "git add -A"] {
        for (index, text) in texts.iter_mut().enumerate() {
            for _ in 0..random.usize(..5) {
                let start = random.usize(..=text.len());
                let end = text.len().min(start + random.usize(..3));
                text.splice(start..end, fresh.by_ref().take(random.usize(..3)));
            }
            repo.write(&format!("{index}.rs"), text.concat());
        }
        repo.shell(round);
    }
    let expected = lines(&repo.since("main"));
    assert!(expected.len() > 200);
    assert_eq!(lines(&repo.change(Selection::Staged)), expected);
    for context in [0, 1, 3] {
        let diff = repo.shell(&format!("git diff -U{context} main"));
        assert_eq!(lines(&repo.change(Selection::Diff(diff.into()))), expected);
    }
}
