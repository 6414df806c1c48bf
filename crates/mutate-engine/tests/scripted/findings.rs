//! All that a judgement says: evidence, controls, notices and the reason for a block.

use std::time::{Duration, Instant};

use expect_test::{Expect, expect};
use mutate_core::{Batching, Blocked, Evidence, Status};
use mutate_engine::{Hints, Judgement, Options};
use serde_json::{Map, json};

use crate::Setup;
use crate::liar::Lie;
use crate::world::World;

fn describe(judgement: &Judgement) -> String {
    let mut lines = Vec::new();
    for verdict in &judgement.verdicts {
        let Evidence { engine, fired, failures, clean_passes, tests_passed, differed, detail } =
            &verdict.evidence;
        let parts = [
            Some(verdict.status.name().to_owned()),
            engine.map(|engine| format!("{engine:?}")),
            fired.then(|| "fired".to_owned()),
            differed.map(|differed| if differed { "differed" } else { "same" }.to_owned()),
            verdict.killed_by.as_ref().map(|test| format!("by {test} {failures}/{clean_passes}")),
            (*tests_passed > 0).then(|| format!("{tests_passed} passed")),
            (!verdict.covered_by.is_empty()).then(|| format!("{:?}", verdict.covered_by)),
            detail.as_ref().map(|detail| format!("{detail:?}")),
        ];
        lines.push(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    }
    for control in &judgement.controls {
        let held = if control.held { "held" } else { "failed" };
        lines.push(format!("{:?} {held}: {}", control.kind, control.detail));
    }
    lines.extend(judgement.notices.iter().map(|n| format!("{}: {}", n.code, n.message)));
    lines.extend(judgement.blocked.iter().map(|blocked| format!("{blocked:#?}")));
    let stages = Vec::from_iter(judgement.stages.keys().copied()).join(", ");
    lines.push(format!("{} builds, {} runs: {stages}\n", judgement.builds, judgement.test_runs));
    lines.join("\n")
}

#[track_caller]
fn check(lie: Lie, world: World, expected: Expect) {
    expected.assert_eq(&describe(&Setup::lying(lie).judge(&world)));
}

#[test]
fn switched_mutants_carry_their_evidence() {
    check(
        Lie::None,
        World::drawn(&["p.F", "H..", "I..", "ps.", "...", "!ppp", "-ppp", "X..", "~p.."]),
        expect![[r#"
            killed, Fast, fired, differed, by test_2 2/16, 1 passed, [0, 2], "test_2 failed"
            timeout, Fast, fired, same, by test_0 2/16, [0], "stopped at its time limit of 3.0 s"
            timeout, Fast, fired, same, by test_0 2/16, [0], "stopped at its time limit of 3.0 s"
            survived, Fast, fired, same, 2 passed, [0, 1]
            uncovered, Fast
            unviable, "no such operator"
            not_built
            undecided, Fast, fired, same, [0], "the runner gave no result for it: the runner lost its pipe"
            survived, Fast, fired, same, 3 passed, [0, 1, 2]
            Baseline held: 3 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            1 builds, 35 runs: baseline, build, confirm, mutants
        "#]],
    );
}

#[test]
fn edits_carry_their_evidence() {
    check(
        Lie::None,
        World::drawn(&["=pF", "=H.", "=I.", "=p.", "#pp", "^pp"]).taking(&[9, 2]),
        expect![[r#"
            killed, Plain, by test_1 2/16, [1], "test_1 failed"
            timeout, Plain, by test_0 2/16, 1 passed, [0], "stopped at its time limit of 3.0 s"
            timeout, Plain, by test_0 2/16, 1 passed, [0], "stopped at its time limit of 3.0 s"
            survived, Plain, 2 passed, [0, 1]
            unviable, Plain, "no such type"
            killed, Plain, by test_1 2/16, [1], "no boot"
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            9 builds, 30 runs: baseline, build, confirm, edits
        "#]],
    );
}

#[test]
fn an_edit_that_does_not_load_needs_a_test_to_kill_it() {
    check(
        Lie::None,
        World::drawn(&["^"]),
        expect![[r#"
        undecided, Plain, "no boot"
        3 builds, 0 runs: baseline, build, edits
    "#]],
    );
}

#[test]
fn an_all_killed_run_says_what_it_left_out() {
    check(
        Lie::None,
        World::drawn(&["F.p", ".Fp"]).in_suites("aaB").taking(&[2, 900]),
        expect![[r#"
            killed, Fast, fired, differed, by test_0 2/16, [0], "test_0 failed"
            killed, Fast, fired, differed, by test_1 2/6, [1], "test_1 failed"
            Baseline held: 2 tests passed before any mutation; the others were not needed
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 6 times or more
            FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
            2 builds, 24 runs: baseline, build, confirm, cross-examine, mutants
        "#]],
    );
}

#[test]
fn an_edits_survivor_names_the_tests_near_its_file() {
    let world = World {
        files: vec!["t/other", "t/code_test"],
        second_file_from: 1,
        ..World::drawn(&["=pp", "=pp"])
    };
    check(
        Lie::None,
        world,
        expect![[r#"
        survived, Plain, 2 passed, [1]
        survived, Plain, 2 passed, [0, 1]
        Baseline held: 2 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: poisoning code failed the tests
        Poisoned held: poisoning more failed the tests
        5 builds, 11 runs: baseline, build, edits, poison
    "#]],
    );
}

#[test]
fn each_file_needs_its_own_proof() {
    check(
        Lie::None,
        World { second_file_from: 2, ..World::drawn(&["p", ".", "."]) },
        expect![[r#"
            survived, Fast, fired, same, 1 passed, [0]
            uncovered, Fast
            uncovered, Fast
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Poisoned held: poisoning more failed the tests
            2 builds, 5 runs: baseline, build, mutants, poison
        "#]],
    );
    check(
        Lie::None,
        World { second_file_from: 2, ..World::drawn(&["=F", "=p", "=p"]) },
        expect![[r#"
            killed, Plain, by test_0 2/16, [0], "test_0 failed"
            survived, Plain, 1 passed, [0]
            survived, Plain, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            Poisoned held: poisoning more failed the tests
            6 builds, 22 runs: baseline, build, confirm, edits, poison
        "#]],
    );
    check(
        Lie::None,
        World::drawn(&["F", "=p"]),
        expect![[r#"
        killed, Fast, fired, differed, by test_0 2/16, [0], "test_0 failed"
        survived, Plain, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
        Poisoned held: poisoning code failed the tests
        4 builds, 21 runs: baseline, build, confirm, cross-examine, edits, mutants, poison
    "#]],
    );
}

#[test]
fn a_file_that_nothing_loads_is_uncovered() {
    check(
        Lie::LoadsNothing,
        World::drawn(&["F", "=F"]),
        expect![[r#"
        uncovered, Fast
        uncovered, Plain, 1 passed
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: no test loads code
        3 builds, 4 runs: baseline, build, edits, mutants, poison
    "#]],
    );
}

#[test]
fn another_copy_is_named() {
    check(
        Lie::RunsOtherCopy,
        World::drawn(&["F"]),
        expect![[r#"
        pending
        Poisoned failed: the tests pass even with code poisoned, so no mutant in it could be killed
        SuspiciousRun {
            control: "the tests pass even with code poisoned, so no mutant in it could be killed",
            cause: "they run an installed or cached copy of the code. Make them load it from the project, by a relative path",
            output: "an installed copy",
        }
        2 builds, 3 runs: baseline, build, mutants, poison
    "#]],
    );
}

#[test]
fn a_rejected_weave_falls_back_to_edits() {
    check(
        Lie::RejectsSwitches,
        World::drawn(&["F", "p"]),
        expect![[r#"
        killed, Plain, by test_0 2/16, [0], "test_0 failed"
        survived, Plain, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        plain_fallback: The project does not work with switches woven in, so each mutant gets a build of its own. no switches
        6 builds, 19 runs: baseline, build, confirm, edits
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
        3 builds, 0 runs: build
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
        2 builds, 24 runs: baseline, build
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
        2 builds, 24 runs: baseline, build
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
        1 builds, 1 runs: baseline, build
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
        1 builds, 16 runs: baseline, build, confirm, mutants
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
        4 builds, 31 runs: baseline, build, confirm, edits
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
        2 builds, 29 runs: baseline, build, confirm, cross-examine, mutants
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
        source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`, `test_1`, `test_2`, `test_3`, `test_4`, `test_5`, `test_6`, `test_7`, `test_8`, `test_9`, and 2 more.
        SuspiciousRun {
            control: "no test of this code is left to judge it: `test_0` fails once a comment is added to the source, so any mutant would look killed",
            cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml",
            output: "test_0 failed\n",
        }
        7 builds, 324 runs: baseline, build, mutants
    "#]],
    );
}

#[test]
fn one_test_that_reads_the_source_is_set_aside() {
    check(
        Lie::ReadsSource,
        World::drawn(&["=pF"]),
        expect![[r#"
        killed, Plain, by test_1 2/20, [1], "test_1 failed"
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 20 times or more
        FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
        source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`.
        8 builds, 51 runs: baseline, build, confirm, cross-examine, edits
    "#]],
    );
    check(
        Lie::ReadsSource,
        World::drawn(&["pF"]).in_suites("aB"),
        expect![[r#"
        killed, Fast, fired, differed, by test_1 2/16, [1], "test_1 failed"
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
        source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`.
        4 builds, 43 runs: baseline, build, confirm, cross-examine, mutants
    "#]],
    );
}

#[test]
fn a_test_that_switches_break_may_be_the_only_one() {
    check(
        Lie::HatesSwitches,
        World::drawn(&["F", "p"]),
        expect![[r#"
        killed, Plain, by test_0 2/16, [0], "test_0 failed"
        survived, Plain, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        unwoven_test: Tests that fail when switches are woven in judge by one build for each missed mutant: `test_0`.
        6 builds, 33 runs: baseline, build, confirm, edits, mutants
    "#]],
    );
}

#[test]
fn a_flaky_test_leaves_its_mutants_undecided() {
    check(
        Lie::Flakes(0.5),
        World::drawn(&["F", "p", "=F", "=p"]),
        expect![[r#"
        undecided, Fast, fired, differed, [0], "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
        survived, Fast, fired, differed, 1 passed, [0]
        undecided, Plain, "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
        survived, Plain, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: poisoning code failed the tests
        flaky_test: Flaky tests both pass and fail unmutated, so they kill nothing: `test_0`.
        4 builds, 41 runs: baseline, build, edits, mutants, poison
    "#]],
    );
}

#[test]
fn a_test_that_wavers_is_named() {
    check(
        Lie::None,
        World::drawn(&["O", "F"]),
        expect![[r#"
        survived, Fast, fired, differed, 1 passed, [0]
        killed, Fast, fired, differed, by test_0 3/18, [0], "test_0 failed"
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 18 times or more
        FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
        unsteady_test: Tests failed and then passed with one mutant, as random inputs or a flaky test would, so verdicts may vary: `test_0`.
        2 builds, 23 runs: baseline, build, confirm, cross-examine, mutants
    "#]],
    );
    check(
        Lie::None,
        World::drawn(&["=O", "=F"]),
        expect![[r#"
        survived, Plain, 1 passed, [0]
        killed, Plain, by test_0 2/16, [0], "test_0 failed"
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        unsteady_test: Tests failed and then passed with one mutant, as random inputs or a flaky test would, so verdicts may vary: `test_0`.
        4 builds, 20 runs: baseline, build, confirm, edits
    "#]],
    );
}

#[test]
fn a_test_that_fails_once_unmutated_collides() {
    check(
        Lie::FailsFor(7, 7),
        World::drawn(&["F", "p"]),
        expect![[r#"
        killed, Fast, fired, differed, by test_0 2/17, [0], "test_0 failed"
        survived, Fast, fired, same, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 17 times or more
        colliding_test: Tests that fail beside other runs, or after their own, were judged alone on a restored tree: `test_0`.
        1 builds, 35 runs: baseline, build, confirm, mutants
    "#]],
    );
    check(
        Lie::Collides,
        World::drawn(&["F.", "p.", "=.F"]),
        expect![[r#"
        killed, Fast, fired, differed, by test_0 2/16, [0], "test_0 failed"
        survived, Fast, fired, differed, 1 passed, [0]
        killed, Plain, by test_1 2/16, 1 passed, [1], "test_1 failed"
        Baseline held: 2 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
        colliding_test: Tests that fail beside other runs, or after their own, were judged alone on a restored tree: `test_0`.
        4 builds, 53 runs: baseline, build, confirm, cross-examine, edits, mutants
    "#]],
    );
}

#[test]
fn a_test_that_needs_company_reaches_what_its_company_does() {
    check(
        Lie::NeedsCompany,
        World::drawn(&["p.", ".F"]),
        expect![[r#"
        survived, Fast, fired, same, 2 passed, [0, 1]
        killed, Fast, fired, differed, by test_1 2/16, [1], "test_1 failed"
        Baseline held: 2 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
        order_dependent_test: Tests that fail alone were run with their suite: `test_1`.
        1 builds, 35 runs: baseline, build, confirm, mutants
    "#]],
    );
}

#[test]
fn only_tests_in_the_named_places_judge() {
    let world =
        World { files: vec!["t/unit/a", "t/slow/b"], ..World::drawn(&["F..", ".F.", "..F"]) };
    let options = Options { tests: vec!["t/unit".into(), "t/none".into()], ..Options::default() };
    let judgement = Setup::lying(Lie::None).judge_with(&world, options, &mut Hints::default());
    let statuses = judgement.verdicts.iter().map(|verdict| verdict.status);
    // A test whose file is unknown cannot be ruled out.
    assert_eq!(Vec::from_iter(statuses), [Status::Killed, Status::Uncovered, Status::Killed]);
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
fn a_files_hints_start_afresh_past_4096_killers() {
    let hints_after = |stale: usize| {
        let killers: Map<_, _> = (0..stale).map(|n| (format!("{n:012x}"), json!("gone"))).collect();
        let stored = json!({ "killers": { "code": killers }, "reach": { "code": ["gone"] } });
        let mut hints = serde_json::from_value(stored).unwrap();
        let world = World { second_file_from: 1, ..World::drawn(&["F.", ".F"]) };
        Setup::lying(Lie::None).judge_with(&world, Options::default(), &mut hints);
        let hints = json!(hints);
        (hints["killers"]["code"].as_object().unwrap().len(), hints["reach"]["code"].clone())
    };
    assert_eq!(hints_after(4096), (4097, json!(["gone", "test_0"])));
    assert_eq!(hints_after(4097), (1, json!(["test_0"])));
}
