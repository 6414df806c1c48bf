//! The ways that git can store a repository.

use mutate_core::Tree;
use mutate_scope::Selection;

use crate::folder::{FIVE_LINES, Folder, lines, notices};

#[test]
fn newer_formats_are_read() {
    for flags in ["--object-format=sha256", "--ref-format=reftable || git init -q -b main"] {
        let repo = Folder::plain();
        repo.git(&format!("init -q -b main {flags}"));
        repo.git("config feature.manyFiles true");
        repo.commit("lib.rs", FIVE_LINES);
        repo.git("checkout -qb change");
        repo.commit("lib.rs", &FIVE_LINES.replace("two", "TWO"));
        assert_eq!(lines(&repo.since("main")), "lib.rs:2", "{flags}");
        let clone = repo.cloned("--depth 1 --no-single-branch");
        assert_eq!(lines(&clone.since("main")), "lib.rs:2", "{flags}");
    }
}

#[test]
fn files_outside_a_sparse_checkout_are_not_removed_and_their_changes_are_named() {
    let repo = Folder::on_main();
    repo.write("out/same.rs", "a\n").commit("out/edited.rs", "b\n");
    repo.git("checkout -qb change");
    repo.write("in/new.rs", "c\n").commit("out/edited.rs", "d\n");
    repo.git("sparse-checkout set --cone in");
    let change = repo.since("main");
    assert_eq!(lines(&change), "in/new.rs");
    assert_eq!(change.tree.files(), ["in/new.rs", "lib.rs"]);
    assert!(notices(&change).ends_with(": out/edited.rs.\n"));
}

#[test]
fn sparse_or_split_index_is_read_and_left_as_it_is() {
    for command in ["sparse-checkout set --cone --sparse-index in", "update-index --split-index"] {
        let repo = Folder::on_main();
        repo.commit("out/a.rs", "a\n");
        repo.write("in/new.rs", "b\n").git(command);
        repo.git("add in");
        let before = repo.shell("find .git -type f -exec cksum {} +");
        assert_eq!(lines(&repo.since("main")), "in/new.rs");
        assert_eq!(lines(&repo.change(Selection::Staged)), "in/new.rs");
        assert_eq!(repo.shell("find .git -type f -exec cksum {} +"), before);
    }
}

#[test]
fn partial_clone_names_the_command_that_fetches_the_base() {
    let origin = Folder::on_branch();
    origin.commit("lib.rs", &FIVE_LINES.replace("two", "TWO"));
    origin.git("config uploadpack.allowFilter true");
    for filter in ["blob:none", "tree:0"] {
        let clone = origin.cloned(&format!("--filter={filter}"));
        let blocked = clone.refusal(Selection::Since("main".into()));
        assert_eq!(blocked.code(), "base_not_found");
        clone.follow(&blocked);
        assert_eq!(lines(&clone.since("main")), "lib.rs:2");
    }
}

#[test]
fn repository_is_never_written() {
    let repo = Folder::on_branch();
    repo.write("lib.rs", FIVE_LINES).write("new.rs", "a\n");
    let state = || repo.shell("find .git -type f -exec cksum {} + | sort");
    let before = state();
    for selection in [Selection::DefaultBase, Selection::Staged, Selection::All] {
        let tree = repo.change(selection).tree;
        tree.fingerprint(&|_| true);
        tree.verify(&|_| true).unwrap();
    }
    assert_eq!(state(), before);
}
