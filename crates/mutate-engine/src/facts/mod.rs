//! All that has been observed of one project, and how each job's outcome adds to that. Nothing here
//! decides what to do about it.

mod mutants;
mod project;
mod runs;
mod shared_runs;
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Refusal, Standing, Test};

use self::mutants::FileRecord;
pub(crate) use self::mutants::{MutantRecord, Sighting, Tries};
pub(crate) use self::project::{Facts, News, SuiteRecord};
pub(crate) use self::runs::tail;
pub(crate) use self::tests::{Incident, Pass, Rerun, TestRecord};
use crate::job::{
    Action, Answer, Description, Isolation, Job, JobResult, Setting, TestId, Version,
};
use crate::options::{CostlySuites, Interest};

impl Facts<'_> {
    /// Notes that a job is under way, and gives the tests that it runs.
    pub(crate) fn begin(&mut self, job: &Job) -> Vec<Arc<Test>> {
        self.mark(job, true);
        let tests = job.run().into_iter().flat_map(|run| run.tests.iter());
        tests.map(|test| Arc::clone(&self.test(*test).test)).collect()
    }

    fn mark(&mut self, job: &Job, is_running: bool) {
        match (job.mutant(), &job.action) {
            (Some(_), _) => {
                let tests = job.run().map(|run| Arc::clone(&run.tests)).unwrap_or_default();
                for mutant in job.mutants() {
                    let running = &mut self.mutants[mutant].running;
                    match is_running {
                        true => running.push(Arc::clone(&tests)),
                        false => running.retain(|it| *it != tests),
                    }
                }
            }
            (_, Action::List(name)) => {
                let suites = self.suites.iter_mut().filter(|it| it.suite.name == *name);
                suites.for_each(|suite| suite.is_running = is_running);
            }
            (_, Action::Run(run)) => {
                for test in run.focus.as_ref().map_or(&*run.tests, std::slice::from_ref) {
                    let running = &mut self.tests[*test as usize].running;
                    *running = if is_running { *running + 1 } else { *running - 1 };
                }
            }
            _ => {}
        }
    }

    /// `time` is how long the job took.
    pub(crate) fn record(
        &mut self,
        job: &Job,
        setting: Setting,
        time: Duration,
        outcome: JobResult,
    ) -> News {
        self.mark(job, false);
        let before = (self.trees.are_written, self.shared_state.is_some());
        self.trees.are_written |= outcome.restored && job.version.is_shared();
        self.shared_state = self.shared_state.take().or(outcome.shared_state);
        let looks = job.run().is_some() && job.isolation >= Isolation::Restored;
        if job.version.is_shared() && (looks || matches!(job.action, Action::CheckTree)) {
            self.trees.unchecked.retain(|worker, _| !self.shares_tree && *worker != setting.worker);
        }
        let mut news = job.mutant().map_or(News::Everything, |it| News::Mutants(vec![it]));
        match (outcome.answer, &job.action) {
            (Err(Refusal::Blocked(blocked)), _) => drop(self.halt.get_or_insert(blocked)),
            (Err(refusal), _) => {
                let is_start = matches!(job.action, Action::Start);
                let isolation = if is_start { setting.isolation } else { Isolation::OnlyWorker };
                let refusals = &mut self.builds.entry(job.version).or_default().refusals;
                refusals.push((refusal, Setting { isolation, ..setting }));
                news = News::Everything;
            }
            (Ok(Answer::Started(description)), _) => {
                let build = self.builds.entry(job.version).or_default();
                build.starts.push(setting);
                if !build.refusals.is_empty() {
                    news = News::Everything;
                }
                // The worker's own tree was replaced before anyone had looked at it.
                self.trees.are_written |=
                    !self.shares_tree && self.trees.unchecked.remove(&setting.worker).is_some();
                description.into_iter().for_each(|it| self.describe(job.version, time, it));
            }
            (Ok(Answer::Listed(tests)), Action::List(suite)) => self.enlist(suite, tests),
            (Ok(Answer::Ran(seen)), Action::Run(run)) => {
                news = runs::record(self, job, run, setting, &seen);
            }
            (Ok(Answer::Located(loading)), Action::Locate(file)) => {
                self.files[*file].loading = Some(loading);
            }
            (_, Action::Renew) => {
                self.renewed = Some(setting.ended);
                self.trees.unchecked.clear();
                self.trees.used.clear();
            }
            _ => news = News::Passes,
        }
        let is_same = before == (self.trees.are_written, self.shared_state.is_some());
        if is_same { news } else { News::Everything }
    }

    /// The first build says how each mutant stands. A fresh one is of the same text.
    fn describe(&mut self, version: Version, time: Duration, description: Description) {
        if self.shared.is_some() {
            return;
        }
        let Description { mutants, suites, batching, shares_tree, can_share_runs } = description;
        self.has_switches = mutants.iter().any(|it| it.standing == Standing::Switched);
        self.can_share_runs = can_share_runs;
        for (mutant, built) in self.mutants.iter_mut().zip(mutants) {
            (mutant.standing, mutant.can_probe) = (Some(built.standing), built.can_probe);
            mutant.dependents = built.has_known_dependents.then(BTreeSet::new);
        }
        let suite = |suite| SuiteRecord { suite, tests: None, is_running: false };
        let takes_costly = self.options.costly_suites != CostlySuites::Never;
        let suites = suites.into_iter().filter(|it| takes_costly || !it.costly);
        self.suites = suites.map(suite).collect();
        (self.shared, self.batching, self.shares_tree) =
            (Some((version, time)), batching, shares_tree);
    }

    fn enlist(&mut self, name: &str, tests: Vec<Test>) {
        let suite = self.suites.iter().position(|it| it.suite.name == name).unwrap_or_default();
        let first = self.test_ids().end;
        let (chosen, unchosen): (Vec<_>, Vec<_>) = tests.into_iter().partition(self.options.chosen);
        self.unchosen.extend(unchosen);
        let tried = self.mutants.iter().filter(|it| it.interest != Interest::Reach);
        let killers = BTreeSet::from_iter(tried.filter_map(|it| it.last_killer.clone()));
        for (id, test) in (first..).zip(chosen) {
            let near = (0..self.files.len()).filter(|file| self.is_near(&test, *file));
            let near: BTreeSet<_> = near.collect();
            near.iter().for_each(|file| _ = self.files[*file].near.insert(id));
            let is_required =
                (self.options.required)(&test) || self.known_callers.contains(&test.name);
            let is_first_choice = !near.is_empty()
                && (killers.contains(&test.name)
                    || test.remembered.is_none() && (self.options.is_edited)(&test));
            let test = Arc::new(test);
            self.tests.push(TestRecord {
                test,
                suite,
                near,
                is_required,
                is_first_choice,
                ..TestRecord::default()
            });
        }
        self.suites[suite].tests = Some(first..self.test_ids().end);
        self.recall(first..self.test_ids().end);
        self.recall_orders(first..self.test_ids().end);
    }

    /// Notes the tests among which each of these passed in an earlier run, if they are all still there.
    fn recall_orders(&mut self, tests: Range<TestId>) {
        let ids = HashMap::<_, _>::from_iter(tests.map(|id| (&self.test(id).test.name, id)));
        let known = self.earlier.orders.iter().filter_map(|(name, order)| {
            Some((*ids.get(name)?, order.iter().map(|it| ids.get(it).copied()).collect()))
        });
        for (test, order) in Vec::from_iter(known) {
            self.tests[test as usize].earlier_order = order;
        }
    }

    /// Notes what is remembered of these tests, and which of them each mutant should meet first.
    fn recall(&mut self, tests: Range<TestId>) {
        let mut first_choices = HashMap::new();
        for id in tests {
            let test = &self.tests[id as usize].test;
            let Some(known) = &test.remembered else { continue };
            self.remembered_time += known.time;
            for number in &known.reach {
                let Some(mutant) = self.mutants.get_mut(*number as usize) else { continue };
                mutant.remembered_by.push(id);
                if known.passed.contains(number) {
                    mutant.remembered_passes += known.time;
                }
                if known.failed.contains(number) {
                    mutant.last_killer.get_or_insert_with(|| test.name.clone());
                }
                if mutant.interest != Interest::Reach {
                    let rank = (mutant.last_killer.as_ref() != Some(&test.name), known.time, id);
                    let best = first_choices.entry(*number).or_insert(rank);
                    *best = rank.min(*best);
                }
            }
        }
        for (.., id) in first_choices.into_values() {
            self.tests[id as usize].is_first_choice = true;
        }
    }

    /// A test is likely to judge a file if it changed with it, is named after it, or reached it
    /// last time.
    fn is_near(&self, test: &Test, file: usize) -> bool {
        let stem = test.file.as_ref().and_then(|file| file.file_stem()).unwrap_or_default();
        let path = &self.subjects[file].source.path;
        // A template, such as `orders/show.html.erb`, is known by its folder.
        let name = path.file_stem().filter(|it| !it.contains('.'));
        let name = name.or_else(|| path.parent()?.file_name());
        let FileRecord { has_scored, has_compared, .. } = self.files[file];
        has_scored && name.is_some_and(|name| stem.contains(name))
            || (has_scored || has_compared)
                && (test.file.as_ref().is_some_and(|file| self.options.changed.contains(file))
                    || self.earlier.reach.get(path).is_some_and(|tests| tests.contains(&test.name)))
    }
}
