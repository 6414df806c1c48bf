//! What the facts say of the tests as a whole, and the job that runs some of them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Batching, Concurrency, Engine, Limits, Number, Standing, Usage};

use super::diagnosis::{Failures, Reliability, Trust, diagnose};
use super::memory::Reliance;
use super::versions;
use crate::facts::Facts;
use crate::job::{Action, Isolation, Job, Patience, Purpose, Run, TestId, Version};
use crate::options::{Allowance, Goal, Interest};

/// Under a mutant, a test may use this many times what it used unmutated.
const HEADROOM: u32 = 5;

/// Past this and twice its usual time a test is suspected of hanging, and others go first.
const SUSPICION: Duration = Duration::from_millis(25);

/// What a test is taken to cost before any has run.
const GUESS: Duration = Duration::from_millis(10);

/// Tests sleep if they take this long, and use under a quarter of a processor.
const LEAST_SLEEP: Duration = Duration::from_millis(20);

pub(super) struct TestList {
    reliability: Vec<Reliability>,
    /// The tests that have yet to run: those that always do, those near the change, the others, and
    /// those that memory leaves out.
    pub(super) first: BTreeSet<TestId>,
    pub(super) likely: BTreeSet<TestId>,
    pub(super) unlikely: BTreeSet<TestId>,
    pub(super) omitted: BTreeSet<TestId>,
    /// The tests that have failed with nothing mutated, or both failed and passed with one mutant.
    pub(super) troubled: Vec<TestId>,
    /// How many of those are still being examined.
    pub(super) examined: usize,
    /// How many have had their baseline, and what they used together.
    pub(super) measured: (u32, Usage),
    pub(super) has_edits_only: bool,
    pub(super) failures: Failures,
    pub(super) one_worker: Option<String>,
    /// What a run must be kept apart from, for its result to decide a verdict.
    pub(super) deciding: Isolation,
    /// By suite: the trusted tests that can share a process.
    pub(super) sharing: Vec<BTreeSet<TestId>>,
}

impl TestList {
    pub(super) fn of(facts: &Facts<'_>, reliance: &Reliance) -> Self {
        let reliability: Vec<_> = facts.test_ids().map(|test| diagnose(facts, test)).collect();
        let one_worker = versions::one_worker(facts);
        let deciding = if one_worker.is_some() || reliability.iter().any(|it| it.collides) {
            Isolation::Exclusive
        } else if facts.trees.are_written {
            Isolation::Restored
        } else {
            Isolation::None
        };
        let (first, likely, unlikely, troubled, examined, measured, failures) = Default::default();
        let mut list = Self {
            omitted: reliance.omissions(facts),
            has_edits_only: reliability.iter().any(|it| it.trust == Trust::EditsOnly),
            sharing: vec![BTreeSet::new(); facts.suites.len()],
            reliability,
            first,
            likely,
            unlikely,
            troubled,
            examined,
            failures,
            measured,
            one_worker,
            deciding,
        };
        // A mutant with no switch has no first choice among the remembered tests.
        let has_edits = facts
            .mutants
            .iter()
            .any(|it| it.interest != Interest::Reach && it.standing == Some(Standing::NeedsEdit));
        for (test, record) in (0..).zip(&facts.tests) {
            list.add(facts, test);
            let found = &list.reliability[test as usize];
            list.failures.count(record, found.trust);
            let is_near =
                !record.near.is_empty() && (has_edits || record.test.remembered.is_none());
            if found.open.is_some() {
                list.examined += 1;
            } else if found.trust == Trust::Unknown {
                if wants_all(facts) || record.is_required || record.is_first_choice {
                    list.omitted.remove(&test);
                    list.first.insert(test);
                } else if is_near {
                    list.omitted.remove(&test);
                    list.likely.insert(test);
                } else if !list.omitted.contains(&test) {
                    list.unlikely.insert(test);
                }
            }
            let is_troubled =
                !record.incidents.is_empty() || record.hang.is_some() || record.wavers;
            list.troubled.extend(is_troubled.then_some(test));
        }
        list
    }

    /// Takes in a test that has just passed its baseline.
    pub(super) fn hear(&mut self, facts: &Facts<'_>, test: TestId) {
        let sets = [&mut self.first, &mut self.likely, &mut self.unlikely, &mut self.omitted];
        if sets.into_iter().any(|set| set.remove(&test)) {
            self.reliability[test as usize] = diagnose(facts, test);
            self.add(facts, test);
        }
    }

    fn add(&mut self, facts: &Facts<'_>, test: TestId) {
        let (record, found) = (facts.test(test), &self.reliability[test as usize]);
        if let Some(usage) = record.usage {
            self.measured.0 += 1;
            self.measured.1.time += usage.time;
            self.measured.1.cpu += usage.cpu;
        }
        self.sharing[record.suite]
            .extend((found.trust == Trust::Full && shares(found)).then_some(test));
    }

    /// How many tests must still run, or be examined, before they can judge.
    pub(super) fn awaited(&self) -> usize {
        self.first.len() + self.likely.len() + self.unlikely.len() + self.examined
    }
}

fn shares(test: &Reliability) -> bool {
    test.runs_after.is_none() && !test.collides
}

/// What every rule reads.
#[derive(Clone, Copy)]
pub(super) struct Known<'k> {
    pub(super) facts: &'k Facts<'k>,
    pub(super) list: &'k TestList,
}

impl<'k> Known<'k> {
    pub(super) fn reliability(self, test: TestId) -> &'k Reliability {
        &self.list.reliability[test as usize]
    }

    pub(super) fn trust(self, test: TestId) -> Trust {
        self.reliability(test).trust
    }

    /// In the project's order.
    pub(super) fn trusted(self, trust: &'k [Trust]) -> impl Iterator<Item = TestId> + 'k {
        self.facts.test_ids().filter(move |test| trust.contains(&self.trust(*test)))
    }

    /// The same, at less cost, among the tests that have been in trouble.
    pub(super) fn troubled(self, trust: Trust) -> impl Iterator<Item = TestId> + 'k {
        self.list.troubled.iter().copied().filter(move |test| self.trust(*test) == trust)
    }

    /// The least that all the tests take together, by this run and by memory.
    pub(super) fn suite_time(self) -> Duration {
        self.list.measured.1.time.max(self.facts.remembered_time)
    }

    pub(super) fn is_plain(self) -> bool {
        self.facts.options.engine == Engine::Plain
    }

    pub(super) fn shared(self) -> Version {
        self.facts.shared.map_or(Version::Woven, |(version, _)| version)
    }

    /// No test is left that might yet notice a mutant.
    pub(super) fn all_heard(self) -> bool {
        let is_listed = self.facts.suites.iter().all(|suite| suite.tests.is_some());
        self.facts.shared.is_some() && is_listed && self.list.awaited() == 0
    }

    /// What a test uses on average, if this run or an earlier one has shown that.
    pub(super) fn pace(self) -> Option<Usage> {
        match self.list.measured {
            (0, _) => self.facts.earlier_pace,
            (count, all) => Some(Usage { time: all.time / count, cpu: all.cpu / count, ..all }),
        }
    }

    /// What one process with these tests uses unmutated.
    pub(super) fn usage(self, tests: &[TestId]) -> Usage {
        let mean = self.pace().unwrap_or(Usage { time: GUESS, cpu: GUESS, ..Usage::default() });
        let start = Usage { time: self.facts.overhead.unwrap_or_default(), ..Usage::default() };
        tests.iter().map(|test| self.facts.test(*test).usage.unwrap_or(mean)).fold(
            start,
            |all, it| {
                let (memory, written) = (all.memory.max(it.memory), all.written.max(it.written));
                Usage { time: all.time + it.time, cpu: all.cpu + it.cpu, memory, written }
            },
        )
    }

    pub(super) fn limits(self, tests: &[TestId], patience: Patience) -> Limits {
        let Allowance { time, memory, written, baseline_time } = self.facts.options.allowance;
        if tests.iter().any(|test| self.facts.test(*test).usage.is_none()) {
            // Not all is known yet, so these only keep the machine safe.
            let (memory, written) = (memory.saturating_mul(4), written.saturating_mul(32));
            let known = tests.iter().filter_map(|test| self.facts.test(*test).usage);
            let time = baseline_time + known.map(|it| it.time).sum::<Duration>() * HEADROOM;
            return Limits { time, memory, written };
        }
        let usual = self.usage(tests);
        Limits {
            time: match patience {
                Patience::Least => SUSPICION + usual.time * 2,
                Patience::Some => SUSPICION + usual.time * 2 + time / 8,
                Patience::Full => time + usual.time * HEADROOM,
            },
            memory: memory.max(usual.memory.saturating_mul(HEADROOM.into())),
            written: written.max(usual.written.saturating_mul(HEADROOM.into())),
        }
    }

    /// Takes the first of `queue`, with those after it that can share its process within `room`.
    pub(super) fn take_batch(self, queue: &mut VecDeque<TestId>, room: Duration) -> Vec<TestId> {
        let Some(first) = queue.pop_front() else { return Vec::new() };
        let (mut batch, mut time) = (vec![first], self.facts.test(first).time());
        if self.facts.batching != Batching::Never && shares(self.reliability(first)) {
            queue.retain(|test| {
                let record = self.facts.test(*test);
                let joins = time + record.time() < room
                    && shares(self.reliability(*test))
                    && record.suite == self.facts.test(first).suite;
                if joins {
                    time += record.time();
                    batch.push(*test);
                }
                !joins
            });
        }
        batch
    }

    pub(super) fn batches(
        self,
        mut queue: VecDeque<TestId>,
        room: Duration,
    ) -> impl Iterator<Item = Vec<TestId>> + 'k {
        let batches = std::iter::repeat_with(move || self.take_batch(&mut queue, room));
        batches.take_while(|batch| !batch.is_empty())
    }

    /// A job, kept apart from at least as much as `wanted` and as its version needs.
    pub(super) fn job(self, version: Version, action: Action, wanted: Isolation) -> Job {
        let least = match wanted {
            _ if self.list.one_worker.is_some() => Isolation::OnlyWorker,
            _ if !version.is_shared() => Isolation::Restored,
            Isolation::Restored if self.facts.shares_tree => Isolation::Exclusive,
            _ => Isolation::None,
        };
        Job::new(version, action, least.max(wanted).max(versions::isolation(self.facts, version)))
    }

    /// Runs a batch, or one test with the others that it needs first.
    pub(super) fn run(
        self,
        version: Version,
        purpose: Purpose,
        tests: &[TestId],
        wanted: Isolation,
    ) -> Job {
        let (focus, batch) = match *tests {
            [test] => (Some(test), self.reliability(test).runs_after.clone()),
            _ => (None, None),
        };
        self.run_among(version, purpose, focus, batch.unwrap_or_else(|| tests.into()), wanted)
    }

    /// Runs `tests`, to learn of `focus` alone if there is one.
    pub(super) fn run_among(
        self,
        version: Version,
        purpose: Purpose,
        focus: Option<TestId>,
        tests: Arc<[TestId]>,
        wanted: Isolation,
    ) -> Job {
        let own = focus.map(|test| self.reliability(test));
        let is_batch =
            own.is_none_or(|it| tests.len() > 1 && it.runs_after.as_ref() != Some(&tests));
        let (switch, patience) = match purpose {
            Purpose::Try { mutant, patience, .. } => (Some(mutant), patience),
            Purpose::Probe(mutant) => (Some(mutant), Patience::Some),
            Purpose::Baseline | Purpose::Diagnosis { traced: true } => (None, Patience::Full),
            // A control turns on a switch that no mutant has, and so takes the mutants' path.
            _ => (Some(self.facts.mutants.len()), Patience::Full),
        };
        let stops = matches!(purpose, Purpose::Try { .. } | Purpose::Poison(_)) && !self.is_plain();
        let Usage { time, cpu, .. } = self.usage(&tests);
        let run = Run {
            switch: switch
                .filter(|_| version.is_shared() && self.facts.has_switches)
                .map(|number| number as Number),
            stop_at_failure: stops && focus.is_none(),
            limits: self.limits(&tests, patience),
            partners: Vec::new(),
            concurrency: tests.iter().fold(Concurrency::Free, |all, it| {
                all.with(&self.facts.test(*it).test.concurrency)
            }),
            group_slot: 0,
            purpose,
            tests,
            focus,
            is_batch,
        };
        let collides = own.is_some_and(|it| it.collides);
        let wanted = if collides { wanted.max(Isolation::Exclusive) } else { wanted };
        let sleeps =
            time >= LEAST_SLEEP && cpu * 4 < time - self.facts.overhead.unwrap_or_default();
        Job { time, sleeps, ..self.job(version, Action::Run(run), wanted) }
    }
}

/// Whether every test has its baseline at the start.
pub(super) fn wants_all(facts: &Facts<'_>) -> bool {
    facts.options.engine == Engine::Plain || facts.options.goal == Goal::Controls
}
