//! Tests that cannot be taken at their word.

use super::*;

#[test]
fn one_test_that_reads_the_source_is_set_aside() {
    check(
        Lie::ReadsSource,
        World::drawn(&["=pF"]),
        expect![[r#"
            killed, Plain, by test_1 3/16, [1], "test_1 failed"
            Baseline held: 1 test of 2 passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
            source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`.
        "#]],
    );
    check(
        Lie::ReadsSource,
        World::drawn(&["pF"]).in_suites("aB"),
        expect![[r#"
            killed, Fast, fired, by test_1 2/16, [1], "test_1 failed"
            Baseline held: 1 test of 2 passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
            source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`.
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
            unwoven_test: Tests that fail in the one build that holds all mutants get a build of each missed mutant: `test_0`.
        "#]],
    );
}

#[test]
fn a_flaky_test_leaves_its_mutants_undecided() {
    check(
        Lie::Flakes(0.5),
        World::drawn(&["F", "p", "=F", "=p"]),
        expect![[r#"
            undecided, Fast, fired, [0], "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
            survived, Fast, fired, 1 passed, [0]
            undecided, Plain, "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
            survived, Plain, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Poisoned held: breaking code on purpose failed the tests
            flaky_test: Flaky tests both pass and fail unmutated, so they kill nothing: `test_0`.
        "#]],
    );
}

#[test]
fn a_test_that_wavers_is_named() {
    check(
        Lie::None,
        World::drawn(&["O", "F"]),
        expect![[r#"
            survived, Fast, fired, 1 passed, [0]
            killed, Fast, fired, by test_0 2/16, [0], "test_0 failed"
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
            unsteady_test: Tests failed and then passed with one mutant, as random inputs or a flaky test would, so verdicts may vary: `test_0`.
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
    "#]],
    );
}

#[test]
fn a_test_that_fails_once_unmutated_collides() {
    check(
        Lie::FailsFor(7, 7),
        World::drawn(&["F", "p"]),
        expect![[r#"
            killed, Fast, fired, by test_0 2/16, [0], "test_0 failed"
            survived, Fast, fired, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            colliding_test: Tests that fail beside other runs, or after their own, were judged alone on a restored tree: `test_0`.
        "#]],
    );
    check(
        Lie::Collides,
        World::drawn(&["F.", "p.", "=.F"]),
        expect![[r#"
            killed, Fast, fired, by test_0 2/16, [0], "test_0 failed"
            survived, Fast, fired, 1 passed, [0]
            killed, Plain, by test_1 2/16, 1 passed, [1], "test_1 failed"
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            colliding_test: Tests that fail beside other runs, or after their own, were judged alone on a restored tree: `test_0`.
        "#]],
    );
}

#[test]
fn a_test_that_needs_others_first_reaches_what_they_do() {
    check(
        Lie::NeedsOthersFirst,
        World::drawn(&["p.", ".F"]),
        expect![[r#"
            survived, Fast, fired, 2 passed, [0, 1]
            killed, Fast, fired, by test_1 2/16, [1], "test_1 failed"
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            order_dependent_test: Tests that fail alone were run with others that they need: `test_1`.
        "#]],
    );
}

#[test]
fn a_failure_with_a_switch_that_never_fired_is_no_kill() {
    check(
        Lie::FailsUnfired,
        World::drawn(&["p"]),
        expect![[r#"
        undecided, Fast, [0], "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        flaky_test: Flaky tests both pass and fail unmutated, so they kill nothing: `test_0`.
    "#]],
    );
}

#[test]
fn a_test_that_fails_now_and_then_loses_its_kills_alone() {
    check(
        Lie::FailsEvery(6),
        World::drawn(&["F.", ".F", "p."]),
        expect![[r#"
            undecided, Fast, fired, [0], "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
            killed, Fast, fired, by test_1 2/16, [1], "test_1 failed"
            survived, Fast, fired, 1 passed, [0]
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            flaky_test: Flaky tests both pass and fail unmutated, so they kill nothing: `test_0`.
        "#]],
    );
    check(
        Lie::FailsEvery(14),
        World::drawn(&["=F.", "=.F", "=p."]),
        expect![[r#"
            undecided, Plain, 1 passed, "only `test_0` fails with it, and that test is flaky. Make it steady, or add a steady test"
            killed, Plain, by test_1 2/16, 1 passed, [1], "test_1 failed"
            survived, Plain, 2 passed, [0, 1]
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            flaky_test: Flaky tests both pass and fail unmutated, so they kill nothing: `test_0`.
        "#]],
    );
}

#[test]
fn a_test_that_switches_break_still_notices_poison_and_a_failure_to_load() {
    check(
        Lie::HatesSwitches,
        World::drawn(&["p"]),
        expect![[r#"
            survived, Plain, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Poisoned held: breaking code on purpose failed the tests
            unwoven_test: Tests that fail in the one build that holds all mutants get a build of each missed mutant: `test_0`.
        "#]],
    );
    check(
        Lie::HatesSwitches,
        World::drawn(&["p", "^p"]),
        expect![[r#"
            survived, Plain, 1 passed, [0]
            killed, Plain, by test_0 2/16, [0], "the tests do not build or load with it:\nno boot"
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            unwoven_test: Tests that fail in the one build that holds all mutants get a build of each missed mutant: `test_0`.
        "#]],
    );
}

#[test]
fn one_reached_file_shows_that_edits_do_not_break_the_project() {
    check(
        Lie::ReadsSource,
        World { second_file_from: 1, ..World::drawn(&["pF", ".."]) },
        expect![[r#"
            killed, Fast, fired, by test_1 2/16, [1], "test_1 failed"
            uncovered, Fast
            Baseline held: 1 test of 2 passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            Poisoned held: breaking more on purpose failed the tests
            source_reading_test: Tests that fail on any change to the source's text kill nothing: `test_0`.
        "#]],
    );
}

#[test]
fn a_test_that_another_spoils_kills_nothing_by_that() {
    check(
        Lie::Pollutes,
        World::padded(&["p", "=p", "~p"], 6),
        expect![[r#"
        survived, Fast, fired, 6 passed, [0, 1, 2, 3, 4, 5]
        survived, Plain, 6 passed, [0, 1, 2, 3, 4, 5]
        survived, Fast, fired, 6 passed, [0, 1, 2, 3, 4, 5]
        Baseline held: 6 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Poisoned held: breaking code on purpose failed the tests
    "#]],
    );
}
