//! Tests that are remembered to reach no mutant.

use mutate_core::{Batching, ControlKind, Status};
use mutate_engine::{Hints, Judgement, Options};

use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, WIDTHS};

/// Slow tests, of which all but the first two are bystanders. Each row goes on as it ends.
fn remembered(rows: &[&str]) -> World {
    let padded = |row: &&str| format!("{row}{}", row[row.len() - 1..].repeat(397));
    let rows: Vec<_> = rows.iter().map(padded).collect();
    let world = World::drawn(&Vec::from_iter(rows.iter().map(String::as_str)));
    World { bystanders: 2..400, ..world.taking(&[1000]) }
}

fn judge(world: &World, jobs: usize, options: Options<'_>) -> Judgement {
    let setup = Setup { jobs, batching: Batching::Traced, ..Setup::lying(Lie::None) };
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
    let ignoring = |is_new| Options {
        ignored: [(world.subjects()[0].mutants[0].id.clone(), is_new)].into(),
        ..Options::default()
    };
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
