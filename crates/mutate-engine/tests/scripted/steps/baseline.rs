//! Which tests run unmutated first, and what becomes of one that fails there.

use super::*;

#[test]
fn a_quick_suite_is_traced_in_growing_batches() {
    TRACED.check(
        World::drawn(&[&format!("F{}", ".".repeat(599))]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0..7
          trace 8..71 restored
          trace 72..271 restored
          trace 272..471
          trace 472..599
          decoy 0 restored
    "#]],
    );
}

#[test]
fn a_suite_that_looks_slow_is_left_after_a_sample() {
    let world = World::drawn(&[&format!("F{}", ".".repeat(30))]);
    TRACED.check(
        world.clone().taking(&[96]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0..7
          trace 8..30 restored
          decoy 0 restored
    "#]],
    );
    TRACED.check(
        world.taking(&[97]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0..7
          decoy 0 restored
    "#]],
    );
}

#[test]
fn a_baseline_goes_on_after_its_tests_use_up_the_limit() {
    TRACED.check(
        World::drawn(&["F.."]).taking(&[50_000]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0 1 2H
          trace 2
          decoy 0 restored
    "#]],
    );
}

#[test]
fn a_costly_suite_is_prepared_at_the_first_miss() {
    HONEST.check(
        World::drawn(&["F.", "pF", "..", "F."]).in_suites("aB"),
        "baseline mutants",
        expect![[r#"
            baseline:
              prepare a
              trace 0
              decoy 0 restored
            mutants:
              prepare B
              m0 0F within 29ms restored
              m1 0 within 29ms
              m3 0F within 29ms
            baseline:
              trace 1 restored
            mutants:
              m1 1F within 29ms restored
            mutants:
        "#]],
    );
}

#[test]
fn a_test_that_switches_break_meets_the_missed_mutants_alone() {
    Setup::lying(Lie::HatesSwitches).check(
        World::drawn(&["pp", "pF"]),
        "baseline mutants edits",
        expect![[r#"
            baseline:
              trace 0F
              trace 1
              decoy 0F restored ×11
              decoy 0F 1 restored
              build the checkout in lane 1
              run 0 restored
              build with # in lane 1
              run 0 restored ×2
              decoy 1
            mutants:
              m0 1 within 29ms restored
              m1 1F within 29ms
            mutants:
            edits:
              build m0 in lane 0
              run 0 within 29ms
        "#]],
    );
}

#[test]
fn a_slow_red_test_is_examined_four_times() {
    Setup::lying(Lie::Red).check(
        World::drawn(&["F"]).taking(&[5000]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0F
          decoy 0F restored ×4
          build the checkout in lane 1
          run 0F restored ×5
    "#]],
    );
    Setup::lying(Lie::Red).check(
        World::drawn(&["F"]).taking(&[2000]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0F
          decoy 0F restored ×5
          build the checkout in lane 1
          run 0F restored ×6
    "#]],
    );
}

#[test]
fn a_test_that_fails_alone_is_tried_with_its_file_and_then_its_suite() {
    let world = World {
        files: vec!["t/x", "t/y", "t/y", "t/y"],
        ..World::drawn(&["pp.."]).in_suites("aaab")
    };
    Setup::lying(Lie::NeedsCompany).check(
        world,
        "baseline mutants",
        expect![[r#"
        baseline:
          prepare a
          prepare b
          trace 0
          trace 1F
          trace 2
          trace 3
          decoy 1F restored ×11
          decoy 1F 2 restored
          decoy 0 1 2 restored
          trace 0 1 2 restored
          decoy 0
        mutants:
          m0 0 within 29ms restored
          m0 0 1 2 within 45ms
    "#]],
    );
}

#[test]
fn costly_suites_come_in_order_and_after_the_rest_of_a_slow_one() {
    let world = World::drawn(&["p........pp"]).in_suites("aaaaaaaaaBC").taking(&[1000]);
    TRACED.check(
        world,
        "baseline mutants",
        expect![[r#"
        baseline:
          prepare a
          trace 0..7
          decoy 0 restored
        mutants:
          m0 0 within 2.025s restored
        baseline:
          trace 8 restored
        mutants:
          prepare B
          prepare C
        baseline:
          trace 9 restored
          trace 10
        mutants:
          m0 9 within 2.025s restored
          m0 10 within 2.025s
    "#]],
    );
}

#[test]
fn no_costly_suite_is_prepared_while_all_are_killed() {
    HONEST.check(
        World::drawn(&["Fp"]).in_suites("aB"),
        "mutants",
        expect![[r#"
        mutants:
          m0 0F within 29ms restored
    "#]],
    );
}

#[test]
fn every_worker_has_the_opening_control_if_it_will_run_switches() {
    Setup { jobs: 3, ..HONEST }.check(
        World::drawn(&["F"]),
        "baseline",
        expect![[r#"
        baseline:
          trace 0
          decoy 0 restored ×3
    "#]],
    );
    Setup { jobs: 3, ..HONEST }.check(
        World::drawn(&["=F"]),
        "baseline",
        expect![[r#"
        baseline:
          run 0
          run 0 restored
    "#]],
    );
}
