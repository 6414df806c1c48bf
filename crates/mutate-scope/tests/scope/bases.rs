//! Which commit a change is measured from.

use mutate_scope::Selection;

use crate::folder::{FIVE_LINES, Folder, lines, notices};

/// `change` adds ours.rs, and `main` has since gained theirs.rs.
pub(crate) fn diverged() -> Folder {
    let repo = Folder::on_branch();
    repo.commit("ours.rs", "a\n");
    repo.commit("ours.rs", "a\nb\n");
    repo.git("checkout -q main");
    repo.commit("theirs.rs", "c\n");
    repo.commit("lib.rs", "one\nthree\n");
    repo
}

#[test]
fn lines_that_the_base_branch_gained_are_out_of_scope() {
    let repo = diverged();
    repo.git("checkout -q change");
    let change = repo.since("main");
    assert_eq!(lines(&change), "ours.rs");
    assert_eq!(change.base, Some(repo.git("merge-base main HEAD")));
    assert_eq!(notices(&change), "");

    repo.git("merge -q --no-commit main");
    assert_eq!(lines(&repo.since("main")), "ours.rs", "during a merge");
    repo.git("commit -qm Merge");
    assert_eq!(lines(&repo.since("main")), "ours.rs", "after it");
}

#[test]
fn branch_name_finds_its_remote_namesake() {
    let clone = diverged().cloned("-b change");
    let change = clone.since("main");
    assert_eq!(lines(&change), "ours.rs");
    assert_eq!(change.scope.reference.as_deref(), Some("main"));
    assert!(notices(&change).contains("origin/main"));
}

#[test]
fn later_of_the_local_and_the_remote_branch_is_the_base() {
    let clone = diverged().cloned("");
    clone.shell("git checkout -qb work && git branch -qf main main~2");
    clone.commit("work.rs", "a\n");
    assert_eq!(lines(&clone.since("main")), "work.rs");
    assert_eq!(lines(&clone.since("heads/main")), "theirs.rs work.rs -lib.rs");

    clone.git("branch -qf main HEAD");
    clone.commit("more.rs", "b\n");
    assert_eq!(lines(&clone.since("main")), "more.rs");
}

#[test]
fn tags_and_revisions_are_bases() {
    let repo = Folder::on_main();
    repo.git("tag -am Release v1");
    repo.commit("new.rs", "a\n");
    for name in ["v1", "HEAD~1", "main^", &repo.git("rev-parse --short v1^{}")] {
        assert_eq!(lines(&repo.since(name)), "new.rs", "{name}");
    }
}

#[test]
fn default_branch_is_found_and_named() {
    let repo = diverged();
    repo.git("branch -m main release");
    let clone = repo.cloned("");
    clone.git("checkout -q change");
    let change = clone.change(Selection::DefaultBase);
    assert_eq!(lines(&change), "ours.rs");
    assert_eq!(change.scope.reference.as_deref(), Some("release"));
    assert!(notices(&change).contains("the default branch"));

    repo.git("checkout -q change");
    assert_eq!(repo.refusal(Selection::DefaultBase).code(), "base_not_found");
    repo.git("branch -m release master");
    assert_eq!(lines(&repo.change(Selection::DefaultBase)), "ours.rs");
}

#[test]
fn unpushed_commits_are_the_change_on_the_default_branch() {
    let clone = Folder::on_main().cloned("");
    clone.commit("new.rs", "a\n");
    assert_eq!(lines(&clone.change(Selection::DefaultBase)), "new.rs");
    clone.git("checkout -qb change");
    assert_eq!(lines(&clone.change(Selection::DefaultBase)), "");
}

#[test]
fn empty_scope_on_the_base_branch_says_why() {
    let change = Folder::on_main().since("main");
    assert_eq!(lines(&change), "");
    assert!(notices(&change).starts_with("empty_scope: HEAD is already part of main"));
}

#[test]
fn everything_is_new_before_the_first_commit() {
    let repo = Folder::plain();
    repo.write("added.rs", "a\n").write("loose.rs", "b\n").shell("git init -q; git add added.rs");
    assert_eq!(lines(&repo.since("main")), "added.rs loose.rs");
    assert_eq!(lines(&repo.change(Selection::DefaultBase)), "added.rs loose.rs");
    assert_eq!(lines(&repo.change(Selection::Staged)), "added.rs");
    assert_eq!(repo.open("", &[]).head(), None);
}

#[test]
fn missing_unrelated_and_gitless_bases_block() {
    let repo = Folder::on_main();
    repo.shell("git checkout -q --orphan other; git commit -qm Other");
    for (folder, name) in [(&repo, "mian"), (&repo, "main"), (&Folder::plain(), "main")] {
        assert_eq!(folder.refusal(Selection::Since(name.into())).code(), "base_not_found");
    }
}

#[test]
fn command_in_the_message_fetches_the_base() {
    let origin = diverged();
    for flags in ["--single-branch", "--depth 1", "--depth 1 --no-single-branch"] {
        for name in ["main", "origin/main"] {
            let clone = origin.cloned(&format!("-b change {flags}"));
            let blocked = clone.refusal(Selection::Since(name.into()));
            assert_eq!(blocked.code(), "base_not_found");
            clone.follow(&blocked);
            assert_eq!(lines(&clone.since(name)), "ours.rs", "{flags}");
        }
    }
}

#[test]
fn shallow_clone_that_holds_the_merge_base_is_enough() {
    let origin = Folder::on_main();
    origin.commit("old.rs", "a\n");
    origin.git("checkout -qb change");
    origin.commit("ours.rs", "b\n");
    let clone = origin.cloned("--depth 1 --no-single-branch");
    assert_eq!(lines(&clone.since("main")), "ours.rs");
}

#[test]
fn shallow_clone_that_shows_only_an_older_common_commit_blocks() {
    let origin = Folder::on_branch();
    origin.git("checkout -q main");
    for content in ["a\n", "b\n", "c\n"] {
        origin.commit("theirs.rs", content);
    }
    origin.shell("git checkout -q change && git merge -q --no-ff main");
    origin.commit("ours.rs", "d\n");
    origin.shell("git checkout -qb side main~3 && git commit -q --allow-empty -m Side");
    origin.git("checkout -q main");
    for content in ["e\n", "f\n", "g\n"] {
        origin.commit("theirs.rs", content);
    }
    origin.git("merge -q --no-ff side");

    let clone = origin.cloned("-b change --depth 3 --no-single-branch");
    let blocked = clone.refusal(Selection::Since("main".into()));
    clone.follow(&blocked);
    assert_eq!(lines(&clone.since("main")), "ours.rs");
}

#[test]
fn files_are_read_as_the_change_found_them() {
    let repo = Folder::on_main();
    repo.shell("mkdir sub; ln -s ../lib.rs sub/link; git add -A; git commit -qm Link");
    repo.git("checkout -qb change");
    repo.commit("lib.rs", "committed\n");
    repo.write("lib.rs", "edited\n");
    let before = |selection, path: &str| {
        let bytes = repo.open("", &[]).read_before(&repo.change(selection), path.into());
        bytes.unwrap().map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(before(Selection::DefaultBase, "lib.rs").unwrap(), FIVE_LINES);
    assert_eq!(before(Selection::DefaultBase, "sub/link").unwrap(), FIVE_LINES);
    assert_eq!(before(Selection::All, "lib.rs").unwrap(), "committed\n");
    assert_eq!(before(Selection::Staged, "absent.toml"), None);
}
