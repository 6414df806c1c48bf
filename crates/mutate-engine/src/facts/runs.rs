//! Files what one run of some tests showed, by the purpose that it had.

use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Batching, Blocked, Ending, Engine, Number, Observation, Usage};

use super::mutants::Sighting;
use super::project::{Facts, News};
use super::tests::{Pass, Rerun};
use crate::job::{Isolation, Job, Patience, Purpose, Run, Setting, TestId};
use crate::options::{Goal, Interest};

/// How much of a test's output is kept, from its end.
const OUTPUT_KEPT: usize = 1200;

/// A run that has ended.
pub(super) struct RunResult<'r> {
    pub(super) job: &'r Job,
    pub(super) run: &'r Run,
    pub(super) setting: Setting,
    pub(super) seen: &'r Observation,
    /// A test that skipped itself has passed. If none has an ending, the first has None.
    endings: Vec<(TestId, Option<Ending>)>,
}

pub(super) fn record(
    facts: &mut Facts<'_>,
    job: &Job,
    run: &Run,
    setting: Setting,
    seen: &Observation,
) -> News {
    let result = RunResult { job, run, setting, seen, endings: endings(run, seen) };
    match run.purpose {
        Purpose::Baseline => result.baseline(facts),
        Purpose::Diagnosis { traced } => result.diagnosis(facts, traced),
        Purpose::Control => result.control(facts),
        Purpose::Try { in_order, .. } if !run.partners.is_empty() => {
            result.shared_try(facts, in_order)
        }
        Purpose::Try { mutant, patience, in_order } => {
            result.try_of(facts, mutant, patience, in_order)
        }
        Purpose::Probe(mutant) => {
            facts.mutants[mutant].probes.push((result.passed().count(), seen.differed));
            News::Probed
        }
        Purpose::Poison(file) => {
            let asked = run.focus.map_or(run.tests.len(), |_| 1);
            facts.files[file].poisoned.push(result.passed().count() == asked);
            News::Passes
        }
    }
}

/// A test that needs others first answers for a process that ends before its turn.
fn endings(run: &Run, seen: &Observation) -> Vec<(TestId, Option<Ending>)> {
    let runs = seen.runs.iter().filter(|_| seen.fault.is_none());
    let mut endings = Vec::from_iter(runs.map(|it| match it.ending {
        Ending::Skipped => (run.tests[it.index], Some(Ending::Passed)),
        ending => (run.tests[it.index], Some(ending)),
    }));
    if let Some(focus) = run.focus {
        let own = endings.iter().find(|it| it.0 == focus);
        let last = endings.last().filter(|it| it.1 != Some(Ending::Passed));
        endings = vec![(focus, own.or(last).and_then(|it| it.1))];
    }
    if endings.is_empty() { vec![(run.tests[0], None)] } else { endings }
}

impl RunResult<'_> {
    fn passed(&self) -> impl Iterator<Item = TestId> {
        self.endings.iter().filter(|it| it.1 == Some(Ending::Passed)).map(|it| it.0)
    }

    fn failed(&self) -> impl Iterator<Item = (TestId, Option<Ending>)> {
        self.endings.iter().copied().filter(|it| it.1 != Some(Ending::Passed))
    }

    fn output(&self) -> String {
        match &self.seen.fault {
            Some(fault) => format!("{fault}\n{}", self.seen.output),
            None => self.seen.output.clone(),
        }
    }

    fn baseline(&self, facts: &mut Facts<'_>) -> News {
        let is_plain = facts.options.engine == Engine::Plain;
        if facts.batching == Batching::Untraced && self.run.tests.len() > 1 && !is_plain {
            // Reach is known for the process alone, so it says something of each test only if it is none.
            let reaches = self.seen.runs.iter().any(|run| !run.reach.is_empty());
            if reaches || self.passed().count() < self.run.tests.len() {
                self.run
                    .tests
                    .iter()
                    .for_each(|it| facts.tests[*it as usize].needs_own_process = true);
                return News::Passes;
            }
        }
        let mut news = self.learn(facts);
        for (test, ending) in self.failed() {
            let runs = self.seen.runs.iter().filter(|it| self.run.tests[it.index] == test);
            let mut reached =
                runs.flat_map(|it| &it.reach).filter_map(|it| facts.mutants.get(*it as usize));
            facts.tests[test as usize].fails_after_reach |=
                reached.any(|it| it.interest == Interest::Scored);
            let Some(Ending::Exceeded(limit)) = ending else {
                facts.tests[test as usize].note_incident(self.job.version, self.setting);
                news = News::Everything;
                continue;
            };
            // If the tests before it may have used up the limit, it starts the next batch.
            let others: Duration =
                self.seen.runs.iter().rev().skip(1).filter_map(|it| it.time).sum();
            let is_unknown = self.seen.runs.len() > 1 && others.is_zero();
            if !is_unknown && others < self.run.limits.time / 10 {
                news = News::Everything;
                facts.tests[test as usize].hang = Some(Blocked::BaselineHung {
                    test: format!("`{}`", facts.test(test).test.name),
                    limit: format!("{limit} limit of {}", self.run.limits.describe(limit)),
                    output: self.output(),
                });
            }
        }
        news
    }

    /// Notes the cost and the reach of the tests that passed.
    fn learn(&self, facts: &mut Facts<'_>) -> News {
        let (seen, mut reached, mut persists) = (self.seen, BTreeSet::new(), false);
        let share = seen.usage.time / seen.runs.len().max(1) as u32;
        let busy = seen.usage.cpu.div_duration_f64(seen.usage.time.max(Duration::from_nanos(1)));
        for test in self.passed() {
            // A test that needs others first depends on all that they reached.
            let is_own = |index: usize| self.run.focus.is_some() || self.run.tests[index] == test;
            let runs = seen.runs.iter().filter(|run| is_own(run.index));
            let record = &mut facts.tests[test as usize];
            let time: Duration = runs.clone().map(|run| run.time.unwrap_or(share)).sum();
            record.usage = Some(Usage { time, cpu: time.mul_f64(busy), ..seen.usage });
            record.clean_passes += 1;
            record.has_skipped = runs.clone().all(|run| run.ending == Ending::Skipped);
            let known = record.test.remembered.as_ref();
            facts.is_memory_wrong |= known
                .is_some_and(|it| runs.clone().any(|run| it.is_belied_by(run, &seen.persistent)));
            facts.reaching_tests += usize::from(runs.clone().any(|run| !run.reach.is_empty()));
            for number in runs.clone().flat_map(|run| &run.depends_on).map(|it| *it as usize) {
                facts.mutants[number].dependents.get_or_insert_default().insert(test);
                reached.insert(number);
            }
            for number in runs.flat_map(|run| &run.reach) {
                let Some(mutant) = facts.mutants.get_mut(*number as usize) else { continue };
                mutant.reached_by.insert(test);
                facts.files[mutant.file].is_reached = true;
                record.near.insert(mutant.file);
                facts.files[mutant.file].near.insert(test);
                reached.insert(*number as usize);
            }
        }
        let suite = facts.test(self.run.tests[0]).suite;
        // A survey runs no tests but its own, so nothing that others leave behind can reach it.
        let matters =
            |it: &&Number| facts.options.goal != Goal::Survey || !seen.only_remembered.contains(it);
        for number in Vec::from_iter(seen.persistent.iter().filter(matters).map(|it| *it as usize))
        {
            let Some(mutant) = facts.mutants.get_mut(number) else { continue };
            persists |= mutant.persists_in.insert(suite);
            mutant.is_seen_to_persist |= !seen.only_remembered.contains(&(number as Number));
            facts.files[mutant.file].is_reached = true;
        }
        if persists { News::Everything } else { News::Reach(self.passed().collect(), reached) }
    }

    fn diagnosis(&self, facts: &mut Facts<'_>, traced: bool) -> News {
        let failure = self.failed().next().map(|_| self.output());
        if traced && failure.is_none() {
            self.learn(facts);
            facts
                .setup_tests
                .extend(self.run.tests.iter().filter(|it| Some(**it) != self.run.focus));
        }
        if failure.is_some() && self.run.tests.len() > 1 {
            facts.time_seeking_order += self.seen.usage.time;
        }
        let (setup_tests, time_seeking_order) = (facts.setup_tests.len(), facts.time_seeking_order);
        if let Some(incident) = facts.tests[self.endings[0].0 as usize].incidents.last_mut() {
            let time = self.seen.usage.time;
            incident.reruns.push(Rerun { failure, time, setup_tests, time_seeking_order });
            incident.until = self.setting.ended;
        }
        News::Everything
    }

    fn control(&self, facts: &mut Facts<'_>) -> News {
        let (version, setting) = (self.job.version, self.setting);
        for test in self.passed() {
            let batch = self.run.is_batch.then(|| self.run.tests.clone());
            let record = &mut facts.tests[test as usize];
            record.clean_passes += 1;
            let overhead = self.seen.usage.time.saturating_sub(record.time());
            facts.overhead = facts.overhead.or(batch.is_none().then_some(overhead));
            let had_twin = self.job.workers.len() > 1;
            record.controls.push(Pass { version, setting, batch, had_twin });
        }
        let mut news = News::Passes;
        for (test, _) in self.failed() {
            facts.tests[test as usize].note_incident(version, setting);
            news = News::Everything;
        }
        news
    }

    fn try_of(
        &self,
        facts: &mut Facts<'_>,
        number: usize,
        patience: Patience,
        in_order: bool,
    ) -> News {
        let Self { job, run, setting, seen, .. } = *self;
        let (mut news, is_switched) = (News::Mutants(vec![number]), job.version.is_shared());
        let suite = facts.test(run.tests[0]).suite;
        let mutant = &mut facts.mutants[number];
        let tries = if is_switched { &mut mutant.switched } else { &mut mutant.edited };
        let (batch, fired) = (run.is_batch.then(|| run.tests.clone()), seen.fired || !is_switched);
        for (test, ending) in self.endings.iter().copied() {
            let record = &mut facts.tests[test as usize];
            record.tries += 1;
            if ending == Some(Ending::Failed) {
                *record.kills.entry(mutant.function).or_default() += 1;
                record.all_kills += 1;
            }
            let since = record.doubted_until();
            let earlier = tries.sightings.get(&test).into_iter().flatten();
            let mut earlier =
                earlier.filter(|it| it.setting.started > since && it.ending.is_some());
            if ending == Some(Ending::Passed) {
                let best = tries.passed.entry(test).or_insert(Isolation::None);
                *best = setting.isolation.max(*best);
                let is_fair = |it: &Sighting| {
                    it.batch == batch
                        && !(facts.trees.are_written && it.setting.isolation == Isolation::None)
                };
                let wavers = earlier.any(|it| it.ending == Some(Ending::Failed) && is_fair(it));
                if wavers && !std::mem::replace(&mut record.wavers, true) {
                    news = News::Everything;
                }
                if !tries.sightings.contains_key(&test) {
                    continue;
                }
            } else {
                tries.passed.remove(&test);
                let is_repeat = patience == Patience::Full && earlier.next().is_some();
                if ending.is_some() && !fired && is_repeat && record.incidents.len() < 2 {
                    record.note_incident(job.version, setting);
                    news = News::Everything;
                }
            }
            tries.sightings.entry(test).or_default().push(Sighting {
                ending,
                setting,
                batch: batch.clone(),
                patience,
                limits: run.limits,
                fired,
                idle: seen.usage.cpu < seen.usage.time / 2,
                elapsed: tries.elapsed,
                output: tail(&self.output()),
            });
        }
        tries.in_order.extend(in_order.then_some((suite, setting.isolation)));
        tries.fired |= seen.fired;
        tries.count_run(job, setting, seen);
        if is_switched {
            facts.trees.note_use(job, setting);
        }
        news
    }
}

pub(crate) fn tail(output: &str) -> String {
    let output = output.trim();
    let start = output.char_indices().rev().take(OUTPUT_KEPT).last().map_or(0, |(at, _)| at);
    output[start..].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_long_output_is_kept() {
        assert_eq!(tail(&format!("start{}\n", "é".repeat(1200))), "é".repeat(1200));
        assert_eq!([tail(" short \n"), tail("\n")], ["short", ""]);
    }
}
