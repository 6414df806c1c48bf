//! The order and the batches in which tests meet a mutant.

use super::*;

#[test]
fn an_edit_that_does_not_load_gets_a_second_try() {
    HONEST.check(
        World::drawn(&["^p", "#p", "p"]),
        "edits",
        expect![[r#"
        edits:
          build m0 in lane 0 ×2
          build m1 in lane 0
    "#]],
    );
}

#[test]
fn an_edit_finishes_one_suite_before_it_builds_the_next() {
    HONEST.check(
        World::drawn(&["=pppp"]).in_suites("aabb").taking(&[2, 40, 1, 30]),
        "edits",
        expect![[r#"
            edits:
              build m0 in lane 0
              prepare b
              run 2 within 27ms
              run 3 within 85ms
              prepare a
              run 0 within 29ms
              run 1 within 105ms
        "#]],
    );
}

#[test]
fn the_plain_engine_runs_whole_suites_to_their_end() {
    Setup { engine: Engine::Plain, ..HONEST }.check(
        World::drawn(&["Fpp", "ppp"]).in_suites("aaB"),
        "baseline edits",
        expect![[r#"
            baseline:
              prepare a
              prepare B
              run 0 1
              run 2
              run 0 restored
            edits:
              build m0 in lane 0
              prepare a
              prepare B
              run 0F 1 within 33ms
              run 0F restored
              build m1 in lane 0
              prepare a
              prepare B
              run 0 1 within 33ms
              run 2 within 29ms
        "#]],
    );
}

#[test]
fn batches_double_and_stop_at_a_failure() {
    TRACED.check(
        World::drawn(&["pppppFpppppp"]),
        "baseline mutants",
        expect![[r#"
        baseline:
          trace 0..7
          trace 8 9 10 11 restored
          decoy 0 restored
        mutants:
          m0 0 within 29ms restored
          m0 1 within 29ms
          m0 2 within 29ms
          m0 3 4 within 33ms
          m0 5F 6? 7? 8? within 41ms
    "#]],
    );
}

#[test]
fn other_tests_get_a_short_while_before_a_hang_is_waited_out() {
    HONEST.check(
        World::drawn(&["Hppp", "dppp", "dHpF"]).taking(&[1, 110, 120, 130]),
        "mutants",
        expect![[r#"
            mutants:
              m0 0H within 27ms restored
              m0 1 within 245ms
              m0 2 within 265ms
              m0 0H
              m1 0H within 27ms
              m1 3 within 285ms
              m1 1 within 245ms
              m1 0
              m1 2 within 265ms
              m2 0H within 27ms
              m2 3F within 285ms
            mutants:
        "#]],
    );
}

#[test]
fn a_runner_with_no_answer_is_asked_again_alone() {
    HONEST.check(
        World::drawn(&["X", "p"]),
        "mutants",
        expect![[r#"
        mutants:
          m0 0 within 29ms restored ×2
          m1 0 within 29ms
    "#]],
    );
}

#[test]
fn cheap_tests_and_those_that_have_killed_go_first() {
    HONEST.check(
        World::drawn(&["ppF", "ppF", "ppp"]).taking(&[19, 9, 59]),
        "mutants",
        expect![[r#"
            mutants:
              m0 1 within 43ms restored
              m0 0 within 63ms
              m0 2F within 143ms
              m1 2F within 143ms
              m2 2 within 143ms
              m2 1 0 within 81ms
            mutants:
        "#]],
    );
}

#[test]
fn a_kill_in_another_file_counts_for_less() {
    let world = World { second_file_from: 1, ..World::drawn(&["ppF", "ppp"]) };
    HONEST.check(
        world.taking(&[39, 19, 59]),
        "mutants",
        expect![[r#"
        mutants:
          m0 1 within 63ms restored
          m0 0 within 103ms
          m0 2F within 143ms
          m1 1 within 63ms
          m1 2 within 143ms
          m1 0 within 103ms
        mutants:
    "#]],
    );
}

#[test]
fn the_last_killer_goes_first() {
    let (world, mut hints) = (World::drawn(&["pF", "pp"]).taking(&[1, 300]), Hints::default());
    HONEST.steps(&world, "", Options::default(), &mut hints);
    expect![[r#"
        baseline:
          trace 1
          trace 0 restored
          decoy 0 restored
        mutants:
          m0 1F within 625ms restored
          m1 0 within 27ms
          m1 1 within 625ms
        mutants:
    "#]]
    .assert_eq(&HONEST.steps(&world, "baseline mutants", Options::default(), &mut hints));
}

#[test]
fn tests_named_after_the_file_or_changed_with_it_go_first() {
    let world =
        World { files: vec!["t/other", "t/code_test", "t/changed"], ..World::drawn(&["=ppp"]) };
    let options = Options { changed: ["t/changed".into()].into(), ..Options::default() };
    expect![[r#"
        baseline:
          run 1
          run 2
          run 0 restored
          run 1 restored
        edits:
          build m0 in lane 0
          run 1 within 43ms
          run 0 within 29ms
          run 2 within 63ms
    "#]]
    .assert_eq(&HONEST.steps(
        &world.taking(&[2, 9, 19]),
        "baseline edits",
        options,
        &mut Hints::default(),
    ));
}

#[test]
fn a_lasting_switch_meets_every_test_of_its_suites() {
    HONEST.check(
        World::drawn(&["~p..", "..p"]).in_suites("aab"),
        "mutants poison",
        expect![[r#"
        mutants:
          m0 0 within 29ms restored
          m0 1 within 29ms
          m1 2 within 29ms
    "#]],
    );
}

#[test]
fn a_switch_that_never_fires_is_tried_as_an_edit() {
    Setup::lying(Lie::IgnoresSwitch).check(
        World::drawn(&["p.", ".."]),
        "mutants edits",
        expect![[r#"
            mutants:
              m0 0 within 29ms restored
            edits:
              build m0 in lane 0
              run 0 within 29ms
              run 1 within 29ms
        "#]],
    );
}

#[test]
fn tests_after_a_hang_in_a_batch_get_their_turn() {
    TRACED.check(
        World::drawn(&["pppppdpdpppp"]),
        "mutants",
        expect![[r#"
        mutants:
          m0 0 within 29ms restored
          m0 1 within 29ms
          m0 2 within 29ms
          m0 3 4 within 33ms
          m0 5H 6? 7? 8? within 41ms
          m0 6..11? within 49ms
          m0 8 9 10 11 within 41ms
          m0 5
          m0 7
    "#]],
    );
}

#[test]
fn the_cost_of_a_process_is_added_to_limits() {
    Setup::lying(Lie::Boots).check(
        World::drawn(&["pppp"]),
        "mutants",
        expect![[r#"
        mutants:
          m0 0 within 109ms restored
          m0 1 2 3 within 117ms
    "#]],
    );
}

#[test]
fn switched_mutants_take_the_cheapest_test_of_any_suite() {
    let world = World::drawn(&["ppp"]).in_suites("aab").taking(&[1, 30, 9]);
    HONEST.check(
        world.clone(),
        "mutants",
        expect![[r#"
        mutants:
          m0 0 within 27ms restored
          m0 2 within 43ms
          m0 1 within 85ms
    "#]],
    );
    Setup { engine: Engine::Plain, ..HONEST }.check(
        world.taking(&[30, 9, 1]),
        "edits",
        expect![[r#"
            edits:
              build m0 in lane 0
              prepare a
              prepare b
              run 0 1 within 103ms
              run 2 within 27ms
        "#]],
    );
}

#[test]
fn a_flaky_test_gets_ten_chances_to_pass() {
    Setup::lying(Lie::Flakes(0.5)).check(
        World::drawn(&["F"]),
        "baseline mutants",
        expect![[r#"
        baseline:
          trace 0
          decoy 0F restored ×5
          decoy 0 restored
        mutants:
          m0 0F ×10
    "#]],
    );
}
