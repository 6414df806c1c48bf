//! What the engine asks of its runner, step by step: the cost of a run, and its evidence.

use std::time::{Duration, Instant};

use expect_test::{Expect, expect};
use mutate_core::{Batching, Blocked, Engine};
use mutate_engine::{Hints, Options};

use crate::Setup;
use crate::liar::{Liar, Lie};
use crate::recorder::Recorder;
use crate::world::World;

const HONEST: Setup = Setup::lying(Lie::None);
const TRACED: Setup = Setup { batching: Batching::Traced, ..HONEST };

impl Setup {
    fn steps(self, world: &World, stages: &str, options: Options, hints: &mut Hints) -> String {
        let liar = Liar::new(world, self.lie, self.batching, self.seed);
        let recorder = Recorder::new(&liar, world.effects.len());
        let options = Options { engine: self.engine, jobs: self.jobs, ..options };
        mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder);
        recorder.transcript(stages)
    }

    #[track_caller]
    fn check(self, world: World, stages: &str, expected: Expect) {
        expected.assert_eq(&self.steps(&world, stages, Options::default(), &mut Hints::default()));
    }
}

#[test]
fn a_kill_is_repeated_among_its_controls() {
    HONEST.check(
        World::drawn(&["pF", "pp", "F."]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          trace 0
          trace 1
          decoy 0 restored
        mutants:
          m0 0 within 29ms restored
          m0 1F within 29ms
          m1 1 within 29ms
          m1 0 within 29ms
          m2 0F within 29ms
        confirm:
          decoy 0 1 restored
          decoy 0 1 ×2
          decoy 0
          m0 1F
          decoy 0 1 ×7
          m2 0F
          decoy 1
          decoy 0 1 ×2
          decoy 1
          decoy 0 1
        mutants:
    "#]],
    );
}

#[test]
fn an_all_killed_run_is_confirmed_in_a_fresh_sandbox() {
    HONEST.check(
        World::drawn(&["F.", ".H"]),
        "mutants confirm cross-examine",
        expect![[r#"
        mutants:
          m0 0F within 29ms restored
          m1 1H within 29ms
          m1 1H
        confirm:
          decoy 0 1 restored
        cross-examine:
          build woven in lane 0, fresh
        confirm:
          decoy 0 1 ×3
          decoy 0
          decoy 0 1 ×3
          m0 0F
          decoy 0 1 ×3
          decoy 1
          decoy 0 1 ×2
          decoy 1
          decoy 0 1
    "#]],
    );
}

#[test]
fn slow_killers_share_the_time_for_controls() {
    HONEST.check(
        World::drawn(&["F..", ".F.", "..F", "p.."]).taking(&[20, 25, 500]),
        "confirm",
        expect![[r#"
            confirm:
              decoy 0 1 restored
              decoy 0
              m0 0F
              decoy 2
              decoy 0 1
              decoy 2
              m1 1F
              decoy 1
              decoy 0 1
              decoy 2
              decoy 0 1
              m2 2F
              decoy 2
              decoy 0
              decoy 0 1 2
        "#]],
    );
}

#[test]
fn an_edit_is_repeated_at_once_and_controlled_on_a_new_text() {
    HONEST.check(
        World::drawn(&["=pF", "=pp"]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          run 0
          run 1
          run 0 restored
        edits:
          build m0 in lane 0
          run 0 within 29ms
          run 1F within 29ms
          run 1F restored
          build m1 in lane 0
          run 1 within 29ms
          run 0 within 29ms
        confirm:
          build with ## in lane 0
          run 1 ×15
    "#]],
    );
}

#[test]
fn edits_that_are_all_killed_are_made_again_in_a_fresh_sandbox() {
    HONEST.check(
        World::drawn(&["=H", "=F"]),
        "edits confirm cross-examine",
        expect![[r#"
        edits:
          build m0 in lane 0
          run 0H within 29ms
          run 0H
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with ## in lane 0
          run 0 ×14
        cross-examine:
          build with ### in lane 0, fresh
        confirm:
          run 0 ×2
        edits:
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with #### in lane 0
          run 0 ×2
    "#]],
    );
}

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
fn a_kill_that_needs_its_batch_has_that_batch_as_a_control() {
    TRACED.check(
        World::drawn(&["ppppC", "p...."]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0 within 29ms restored
          m0 1 within 29ms
          m0 2 within 29ms
          m0 3 4F within 33ms
          m1 0 within 29ms
        confirm:
          decoy 4 restored
          decoy 4 ×6
          m0 4
          m0 3 4F
          decoy 4 ×8
        mutants:
        confirm:
          decoy 3 4 restored
          decoy 4 ×2
        mutants:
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
fn a_late_failure_is_waited_for_and_repeated() {
    HONEST.check(
        World::drawn(&["L", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0H within 29ms restored
          m0 0F
          m1 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×5
          m0 0F
          decoy 0 ×8
        mutants:
    "#]],
    );
}

#[test]
fn an_idle_hang_is_repeated_alone() {
    HONEST.check(
        World::drawn(&["I", "H", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0H within 29ms restored
          m0 0H
          m1 0H within 29ms
          m1 0H
          m2 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×5
          m0 0H restored
          decoy 0 ×8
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
fn a_test_that_wavers_has_its_other_kills_repeated_alone() {
    HONEST.check(
        World::drawn(&["O", "F", "p"]),
        "mutants confirm",
        expect![[r#"
        mutants:
          m0 0F within 29ms restored
          m1 0F within 29ms
          m2 0 within 29ms
        confirm:
          decoy 0 restored
          decoy 0 ×2
          m0 0
          decoy 0 ×7
          m1 0F
          decoy 0 ×4
        mutants:
        confirm:
          decoy 0 restored
          m1 0F restored
          decoy 0
        mutants:
    "#]],
    );
    HONEST.check(
        World::drawn(&["=O", "=F"]),
        "edits confirm",
        expect![[r#"
        edits:
          build m0 in lane 0
          run 0F within 29ms
          run 0 restored
          build m1 in lane 0
          run 0F within 29ms
          run 0F restored
        confirm:
          build with ## in lane 0
          run 0 ×14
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
fn once_tests_collide_every_verdict_is_seen_alone() {
    Setup::lying(Lie::LeavesMarker).check(
        World::drawn(&[".F", ".p"]),
        "all",
        expect![[r#"
        build:
          build woven in lane 0
        baseline:
          trace 0
          trace 1
          decoy 1 restored
        mutants:
          m0 1F within 29ms restored
          m1 1 within 29ms
        confirm:
          decoy 1 restored ×13
          m0 1F restored
          decoy 1 restored
        mutants:
          m1 1 within 29ms restored
    "#]],
    );
}

#[test]
fn poison_must_fail_twice() {
    let world = World { files: vec!["t/x", "t/code"], ..World::drawn(&[".."]) };
    HONEST.check(
        world.clone(),
        "poison",
        expect![[r#"
        poison:
          build code poisoned in lane 0
          run 1F 0? restored ×2
    "#]],
    );
    Setup::lying(Lie::LoadsNothing).check(
        world,
        "poison",
        expect![[r#"
        poison:
          build code poisoned in lane 0
          run 1 0 restored
    "#]],
    );
}

#[test]
fn progress_counts_each_mutant_once() {
    let world = World::drawn(&["!pp", "pF", "Fp", "=pp", "#pp"]).in_suites("aB");
    let liar = Liar::new(&world, Lie::None, Batching::Untraced, 0);
    let recorder = Recorder::new(&liar, 5);
    mutate_engine::judge(
        &recorder,
        world.subjects(),
        &Options::default(),
        &mut Hints::default(),
        &recorder,
    );
    let counts = [[0, 0, 1], [0, 1, 1], [1, 1, 1], [2, 0, 1], [2, 1, 1], [2, 1, 2]];
    assert_eq!(*recorder.counts.lock().unwrap(), counts);
}

#[test]
fn a_lane_is_opened_for_every_two_edits() {
    let lanes = |edits: usize| {
        let steps = Setup { jobs: 3, ..HONEST }.steps(
            &World::drawn(&vec!["=F"; edits]),
            "cross-examine",
            Options::default(),
            &mut Hints::default(),
        );
        steps.matches("fresh").count()
    };
    assert_eq!([2, 3, 4, 5, 9].map(lanes), [1, 2, 2, 3, 3]);
}

/// On a slow machine the whole budget is gone, and the same holds.
#[test]
fn the_last_quarter_of_a_budget_takes_up_no_more_work() {
    for rows in [["p.", "F."], ["=p.", "=F."]] {
        let world = World::drawn(&rows).in_suites("aB");
        let liar = Liar::new(&world, Lie::None, Batching::Untraced, 0);
        let mut recorder = Recorder::new(&liar, 2);
        let now = Instant::now();
        recorder.busy_until = now + Duration::from_millis(170);
        let options =
            Options { deadline: Some(now + Duration::from_millis(200)), ..Options::default() };
        let hints = &mut Hints::default();
        let judgement =
            mutate_engine::judge(&recorder, world.subjects(), &options, hints, &recorder);
        assert_eq!(judgement.blocked, Some(Blocked::BudgetSpent));
        assert!(judgement.verdicts.iter().all(|verdict| verdict.status.name() == "pending"));
        let steps = recorder.transcript("all");
        assert!(!steps.contains("m1") && steps.matches("baseline").count() == 1, "{steps}");
    }
}
