//! Checkouts as CI systems make them.

use mutate_core::Blocked;
use mutate_scope::{Change, Selection};
use serde_json::{Value, json};

use crate::bases::diverged;
use crate::folder::{Folder, lines, notices, refusal};

/// [`diverged`], with the merge that a forge makes of it at `refs/pull/1/merge`.
fn pull_request() -> Folder {
    let origin = diverged();
    origin.shell("git checkout -q --detach main && git merge -q --no-ff change");
    origin.shell("git update-ref refs/pull/1/merge HEAD && git checkout -q main");
    origin.commit("later.rs", "d\n");
    origin
}

fn on_github(clone: &Folder, event: &Value, selection: Selection) -> Result<Change, Blocked> {
    let file = clone.root.with_file_name("event.json");
    std::fs::write(&file, event.to_string()).unwrap();
    let variables = [("GITHUB_EVENT_PATH", file.as_str()), ("GITHUB_BASE_REF", "")];
    clone.open("", &variables).change(&selection)
}

fn with(clone: &Folder, variables: &[(&str, &str)]) -> Result<Change, Blocked> {
    clone.open("", variables).change(&Selection::DefaultBase)
}

#[test]
fn trial_merge_is_compared_with_its_first_parent() {
    let origin = pull_request();
    let stale_base = json!({"ref": "main", "sha": origin.git("rev-parse main~3")});
    let head = json!({"sha": origin.git("rev-parse change")});
    let event = json!({"pull_request": {"base": stale_base, "head": head}});
    for flags in ["--depth 2", ""] {
        let clone = origin.fetched(flags, "refs/pull/1/merge");
        for selection in [Selection::DefaultBase, Selection::Since("origin/main".into())] {
            assert_eq!(lines(&on_github(&clone, &event, selection).unwrap()), "ours.rs");
        }
    }

    let clone = origin.fetched("--depth 1", "refs/pull/1/merge");
    let blocked = refusal(on_github(&clone, &event, Selection::DefaultBase));
    assert_eq!(blocked.code(), "base_not_found");
    clone.follow(&blocked);
    assert_eq!(lines(&on_github(&clone, &event, Selection::DefaultBase).unwrap()), "ours.rs");
}

#[test]
fn trial_merge_is_known_without_the_event() {
    let origin = pull_request();
    let clone = origin.fetched("--depth 2", "refs/pull/1/merge");
    let head = clone.git("rev-parse HEAD");
    let variables =
        [("GITHUB_BASE_REF", "main"), ("GITHUB_REF", "refs/pull/1/merge"), ("GITHUB_SHA", &head)];
    assert_eq!(lines(&with(&clone, &variables).unwrap()), "ours.rs");

    clone.git("fetch -q --depth 1 origin +main:refs/remotes/origin/main");
    assert_eq!(lines(&clone.since("main")), "ours.rs");
}

#[test]
fn authors_own_merge_of_the_base_is_no_trial_merge() {
    let origin = diverged();
    origin.shell("git checkout -q change && git merge -q main");
    let clone = origin.fetched("--depth 2", "change");
    let base = json!({"ref": "main", "sha": origin.git("rev-parse main")});
    let event =
        json!({"pull_request": {"base": base, "head": {"sha": origin.git("rev-parse HEAD")}}});
    assert_eq!(lines(&on_github(&clone, &event, Selection::DefaultBase).unwrap()), "ours.rs");
}

#[test]
fn forks_branch_with_the_name_of_the_base_is_not_the_base() {
    let origin = diverged();
    let clone = origin.cloned("");
    clone.git("reset -q --hard origin/change");
    assert_eq!(lines(&with(&clone, &[("GITHUB_BASE_REF", "main")]).unwrap()), "ours.rs");
}

#[test]
fn named_merge_base_needs_no_history() {
    let origin = diverged();
    let base = origin.git("merge-base main change");
    let clone = origin.fetched("--depth 1", "change");
    let gitlab = [
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base),
    ];
    clone.follow(&refusal(with(&clone, &gitlab)));
    assert_eq!(lines(&with(&clone, &gitlab).unwrap()), "ours.rs");

    let queue = json!({"merge_group": {"base_ref": "refs/heads/main", "base_sha": base}});
    assert_eq!(lines(&on_github(&clone, &queue, Selection::DefaultBase).unwrap()), "ours.rs");
}

#[test]
fn other_systems_name_the_target_branch() {
    let origin = diverged();
    origin.git("branch release change~1");
    let clone = origin.cloned("-b change");
    let systems: [&[_]; 4] = [
        &[("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/release")],
        &[("BITBUCKET_PR_DESTINATION_BRANCH", "release")],
        &[("CHANGE_TARGET", "release")],
        &[("TRAVIS_BRANCH", "release"), ("TRAVIS_PULL_REQUEST", "7")],
    ];
    for variables in systems {
        assert_eq!(lines(&with(&clone, variables).unwrap()), "ours.rs:2", "{variables:?}");
        let asked = clone.open("", variables).change(&Selection::Since("main".into()));
        assert_eq!(lines(&asked.unwrap()), "ours.rs");
    }
    let push = [("TRAVIS_BRANCH", "change"), ("TRAVIS_PULL_REQUEST", "false")];
    assert_eq!(lines(&with(&clone, &push).unwrap()), "ours.rs");
}

#[test]
fn push_to_the_default_branch_starts_from_its_previous_commit() {
    let origin = diverged();
    let before = origin.git("rev-parse main~2");
    let clone = origin.cloned("--depth 1");
    let event = json!({"ref": "refs/heads/main", "before": before});
    clone.follow(&refusal(on_github(&clone, &event, Selection::DefaultBase)));
    let change = on_github(&clone, &event, Selection::DefaultBase).unwrap();
    assert_eq!(lines(&change), "theirs.rs -lib.rs");
    assert!(notices(&change).contains("before this push"));

    let first = [("CI_COMMIT_BRANCH", "main"), ("CI_COMMIT_BEFORE_SHA", &"0".repeat(40))];
    assert!(notices(&with(&clone, &first).unwrap()).contains("empty_scope"));
}

#[test]
fn push_to_another_branch_starts_from_the_default_branch() {
    let clone = diverged().cloned("-b change");
    let before = clone.git("rev-parse HEAD~1");
    let variables = [
        ("CI_DEFAULT_BRANCH", "main"),
        ("CI_COMMIT_BRANCH", "change"),
        ("CI_COMMIT_BEFORE_SHA", &before),
    ];
    assert_eq!(lines(&with(&clone, &variables).unwrap()), "ours.rs");
}

#[test]
fn stale_base_in_the_event_brings_in_nobody_elses_lines() {
    for (update, commits) in
        [("merge -q main", Some(3)), ("rebase -q main", Some(2)), ("merge -q main", None)]
    {
        let origin = diverged();
        let base = json!({"ref": "main", "sha": origin.git("rev-parse main~2")});
        origin.shell(&format!("git checkout -q change && git {update}"));
        let head = json!({"sha": origin.git("rev-parse HEAD")});
        let event = json!({"pull_request": {"base": base, "head": head, "commits": commits}});
        let clone = origin.fetched("", "change");
        clone.shell(
            "git for-each-ref --format='delete %(refname)' refs/remotes | git update-ref --stdin",
        );
        if commits.is_none() {
            clone.follow(&refusal(on_github(&clone, &event, Selection::DefaultBase)));
        }
        assert_eq!(lines(&on_github(&clone, &event, Selection::DefaultBase).unwrap()), "ours.rs");
    }
}
