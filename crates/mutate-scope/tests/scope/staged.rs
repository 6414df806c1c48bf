//! Judging the index.

use mutate_core::Tree;
use mutate_scope::Selection;

use crate::folder::{FIVE_LINES, Folder, lines, notices};

#[test]
fn unstaged_edits_and_untracked_files_change_nothing() {
    let repo = Folder::on_main();
    repo.commit("kept.rs", "a\n");
    let staged = FIVE_LINES.replace("two", "TWO");
    repo.write("lib.rs", &staged).git("add lib.rs");
    let fingerprint = repo.change(Selection::Staged).tree.fingerprint(&|_| true);

    repo.write("lib.rs", "other\n").write("loose.rs", "b\n").write("announced.rs", "c\n");
    repo.shell("rm kept.rs; git add -N announced.rs");
    let change = repo.change(Selection::Staged);
    assert_eq!(lines(&change), "lib.rs:2");
    assert_eq!(change.tree.fingerprint(&|_| true), fingerprint);
    assert_eq!(change.tree.files(), ["kept.rs", "lib.rs"]);
    assert_eq!(change.tree.read("lib.rs".into()).unwrap(), staged.as_bytes());
    assert_eq!(change.tree.read("loose.rs".into()), None);
    assert_eq!(change.tree.hidden(), ["announced.rs", "loose.rs"]);
    let overlay = [("kept.rs".into(), b"a\n".to_vec()), ("lib.rs".into(), staged.into_bytes())];
    assert_eq!(change.tree.overlay(), overlay.into());
}

#[test]
fn overlay_keeps_the_line_ends_that_git_checks_out() {
    let repo = Folder::on_main();
    repo.git("config core.autocrlf true");
    repo.write("same.rs", "a\r\n").write("edited.rs", "b\r\n").git("add -A");
    repo.write("same.rs", "a\r\n").write("edited.rs", "c\r\n");
    let tree = repo.change(Selection::Staged).tree;
    assert_eq!(tree.read("same.rs".into()).unwrap(), b"a\n");
    assert_eq!(tree.overlay(), [("edited.rs".into(), b"b\r\n".to_vec())].into());
}

#[test]
fn filtered_file_is_taken_from_the_disk() {
    let repo = Folder::on_main();
    repo.git("config filter.upper.clean 'tr a-z A-Z'");
    repo.write(".gitattributes", "*.txt filter=upper\n").commit("data.txt", "a\n");
    let tree = repo.write("data.txt", "a\n").change(Selection::Staged).tree;
    assert_eq!(tree.overlay(), [].into());
    assert_eq!(tree.read("data.txt".into()).unwrap(), b"a\n");
}

#[test]
fn hook_sees_the_index_that_is_being_committed() {
    let (repo, other) = (Folder::on_main(), Folder::on_main());
    repo.write("sub/new.rs", "a\n").shell("cp .git/index .git/next-index.lock");
    repo.shell("GIT_INDEX_FILE=.git/next-index.lock git add -A");
    let (git_dir, index) = (repo.root.join(".git"), repo.root.join(".git/next-index.lock"));
    for index in [index.as_str(), ".git/next-index.lock"] {
        let hook = [("GIT_INDEX_FILE", index), ("GIT_DIR", git_dir.as_str())];
        let staged = |folder: &Folder, below| folder.open(below, &hook).change(&Selection::Staged);
        assert_eq!(lines(&staged(&repo, "sub").unwrap()), "sub/new.rs");
        assert!(notices(&staged(&other, "").unwrap()).starts_with("empty_scope"));
    }
}

#[test]
fn conflict_blocks_the_index_and_not_the_working_tree() {
    let repo = Folder::on_branch();
    repo.commit("lib.rs", "ours\n");
    repo.git("checkout -q main");
    repo.commit("lib.rs", "theirs\n");
    repo.shell("git checkout -q change; git merge -q main || true");
    assert!(repo.refusal(Selection::Staged).to_string().contains("lib.rs has a merge conflict"));
    assert_eq!(lines(&repo.write("lib.rs", "theirs\nours\n").since("main")), "lib.rs:2");
}
