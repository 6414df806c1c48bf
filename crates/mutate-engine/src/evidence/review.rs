//! The rules that take in all of a project's mutants: cross-examination, the files that need proof,
//! and the order of the work.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Batching, Ending};

use super::controls::{self, SuspectedKill};
use super::order::tests_beside;
use super::proof::{Proof, by_poison};
use super::reading::{Retry, Route};
use super::search::{Search, Step, again};
use super::searches::Searches;
use super::sharing::is_long_search;
use super::test_list::Known;
use super::{baseline, red, versions};
use crate::facts::MutantRecord;
use crate::job::{Action, Isolation, Job, Patience, Purpose, Seat, Spare, TestId, Version};
use crate::options::{Goal, Interest};

/// A mutant that is still open after this many runs is likely to be missed.
const LONG_SEARCH: u32 = 8;

/// After this many, its tests may run side by side.
const SHARED_SEARCH: u32 = 3;

/// A mutant whose tests take longer than this is not probed.
const PROBE_TIME: Duration = Duration::from_secs(2);

/// Kills are confirmed in windows of this many mutants, so that finding a job costs the same in any run.
const WINDOW: usize = 256;

type Jobs<'k> = Box<dyn Iterator<Item = Job> + 'k>;

#[derive(Clone, Copy)]
pub(super) struct Review<'k> {
    pub(super) known: Known<'k>,
    pub(super) searches: &'k Searches,
    /// The window of mutants in which a kill was last found to need a job.
    pub(super) window: &'k Cell<usize>,
    /// By worker. They bear on the order of the work alone.
    pub(super) seats: &'k [Seat],
    pub(super) is_opening: bool,
}

/// Leaves the work of finding jobs until those before them have been passed over.
fn later<'k, I: IntoIterator<Item = Job> + 'k>(
    is_wanted: bool,
    jobs: impl FnOnce() -> I + 'k,
) -> Jobs<'k> {
    Box::new(is_wanted.then_some(jobs).into_iter().flat_map(|jobs| jobs()))
}

/// Those that were seen to reach a mutant, or else all that passed with it.
pub(super) fn probed_tests<'m>(mutant: &'m MutantRecord<'_>) -> impl Iterator<Item = TestId> + 'm {
    let passed = mutant.switched.passed.keys().copied();
    passed.filter(|test| mutant.reached_by.is_empty() || mutant.reached_by.contains(test))
}

impl<'k> Review<'k> {
    /// Every job that the evidence lacks, the most pressing first.
    pub(super) fn wanted(self) -> impl Iterator<Item = Job> + 'k {
        let Self { known, is_opening, .. } = self;
        let facts = known.facts;
        let (is_built, searches) = (facts.shared.is_some(), !facts.is_closing);
        let is_dear = facts.batching == Batching::Traced;
        let is_slow = baseline::are_likely_tests_slow(known);
        let first = move || {
            let version = versions::first(facts);
            [known.job(version, Action::Start, versions::isolation(facts, version))]
        };
        let first_control = move || baseline::first_control(known);
        let held_edits = move || {
            let held = self.seats.iter().filter_map(|seat| match seat.holds {
                Some(Version::Mutant(mutant)) => Some(mutant),
                _ => None,
            });
            self.idle(held).filter_map(move |mutant| self.edit(mutant))
        };
        let is_harmless = move |worker: &usize| {
            self.seats.get(*worker).is_some_and(|it| it.holds == Some(Version::Harmless))
        };
        let held_controls = move || {
            self.confirming(Version::Harmless)
                .filter(move |job| job.workers.iter().all(is_harmless))
        };
        let edits = move |is_sole: bool| {
            let jobs = self.idle(self.searches.edited()).filter_map(move |mutant| self.edit(mutant));
            jobs.filter(move |job| (job.isolation == Isolation::OnlyWorker) == is_sole)
        };
        [
            later(!is_built, first),
            later(is_built, move || red::counting(known)),
            later(is_built, move || baseline::diagnosis(known)),
            // A worker's own build is not given up while it has work.
            later(is_built, held_edits),
            later(!is_opening && self.is_held(Version::Harmless), held_controls),
            later(!searches, move || self.tree_checks()),
            later(is_built && is_opening, move || baseline::first(known)),
            later(is_built && is_opening && !is_slow, move || baseline::opening(known)),
            later(is_built && !facts.shares_tree, first_control),
            later(searches, move || self.switched(false).filter(move |job| !self.can_wait(job))),
            later(is_built && is_opening && is_slow, move || baseline::opening(known)),
            // Where workers are dear to boot, they finish with the switches before they take edits.
            later(!is_opening && !is_dear, move || edits(false)),
            later(searches && !is_opening, move || self.widening()),
            later(searches, move || self.switched(false).filter(move |job| self.can_wait(job))),
            later(searches && !is_opening, move || self.beside()),
            later(!is_opening && facts.shares_tree, first_control),
            later(searches && facts.shares_tree, move || self.switched(true)),
            later(!is_opening, move || self.confirming(known.shared())),
            later(searches && !facts.shares_tree, move || self.switched(true)),
            later(!is_opening, move || self.tree_checks()),
            later(searches && !is_opening, move || self.probes()),
            later(!is_opening, move || self.renewal()),
            later(!is_opening && is_dear, move || edits(false)),
            later(!is_opening, move || edits(true)),
            later(!is_opening, move || self.confirming(Version::Harmless)),
            later(known.all_heard(), move || self.poisons()),
        ]
        .into_iter()
        .flatten()
    }

    fn is_held(self, version: Version) -> bool {
        self.seats.iter().any(|seat| seat.holds == Some(version))
    }

    /// Those of the mutants that have no job under way.
    fn idle(self, mutants: impl Iterator<Item = usize> + 'k) -> impl Iterator<Item = usize> + 'k {
        mutants.filter(move |mutant| self.known.facts.mutants[*mutant].running.is_empty())
    }

    /// A likely survivor needs every baseline anyway, and its tests make fewer runs once all are known.
    fn can_wait(self, job: &Job) -> bool {
        let (facts, is_try) = (self.known.facts, |it: usize| matches!(self.searches[it], Search::Open(_, Step::Tests(_))));
        facts.can_share_runs
            && self.known.list.awaited() > 0
            && job.mutant().is_some_and(|it| is_try(it) && is_long_search(&facts.mutants[it]))
    }

    pub(super) fn kill(self, mutant: usize) -> Option<SuspectedKill<'k>> {
        let Search::Suspected(route, failure) = &self.searches[mutant] else { return None };
        Some(SuspectedKill::new(self.known, mutant, *route, failure))
    }

    fn kills(self) -> impl Iterator<Item = SuspectedKill<'k>> + 'k {
        self.searches.suspected.iter().filter_map(move |mutant| self.kill(*mutant))
    }

    fn switched(self, is_exclusive: bool) -> impl Iterator<Item = Job> + 'k {
        let mutants = self.idle(self.searches.open_switched());
        mutants.filter_map(move |mutant| match &self.searches[mutant] {
            Search::Open(Route::Switched, step) if step.is_exclusive() == is_exclusive => {
                Some(step.job(self.known, mutant, Route::Switched))
            }
            _ => None,
        })
    }

    /// Workers that have nothing else to search share the tests of a mutant that is hard to kill.
    fn beside(self) -> impl Iterator<Item = Job> + 'k {
        let mutants = self.searches.open_switched().map(move |it| (it, &self.known.facts.mutants[it]));
        mutants.filter_map(move |(number, mutant)| match self.searches[number] {
            Search::Open(Route::Switched, Step::Tests(level))
                if level < Isolation::Exclusive
                    && !mutant.running.is_empty()
                    && mutant.switched.runs >= SHARED_SEARCH =>
            {
                tests_beside(self.known, number, level)
            }
            _ => None,
        })
    }

    /// A failure is repeated at once, since the build will not be there later.
    fn edit(self, mutant: usize) -> Option<Job> {
        let known = self.known;
        match &self.searches[mutant] {
            Search::Open(Route::Switched, _) | Search::Suspected(Route::Switched, _) => None,
            Search::Open(route, step) if !known.facts.is_closing => {
                Some(step.job(known, mutant, *route))
            }
            Search::Suspected(route, failure) => {
                let (test, batch) = (failure.test, failure.batch.clone());
                let anew = Retry {
                    test,
                    batch,
                    patience: Patience::Full,
                    isolation: Isolation::Exclusive,
                    idles: false,
                };
                let is_anew = || known.facts.renewed.is_some() && self.to_remake() == Some(mutant);
                let retry = failure.repeat.as_ref().or_else(|| is_anew().then_some(&anew))?;
                Some(again(known, mutant, *route, retry))
            }
            _ => None,
        }
    }

    /// A miss that rests on memory alone says nothing of the sandbox. A test must have passed with
    /// the mutant in this run.
    fn any_missed(self) -> bool {
        let Known { facts, list } = self.known;
        self.searches.missed.iter().any(|it| {
            let tries = &facts.mutants[*it].switched;
            list.omitted.is_empty() || tries.fired && !tries.passed.is_empty()
        })
    }

    fn wants_more_tests(self) -> bool {
        let (facts, Searches { open, missed, undecided, .. }) = (self.known.facts, self.searches);
        let is_long = |it: &usize| {
            facts.mutants[*it].switched.runs >= LONG_SEARCH || is_long_search(&facts.mutants[*it])
        };
        !self.known.all_heard()
            && (!missed.is_empty()
                || !undecided.is_empty()
                || facts.options.goal == Goal::Verdicts && open.iter().any(is_long))
    }

    fn widening(self) -> Jobs<'k> {
        later(self.wants_more_tests(), move || baseline::widening(self.known))
    }

    /// Small, well-tested changes often kill every mutant, and so does a broken sandbox. Such a
    /// run is cross-examined in a fresh one.
    pub(super) fn needs_fresh_sandbox(self) -> bool {
        let facts = self.known.facts;
        facts.options.goal == Goal::Verdicts && facts.renewed.is_none() && !self.any_missed()
    }

    /// How likely that is to come. Misses mean little before the likely tests have had their baseline.
    pub(super) fn spare(self) -> Spare {
        let Known { facts, list } = self.known;
        let mut unkilled = self.searches.open.iter().chain(&self.searches.missed);
        let has_mutants = facts.files.iter().any(|it| it.has_scored || it.has_compared);
        let has_switches = facts.has_switches && has_mutants && !self.known.is_plain();
        match self.needs_fresh_sandbox() {
            _ if facts.options.goal != Goal::Verdicts
                || facts.renewed.is_some()
                || !has_switches =>
            {
                Spare::None
            }
            _ if self.is_opening => Spare::Possible,
            false => Spare::None,
            true if !list.omitted.is_empty() => Spare::Wanted,
            true if unkilled.all(|it| facts.mutants[*it].last_killer.is_some()) => Spare::Wanted,
            true => Spare::Kept,
        }
    }

    /// Failures behind a switch are repeated in the fresh sandbox. All else is controlled first.
    fn is_repeated_afresh(kill: &SuspectedKill<'_>) -> bool {
        kill.route == Route::Switched && kill.failure.ending == Ending::Failed
    }

    fn renewal(self) -> Option<Job> {
        let known = self.known;
        let has_switched = || self.kills().any(|kill| Self::is_repeated_afresh(&kill));
        let is_searching = || {
            self.searches.open_switched().next().is_some()
                || !self.searches.open.is_empty() && !has_switched()
                || self.wants_more_tests()
        };
        let is_ready = |kill: SuspectedKill<'_>| match Self::is_repeated_afresh(&kill) {
            true => kill.has_lone_control(known),
            false => kill.is_controlled(known),
        };
        let is_wanted = self.needs_fresh_sandbox()
            && (known.facts.is_closing || !is_searching())
            && self.kills().next().is_some()
            && self.kills().all(is_ready);
        is_wanted.then(|| known.job(known.shared(), Action::Renew, Isolation::OnlyWorker))
    }

    /// If no kill is seen in the fresh sandbox anyway, one edit is made again there.
    pub(super) fn to_remake(self) -> Option<usize> {
        let facts = self.known.facts;
        let renewed = facts.renewed.filter(|_| !self.any_missed())?;
        let is_fresh = |it: SuspectedKill<'_>| {
            it.failure.last.started > renewed || it.failure.repeat.is_some()
        };
        let can_run = |it: &SuspectedKill<'_>| {
            it.failure.ending == Ending::Failed
                && facts.refusals(Version::Mutant(it.mutant)).is_empty()
        };
        let first = (!self.kills().any(is_fresh)).then(|| self.kills().find(can_run))?;
        first.map(|kill| kill.mutant)
    }

    /// The repeats and the controls that take place on one version.
    fn confirming(self, version: Version) -> Jobs<'k> {
        if !version.is_shared() {
            let edited = move || self.searches.edited();
            return Box::new(self.confirming_among(version, edited));
        }
        let (count, first) = (self.known.facts.mutants.len().div_ceil(WINDOW), self.window.get());
        let mut is_first = true;
        let jobs = (first..count).chain(0..first).flat_map(move |window| {
            let mutants = move || self.searches.suspected.range(window * WINDOW..(window + 1) * WINDOW).copied();
            self.confirming_among(version, mutants).map(move |job| (window, job))
        });
        Box::new(jobs.map(move |(window, job)| {
            if std::mem::take(&mut is_first) {
                self.window.set(window);
            }
            job
        }))
    }

    fn confirming_among<I: Iterator<Item = usize> + 'k>(
        self,
        version: Version,
        mutants: impl Fn() -> I + Copy + 'k,
    ) -> impl Iterator<Item = Job> + 'k {
        let (known, is_early) = (self.known, self.needs_fresh_sandbox());
        let kills = move || mutants().filter_map(move |mutant| self.kill(mutant));
        let all = move || kills().filter(move |kill| kill.version == version);
        let due = move || all().filter(move |kill| !(is_early && Self::is_repeated_afresh(kill)));
        controls::lone(known, all())
            .chain(later(true, move || controls::repeats(known, self.seats, due())))
            .chain(later(true, move || controls::closing(known, due())))
            .chain(later(!is_early, move || controls::passes(known, version, due())))
    }

    fn tree_checks(self) -> impl Iterator<Item = Job> + 'k {
        let (known, facts) = (self.known, self.known.facts);
        let unchecked = facts.trees.unchecked.keys().filter(|_| !facts.trees.are_written);
        unchecked.map(move |worker| {
            let job = known.job(known.shared(), Action::CheckTree, Isolation::Restored);
            job.on((!facts.shares_tree).then_some(*worker))
        })
    }

    /// Once a mutant has survived, a run that decides nothing asks whether it ever made a difference.
    fn probes(self) -> impl Iterator<Item = Job> + 'k {
        let known = self.known;
        let is_wanted = known.all_heard() && known.facts.options.goal == Goal::Verdicts;
        self.idle(self.searches.missed.iter().copied()).take_while(move |_| is_wanted).filter_map(move |number| {
            let mutant = &known.facts.mutants[number];
            if !mutant.can_probe
                || mutant.interest != Interest::Scored
                || !matches!(self.searches[number], Search::Missed(Route::Switched))
            {
                return None;
            }
            let batch = known
                .batches(probed_tests(mutant).collect(), Duration::MAX)
                .nth(mutant.probes.len())?;
            let is_open = mutant.probes.iter().all(|(_, differed)| *differed != Some(true));
            (is_open && mutant.switched.expected <= PROBE_TIME).then(|| {
                known.run(known.shared(), Purpose::Probe(number), &batch, known.list.deciding)
            })
        })
    }

    /// The files that have a missed mutant, and no sign yet that the tests run this copy of them.
    pub(super) fn unproven(self) -> BTreeSet<usize> {
        let facts = self.known.facts;
        let is_unproven = |(search, mutant): (&Search, &MutantRecord<'_>)| match search {
            Search::Missed(Route::Switched) if facts.files[mutant.file].is_reached => None,
            Search::Missed(_) => Some(mutant.file),
            _ => None,
        };
        let mut files: BTreeSet<_> = match facts.options.goal {
            Goal::Verdicts => {
                let missed = self.searches.missed.iter();
                missed.map(|it| (&self.searches[*it], &facts.mutants[*it])).filter_map(is_unproven).collect()
            }
            Goal::Controls => [0].into(),
            Goal::Kills(_) | Goal::Survey => BTreeSet::new(),
        };
        let edits = self.searches.edited().filter_map(|mutant| self.kill(mutant));
        for kill in edits.filter(|it| it.route != Route::Switched && it.failure.repeat.is_none())
        {
            files.remove(&facts.mutants[kill.mutant].file);
        }
        files
    }

    fn poisons(self) -> Option<Job> {
        let mut files = Vec::from_iter(self.unproven());
        files.sort_by_key(|file| !self.is_held(Version::Poisoned(*file)));
        files.into_iter().find_map(|file| match by_poison(self.known, file) {
            Proof::Wanted(job) => Some(job),
            _ => None,
        })
    }
}
