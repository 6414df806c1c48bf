//! What a test may use, and what becomes of a mutant or a build that uses more.

use std::time::Duration;

use expect_test::expect;
use mutate_core::{Batching, Engine};
use mutate_engine::{
    Options, {Goal, Interest},
};

use crate::clock::{Event, What};
use crate::findings::check;
use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, summary};

/// Milliseconds, and mebibytes of memory and of output.
fn limits_with(mutant: Option<usize>, world: &World) -> Vec<(u128, u64, u64)> {
    let (_, events) = Setup::lying(Lie::None).play(world, Options::default());
    let runs = events.iter().filter_map(Event::ran).filter(|it| it.mutant == mutant);
    let mut limits =
        Vec::from_iter(runs.map(|it| {
            (it.limits.time.as_millis(), it.limits.memory >> 20, it.limits.written >> 20)
        }));
    limits.dedup();
    limits
}

#[test]
fn a_hang_meets_a_short_limit_and_then_three_seconds_more_than_five_times_its_tests_time() {
    let world = World::drawn(&["H", "p"]).taking(&[100]);
    let times = Vec::from_iter(limits_with(Some(0), &world).iter().map(|it| it.0));
    assert_eq!(times, [225, 600, 225, 3500]);
}

#[test]
fn a_test_that_uses_much_gets_five_times_that() {
    let limits = |mebibytes: u64| {
        let world = World { memory: mebibytes << 20, ..World::drawn(&["p"]) };
        let (_, memory, written) = limits_with(Some(0), &world)[0];
        (memory, written)
    };
    assert_eq!([limits(100), limits(1000)], [(2048, 512), (5000, 2500)]);
}

#[test]
fn a_baseline_has_only_the_limits_that_keep_the_machine_safe() {
    assert_eq!(limits_with(None, &World::drawn(&["p"]))[0], (120_000, 8192, 16384));
}

#[test]
fn a_mutant_that_takes_too_much_memory_is_detected() {
    check(
        Lie::None,
        World::drawn(&["M.", "=M.", "MF", "p."]),
        expect![[r#"
        timeout, Fast, fired, by test_0 2/17, [0], "stopped at its memory limit of 2048 MiB"
        timeout, Plain, by test_0 2/17, 1 passed, [0], "stopped at its memory limit of 2048 MiB"
        killed, Fast, fired, by test_1 2/16, [0, 1], "test_1 failed"
        survived, Fast, fired, same, 1 passed, [0]
        Baseline held: 2 tests passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
    "#]],
    );
}

#[test]
fn an_edit_is_judged_by_how_it_is_refused() {
    check(
        Lie::None,
        World::drawn(&["&p", "%p", "/p", "$p", "p"]),
        expect![[r#"
        timeout, Plain, by test_0 2/16, [0], "stopped at the time limit as the tests loaded\nloading"
        undecided, Plain, "the build ran long, twice, so no test has seen it. If it makes the build endless, ignore it with that reason"
        killed, Plain, by test_0 2/16, [0], "the tests do not build or load with it:\nno suite"
        unviable, Plain, "does not parse"
        survived, Fast, fired, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
    "#]],
    );
}

#[test]
fn a_refusal_that_may_be_the_machines_doing_is_seen_twice_and_a_screen_saves_the_build() {
    let builds = |row| {
        let (_, events) =
            Setup::lying(Lie::None).play(&World::drawn(&[row, "p"]), Options::default());
        events.iter().filter(|it| matches!(it.what, What::Build) && it.text == "m").count()
    };
    assert_eq!(["&p", "%p", "^p", "/p", "#p", "$p"].map(builds), [2, 2, 2, 2, 1, 0]);
}

#[test]
fn the_plain_engine_compiles_every_suite_even_for_an_edit_that_no_test_runs() {
    let setup = Setup { engine: Engine::Plain, ..Setup::honest(1, Batching::Never) };
    assert_eq!(
        summary(&setup.judge(&World::drawn(&["/p", "$p", "p"]))),
        "killed unviable survived"
    );
}

#[test]
fn a_project_that_cannot_start_or_go_on_says_why() {
    check(
        Lie::LoadsNoVersion,
        World::drawn(&["F"]),
        expect![[r#"
        pending
        BaselineFailed {
            test: "loading the tests",
            output: "no boot",
        }
    "#]],
    );
    check(
        Lie::WeavesForever,
        World::drawn(&["F"]),
        expect![[r#"
        pending
        Environment {
            problem: "the build ran long",
            fix: "Run again when the machine is less busy, or raise `build-time` under `[limits]` in mutate.toml.",
        }
    "#]],
    );
    check(
        Lie::Quits(4),
        World::drawn(&["F", "p"]),
        expect![[r#"
        pending
        pending
        Environment {
            problem: "cannot run: process 5",
            fix: "Put that right, then run again.",
        }
    "#]],
    );
}

#[test]
fn a_test_that_fails_late_kills_once_it_has_been_given_the_time() {
    check(
        Lie::None,
        World::drawn(&["L", "=L", "p"]),
        expect![[r#"
        killed, Plain, fired, by test_0 2/16, [0], "test_0 failed"
        killed, Plain, by test_0 2/16, [0], "test_0 failed"
        survived, Fast, fired, 1 passed, [0]
        Baseline held: 1 test passed before any mutation
        Harmless held: a comment added to each file killed nothing
        Unmutated held: each killing test passed unmutated, 16 times or more
    "#]],
    );
}

#[test]
fn a_mutant_is_given_up_once_three_tests_give_no_answer() {
    let world = World::drawn(&["XXXXX"]).taking(&[1, 2, 3, 4, 5]);
    let (judgement, events) = Setup::honest(1, Batching::Never).play(&world, Options::default());
    assert_eq!(summary(&judgement), "undecided");
    let runs = events.iter().filter_map(Event::ran).filter(|it| it.mutant.is_some());
    assert_eq!(Vec::from_iter(runs.map(|it| it.endings[0].0)), [0, 0, 1, 1, 2, 2]);
}

#[test]
fn a_test_that_finds_its_limit_used_up_by_those_before_it_starts_the_next_batch() {
    let world = World::drawn(&["..F"]).taking(&[100_000]);
    let judgement = Setup::honest(1, Batching::Traced).judge(&world);
    assert_eq!(summary(&judgement), "killed");
}

#[test]
fn a_probe_says_that_values_differed_only_for_a_survivor_whose_tests_are_quick() {
    let differed = |row, millis| {
        let world = World {
            process_time: Duration::from_millis(1),
            ..World::drawn(&[row]).taking(&[millis])
        };
        Setup::honest(1, Batching::Never).judge(&world).verdicts[0].evidence.differed
    };
    assert_eq!(differed("Pp", 5), None, "a test did not pass with the probe");
    assert_eq!(differed("Ps", 300), Some(true));
    assert_eq!(differed("Ps", 1500), None);
}

#[test]
fn a_failure_to_load_counts_only_once_no_other_worker_is_live() {
    let world = World::padded(&["^p", "p", "p", "p", "p", "p"], 8).taking(&[200]);
    let (judgement, events) = Setup::honest(4, Batching::Untraced).play(&world, Options::default());
    assert!(judgement.verdicts[0].status.is_detected());
    let builds = events.iter().filter(|it| matches!(it.what, What::Build) && it.text == "m");
    assert_eq!(Vec::from_iter(builds.map(|it| it.beside > 0)), [true, false]);
}

#[test]
fn a_compilers_refusal_counts_at_once_beside_other_workers() {
    let world = World::padded(&["#p", "p", "p", "p", "p", "p"], 8).taking(&[200]);
    let (judgement, events) = Setup::honest(4, Batching::Untraced).play(&world, Options::default());
    assert!(summary(&judgement).starts_with("unviable survived"));
    let builds = events.iter().filter(|it| matches!(it.what, What::Build) && it.text == "m");
    assert_eq!(Vec::from_iter(builds.map(|it| it.beside > 0)), [true]);
}

#[test]
fn only_a_scored_survivor_is_probed_and_no_more_once_it_is_seen_to_differ() {
    let probes = |row, options| {
        let (_, events) = Setup::honest(1, Batching::Never).play(&World::drawn(&[row]), options);
        events.iter().filter_map(Event::ran).filter(|it| it.is_probed).count()
    };
    let interests = [(World::drawn(&["Ppp"]).id(0), Interest::Compared)].into();
    assert_eq!([probes("Ppp", Options::default()), probes("sPp", Options::default())], [3, 1]);
    assert_eq!(probes("Ppp", Options { interests, ..Options::default() }), 0);
    let goal = Goal::Kills(2);
    assert_eq!(probes("Ppp", Options { goal, required: &|_| true, ..Options::default() }), 0);
}
