//! The jobs that each kind of evidence still needs, over all of a project's mutants.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::Batching;

use super::controls::SuspectedKill;
use super::memory::is_long_search;
use super::order::tests_beside;
use super::proof::{Proof, by_poison};
use super::reading::{Retry, Route};
use super::requirement::{Outlook, Requirement};
use super::search::{Search, Step, again};
use super::searches::Searches;
use super::test_list::Known;
use super::{baseline, controls, red, versions};
use crate::facts::MutantRecord;
use crate::job::{Action, Isolation, Job, Patience, Purpose, TestId, Version, WorkerState};
use crate::options::{Goal, Interest};

/// A mutant that is still open after this many runs is likely to be missed.
const LONG_SEARCH: u32 = 8;

/// After this many, its tests may run side by side.
const SHARED_SEARCH: u32 = 3;

/// A mutant whose tests take longer than this is not probed.
const PROBE_TIME: Duration = Duration::from_secs(2);

/// Kills are confirmed in windows of this many mutants, so that finding a job costs the same in any run.
const WINDOW: usize = 256;
const WORKERS_PER_WINDOW: usize = 8;

pub(crate) type Jobs<'k> = Box<dyn Iterator<Item = Job> + 'k>;

#[derive(Clone, Copy)]
pub(crate) struct Review<'k> {
    pub(super) known: Known<'k>,
    pub(super) searches: &'k Searches,
    /// The window of mutants in which a kill was last found to need a job. None if no kill did.
    pub(super) window: &'k Cell<Option<usize>>,
    /// By worker. They bear on the order of the work alone.
    pub(crate) workers: &'k [WorkerState],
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
    /// The jobs that would give one kind of evidence, as far as it is missing.
    pub(crate) fn jobs(self, requirement: Requirement) -> Jobs<'k> {
        let (known, facts) = (self.known, self.known.facts);
        let (is_built, searches) = (facts.shared.is_some(), !facts.is_closing);
        let edits = move |mutant| self.edit(mutant);
        match requirement {
            Requirement::Build => later(!is_built, move || {
                [known.job(versions::first(facts), Action::Start, Isolation::None)]
            }),
            _ if !is_built => Box::new(std::iter::empty()),
            Requirement::RedCount => Box::new(red::counting(known)),
            Requirement::Diagnosis => Box::new(baseline::diagnosis(known).into_iter()),
            Requirement::FirstBaselines => Box::new(baseline::first(known)),
            Requirement::LikelyBaselines => Box::new(baseline::opening(known)),
            Requirement::OtherBaselines => {
                later(searches && self.wants_more_tests(), move || baseline::widening(known))
            }
            Requirement::FirstControl => Box::new(baseline::first_control(known).into_iter()),
            Requirement::Tries => later(searches, move || self.switched(false)),
            Requirement::TriesSideBySide => later(searches, move || self.beside()),
            Requirement::ExclusiveTries => later(searches, move || self.switched(true)),
            Requirement::Edit(mutant) => {
                Box::new(self.idle([mutant].into_iter()).filter_map(edits))
            }
            Requirement::Edits => Box::new(self.idle(self.searches.edited()).filter_map(edits)),
            Requirement::SwitchedConfirmation => self.confirming(known.shared()),
            Requirement::EditedConfirmation => self.confirming(Version::Harmless),
            Requirement::TreeChecks => Box::new(self.tree_checks()),
            Requirement::Probes => later(searches, move || self.probes()),
            Requirement::FreshSandbox => Box::new(self.renewal().into_iter()),
            Requirement::ProofOfLoading => later(known.all_heard(), move || self.poisons()),
        }
    }

    pub(crate) fn outlook(self) -> Outlook {
        let facts = self.known.facts;
        Outlook {
            is_opening: self.is_opening,
            has_slow_opening: baseline::are_likely_tests_slow(self.known),
            is_closing: facts.is_closing,
            boots_slowly: facts.batching == Batching::Traced,
            shares_tree: facts.shares_tree,
        }
    }

    /// Those of the mutants that have no job under way.
    fn idle(self, mutants: impl Iterator<Item = usize> + 'k) -> impl Iterator<Item = usize> + 'k {
        mutants.filter(move |mutant| self.known.facts.mutants[*mutant].running.is_empty())
    }

    /// Whether a try is of a likely survivor, which could share its runs once every baseline is known,
    /// or once the others need their whole suite too.
    pub(crate) fn awaits_partners(self, job: &Job) -> bool {
        let (facts, is_try) = (self.known.facts, |it: usize| {
            matches!(self.searches[it], Search::Open(_, Step::Tests(_)))
        });
        let is_whole_suite =
            job.run().is_some_and(|it| matches!(it.purpose, Purpose::Try { in_order: true, .. }));
        let is_early =
            |it: usize| self.known.list.awaited() > 0 && is_long_search(&facts.mutants[it]);
        facts.can_share_runs
            && job.mutant().is_some_and(|it| is_try(it) && (is_whole_suite || is_early(it)))
    }

    pub(super) fn kill(self, mutant: usize) -> Option<SuspectedKill<'k>> {
        let Search::Suspected(route, failure) = &self.searches[mutant] else { return None };
        Some(SuspectedKill::new(self.known, mutant, *route, failure))
    }

    pub(super) fn kills(self) -> impl Iterator<Item = SuspectedKill<'k>> + 'k {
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
        let mutants =
            self.searches.open_switched().map(move |it| (it, &self.known.facts.mutants[it]));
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
                let is_anew = || self.to_remake() == Some(mutant);
                let retry = failure.repeat.as_ref().or_else(|| is_anew().then_some(&anew))?;
                Some(again(known, mutant, *route, retry))
            }
            _ => None,
        }
    }

    /// Whether the tests that must still run are work for more workers than there are mutants.
    pub(super) fn needs_slow_baseline(self) -> bool {
        let known = self.known;
        let left = known.pace().unwrap_or_default().time * known.list.awaited() as u32;
        left > known.facts.options.quick_suite && !self.is_opening && self.wants_more_tests()
    }

    pub(super) fn wants_more_tests(self) -> bool {
        let (facts, Searches { open, missed, undecided, .. }) = (self.known.facts, self.searches);
        let is_long = |it: &usize| {
            facts.mutants[*it].switched.runs >= LONG_SEARCH || is_long_search(&facts.mutants[*it])
        };
        !self.known.all_heard()
            && (!missed.is_empty()
                || !undecided.is_empty()
                || facts.options.goal == Goal::Verdicts && open.iter().any(is_long))
    }

    /// The repeats and the controls that take place on one version.
    fn confirming(self, version: Version) -> Jobs<'k> {
        if !version.is_shared() {
            let edited = move || self.searches.edited();
            return Box::new(self.confirming_among(version, edited));
        }
        let jobs = move |window: usize| {
            let mutants = move || {
                self.searches.suspected.range(window * WINDOW..(window + 1) * WINDOW).copied()
            };
            self.confirming_among(version, mutants)
        };
        let count = self.known.facts.mutants.len().div_ceil(WINDOW);
        let from = move |first: Option<usize>| {
            first.into_iter().flat_map(move |it| (it..count).chain(0..it))
        };
        let mut offers = from(self.window.get()).filter_map(move |window| {
            let mut jobs = jobs(window).peekable();
            jobs.peek().is_some().then_some((window, jobs))
        });
        let first = offers.next();
        self.window.set(first.as_ref().map(|it| it.0));
        let windows = self.known.facts.options.workers.div_ceil(WORKERS_PER_WINDOW);
        Box::new(first.into_iter().chain(offers).take(windows).flat_map(|it| it.1))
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
            .chain(later(true, move || controls::repeats(known, self.workers, due())))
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
        self.idle(self.searches.missed.iter().copied()).take_while(move |_| is_wanted).filter_map(
            move |number| {
                let mutant = &known.facts.mutants[number];
                if !mutant.can_probe
                    || mutant.interest != Interest::Scored
                    || !matches!(self.searches[number], Search::Missed(Route::Switched))
                {
                    return None;
                }
                let is_open = mutant.probes.iter().all(|(_, differed)| *differed != Some(true))
                    && mutant.switched.expected <= PROBE_TIME;
                let tests = is_open.then(|| probed_tests(mutant).collect())?;
                let batch = known.batches(tests, Duration::MAX).nth(mutant.probes.len())?;
                Some(known.run(known.shared(), Purpose::Probe(number), &batch, known.list.deciding))
            },
        )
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
                missed
                    .map(|it| (&self.searches[*it], &facts.mutants[*it]))
                    .filter_map(is_unproven)
                    .collect()
            }
            Goal::Controls => [0].into(),
            Goal::Kills(_) | Goal::Survey => BTreeSet::new(),
        };
        let edits = self.searches.edited().filter_map(|mutant| self.kill(mutant));
        for kill in edits.filter(|it| it.failure.repeat.is_none()) {
            files.remove(&facts.mutants[kill.mutant].file);
        }
        files
    }

    fn poisons(self) -> Option<Job> {
        self.unproven().into_iter().find_map(|file| match by_poison(self.known, file) {
            Proof::Wanted(job) => Some(job),
            _ => None,
        })
    }
}
