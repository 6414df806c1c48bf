//! The rules of evidence. From the facts, they give the jobs that are still wanted, and in the end
//! the verdicts. They know no thread and no clock.

mod baseline;
mod controls;
mod diagnosis;
mod fresh_sandbox;
mod hints;
mod memory;
mod notices;
mod order;
mod proof;
mod reading;
mod reconsider;
mod red;
mod requirement;
mod review;
mod search;
mod searches;
mod setup_tests;
mod sharing;
mod test_list;
mod verdicts;
mod versions;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::Duration;

use mutate_core::{Batching, Blocked, Control, Status, Test, Verdict};

use self::memory::Reliance;
use self::proof::by_poison;
use self::reading::Route;
use self::red::unfit;
use self::search::{Search, search};
use self::searches::Searches;
use self::test_list::{Known, TestList};
use crate::facts::{Facts, News, SuiteRecord};
use crate::job::{Capacity, Job, Standby, Version, WorkerState};
use crate::options::{Baseline, CostlySuites, Goal, Hints, Interest, Judgement};

pub(crate) use self::requirement::{Outlook, Requirement};
pub(crate) use self::review::{Jobs, Review};

/// A worker's first build of an edit is cold, so it takes one for this many mutants.
const EDITS_PER_BUILDER: usize = 2;

/// What the rules make of the facts. It is kept so that it is not all worked out for each job.
pub(crate) struct Findings {
    list: TestList,
    searches: Searches,
    is_opening: bool,
    reliance: Reliance,
    window: Cell<Option<usize>>,
    blocked: Option<(Blocked, Option<Control>)>,
}

impl Findings {
    pub(crate) fn new(facts: &Facts<'_>) -> Self {
        let (reliance, window) = Default::default();
        let (list, searches) =
            (TestList::of(facts, &reliance), Searches::of(facts, |_| Search::Waiting));
        Self { list, searches, is_opening: true, reliance, window, blocked: None }
    }

    pub(crate) fn update(&mut self, facts: &Facts<'_>, news: &News) {
        if !matches!(news, News::Probed) {
            self.window.set(self.window.get().or(Some(0)));
        }
        // None stands for all.
        let stale = match news {
            News::Passes | News::Probed => return,
            News::Mutants(mutants) => Some(mutants.clone()),
            News::Reach(tests, mutants) => {
                tests.iter().for_each(|test| self.list.hear(facts, *test));
                let some = mutants.union(&self.searches.inexact).copied().collect();
                Some(some).filter(|_| self.list.awaited() > 0)
            }
            News::Everything => {
                self.list = TestList::of(facts, &self.reliance);
                None
            }
        };
        let known = Known { facts, list: &self.list };
        match &stale {
            Some(stale) => {
                stale.iter().for_each(|it| self.searches.set(facts, *it, search(known, *it)))
            }
            None => self.searches = Searches::of(facts, |number| search(known, number)),
        }
        let was_opening = self.is_opening;
        self.is_opening = baseline::is_opening(known, &self.searches);
        if !matches!(news, News::Mutants(_)) {
            let mut poisoned = facts.builds.keys().filter_map(|version| match version {
                Version::Poisoned(file) => by_poison(known, *file).blocked(known, *file),
                _ => None,
            });
            let refused = versions::blocked(facts).map(|blocked| (blocked, None));
            self.blocked = refused.or_else(|| unfit(known)).or_else(|| poisoned.next());
        }
        let stale = stale.filter(|_| !was_opening).unwrap_or_else(|| match self.is_opening {
            true => Vec::new(),
            false => (0..facts.mutants.len()).collect(),
        });
        let (searches, omitted) = (&self.searches, &self.list.omitted);
        if !self.is_opening && self.reliance.reconsider(facts, searches, omitted, stale.into_iter())
        {
            self.update(facts, &News::Everything);
        }
    }

    fn review<'k>(&'k self, facts: &'k Facts<'k>) -> Review<'k> {
        let (known, Self { searches, window, .. }) = (Known { facts, list: &self.list }, self);
        Review { known, searches, window, workers: &[], is_opening: self.is_opening }
    }

    /// For a job that is about to start.
    pub(crate) fn with_partners(&self, facts: &Facts<'_>, job: Job) -> Job {
        sharing::with_partners(self.review(facts).known, &self.searches, job)
    }

    /// What the evidence lacks, unless the run is over.
    pub(crate) fn lacks<'k>(
        &'k self,
        facts: &'k Facts<'k>,
        workers: &'k [WorkerState],
    ) -> Option<Review<'k>> {
        (facts.halt.is_none() && self.blocked.is_none())
            .then(|| Review { workers, ..self.review(facts) })
    }

    pub(crate) fn capacity(&self, facts: &Facts<'_>) -> Capacity {
        let boot = facts.shared.filter(|_| facts.batching == Batching::Traced).map(|it| it.1);
        let workers = match boot {
            _ if self.list.one_worker.is_some() => 1,
            Some(_) if !self.review(facts).needs_slow_baseline() => {
                facts.options.workers.min(facts.mutants.len()).max(1)
            }
            _ => facts.options.workers,
        };
        let weight = |mutant: usize| match self.searches[mutant] {
            Search::Open(Route::Slow, _)
            | Search::Suspected(Route::Slow, _)
            | Search::Missed(Route::Slow) => EDITS_PER_BUILDER,
            _ => 1,
        };
        let edits = self.searches.edited().take(workers * EDITS_PER_BUILDER);
        let builders = edits.map(weight).sum::<usize>().div_ceil(EDITS_PER_BUILDER);
        let builders = builders.clamp(1, workers.min(facts.options.processors));
        let has_own_trees = boot.is_some() && !facts.shares_tree && workers > 1;
        let standby = if has_own_trees { self.review(facts).standby() } else { Standby::None };
        let is_ending = !self.is_opening
            && self.review(facts).known.all_heard()
            && self.searches.open.is_empty();
        let is_ending = is_ending || facts.renewed.is_some();
        Capacity { workers, builders, boot: boot.unwrap_or(Duration::ZERO), is_ending, standby }
    }

    /// How many scored mutants look detected, missed by every test, and left out.
    pub(crate) fn counts(&self, facts: &Facts<'_>) -> [usize; 3] {
        let [detected, missed, left_out] = self.searches.counts;
        [detected, if self.review(facts).known.all_heard() { missed } else { 0 }, left_out]
    }

    /// The scored mutants that every test has missed.
    pub(crate) fn missed(&self, facts: &Facts<'_>) -> impl Iterator<Item = usize> {
        let all_heard = self.review(facts).known.all_heard();
        let missed = self.searches.missed.iter().copied().take_while(move |_| all_heard);
        missed.filter(|number| facts.mutants[*number].interest == Interest::Scored)
    }

    /// The scored mutants that are missed, or likely to be.
    pub(crate) fn likely_survivors<'k>(
        &'k self,
        facts: &'k Facts<'k>,
    ) -> impl Iterator<Item = usize> {
        let (review, mutants) =
            (self.review(facts), self.searches.missed.union(&self.searches.open));
        mutants.copied().filter(move |it| verdicts::is_likely_missed(review, *it))
    }

    /// How many tests have run without a mutant, of those that must for a mutant to be missed.
    pub(crate) fn baselines(&self) -> (usize, usize) {
        let done = self.list.measured.0 as usize;
        (done, done + self.list.awaited())
    }

    /// What a survey's tests reach, once all have run and it has yet to be told what to try.
    pub(crate) fn awaits_pick(&self, facts: &Facts<'_>) -> Option<Judgement> {
        let is_due = facts.options.goal == Goal::Survey && !facts.has_picked;
        (is_due && self.review(facts).known.all_heard()).then(|| self.judgement(facts))
    }

    /// Also leaves `hints` for the next run.
    pub(crate) fn conclude(&self, facts: &Facts<'_>, hints: &mut Hints) -> Judgement {
        hints::leave(self.review(facts), hints);
        self.judgement(facts)
    }

    fn judgement(&self, facts: &Facts<'_>) -> Judgement {
        let review = self.review(facts);
        let costly = facts.suites.iter().filter(|it| it.suite.costly);
        let untraceable = facts.mutants.iter().filter(|it| !memory::goes_by_reach(it));
        let outside =
            facts.mutants.iter().filter(|it| it.is_seen_to_persist && it.reached_by.is_empty());
        let known = review.known;
        let (blocked, failed) = self.blocked.clone().unzip();
        let mut judgement = Judgement {
            ids: facts.mutants.iter().map(|it| it.mutant.id.clone()).collect(),
            costly_suites: costly.map(|it| it.suite.name.clone()).collect(),
            unchosen: facts.unchosen.clone(),
            baselines: red::baselines(known),
            untraceable: untraceable.map(|it| it.mutant.id.clone()).collect(),
            reached_outside_tests: outside.map(|it| it.mutant.id.clone()).collect(),
            verdicts: vec![Verdict::new(Status::Pending); facts.mutants.len()],
            blocked: blocked.or(facts.halt.clone()),
            tests: facts.tests.iter().map(|record| Test::clone(&record.test)).collect(),
            controls: failed.flatten().into_iter().collect(),
            notices: notices::notices(known, self.searches.counts[1] > 0 && !self.is_opening),
            ..Judgement::default()
        };
        if judgement.blocked.as_ref().is_some_and(|it| *it != Blocked::BudgetSpent) {
            return judgement;
        }
        let unproven = review.unproven().into_iter();
        let proofs: BTreeMap<_, _> = unproven.map(|file| (file, by_poison(known, file))).collect();
        judgement.verdicts = verdicts::verdicts(review, &proofs);
        judgement.controls = notices::held_controls(known, &judgement.verdicts);
        // A file that nothing loads is uncovered, and no fault of the run.
        let is_excused = facts.options.goal != Goal::Controls;
        let poisoned = proofs.iter().filter_map(|(file, proof)| proof.control(known, *file));
        judgement.controls.extend(poisoned.map(|it| Control { held: it.held || is_excused, ..it }));
        if facts.options.goal != Goal::Controls {
            let mut verdicts = judgement.verdicts.iter().zip(&facts.mutants);
            let mut tests = judgement.baselines.iter().zip(&facts.tests);
            let is_listed = |it: &SuiteRecord| {
                it.tests.is_some()
                    || it.suite.costly && facts.options.costly_suites != CostlySuites::AtStart
            };
            let is_short = facts.shared.is_none()
                || !facts.suites.iter().all(is_listed)
                || tests.any(|it| *it.0 == Baseline::NotRun && it.1.is_required)
                || verdicts
                    .any(|it| it.0.status == Status::Pending && it.1.interest != Interest::Reach);
            judgement.blocked = is_short.then_some(Blocked::BudgetSpent);
        }
        judgement
    }
}
