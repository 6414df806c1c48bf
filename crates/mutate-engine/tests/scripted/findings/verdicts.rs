//! Verdicts and their evidence, when the tests are honest.

use super::*;

#[test]
fn switched_mutants_carry_their_evidence() {
    check(
        Lie::None,
        World::drawn(&["p.F", "H..", "I..", "ps.", "...", "!ppp", "-ppp", "X..", "~p.."]),
        expect![[r#"
            killed, Fast, fired, by test_2 2/16, 1 passed, [0, 2], "test_2 failed"
            timeout, Plain, fired, by test_0 2/16, [0], "stopped at its time limit of 3.0 s"
            timeout, Fast, fired, by test_0 2/16, [0], "stopped at its time limit of 3.0 s"
            survived, Fast, fired, differed, 2 passed, [0, 1]
            uncovered, Fast
            unviable, "no such operator"
            not_built
            undecided, Fast, fired, [0], "the runner gave no result for it: the runner lost its pipe"
            survived, Fast, fired, 3 passed, [0, 1, 2]
            Baseline held: 3 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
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
            killed, Plain, by test_1 2/16, [1], "the tests do not build or load with it:\nno boot"
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
        "#]],
    );
}

#[test]
fn an_edit_that_does_not_load_needs_a_test_to_kill_it() {
    check(
        Lie::None,
        World::drawn(&["^"]),
        expect![[r#"
            undecided, Plain, "the tests do not build or load with it:\nno boot"
        "#]],
    );
}

#[test]
fn an_all_killed_run_says_what_it_left_out() {
    check(
        Lie::None,
        World::drawn(&["F.p", ".Fp"]).in_suites("aaB").taking(&[2, 900]),
        expect![[r#"
            killed, Fast, fired, by test_0 2/16, [0], "test_0 failed"
            killed, Fast, fired, by test_1 2/6, [1], "test_1 failed"
            Baseline held: 2 tests passed before any mutation; the others were not run
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 6 times or more
            FreshSandbox held: in a fresh sandbox, kills repeated and their tests passed unmutated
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
            Poisoned held: breaking code on purpose failed the tests
            Poisoned held: breaking more on purpose failed the tests
        "#]],
    );
}

#[test]
fn each_file_needs_its_own_proof() {
    check(
        Lie::None,
        World { second_file_from: 2, ..World::drawn(&["p", ".", "."]) },
        expect![[r#"
            survived, Fast, fired, 1 passed, [0]
            uncovered, Fast
            uncovered, Fast
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Poisoned held: breaking more on purpose failed the tests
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
            Poisoned held: breaking more on purpose failed the tests
        "#]],
    );
    check(
        Lie::None,
        World::drawn(&["F", "=p"]),
        expect![[r#"
            killed, Fast, fired, by test_0 2/16, [0], "test_0 failed"
            survived, Plain, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
            Poisoned held: breaking code on purpose failed the tests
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
            plain_fallback: The project does not work with all mutants in one build, so each mutant gets a build of its own. no switches
        "#]],
    );
}

#[test]
fn only_the_chosen_tests_judge() {
    let world =
        World { files: vec!["t/unit/a", "t/slow/b"], ..World::drawn(&["F..", ".F.", "..F"]) };
    let chosen =
        |test: &mutate_core::Test| test.file.as_ref().is_none_or(|it| it.starts_with("t/unit"));
    let options = Options { chosen: &chosen, ..Options::default() };
    let judgement = Setup::lying(Lie::None).judge_with(&world, options, &mut Hints::default());
    let statuses = judgement.verdicts.iter().map(|verdict| verdict.status);
    assert_eq!(Vec::from_iter(statuses), [Status::Killed, Status::Uncovered, Status::Killed]);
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

#[test]
fn a_persistent_switch_proves_its_file() {
    check(
        Lie::None,
        World::drawn(&["~p"]),
        expect![[r#"
            survived, Fast, fired, 1 passed, [0]
            Baseline held: 1 test passed before any mutation
            Harmless held: a comment added to each file killed nothing
        "#]],
    );
}

#[test]
fn a_mutant_keeps_its_reach_when_it_is_tried_as_an_edit() {
    check(
        Lie::IgnoresSwitch,
        World::drawn(&["p.", ".p", "Fp"]),
        expect![[r#"
            survived, Plain, 2 passed, [0]
            survived, Plain, 2 passed, [1]
            killed, Plain, by test_0 2/16, 2 passed, [0, 1], "test_0 failed"
            Baseline held: 2 tests passed before any mutation
            Harmless held: a comment added to each file killed nothing
            Unmutated held: each killing test passed unmutated, 16 times or more
        "#]],
    );
}
