//! The rules of evidence. From the facts, they give the jobs that are still wanted, and in the end
//! the verdicts. They know no thread and no clock.

mod baseline;
mod controls;
mod diagnosis;
mod hints;
mod memory;
mod notices;
mod order;
mod proof;
mod reading;
mod red;
mod review;
mod search;
mod test_list;
mod verdicts;
mod versions;

use std::collections::BTreeMap;
use std::time::Duration;

use mutate_core::{Batching, Blocked, Control, Status, Test, Verdict};

use self::proof::by_poison;
use self::reading::Route;
use self::review::Review;
use self::search::{Search, search};
use self::test_list::{Known, TestList};
use crate::facts::{Facts, News, SuiteRecord};
use crate::job::{Capacity, Job, Seat, Spare, Version};
use crate::options::{Baseline, CostlySuites, Goal, Hints, Interest, Judgement};

/// A worker's first build of an edit is cold, so it takes one for this many mutants.
const EDITS_PER_BUILDER: usize = 2;

/// What the rules make of the facts. It is kept only to spare working it all out for each job.
pub(crate) struct Findings {
    list: TestList,
    searches: Vec<Search>,
    is_opening: bool,
    /// It never becomes true again, or the same tests would be wanted and dropped by turns.
    uses_memory: bool,
    blocked: Option<(Blocked, Option<Control>)>,
}

impl Findings {
    pub(crate) fn new(facts: &Facts<'_>) -> Self {
        let searches = vec![Search::Waiting; facts.mutants.len()];
        let list = TestList::of(facts, false);
        Self { list, searches, is_opening: true, uses_memory: true, blocked: None }
    }

    pub(crate) fn update(&mut self, facts: &Facts<'_>, news: &News) {
        let is_wide = matches!(news, News::Reach(_) | News::Everything);
        if is_wide {
            self.list = TestList::of(facts, self.uses_memory);
        }
        let known = Known { facts, list: &self.list };
        let is_stale = |number: usize, old: &Search| match news {
            News::Mutant(mutant) => *mutant == number,
            News::Reach(_) if known.list.unknown == known.list.omitted.len() => true,
            News::Reach(mutants) => {
                let is_exact = facts.mutants[number].lasts_in.is_empty()
                    && matches!(
                        old,
                        Search::Missed(Route::Switched) | Search::Open(Route::Switched, _)
                    );
                mutants.contains(&number) || !is_exact && !matches!(old, Search::Suspected(..))
            }
            News::Passes => false,
            News::Everything => true,
        };
        for (number, old) in self.searches.iter_mut().enumerate().filter(|it| is_stale(it.0, it.1))
        {
            *old = search(known, number);
        }
        if self.uses_memory && !memory::suffices(facts, &self.searches) {
            self.uses_memory = false;
            return self.update(facts, &News::Everything);
        }
        if is_wide {
            self.is_opening = baseline::is_opening(known);
            let mut poisoned = facts.builds.keys().filter_map(|version| match version {
                Version::Poisoned(file) => by_poison(known, *file).blocked(known, *file),
                _ => None,
            });
            let refused = versions::blocked(facts).map(|blocked| (blocked, None));
            self.blocked = refused.or_else(|| baseline::blocked(known)).or_else(|| poisoned.next());
        }
    }

    fn review<'k>(&'k self, facts: &'k Facts<'k>) -> Review<'k> {
        let known = Known { facts, list: &self.list };
        Review { known, searches: &self.searches, seats: &[], is_opening: self.is_opening }
    }

    pub(crate) fn wanted<'k>(
        &'k self,
        facts: &'k Facts<'k>,
        seats: &'k [Seat],
    ) -> impl Iterator<Item = Job> + 'k {
        let goes_on = facts.halt.is_none() && self.blocked.is_none();
        goes_on.then(|| Review { seats, ..self.review(facts) }.wanted()).into_iter().flatten()
    }

    pub(crate) fn capacity(&self, facts: &Facts<'_>) -> Capacity {
        let boot = facts.shared.filter(|_| facts.batching == Batching::Traced).map(|it| it.1);
        let workers = match boot {
            _ if self.list.one_worker.is_some() => 1,
            Some(_) => facts.options.workers.min(facts.mutants.len()).max(1),
            None => facts.options.workers,
        };
        let weight = |search: &Search| match search {
            Search::Open(route, _) | Search::Suspected(route, _) | Search::Missed(route) => {
                match route {
                    Route::Switched => 0,
                    Route::Slow => EDITS_PER_BUILDER,
                    Route::Edited | Route::Unwoven => 1,
                }
            }
            _ => 0,
        };
        let builders = self.searches.iter().map(weight).sum::<usize>().div_ceil(EDITS_PER_BUILDER);
        let builders = builders.clamp(1, workers.min(facts.options.processors));
        let has_own_trees = boot.is_some() && !facts.shares_tree && workers > 1;
        let spare = if has_own_trees { self.review(facts).spare() } else { Spare::None };
        let is_ending = !self.is_opening
            && self.review(facts).known.all_heard()
            && self.searches.iter().all(|it| !matches!(it, Search::Open(..)));
        let is_ending = is_ending || facts.renewed.is_some();
        Capacity { workers, builders, boot: boot.unwrap_or(Duration::ZERO), is_ending, spare }
    }

    /// How many scored mutants look detected, missed and left out.
    pub(crate) fn counts(&self, facts: &Facts<'_>) -> [usize; 3] {
        let mut counts = [0; 3];
        let searches = self.searches.iter().zip(&facts.mutants);
        for (search, _) in searches.filter(|it| it.1.interest == Interest::Scored) {
            match search {
                Search::Suspected(..) => counts[0] += 1,
                Search::Missed(_) if !self.is_opening => counts[1] += 1,
                Search::LeftOut(..) => counts[2] += 1,
                _ => {}
            }
        }
        counts
    }

    /// The scored mutants that every test has missed.
    pub(crate) fn missed<'k>(
        &'k self,
        facts: &'k Facts<'k>,
    ) -> impl Iterator<Item = (usize, Status)> + 'k {
        let all_heard = self.review(facts).known.all_heard();
        let searches = self.searches.iter().enumerate().take_while(move |_| all_heard);
        let missed = searches.filter(|(number, search)| {
            matches!(search, Search::Missed(_))
                && facts.mutants[*number].interest == Interest::Scored
        });
        missed.map(|(number, _)| (number, verdicts::missed(&facts.mutants[number])))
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
        let known = review.known;
        let (blocked, failed) = self.blocked.clone().unzip();
        let mut judgement = Judgement {
            ids: facts.mutants.iter().map(|it| it.mutant.id.clone()).collect(),
            costly_suites: costly.map(|it| it.suite.name.clone()).collect(),
            unchosen: facts.unchosen.clone(),
            baselines: red::baselines(known),
            untraceable: untraceable.map(|it| it.mutant.id.clone()).collect(),
            verdicts: vec![Verdict::new(Status::Pending); facts.mutants.len()],
            blocked: blocked.or(facts.halt.clone()),
            tests: facts.tests.iter().map(|record| Test::clone(&record.test)).collect(),
            controls: failed.flatten().into_iter().collect(),
            notices: notices::notices(known, self.counts(facts)[1] > 0),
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
