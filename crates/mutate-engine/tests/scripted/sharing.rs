//! Likely survivors that share their runs.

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
