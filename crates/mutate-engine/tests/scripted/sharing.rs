//! Likely survivors that share their runs.

use std::collections::BTreeSet;

use mutate_core::{Batching, Status};
use mutate_engine::{Hints, Options};

use crate::clock::What;
use crate::lies::Lie;
use crate::world::{Effect, Kind, World};
use crate::{Setup, WIDTHS};

/// Ten mutants that 200 slow tests reach and miss.
fn world() -> World {
    let row = "p".repeat(200);
    World { shares_runs: true, ..World::drawn(&[row.as_str(); 10]).taking(&[100]) }
}

/// The mutants that are killed, and how many times a test ran.
fn judge(world: &World, jobs: usize) -> (Vec<usize>, usize) {
    let setup = Setup { jobs, batching: Batching::Traced, ..Setup::lying(Lie::None) };
    let (judged, events) =
        setup.watch(std::slice::from_ref(world), Options::default(), &mut Hints::default());
    let statuses = Vec::from_iter(judged[0].verdicts.iter().map(|it| it.status));
    assert!(
        statuses.iter().all(|it| matches!(it, Status::Killed | Status::Survived)),
        "{statuses:?}"
    );
    let ran =
        events.iter().map(|it| if let What::Run(ran) = &it.what { ran.endings.len() } else { 0 });
    ((0..10).filter(|it| statuses[*it] == Status::Killed).collect(), ran.sum())
}

#[test]
fn ten_survivors_cost_little_more_than_one() {
    let (shared, apart) = (judge(&world(), 2), judge(&World { shares_runs: false, ..world() }, 2));
    assert_eq!((shared.0, apart.0), (vec![], vec![]));
    assert!(shared.1 * 3 < apart.1, "{} against {}", shared.1, apart.1);
}

#[test]
fn a_failure_in_a_shared_run_kills_only_the_mutant_that_fails_alone() {
    let mut world = world();
    world.effects[4][150] = Effect::Fails;
    WIDTHS.into_iter().for_each(|jobs| assert_eq!(judge(&world, jobs).0, [4]));
}

#[test]
fn a_mutant_that_another_hides_meets_its_tests_without_that_one() {
    let mut world = World { hides: Some((2, 7)), ..world() };
    world.effects[7][199] = Effect::Fails;
    WIDTHS.into_iter().for_each(|jobs| assert_eq!(judge(&world, jobs).0, [7]));
}

#[test]
fn mutants_that_any_test_may_notice_share_a_run_of_the_whole_suite() {
    let mut world = World { kinds: vec![Kind::Persistent; 10], ..world() };
    let (shared, apart) =
        (judge(&world, 2), judge(&World { shares_runs: false, ..world.clone() }, 2));
    assert_eq!((shared.0, apart.0), (vec![], vec![]));
    assert!(shared.1 * 2 < apart.1, "{} against {}", shared.1, apart.1);

    world.effects[4][150] = Effect::FailsAfterFirst;
    WIDTHS.into_iter().for_each(|jobs| assert_eq!(judge(&world, jobs).0, [4]));
}

#[test]
fn a_failure_in_a_shared_run_does_not_leave_each_to_run_the_whole_suite_alone() {
    let mut world = World { kinds: vec![Kind::Persistent; 10], ..world() };
    let all_survive = judge(&world, 2).1;
    world.effects[4][20] = Effect::Fails;
    let (killed, runs) = judge(&world, 2);
    assert_eq!(killed, [4]);
    assert!(runs < all_survive * 2, "{runs} against {all_survive}");
}

/// The mutants that were on together, in each run that had several.
fn shared_runs(setup: Setup, world: &World) -> Vec<Vec<usize>> {
    let (judgement, events) = setup.play(world, Options::default());
    assert!(judgement.verdicts.iter().all(|it| it.status.is_missed()));
    let runs = events.iter().filter_map(|it| it.ran()).filter(|it| !it.others.is_empty());
    runs.map(|it| it.mutant.iter().chain(&it.others).copied().collect()).collect()
}

const TRACED: Setup = Setup::honest(1, Batching::Traced);

#[test]
fn switches_around_the_same_code_are_never_on_together_unless_in_two_files() {
    let together = |second_file_from, pair: [usize; 2]| {
        let runs = shared_runs(TRACED, &World { nesting: 2, second_file_from, ..world() });
        assert!(runs.iter().all(|run| BTreeSet::from_iter(run).len() == run.len()));
        runs.iter().any(|run| pair.iter().all(|it| run.contains(it)))
    };
    assert_eq!(
        [[0, 1], [4, 5], [0, 2], [2, 4]].map(|it| together(10, it)),
        [false, false, true, true]
    );
    assert!(together(5, [4, 5]));
}

#[test]
fn two_mutants_part_for_good_once_one_has_changed_the_path_to_the_other() {
    let mut exposing = World { exposes: Some((2, 7)), ..world() };
    exposing.effects[7].iter_mut().step_by(2).for_each(|it| *it = Effect::Unreached);
    for world in [
        World { hides: Some((2, 7)), ..world() },
        World { hides: Some((7, 2)), ..world() },
        exposing,
    ] {
        let runs = shared_runs(TRACED, &world);
        assert_eq!(runs.iter().filter(|run| run.contains(&2) && run.contains(&7)).count(), 1);
    }
}

#[test]
fn a_shared_run_that_gives_no_result_leaves_its_tests_to_be_met_alone() {
    let world = World { shares_runs: true, ..World::padded(&["p"; 3], 100).taking(&[100]) };
    let runs = shared_runs(Setup { lie: Lie::CrashesWhenShared, ..TRACED }, &world);
    assert!((1..=100).contains(&runs.len()), "{runs:?}");
}

#[test]
fn a_shared_suite_in_which_even_the_last_test_fails_is_not_taken_to_have_passed() {
    let mut world = World { kinds: vec![Kind::Persistent; 10], ..world() };
    world.effects[4][199] = Effect::FailsAfterFirst;
    assert_eq!(judge(&world, 1).0, [4]);
}

#[test]
fn a_shared_run_whose_runner_fails_shows_nothing_of_any_mutant() {
    let mut world = world();
    world.effects[4][150] = Effect::Faults;
    let statuses = Vec::from_iter(TRACED.judge(&world).verdicts.iter().map(|it| it.status));
    let mut right = [Status::Survived; 10];
    right[4] = Status::Undecided;
    assert_eq!(statuses, right);
}
