//! Thousands of random projects under each lie: how often is the outcome wrong?
//!
//! `cargo test -p mutate-engine rates -- --nocapture` prints the counts.

use mutate_core::{Batching, Engine, Gate, Status, Tally};

use crate::lies::Lie;
use crate::world::World;
use crate::{Setup, WIDTHS};

const RUNS: u64 = 1000;

#[derive(Debug, Default, PartialEq)]
struct Counts {
    /// The gate passed, and the true score fails it.
    false_passes: u64,
    /// The gate failed, and the true score passes it.
    false_fails: u64,
    blocks: u64,
    /// Blocks in which the outcome does not hang on a flaky test.
    needless_blocks: u64,
    false_kills: u64,
    false_survivors: u64,
}

fn count(name: &str, lie: impl Fn(&mut fastrand::Rng) -> Lie) -> Counts {
    let mut counts = Counts::default();
    for seed in 0..RUNS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let setup = Setup {
            engine: if rng.u8(..5) == 0 { Engine::Plain } else { Engine::Fast },
            batching: [Batching::Never, Batching::Untraced, Batching::Traced][rng.usize(..3)],
            jobs: WIDTHS[seed as usize % WIDTHS.len()],
            seed,
            ..Setup::lying(lie(&mut rng))
        };
        let (judgement, truth) = (setup.judge(&world), world.detected());
        let statuses = judgement.verdicts.iter().map(|verdict| verdict.status);
        for (status, detected) in statuses.clone().zip(&truth) {
            counts.false_kills += u64::from(status.is_detected() && !detected);
            counts.false_survivors += u64::from(status.is_missed() && *detected);
        }
        let right = true_gate(&world);
        let needless =
            !matches!(setup.lie, Lie::Flakes(_)) || right == true_gate(&world.without(0));
        match statuses.collect::<Tally>().gate(90.0) {
            gate if gate == Gate::Unknown || judgement.blocked.is_some() => {
                counts.blocks += 1;
                counts.needless_blocks += u64::from(needless);
            }
            gate if gate == right => {}
            Gate::Passed => counts.false_passes += 1,
            _ => counts.false_fails += 1,
        }
    }
    println!("{name}: {counts:?} in {RUNS} runs");
    counts
}

fn true_gate(world: &World) -> Gate {
    let status = |detected| if detected { Status::Killed } else { Status::Survived };
    world.detected().into_iter().map(status).collect::<Tally>().gate(90.0)
}

fn never_wrong(counts: &Counts) -> bool {
    counts.false_passes + counts.false_fails + counts.false_kills + counts.false_survivors == 0
}

#[test]
fn honest_runs_are_right_and_never_blocked() {
    assert_eq!(count("honest", |_| Lie::None), Counts::default());
}

#[test]
fn ignored_switches_cost_time_and_no_verdict() {
    assert_eq!(count("ignores the switch", |_| Lie::IgnoresSwitch), Counts::default());
}

#[test]
fn a_suite_that_goes_red_is_right_or_blocked() {
    let counts = count("goes red", |rng| Lie::GoesRed(rng.usize(1..150)));
    assert!(never_wrong(&counts), "{counts:?}");
}

#[test]
fn another_copy_of_the_code_is_always_blocked() {
    let counts = count("runs another copy", |_| Lie::RunsOtherCopy);
    assert_eq!(counts, Counts { blocks: RUNS, needless_blocks: RUNS, ..Counts::default() });
}

#[test]
fn a_cache_of_the_first_text_is_right_or_blocked() {
    let counts = count("caches the first text", |_| Lie::CachesFirstText);
    assert!(never_wrong(&counts), "{counts:?}");
}

#[test]
fn a_flaky_test_stays_within_the_stated_bound() {
    let counts = count("flakes one in three", |_| Lie::Flakes(1.0 / 3.0));
    assert!(counts.needless_blocks <= RUNS / 100, "{counts:?}");
    assert!(counts.false_kills <= RUNS / 100 && counts.false_survivors == 0, "{counts:?}");
    assert_eq!(counts.false_passes, 0, "{counts:?}");
}

#[test]
fn stalls_stay_within_the_stated_bound() {
    let counts = count("stalls one in a hundred", |_| Lie::Stalls(0.01));
    assert!(counts.false_kills <= RUNS / 100 && counts.false_survivors == 0, "{counts:?}");
    assert_eq!(counts.false_passes, 0, "{counts:?}");
}

#[test]
fn a_crashing_runner_is_right_or_blocked() {
    let counts = count("crashes one in a hundred", |_| Lie::Crashes(0.01));
    assert!(never_wrong(&counts), "{counts:?}");
}

#[test]
fn tests_that_hold_a_port_are_right_at_every_width() {
    assert_eq!(count("holds a port", |_| Lie::HoldsPort), Counts::default());
}
