//! What a failure needs in order to be a kill: its test must pass unmutated, among the mutants and
//! after them, where it failed and on the same path.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use mutate_core::Ending;

use super::diagnosis::Trust;
use super::reading::{Failure, Route};
use super::search::again;
use super::test_list::Known;
use crate::facts::Pass;
use crate::job::{Isolation, Job, Purpose, TestId, Version, WorkerState};

/// A killing test passes unmutated at least this often, and up to the second figure while that is
/// cheap. The chances of a false kill in the docs are worked out from these.
const LEAST_PASSES: u32 = 6;
const MOST_PASSES: u32 = 16;

/// The time that all the killers may spend on passes beyond the least.
const PASS_TIME: Duration = Duration::from_millis(600);

/// Controls share a process up to this much test time.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// A failure, and where its controls run.
#[derive(Clone, Copy)]
pub(super) struct SuspectedKill<'k> {
    pub(super) mutant: usize,
    pub(super) route: Route,
    pub(super) failure: &'k Failure,
    pub(super) version: Version,
    worker: usize,
}

impl<'k> SuspectedKill<'k> {
    /// A hang that was seen behind the switch too needs no build for its controls.
    pub(super) fn new(known: Known<'k>, mutant: usize, route: Route, failure: &'k Failure) -> Self {
        let hung = || {
            let last = known.facts.mutants[mutant].switched.sightings.get(&failure.test)?.last()?;
            let endings = (last.ending?, failure.ending);
            matches!(endings, (Ending::Exceeded(_), Ending::Exceeded(_))).then_some(last)
        };
        let (version, worker) = match (route, (route == Route::Slow).then(hung).flatten()) {
            (Route::Switched, _) => (known.shared(), failure.last.worker),
            (_, Some(hung)) => (known.shared(), hung.setting.worker),
            (_, None) => (Version::Harmless, failure.last.worker),
        };
        Self { mutant, route, failure, version, worker }
    }

    fn has_pass(self, known: Known<'_>, wanted: impl Fn(&Pass) -> bool) -> bool {
        let mut passes = known.facts.test(self.failure.test).controls.iter().rev();
        passes.any(|pass| pass.version == self.version && wanted(pass))
    }

    /// It has passed in a process of its own since it first failed.
    pub(super) fn has_lone_control(self, known: Known<'_>) -> bool {
        self.has_pass(known, |it| it.batch.is_none() && it.setting.started > self.failure.first)
    }

    fn has_batch_control(self, known: Known<'_>) -> bool {
        let Failure { batch, last, .. } = self.failure;
        batch.is_none()
            || self.has_pass(known, |it| it.batch == *batch && it.setting.started > last.ended)
    }

    /// It has passed on the worker where it last failed, since then and since any renewal.
    fn has_closing_control(self, known: Known<'_>) -> bool {
        let after = self.failure.last.ended.max(known.facts.renewed.unwrap_or_default());
        self.has_pass(known, |it| it.setting.worker == self.worker && it.setting.started > after)
    }

    /// A test that may have run beside itself under two mutants must pass beside itself.
    fn lacks_twin(self, known: Known<'_>) -> bool {
        let concurrency = &known.facts.test(self.failure.test).test.concurrency;
        self.route == Route::Switched
            && concurrency.fits([concurrency].into_iter())
            && self.failure.last.isolation < Isolation::Exclusive
            && known.facts.trees.used.len() > 1
            && !self.has_pass(known, |it| it.had_twin)
    }

    pub(super) fn is_controlled(self, known: Known<'_>) -> bool {
        self.failure.repeat.is_none()
            && self.has_lone_control(known)
            && self.has_batch_control(known)
            && self.has_closing_control(known)
            && !self.lacks_twin(known)
    }

    pub(super) fn is_confirmed(self, known: Known<'_>) -> bool {
        self.is_controlled(known)
            && known.facts.test(self.failure.test).clean_passes >= LEAST_PASSES
    }

    fn pin(self) -> Option<usize> {
        (!self.version.is_shared()).then_some(self.worker)
    }
}

fn control(known: Known<'_>, version: Version, tests: &[TestId]) -> Job {
    known.run(version, Purpose::Control, tests, known.list.deciding)
}

pub(super) fn lone<'k>(
    known: Known<'k>,
    kills: impl Iterator<Item = SuspectedKill<'k>>,
) -> impl Iterator<Item = Job> {
    let mut seen = BTreeSet::new();
    kills.filter_map(move |kill| {
        let test = kill.failure.test;
        let is_wanted = known.facts.test(test).running == 0
            && !kill.has_lone_control(known)
            && seen.insert(test);
        is_wanted.then(|| control(known, kill.version, &[test]).on(kill.pin()))
    })
}

/// The failures behind a switch that are to be seen again. A test needs a control on each worker
/// where it last failed, so one worker keeps to one test while there is other work.
pub(super) fn repeats<'k>(
    known: Known<'k>,
    workers: &'k [WorkerState],
    kills: impl Iterator<Item = SuspectedKill<'k>>,
) -> impl Iterator<Item = Job> {
    let (mut due, mut begun, mut homes) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for kill in kills.filter(|kill| kill.route == Route::Switched) {
        let test = kill.failure.test;
        match &kill.failure.repeat {
            Some(retry) if known.facts.mutants[kill.mutant].running.is_empty() => {
                due.extend(kill.has_lone_control(known).then_some((kill.mutant, retry)));
            }
            repeat => {
                let is_free = |it: &WorkerState| it.is_idle && it.holds == Some(kill.version);
                let is_home = repeat.is_none() && workers.get(kill.worker).is_some_and(is_free);
                homes.extend(is_home.then_some((test, kill.worker)));
                begun.insert(test);
            }
        }
    }
    due.sort_by_cached_key(|(_, it)| (!homes.contains_key(&it.test), begun.contains(&it.test)));
    due.into_iter().map(move |(mutant, retry)| {
        again(known, mutant, Route::Switched, retry).on(homes.get(&retry.test).copied())
    })
}

/// The controls that follow the last failures.
pub(super) fn closing<'k>(
    known: Known<'k>,
    kills: impl Iterator<Item = SuspectedKill<'k>>,
) -> impl Iterator<Item = Job> {
    let (mut jobs, mut places) = (Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for kill in kills.filter(|kill| kill.failure.repeat.is_none()) {
        let Failure { test, batch, .. } = kill.failure;
        let is_idle = known.facts.test(*test).running == 0;
        if let Some(batch) = batch.clone().filter(|_| is_idle && !kill.has_batch_control(known)) {
            let (version, level) = (kill.version, known.list.deciding);
            let job = known.run_among(version, Purpose::Control, Some(*test), batch, level);
            jobs.push(job.on(kill.pin()));
        }
        if kill.lacks_twin(known) {
            places.entry((kill.version, twins(known, kill.worker))).or_default().insert(*test);
        } else if !kill.has_closing_control(known) {
            places.entry((kill.version, vec![kill.worker])).or_default().insert(*test);
        }
    }
    jobs.into_iter().chain(places.into_iter().flat_map(move |((version, workers), tests)| {
        let batches = known.batches(tests.into_iter().collect(), Duration::MAX);
        batches.map(move |batch| control(known, version, &batch).on(workers.clone()))
    }))
}

/// The workers that have tried mutants go in pairs.
fn twins(known: Known<'_>, worker: usize) -> Vec<usize> {
    let used = Vec::from_iter(known.facts.trees.used.iter().copied());
    let at = used.iter().position(|it| *it == worker).unwrap_or_default();
    Vec::from_iter(BTreeSet::from([worker, used[(at ^ 1) % used.len()]]))
}

/// The clean passes that killers lack, in rounds. A test that wavered gets the least too, so that a
/// flaky one is named.
pub(super) fn passes<'k>(
    known: Known<'k>,
    version: Version,
    kills: impl Iterator<Item = SuspectedKill<'k>>,
) -> impl Iterator<Item = Job> {
    let facts = known.facts;
    // Each with the workers on which it has yet to pass anyway.
    let mut killers = BTreeMap::<_, BTreeSet<_>>::new();
    for kill in kills {
        let workers = killers.entry(kill.failure.test).or_default();
        workers.extend((!kill.is_controlled(known)).then_some(kill.worker));
    }
    let share = PASS_TIME.as_secs_f64() * facts.options.processors.min(2) as f64;
    let affordable = |test| share / killers.len() as f64 / facts.test(test).time().as_secs_f64();
    let most = killers.keys().map(|test| (*test, affordable(*test) as u32));
    let wavering = known.troubled(Trust::Full).filter(|test| facts.test(*test).wavers);
    let wavering = wavering.filter(|test| version.is_shared() && !killers.contains_key(test));
    let mut rounds = BTreeMap::<u32, VecDeque<TestId>>::new();
    for (test, most) in most.chain(wavering.map(|test| (test, 0))) {
        let coming = killers.get(&test).map_or(0, BTreeSet::len) as u32;
        let had = facts.test(test).clean_passes + facts.test(test).running.max(coming);
        for round in 0..most.clamp(LEAST_PASSES, MOST_PASSES).saturating_sub(had) {
            rounds.entry(round).or_default().push_back(test);
        }
    }
    let batches = rounds.into_values().flat_map(move |tests| known.batches(tests, BATCH_TIME));
    batches.map(move |batch| control(known, version, &batch))
}
