//! Runs that end at each point in turn. A verdict is given only once all of its evidence is in.

use std::time::{Duration, Instant};

use mutate_core::{Batching, Ending, Status};
use mutate_engine::Options;

use crate::Setup;
use crate::clock::Event;
use crate::lies::Lie;
use crate::resources::length;
use crate::world::World;

/// The events of each run that gives this mutant a verdict. That is always `right`.
fn with_verdict(setup: Setup, world: &World, mutant: usize, right: Status) -> Vec<Vec<Event>> {
    let whole = length(&setup.play(world, Options::default()).1);
    let mut runs = Vec::new();
    for step in 1..=150 {
        let deadline = Some(Instant::now() + whole * step / 100 + Duration::from_micros(500));
        let (judgement, events) = setup.play(world, Options { deadline, ..Options::default() });
        if judgement.verdicts[mutant].status != Status::Pending {
            assert_eq!(judgement.verdicts[mutant].status, right, "at step {step}");
            runs.push(events);
        }
    }
    assert!((1..150).contains(&runs.len()), "{} runs gave a verdict", runs.len());
    runs
}

fn last_with(mutant: usize, events: &[Event]) -> usize {
    events.iter().rposition(|it| it.ran().is_some_and(|it| it.mutant == Some(mutant))).unwrap()
}

#[test]
fn where_all_are_killed_no_kill_counts_before_the_fresh_sandbox_has_repeated_it() {
    for row in ["F", "=F"] {
        let world = World::drawn(&[row]).taking(&[200]);
        for events in with_verdict(Setup::lying(Lie::None), &world, 0, Status::Killed) {
            assert_ne!(events[last_with(0, &events)].worker.epoch, 0, "{row}");
        }
    }
}

#[test]
fn no_miss_counts_before_the_tree_is_known_to_have_been_clean() {
    for batching in [Batching::Untraced, Batching::Traced] {
        let setup = Setup { batching, jobs: 2, ..Setup::lying(Lie::CachesResult) };
        let world = World::drawn(&["p", "p", "p", "F"]).taking(&[200]);
        with_verdict(setup, &world, 3, Status::Killed);
    }
}

#[test]
fn a_failure_that_needs_an_earlier_test_counts_once_both_have_passed_in_that_order() {
    let world = World::drawn(&["~pC", "pp"]).taking(&[20]);
    for events in with_verdict(Setup::honest(1, Batching::Traced), &world, 0, Status::Killed) {
        let runs = Vec::from_iter(events[last_with(0, &events)..].iter().filter_map(Event::ran));
        assert_eq!(runs[0].endings, [(0, Ending::Passed), (1, Ending::Failed)]);
        let in_order = [(0, Ending::Passed), (1, Ending::Passed)];
        assert!(runs.iter().any(|it| it.mutant.is_none() && it.endings == in_order));
    }
}
