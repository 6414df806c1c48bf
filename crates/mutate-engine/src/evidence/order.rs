//! Which tests a mutant has yet to meet, and which of them go first. The order changes the speed of
//! a run and never its verdicts.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use mutate_core::Batching;

use super::diagnosis::Trust;
use super::memory;
use super::reading::{Reading, Route, read};
use super::test_list::Known;
use crate::facts::{MutantRecord, Tries};
use crate::job::{Isolation, Job, Patience, Purpose, TestId};
use crate::options::Goal;

/// Where a suite must run whole, its likeliest tests first get this share of its time, unless it is brief.
const HEAD_START: u32 = 8;

/// Tests that take this long, and this many times what a process costs, are worth one of their own.
const LEAST_SHARE: Duration = Duration::from_millis(100);
const WORTH_A_PROCESS: u32 = 10;

/// Most mutants of a survey are missed, so there a head start pays only in a longer suite.
const BRIEF_SURVEY: Duration = Duration::from_millis(500);

const LONG_SLEEP: Duration = Duration::from_secs(1);

/// In a suite that takes longer than this, a declaration meets only the tests that use it.
const SLOW_SUITE: Duration = Duration::from_secs(2);

/// A suite that takes longer than this is not run in one process for a mutant.
const LONGEST_IN_ORDER: Duration = Duration::from_secs(30);

/// The tests that use a mutant's declaration, where those stand for the whole suite.
fn dependents<'k>(known: Known<'k>, mutant: &'k MutantRecord<'k>) -> Option<&'k BTreeSet<TestId>> {
    mutant
        .dependents
        .as_ref()
        .filter(|_| !mutant.persists_in.is_empty() && known.suite_time() > SLOW_SUITE)
}

/// The suites in which any test may notice the mutant, whatever it was seen to reach.
fn whole_suites<'k>(
    known: Known<'k>,
    mutant: &'k MutantRecord<'k>,
    route: Route,
) -> impl Iterator<Item = usize> + 'k {
    (0..known.facts.suites.len()).filter(move |suite| match route {
        Route::Edited => true,
        Route::Switched | Route::Slow => {
            mutant.persists_in.contains(suite) && dependents(known, mutant).is_none()
        }
        Route::Unwoven => false,
    })
}

/// The tests that could notice it, and have not passed with it as far apart as `level`. Until
/// every test has had its baseline, only the likely ones of a whole suite count. Remembered passes
/// count once the mutant has fired in this run.
pub(super) fn untried(
    known: Known<'_>,
    number: usize,
    route: Route,
    level: Isolation,
) -> impl Iterator<Item = TestId> {
    let (facts, mutant) = (known.facts, &known.facts.mutants[number]);
    let tries = route.tries(mutant);
    let of_suite = move |suite: usize| {
        let all = facts.suites[suite].tests.clone().unwrap_or_default();
        let near = facts.files[mutant.file].near.range(all.clone()).copied();
        near.chain(all.take_while(move |_| known.list.awaited() == 0))
    };
    let reached =
        mutant.reached_by.iter().rev().chain(dependents(known, mutant).into_iter().flatten());
    let judges = move |test: &TestId| match known.trust(*test) {
        Trust::Full | Trust::Flaky => route != Route::Unwoven,
        Trust::EditsOnly => route != Route::Switched,
        Trust::Unknown | Trust::ReadsSource | Trust::Red | Trust::Unused => false,
    };
    let is_clear = move |test: &TestId| match tries.sightings.get(test) {
        Some(runs) => matches!(read(known, route, *test, runs), Reading::Clear),
        None => !(tries.fired && memory::has_passed(facts, number, *test)),
    };
    reached
        .copied()
        .chain(whole_suites(known, mutant, route).flat_map(of_suite))
        .chain(known.troubled(Trust::EditsOnly))
        .filter(move |test| judges(test) && tries.passed.get(test) < Some(&level) && is_clear(test))
}

/// A test may notice a mutant only through what an earlier one left in the process. So where reach
/// does not tell, the suite runs once as the project would run it.
fn unordered_suite(
    known: Known<'_>,
    mutant: &MutantRecord<'_>,
    route: Route,
    level: Isolation,
) -> Option<usize> {
    let applies = known.facts.batching == Batching::Traced
        && known.list.awaited() + known.list.omitted.len() == 0
        && (route == Route::Edited || known.suite_time() <= LONGEST_IN_ORDER);
    whole_suites(known, mutant, route).find(|suite| {
        let has_run = route.tries(mutant).in_order.get(suite) >= Some(&level);
        applies && !has_run && known.list.sharing[*suite].len() > 1
    })
}

/// That suite, once its likeliest tests have had their turn.
pub(super) fn next_whole_suite(
    known: Known<'_>,
    number: usize,
    route: Route,
    level: Isolation,
) -> Option<usize> {
    let mutant = &known.facts.mutants[number];
    unordered_suite(known, mutant, route, level).filter(|suite| {
        let whole = known.usage(&Vec::from_iter(known.list.sharing[*suite].iter().copied())).time;
        let is_survey = known.facts.options.goal == Goal::Survey;
        known.is_plain()
            || whole <= if is_survey { BRIEF_SURVEY } else { LEAST_SHARE }
            || route.tries(mutant).expected > whole / HEAD_START
            || untried(known, number, route, level).all(|it| known.trust(it) == Trust::Flaky)
    })
}

pub(super) fn has_tests_left(
    known: Known<'_>,
    number: usize,
    route: Route,
    level: Isolation,
) -> bool {
    untried(known, number, route, level).next().is_some()
        || unordered_suite(known, &known.facts.mutants[number], route, level).is_some()
}

/// For a mutant that [`has_tests_left`].
pub(super) fn next_tests(known: Known<'_>, number: usize, route: Route, level: Isolation) -> Job {
    let mutant = &known.facts.mutants[number];
    let tries = route.tries(mutant);
    let job = |tests: &[TestId], patience, in_order| {
        let purpose = Purpose::Try { mutant: number, patience, in_order };
        known.run(route.version(known, number), purpose, tests, level)
    };
    let untried = || untried(known, number, route, level);
    // Until it has met these, it can share no run, not even one of the whole suite.
    let alone = &mutant.tests_to_meet_alone;
    let owes_some = !alone.is_empty() && untried().any(|it| alone.contains(&it));
    if !owes_some && let Some(suite) = next_whole_suite(known, number, route, level) {
        let all = Vec::from_iter(known.list.sharing[suite].iter().copied());
        return job(&all, Patience::Some, true);
    }
    let tests = BTreeSet::from_iter(untried().filter(|it| !owes_some || alone.contains(it)));
    let (flaky, mut steady): (Vec<_>, Vec<_>) =
        tests.into_iter().partition(|test| known.trust(*test) == Trust::Flaky);
    if steady.is_empty() {
        return job(&flaky[..1], Patience::Full, false);
    }
    if !known.is_plain() {
        rank(known, mutant, route, &mut steady);
    }
    let is_whole = known.is_plain() || tries.passed.contains_key(&steady[0]);
    let room = if is_whole { Duration::MAX } else { room(known, tries, route, &steady) };
    let mut queue = VecDeque::from(steady);
    let batch = known.take_batch(&mut queue, room);
    let first = job(&batch, Patience::Least, false);
    // A short limit is there to let other tests go first, and to free a processor. For a long sleep
    // with no test after it, it would only be one more wait.
    let is_last =
        batch.len() == 1 && queue.is_empty() && known.facts.options.goal == Goal::Verdicts;
    if is_last && first.sleeps && first.time >= LONG_SLEEP {
        job(&batch, Patience::Full, false)
    } else {
        first
    }
}

/// More tests for a switched mutant, other than those that are running with it.
pub(super) fn tests_beside(known: Known<'_>, number: usize, level: Isolation) -> Option<Job> {
    let (mutant, route) = (&known.facts.mutants[number], Route::Switched);
    let running: BTreeSet<_> = mutant.running.iter().flat_map(|tests| tests.iter()).collect();
    let is_free = |test: &TestId| !running.contains(test) && known.trust(*test) == Trust::Full;
    let tests: BTreeSet<_> = untried(known, number, route, level).filter(is_free).collect();
    if tests.is_empty() || unordered_suite(known, mutant, route, level).is_some() {
        return None;
    }
    let mut tests = Vec::from_iter(tests);
    rank(known, mutant, route, &mut tests);
    let room = room(known, &mutant.switched, route, &tests);
    let purpose = Purpose::Try { mutant: number, patience: Patience::Least, in_order: false };
    Some(known.run(known.shared(), purpose, &known.take_batch(&mut tests.into(), room), level))
}

/// Batches grow with the time spent, so the tests after a killer at most double its cost. Behind a
/// switch, they leave work for the other processors.
fn room(known: Known<'_>, tries: &Tries, route: Route, left: &[TestId]) -> Duration {
    let sharers = if route == Route::Switched { known.facts.options.processors } else { 1 };
    let least = LEAST_SHARE.max(known.usage(&[]).time * WORTH_A_PROCESS);
    tries.expected.min((known.usage(left).time / sharers as u32).max(least))
}

/// Sorts by the chance of a kill for the time that a test takes. For an edit, each further suite
/// may cost a build, so one is finished before the next.
pub(super) fn rank(
    known: Known<'_>,
    mutant: &MutantRecord<'_>,
    route: Route,
    tests: &mut [TestId],
) {
    let (facts, tries) = (known.facts, route.tries(mutant));
    let begun: BTreeSet<_> = match route {
        Route::Switched => BTreeSet::new(),
        _ => tries.passed.keys().map(|test| facts.test(*test).suite).collect(),
    };
    tests.sort_by_cached_key(|test| {
        let record = facts.test(*test);
        let was_slow = route == Route::Slow && mutant.switched.sightings.contains_key(test);
        let here = record.kills.get(&mutant.function).copied().unwrap_or(0);
        let rate = (record.all_kills + 1) as f64 / (record.tries + 2) as f64;
        let near = if record.near.contains(&mutant.file) { 4.0 } else { 1.0 };
        let batch = known.reliability(*test).runs_after.as_deref();
        let cost = known.usage(batch.unwrap_or(&[*test])).time + Duration::from_millis(1);
        (
            !was_slow && mutant.last_killer.as_ref() != Some(&record.test.name),
            !begun.contains(&record.suite),
            cost.div_f64(rate * near * f64::from(1 + 4 * here.min(4))),
        )
    });
}
