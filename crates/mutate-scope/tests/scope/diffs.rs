//! Unified diffs, as tools write them and as people save them.

use mutate_scope::Selection;

use crate::folder::{FIVE_LINES, Folder, lines, notices};

const EDIT: &str = "--- a/lib.rs\n+++ b/lib.rs\n@@ -1,3 +1,3 @@\n one\n-2\n+two\n three\n";

fn scope(folder: &Folder, diff: impl Into<Vec<u8>>) -> String {
    lines(&folder.change(Selection::Diff(diff.into())))
}

fn edited() -> Folder {
    let folder = Folder::plain();
    folder.write("lib.rs", FIVE_LINES);
    folder
}

#[test]
fn every_kind_of_git_diff_gives_the_same_lines() {
    let repo = Folder::on_main();
    repo.write("b/é \"x\".rs", "a\nb").write("my dir/old.rs", FIVE_LINES.to_uppercase());
    repo.write("gone.rs", "-- a\n").write("mode.rs", "m\n").commit("pure.rs", "p\n");
    repo.shell("git checkout -qb change; git mv pure.rs 'pure 2.rs'; rm gone.rs my*/old.rs");
    repo.write("b/é \"x\".rs", "a\n++ b").write("my dir/new.rs", "ONE\nTWO\n3\nFOUR\nFIVE\n");
    repo.shell("chmod +x mode.rs; ln -s lib.rs link.rs; touch empty.rs; printf '\\0' > 'an image'");
    repo.commit("lib.rs", "one\n\ntwo\nthree\nfour\nfive\nsix\n");
    for command in [
        "diff main",
        "diff main -U0",
        "diff main --no-prefix",
        "diff main --binary --stat -p",
        "-c diff.mnemonicPrefix=true diff main",
        "-c core.quotePath=false diff main",
        "show",
        "format-patch --stdout main",
    ] {
        let diff = repo.shell(&format!("git {command}"));
        let saved = format!("\u{feff}{}", diff.replace('\n', "\r\n"));
        for text in [&diff, &saved, &diff.replace(" \n", "\n"), diff.trim_end()] {
            let expected = "an image b/é \"x\".rs:2 lib.rs:2,7 my dir/new.rs:3 -gone.rs";
            assert_eq!(scope(&repo, text), expected, "{command}");
        }
    }
}

#[test]
fn plain_diffs_need_no_repository() {
    let folder = Folder::plain();
    folder.write("src/a b.rs", "a\nb\n").write("src/new.rs", "c\n");
    folder.write("../old/src/a b.rs", "a\n").write("../old/src/gone.rs", "d\n");
    let diff = |script: &str| folder.shell(&format!("{script} || true"));
    for command in
        ["diff -u '../old/src/a b.rs' 'src/a b.rs'", "diff -u ../old/src/a* \"$PWD\"/src/a*"]
    {
        assert_eq!(scope(&folder, diff(command)), "src/a b.rs:2", "{command}");
    }
    for command in [
        "diff -ruN ../old .",
        "cd ..; diff -ruN old my*",
        "diff -ruN ../old ../my*",
        "cd ..; git diff --no-index old my*",
    ] {
        let found = scope(&folder, diff(command));
        assert!(found.starts_with("src/a b.rs:2 src/new.rs:1 -"), "{command}: {found}");
    }
    let change = folder.change(Selection::Diff(diff("diff -ru ../old .").into()));
    assert!(notices(&change).contains("./src/new.rs"));
}

#[test]
fn names_may_start_in_the_working_folder() {
    let repo = Folder::on_main();
    repo.write("lib.rs", "other\n").write("sub/lib.rs", FIVE_LINES);
    let change = repo.open("sub", &[]).change(&Selection::Diff(EDIT.into()));
    assert_eq!(lines(&change.unwrap()), "sub/lib.rs:2");
}

#[test]
fn folder_with_a_one_letter_name_is_no_prefix() {
    let repo = Folder::on_main();
    repo.write("x/lib.rs", "a\n").commit("y/lib.rs", "b\n");
    repo.write("lib.rs", format!("{FIVE_LINES}six\n")).write("x/lib.rs", "c\n").git("mv y z");
    for flags in ["", "--no-prefix"] {
        assert_eq!(scope(&repo, repo.git(&format!("diff main {flags}"))), "lib.rs:6 x/lib.rs:1");
    }
}

#[test]
fn series_of_patches_adds_up() {
    let repo = Folder::on_branch();
    repo.commit("lib.rs", "one\ntwo\nthree\nfour\nFIVE\ndoomed\n");
    repo.write("brief.rs", "a\n").commit("lib.rs", "zero\none\ntwo\nthree\nfour\nFIVE\n");
    repo.shell("rm lib.rs brief.rs");
    repo.commit("moved.rs", "zero\none\nthree\nfour\nFIVE\n");
    for flags in ["", "-U0"] {
        let series = repo.shell(&format!("git format-patch --stdout {flags} main"));
        assert_eq!(scope(&repo, series), "moved.rs:1,5 -brief.rs");
    }
}

#[test]
fn diff_of_another_tree_blocks() {
    for (diff, problem) in [
        (EDIT.replace("+two", "+deux"), "line 2 is not"),
        (EDIT.replace(" three", " trois"), "line 3 is not"),
        (EDIT.replace("+1,3", "+9,3"), "it has 5"),
        (EDIT.replace("lib.rs", "other.rs"), "no such file"),
        (EDIT.replace("lib.rs", "../lib.rs"), "outside"),
        (EDIT.replace("b/lib.rs", "/elsewhere/lib.rs"), "outside"),
        ("--- a/lib.rs\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n".to_owned(), "removes it"),
    ] {
        let blocked = edited().refusal(Selection::Diff(diff.into()));
        assert_eq!(blocked.code(), "diff_mismatch");
        assert!(blocked.to_string().contains(problem), "{blocked}");
    }
}

#[test]
fn text_that_is_no_diff_blocks_with_the_cause() {
    let utf16 = format!("\u{feff}{EDIT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let coloured: String = EDIT.lines().map(|line| format!("\x1B[1m{line}\x1B[m\n")).collect();
    let cases: [(Vec<u8>, _); 8] = [
        (utf16, "UTF-16"),
        (coloured.into(), "--no-color"),
        ("fatal: bad revision 'main'\n".into(), "no unified diff"),
        (EDIT.replace(" three\n", "").into(), "lacks lines"),
        (format!("{EDIT}+four\n").into(), "line 8: the hunk is longer"),
        (EDIT.replace("+1,3", "+4294967295,3").into(), "line 3"),
        (EDIT.replace("+++ b/lib.rs\n", "").into(), "follows no"),
        (format!("diff --cc lib.rs\n{EDIT}").into(), "several parents"),
    ];
    for (text, cause) in cases {
        let blocked = edited().refusal(Selection::Diff(text));
        assert!(blocked.to_string().contains(cause), "{blocked}");
    }
    assert_eq!(edited().refusal(Selection::Diff(vec![0; 65 << 20])).code(), "too_large");
}

#[test]
fn empty_diff_is_an_empty_scope() {
    for text in ["", "\n", "\u{feff}\r\n"] {
        assert!(notices(&edited().change(Selection::Diff(text.into()))).starts_with("empty_scope"));
    }
}

#[test]
fn damaged_diff_never_gives_a_line_that_the_file_lacks() {
    let (folder, mut random) = (edited(), fastrand::Rng::with_seed(1));
    let checkout = folder.open("", &[]);
    for _ in 0..500 {
        let mut text = format!("diff --git a/lib.rs b/lib.rs\n{EDIT}").into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            text.splice(at..=at, random.choice(b"\n +-@,019\"\\/\xFF".map(Some)).flatten());
        }
        if let Ok(change) = checkout.change(&Selection::Diff(text)) {
            assert!(change.files.values().all(|lines| !lines.touches(4, u32::MAX)));
        }
    }
}
