//! Why a run ends without a score.

use super::*;

#[test]
fn another_copy_is_named() {
    check(
        Lie::RunsOtherCopy,
        World::drawn(&["F"]),
        expect![[r#"
            pending
            Poisoned failed: the tests pass even when code is broken on purpose, so no mutant in it could be killed
            SuspiciousRun {
                control: "the tests pass even when code is broken on purpose, so no mutant in it could be killed",
                cause: "they run an installed or cached copy of the code. Make them load it from the project, by a relative path",
                output: "an installed copy",
            }
        "#]],
    );
}

#[test]
fn a_project_that_builds_no_edit_is_suspicious() {
    check(
        Lie::BuildsNoEdit,
        World::drawn(&["F"]),
        expect![[r#"
        pending
        SuspiciousRun {
            control: "the project does not build or load once a comment is added to the source, so any mutant would look killed",
            cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml",
            output: "wrong checksum",
        }
    "#]],
    );
}

#[test]
fn a_red_or_hanging_baseline_is_named() {
    check(
        Lie::Red,
        World::drawn(&["F"]),
        expect![[r#"
        pending
        BaselineFailed {
            test: "`test_0`",
            output: "test_0 failed\n",
        }
    "#]],
    );
    check(
        Lie::Crashes(1.0),
        World::drawn(&["F"]),
        expect![[r#"
        pending
        BaselineFailed {
            test: "`test_0`",
            output: "the runner crashed\n",
        }
    "#]],
    );
    check(
        Lie::Stalls(1.0),
        World::drawn(&["F"]),
        expect![[r#"
        pending
        BaselineHung {
            test: "`test_0`",
            limit: "time limit of 120.0 s",
            output: "",
        }
    "#]],
    );
}

#[test]
fn a_test_that_hangs_after_quick_ones_is_named_at_once() {
    let world = World::drawn(&["F.."]).taking(&[5000, 6000, 200_000]);
    let judgement = Setup { batching: Batching::Traced, ..Setup::lying(Lie::None) }.judge(&world);
    assert!(
        matches!(&judgement.blocked, Some(Blocked::BaselineHung { test, .. }) if test == "`test_2`")
    );
    assert_eq!(judgement.test_runs, 1);
}

#[test]
fn a_test_that_goes_red_fails_the_control_of_its_stage() {
    check(
        Lie::GoesRed(3),
        World::drawn(&["F", "p"]),
        expect![[r#"
        pending
        pending
        Unmutated failed: `test_0` passed at first, and now always fails with no mutant on
        SuspiciousRun {
            control: "`test_0` passed at first, and now always fails with no mutant on",
            cause: "a file, lock, cache or database that an earlier run of the tests left outside the sandbox. Make the tests clean up after themselves, or give each worker its own with `[sandbox] setup`",
            output: "test_0 failed\n",
        }
    "#]],
    );
    check(
        Lie::GoesRed(3),
        World::drawn(&["=F", "=p"]),
        expect![[r#"
        pending
        pending
        Harmless failed: `test_0` passed at first, and now always fails with only a comment added
        SuspiciousRun {
            control: "`test_0` passed at first, and now always fails with only a comment added",
            cause: "a cache that is tied to the source's text, or a file, lock or database that an earlier run of the tests left behind. Turn the cache off with `env` under `[sandbox]`, or make the tests clean up after themselves",
            output: "test_0 failed\n",
        }
    "#]],
    );
    check(
        Lie::GoesRed(4),
        World::drawn(&["F"]),
        expect![[r#"
        pending
        FreshSandbox failed: `test_0` passed at first, and now always fails with no mutant on
        SuspiciousRun {
            control: "`test_0` passed at first, and now always fails with no mutant on",
            cause: "a file, lock, cache or database that an earlier run of the tests left outside the sandbox. Make the tests clean up after themselves, or give each worker its own with `[sandbox] setup`",
            output: "test_0 failed\n",
        }
    "#]],
    );
}

#[test]
fn a_project_in_which_every_test_reads_the_source_is_suspicious() {
    check(
        Lie::RejectsAnyEdit,
        World::drawn(&[&"p".repeat(12)]),
        expect![[r#"
            pending
            source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`, `test_1`, `test_2`, `test_3`, `test_4` and 7 more.
            SuspiciousRun {
                control: "no test of this code is left to judge it: `test_0` fails once a comment is added to the source, so any mutant would look killed",
                cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml",
                output: "test_0 failed\n",
            }
        "#]],
    );
}

#[test]
fn a_budget_that_is_not_spent_changes_nothing() {
    let (world, honest) = (World::drawn(&["F", "p", "=F", "=p"]), Setup::lying(Lie::None));
    let deadline = Some(Instant::now() + Duration::from_secs(3600));
    let judgement = honest.judge_with(
        &world,
        Options { deadline, ..Options::default() },
        &mut Hints::default(),
    );
    assert_eq!(describe(&judgement), describe(&honest.judge(&world)));
}

#[test]
fn poison_that_does_not_build_was_read_and_poison_that_never_ends_shows_nothing() {
    check(
        Lie::RejectsPoison,
        World::drawn(&["=p"]),
        expect![[r#"
        survived, Plain, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: breaking code on purpose failed the tests
    "#]],
    );
    check(
        Lie::BuildsPoisonForever,
        World::drawn(&["=p"]),
        expect![[r#"
        pending
        Environment {
            problem: "the build ran long",
            fix: "Run again when the machine is less busy, or raise `build-time` under `[limits]` in mutate.toml.",
        }
    "#]],
    );
}

#[test]
fn a_control_says_when_only_a_sample_of_the_tests_met_the_poison() {
    check(
        Lie::LoadsNothing,
        World::padded(&["."], 40).taking(&[1000]),
        expect![[r#"
        uncovered, Fast
        Baseline held: 40 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: no test reaches the mutants in code, and a sample of the tests does not load it
    "#]],
    );
}
