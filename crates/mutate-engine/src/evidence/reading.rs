//! What one test says of one mutant, from their runs together.

use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Ending, Limit};

use super::diagnosis::{FLAKY_CHANCES, Trust};
use super::test_list::Known;
use crate::facts::{MutantRecord, Sighting, Tries};
use crate::job::{Isolation, Patience, Setting, TestId, Tick, Version};
use crate::options::Goal;

/// A kill needs this many failures with the mutant.
const FAILURES: u32 = 2;

/// How a mutant gets into a program, and which tests it meets there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// Behind its switch, against the tests that reach it.
    Switched,
    /// As a plain edit, against every test.
    Edited,
    /// It is slow behind its switch, which may be the switches' doing. As a plain edit, against
    /// the tests that reach it.
    Slow,
    /// Missed behind its switch. As a plain edit, against the tests that cannot run woven.
    Unwoven,
}

impl Route {
    pub(super) fn version(self, known: Known<'_>, mutant: usize) -> Version {
        if self == Self::Switched { known.shared() } else { Version::Mutant(mutant) }
    }

    pub(super) fn tries<'m>(self, mutant: &'m MutantRecord<'_>) -> &'m Tries {
        if self == Self::Switched { &mutant.switched } else { &mutant.edited }
    }
}

pub(super) enum Reading {
    /// Nothing speaks against the mutant: the test has passed, or is still to be tried.
    Clear,
    /// The test must run again.
    Retry(Retry),
    /// It may hang. Others go first, from this point in the mutant's time.
    Suspect(Retry, Duration),
    /// It hangs behind the switch, and is busy while it does.
    TooSlow,
    Fails(Failure),
    /// It gives no answer, for this reason.
    Stuck(String),
}

#[derive(Clone, Debug)]
pub(super) struct Retry {
    pub(super) test: TestId,
    /// The tests to share its process with, if not those that it usually needs.
    pub(super) batch: Option<Arc<[TestId]>>,
    pub(super) patience: Patience,
    pub(super) isolation: Isolation,
    /// It is expected to sit idle until its limit.
    pub(super) idles: bool,
}

/// A test's failure with a mutant, on its way to being a kill.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) test: TestId,
    pub(super) ending: Ending,
    pub(super) count: u32,
    /// When the first of its failing runs ended.
    pub(super) first: Tick,
    pub(super) last: Setting,
    /// It fails only among these tests.
    pub(super) batch: Option<Arc<[TestId]>>,
    pub(super) output: String,
    /// The run that it still needs.
    pub(super) repeat: Option<Retry>,
}

pub(super) fn read(known: Known<'_>, route: Route, test: TestId, all: &[Sighting]) -> Reading {
    let record = known.facts.test(test);
    let runs = since_last_clearing_pass(
        &all[all.partition_point(|it| it.setting.started < record.doubted_until())..],
    );
    let Some((last, earlier)) = runs.split_last() else { return Reading::Clear };
    let idles = last.idle && last.ending == Some(Ending::Exceeded(Limit::Time));
    let retry = |patience, isolation| Retry { test, batch: None, patience, isolation, idles };
    let has_waited = |patience: &[Patience], isolation| {
        runs.iter().any(|it| {
            (it.ending, it.idle, &it.batch) == (last.ending, last.idle, &None)
                && patience.contains(&it.patience)
                && it.setting.isolation >= isolation
        })
    };
    let (name, deciding) = (&record.test.name, known.list.deciding);
    let restored = deciding.min(Isolation::Restored);
    match last.ending {
        _ if known.trust(test) == Trust::Unknown => Reading::Clear,
        // A flaky test kills nothing, but a mutant with which it never passes is no survivor.
        _ if known.trust(test) == Trust::Flaky && runs.len() < FLAKY_CHANCES => Reading::Clear,
        _ if known.trust(test) == Trust::Flaky => Reading::Stuck(format!(
            "only `{name}` fails with it, and that test is flaky. Make it steady, or add a steady test"
        )),
        None if earlier.last().is_some_and(|it| it.ending.is_none()) => {
            Reading::Stuck(format!("the runner gave no result for it: {}", last.output))
        }
        None => Reading::Retry(retry(last.patience, Isolation::Exclusive)),
        _ if runs.iter().filter(|it| !it.fired).count() >= FLAKY_CHANCES => {
            Reading::Stuck(format!("`{name}` fails before it reaches the mutant"))
        }
        Some(Ending::Exceeded(_)) if last.patience == Patience::Least || last.batch.is_some() => {
            let is_full = route != Route::Switched || idles;
            let patience = if is_full { Patience::Full } else { Patience::Some };
            Reading::Suspect(retry(patience, last.setting.isolation), last.elapsed)
        }
        // What switches cost must not decide a verdict.
        Some(Ending::Exceeded(Limit::Time)) if route == Route::Switched && !last.idle => {
            Reading::TooSlow
        }
        Some(Ending::Exceeded(Limit::Time)) if !has_waited(&[Patience::Full], restored) => {
            Reading::Retry(retry(Patience::Full, restored))
        }
        // One that sits idle, or among tests that collide, may be waiting for another test or a
        // service, so it must hang alone too.
        Some(Ending::Exceeded(Limit::Time))
            if (idles || deciding >= Isolation::Exclusive)
                && !has_waited(&[Patience::Some, Patience::Full], Isolation::Exclusive) =>
        {
            Reading::Retry(retry(Patience::Some, Isolation::Exclusive))
        }
        Some(_) => Reading::Fails(failure(known, route, test, runs)),
    }
}

/// The runs since the test last passed. A pass by itself does not undo a failure in a batch, where
/// the mutant may show through what an earlier test left behind.
fn since_last_clearing_pass(runs: &[Sighting]) -> &[Sighting] {
    let clears = |at: &usize| {
        let failed_in_batch =
            |it: &Sighting| it.batch.is_some() && it.ending == Some(Ending::Failed);
        let before = runs[..*at].iter().rfind(|it| it.ending.is_some());
        runs[*at].ending == Some(Ending::Passed)
            && (runs[*at].batch.is_some() || !before.is_some_and(failed_in_batch))
    };
    &runs[(0..runs.len()).rfind(clears).map_or(0, |at| at + 1)..]
}

fn failure(known: Known<'_>, route: Route, test: TestId, runs: &[Sighting]) -> Failure {
    let (facts, has_passed) = (known.facts, |it: &Sighting| it.ending == Some(Ending::Passed));
    let failing = || runs.iter().filter(|it| it.ending.is_some() && !has_passed(it));
    let last =
        failing().next_back().expect("a pass that does not clear the test follows a failure");
    let ending = last.ending.unwrap_or(Ending::Failed);
    let has_failed = ending == Ending::Failed;
    let counts = |it: &&Sighting| {
        it.fired
            && match ending {
                Ending::Failed => it.ending == last.ending || it.patience == Patience::Full,
                // A stall of the machine looks like this, so a short limit proves too little.
                Ending::Exceeded(Limit::Time) if last.idle => {
                    it.idle && it.patience != Patience::Least
                }
                _ => true,
            }
    };
    let count = failing().filter(counts).count() as u32;
    // An edit's controls cannot run among the mutants, so its failure is repeated by itself.
    let is_doubted = facts.test(test).wavers || has_failed && route != Route::Switched;
    let isolation = if is_doubted { Isolation::Exclusive } else { known.list.deciding };
    let needed = match facts.options.goal {
        Goal::Kills(count) if has_failed => count,
        _ => FAILURES,
    };
    let is_stale = facts.renewed.is_some_and(|renewed| last.setting.started < renewed);
    let batch = last.batch.clone().filter(|_| runs.iter().any(has_passed));
    let is_enough = count >= needed
        && last.fired
        && last.batch == batch
        && !runs.last().is_some_and(has_passed)
        && last.setting.isolation >= isolation
        && !(is_stale && has_failed && route == Route::Switched);
    let idles = last.idle && !has_failed;
    let repeat = Retry { test, batch: batch.clone(), patience: Patience::Full, isolation, idles };
    let output = match ending {
        Ending::Exceeded(limit) => {
            let limits =
                failing().map(|it| it.limits).max_by_key(|it| it.time).unwrap_or(last.limits);
            format!("stopped at its {limit} limit of {}", limits.describe(limit))
        }
        _ => last.output.clone(),
    };
    let (first, repeat) = (runs[0].setting.ended, (!is_enough).then_some(repeat));
    Failure { test, ending, count, first, last: last.setting, batch, output, repeat }
}
