//! What the facts say of the tests as a whole, and the job that runs some of them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Batching, Engine, Limits, Number, Usage};

use super::diagnosis::{Reliability, Trust, diagnose};
use super::red::Failures;
use super::{memory, versions};
use crate::facts::{Facts, TestRecord};
use crate::job::{Action, Isolation, Job, Patience, Purpose, Run, TestId, Version};
use crate::options::{Allowance, Interest};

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
    /// How many of the listed tests have no trust yet.
    pub(super) unknown: usize,
    /// Those of them that are left out by memory.
    pub(super) omitted: BTreeSet<TestId>,
    /// Only a test that reaches a switch can notice any of the mutants.
    pub(super) goes_by_reach: bool,
    /// How many have had their baseline, and what they used together.
    pub(super) measured: (u32, Usage),
    pub(super) has_edits_only: bool,
    pub(super) failures: Failures,
    pub(super) one_worker: Option<String>,
    /// What a run must be kept apart from, for its result to decide a verdict.
    pub(super) deciding: Isolation,
    /// By suite: the trusted tests that can share a process.
    pub(super) sharing: Vec<Vec<TestId>>,
}

impl TestList {
    pub(super) fn of(facts: &Facts<'_>, uses_memory: bool) -> Self {
        let reliability: Vec<_> = facts.test_ids().map(|test| diagnose(facts, test)).collect();
        let (mut measured, mut sharing) =
            ((0, Usage::default()), vec![Vec::new(); facts.suites.len()]);
        let mut failures = Failures::default();
        for ((id, record), found) in (0..).zip(&facts.tests).zip(&reliability) {
            failures.count(record, found.trust);
            if let Some(usage) = record.usage {
                measured.0 += 1;
                measured.1.time += usage.time;
                measured.1.cpu += usage.cpu;
            }
            sharing[record.suite]
                .extend((found.trust == Trust::Full && shares(found)).then_some(id));
        }
        let one_worker = versions::one_worker(facts);
        let deciding = if one_worker.is_some() || reliability.iter().any(|it| it.collides) {
            Isolation::Exclusive
        } else if facts.trees.are_written {
            Isolation::Restored
        } else {
            Isolation::None
        };
        let omissions = if uses_memory { memory::omissions(facts) } else { Vec::new() };
        let is_unrun = |test: &TestRecord| {
            !test.is_required
                && test.usage.is_none()
                && test.incidents.is_empty()
                && test.hang.is_none()
        };
        let omitted = (0..).zip(&facts.tests).zip(omissions).filter(|it| it.1 && is_unrun(it.0.1));
        Self {
            omitted: omitted.map(|it| it.0.0).collect(),
            unknown: reliability.iter().filter(|it| it.trust == Trust::Unknown).count(),
            goes_by_reach: facts
                .mutants
                .iter()
                .all(|it| it.interest == Interest::Reach || memory::goes_by_reach(it)),
            has_edits_only: reliability.iter().any(|it| it.trust == Trust::EditsOnly),
            reliability,
            failures,
            measured,
            one_worker,
            deciding,
            sharing,
        }
    }
}

fn shares(test: &Reliability) -> bool {
    test.company.is_none() && !test.collides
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

    pub(super) fn is_plain(self) -> bool {
        self.facts.options.engine == Engine::Plain
    }

    pub(super) fn shared(self) -> Version {
        self.facts.shared.map_or(Version::Woven, |(version, _)| version)
    }

    /// No test is left that might yet notice a mutant.
    pub(super) fn all_heard(self) -> bool {
        let is_listed = self.facts.suites.iter().all(|suite| suite.tests.is_some());
        self.facts.shared.is_some() && is_listed && self.list.unknown == self.list.omitted.len()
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

    fn limits(self, tests: &[TestId], patience: Patience) -> Limits {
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

    /// Runs a batch, or one test with whatever company it needs.
    pub(super) fn run(
        self,
        version: Version,
        purpose: Purpose,
        tests: &[TestId],
        wanted: Isolation,
    ) -> Job {
        let (focus, party) = match *tests {
            [test] => (Some(test), self.reliability(test).company.clone()),
            _ => (None, None),
        };
        self.run_among(version, purpose, focus, party.unwrap_or_else(|| tests.into()), wanted)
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
        let is_batch = own.is_none_or(|it| tests.len() > 1 && it.company.as_ref() != Some(&tests));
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
