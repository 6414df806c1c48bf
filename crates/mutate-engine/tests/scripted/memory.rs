//! Tests that are remembered to reach no mutant.

use mutate_core::{Batching, ControlKind, Status};
use mutate_engine::{Hints, Interest, Judgement, Options};

use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, WIDTHS, summary, tests_with};

/// Slow tests, of which all but the first two are bystanders. Each row goes on as it ends.
fn remembered(rows: &[&str]) -> World {
    World { bystanders: 2..400, ..World::padded(rows, 400).taking(&[1000]) }
}

fn judge(world: &World, jobs: usize, options: Options<'_>) -> Judgement {
    let setup = Setup::honest(jobs, Batching::Traced);
    setup.judge_with(world, options, &mut Hints::default())
}

fn omits(judgement: &Judgement) -> bool {
    judgement.notices.iter().any(|notice| notice.code == "reach_remembered")
}

#[test]
fn a_miss_cancels_the_fresh_sandbox_only_if_a_test_passed_with_it_in_this_run() {
    for jobs in WIDTHS {
        for (row, status) in [("pp.", Status::Survived), ("...", Status::Uncovered)] {
            let judgement = judge(&remembered(&["Fp.", row]), jobs, Options::default());
            let statuses = Vec::from_iter(judgement.verdicts.iter().map(|it| it.status));
            assert_eq!((statuses, omits(&judgement)), (vec![Status::Killed, status], true));
            let was_fresh =
                judgement.controls.iter().any(|it| it.kind == ControlKind::FreshSandbox);
            assert_eq!(was_fresh, status == Status::Uncovered);
        }
    }
}

#[test]
fn a_survivor_meets_one_of_the_tests_that_it_is_remembered_to_pass_and_all_the_others() {
    let mut world = World { remembers_passes: true, ..remembered(&["ppp", "ppp"]) };
    world.bystanders = 0..399;
    world.effects[1][399] = crate::world::Effect::Fails;
    for jobs in WIDTHS {
        let judgement = judge(&world, jobs, Options::default());
        let statuses = Vec::from_iter(judgement.verdicts.iter().map(|it| it.status));
        assert_eq!(statuses, [Status::Survived, Status::Killed]);
        assert_eq!(judgement.verdicts[0].covered_by.len(), 400);
        assert!(
            judgement.verdicts[0].evidence.fired && judgement.test_runs < 60,
            "{}",
            judgement.test_runs
        );
    }
}

#[test]
fn a_bystander_that_reaches_a_mutant_discards_the_memory() {
    let mut world = remembered(&["ppp"]);
    world.effects[0][399] = crate::world::Effect::Fails;
    assert!(
        WIDTHS
            .iter()
            .all(|jobs| judge(&world, *jobs, Options::default()).verdicts[0].status
                == Status::Killed)
    );
}

#[test]
fn edits_load_time_mutants_new_ignores_and_lost_kills_meet_every_test() {
    for row in ["=pp.", "~pp."] {
        assert!(!omits(&judge(&remembered(&[row]), 2, Options::default())), "{row}");
    }
    let world = remembered(&["pp."]);
    let ignoring =
        |is_new| Options { ignored: [(world.id(0), is_new)].into(), ..Options::default() };
    let doubting = Options { trusts_memory: false, ..Options::default() };
    assert_eq!(
        [ignoring(false), ignoring(true), doubting].map(|it| omits(&judge(&world, 2, it))),
        [true, false, false]
    );
}

#[test]
fn quick_tests_at_the_start_do_not_hide_that_an_earlier_run_found_the_suite_slow() {
    let times = Vec::from_iter((0..400).map(|test| if test == 399 { 60_000 } else { 1 }));
    let world = remembered(&["pp."]).taking(&times);
    assert!(omits(&Setup::lying(Lie::None).judge(&world)));
}

#[test]
fn each_run_checks_the_memory_with_other_tests() {
    let (world, mut hints) = (remembered(&["pp."]), Hints::default());
    let mut checked = || {
        let setup = Setup::honest(1, Batching::Traced);
        let (_, events) = setup.watch(std::slice::from_ref(&world), Options::default(), &mut hints);
        &tests_with(None, &events) - &[0, 1].into()
    };
    let (first, second) = (checked(), checked());
    assert!(first.is_disjoint(&second));
    assert_eq!([first.len(), second.len()], [8, 8]);
}

#[test]
fn a_remembered_killer_goes_first_and_its_kill_is_seen_again() {
    let mut world = World { remembers_passes: true, bystanders: 0..400, ..remembered(&["p"]) };
    world.effects[0][333] = crate::world::Effect::Fails;
    let (judgement, events) = Setup::honest(1, Batching::Traced).play(&world, Options::default());
    assert_eq!((&*summary(&judgement), tests_with(Some(0), &events)), ("killed", [333].into()));
    assert_eq!(judgement.verdicts[0].evidence.failures, 2);
}

#[test]
fn remembered_passes_stand_only_for_a_scored_mutant_in_a_suite_that_is_worth_skipping() {
    let tried = |millis, interest, trusts_memory| {
        let world = World::padded(&["p"], 100).taking(&[millis]);
        let world = World { remembers_passes: true, bystanders: 0..100, ..world };
        let interests = [(world.id(0), interest)].into();
        let options = Options { interests, trusts_memory, ..Options::default() };
        let (judgement, events) = Setup::honest(1, Batching::Traced).play(&world, options);
        assert_eq!(judgement.verdicts[0].evidence.tests_passed, 100);
        tests_with(Some(0), &events).len()
    };
    assert_eq!(tried(5, Interest::Scored, true), 1);
    assert_eq!(tried(4, Interest::Scored, true), 100);
    assert_eq!(tried(5, Interest::Compared, true), 100);
    assert_eq!(tried(5, Interest::Scored, false), 100);
}

#[test]
fn a_mutant_with_no_verdict_needs_the_tests_that_were_left_out() {
    let (_, events) =
        Setup::honest(2, Batching::Traced).play(&remembered(&["X.."]), Options::default());
    assert_eq!(tests_with(None, &events).len(), 400);
}

#[test]
fn a_required_test_runs_whatever_is_remembered_and_the_result_says_how_many_did_not() {
    let required = |test: &mutate_core::Test| test.name.ends_with('7');
    let options = Options { required: &required, ..Options::default() };
    let (judgement, events) =
        Setup::honest(1, Batching::Traced).play(&remembered(&["pp."]), options);
    let ran = tests_with(None, &events);
    assert!((7..400).step_by(10).all(|test| ran.contains(&test)));
    let left_out = format!("Left out {} tests.", 400 - ran.len());
    assert!(judgement.notices[0].message.starts_with(&left_out));
    assert!(judgement.controls[0].detail.ends_with("the others were not run"));
}

#[test]
fn the_plain_engine_leaves_no_test_out() {
    let setup = Setup { engine: mutate_core::Engine::Plain, ..Setup::honest(1, Batching::Traced) };
    assert!(!omits(&setup.judge(&remembered(&["pp."]))));
}
