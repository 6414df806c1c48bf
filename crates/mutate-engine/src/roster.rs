//! The tests, what each needs and how far it is trusted, and the limits that follow from that.

use std::collections::{BTreeSet, VecDeque};
use std::ops::{Index, IndexMut};
use std::time::Duration;

use mutate_core::{Batching, Limits, Test, Usage};

use crate::Allowance;

/// A test's place in the [`Roster`].
pub(crate) type TestId = u32;

/// Under a mutant, a test may use this many times what it used unmutated.
const HEADROOM: u32 = 5;

/// Past this and twice its usual time a test is suspected of hanging, and others go first.
const SUSPICION: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// It has not had its baseline.
    Unheard,
    Full,
    /// It both passes and fails unmutated. It kills nothing.
    Flaky,
    /// It fails on the woven build alone, so it judges plain edits only.
    EditsOnly,
    /// Any change to the text fails it. It kills nothing.
    ReadsSource,
}

pub(crate) struct Witness {
    pub(crate) test: Test,
    pub(crate) trust: Trust,
    /// It passes only among these tests, itself included.
    pub(crate) company: Option<Vec<TestId>>,
    /// It has failed beside other tests and passed alone, so it shares no process.
    pub(crate) collides: bool,
    /// It has failed and passed with one mutant, so its kills are repeated with nothing else running.
    pub(crate) wavers: bool,
    /// Its own share, unmutated.
    pub(crate) usage: Option<Usage>,
    pub(crate) clean_passes: u32,
    /// The files under test that it is likely to judge.
    pub(crate) near: BTreeSet<usize>,
}

impl Witness {
    pub(crate) fn time(&self) -> Duration {
        self.usage.map_or(Duration::ZERO, |usage| usage.time)
    }
}

pub(crate) struct Roster {
    witnesses: Vec<Witness>,
    allowance: Allowance,
    pub(crate) batching: Batching,
    /// What a process costs on top of its tests.
    pub(crate) overhead: Duration,
}

impl Roster {
    pub(crate) fn new(allowance: Allowance) -> Self {
        let (batching, overhead) = (Batching::Never, Duration::ZERO);
        Self { witnesses: Vec::new(), allowance, batching, overhead }
    }

    pub(crate) fn enlist(&mut self, test: Test, near: BTreeSet<usize>) {
        self.witnesses.push(Witness {
            test,
            trust: Trust::Unheard,
            company: None,
            collides: false,
            wavers: false,
            usage: None,
            clean_passes: 0,
            near,
        });
    }

    /// The tests that `keep` accepts, in the project's order.
    pub(crate) fn select(&self, keep: impl Fn(&Witness) -> bool) -> Vec<TestId> {
        (0..).zip(&self.witnesses).filter(|(_, witness)| keep(witness)).map(|(id, _)| id).collect()
    }

    pub(crate) fn trusted(&self, trust: Trust) -> Vec<TestId> {
        self.select(|witness| witness.trust == trust)
    }

    pub(crate) fn into_tests(self) -> Vec<Test> {
        self.witnesses.into_iter().map(|witness| witness.test).collect()
    }

    /// What must run for `test` to give its answer.
    pub(crate) fn party(&self, test: TestId) -> Vec<TestId> {
        self[test].company.clone().unwrap_or_else(|| vec![test])
    }

    /// What one process with these tests takes unmutated.
    pub(crate) fn time(&self, tests: &[TestId]) -> Duration {
        self.overhead + tests.iter().map(|test| self[*test].time()).sum::<Duration>()
    }

    /// Takes the first of `queue`, with those after it that can share its process within `room`.
    pub(crate) fn take_batch(&self, queue: &mut VecDeque<TestId>, room: Duration) -> Vec<TestId> {
        let Some(first) = queue.pop_front() else { return Vec::new() };
        let shares = |witness: &Witness| witness.company.is_none() && !witness.collides;
        let (mut batch, mut time) = (vec![first], self[first].time());
        if self.batching != Batching::Never && shares(&self[first]) {
            queue.retain(|test| {
                let witness = &self[*test];
                let joins = time + witness.time() < room
                    && shares(witness)
                    && witness.test.suite == self[first].test.suite;
                if joins {
                    time += witness.time();
                    batch.push(*test);
                }
                !joins
            });
        }
        batch
    }

    pub(crate) fn batches(&self, tests: &[TestId], room: Duration) -> Vec<Vec<TestId>> {
        let mut queue: VecDeque<TestId> = tests.iter().copied().collect();
        let batches = std::iter::repeat_with(|| self.take_batch(&mut queue, room));
        batches.take_while(|batch| !batch.is_empty()).collect()
    }

    /// Past these, the tests are taken not to finish.
    pub(crate) fn limits(&self, tests: &[TestId]) -> Limits {
        let Allowance { time, memory, written, baseline_time } = self.allowance;
        let usages: Option<Vec<Usage>> = tests.iter().map(|test| self[*test].usage).collect();
        let Some(usages) = usages else {
            // Nothing is known yet, so these only keep the machine safe.
            let (memory, written) = (memory.saturating_mul(4), written.saturating_mul(32));
            return Limits { time: baseline_time, memory, written };
        };
        let most = |part: fn(&Usage) -> u64| usages.iter().map(part).max().unwrap_or(0);
        Limits {
            time: time + self.time(tests) * HEADROOM,
            memory: memory.max(most(|usage| usage.memory).saturating_mul(HEADROOM.into())),
            written: written.max(most(|usage| usage.written).saturating_mul(HEADROOM.into())),
        }
    }

    /// Past these, there is only a suspicion.
    pub(crate) fn quick_limits(&self, tests: &[TestId]) -> Limits {
        Limits { time: SUSPICION + self.time(tests) * 2, ..self.limits(tests) }
    }
}

impl Index<TestId> for Roster {
    type Output = Witness;

    fn index(&self, test: TestId) -> &Witness {
        &self.witnesses[test as usize]
    }
}

impl IndexMut<TestId> for Roster {
    fn index_mut(&mut self, test: TestId) -> &mut Witness {
        &mut self.witnesses[test as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    /// Each test has a suite, and takes some milliseconds.
    fn roster(tests: &[(&str, u64)]) -> Roster {
        let mut roster = Roster::new(Allowance::default());
        roster.batching = Batching::Untraced;
        for (id, (suite, millis)) in (0..).zip(tests) {
            roster.enlist(Test { suite: (*suite).to_owned(), ..Test::default() }, BTreeSet::new());
            roster[id].usage =
                Some(Usage { time: Duration::from_millis(*millis), ..Usage::default() });
        }
        roster
    }

    #[test]
    fn a_batch_holds_one_suite_and_stays_within_its_room() {
        let roster = roster(&[("a", 4), ("b", 1), ("a", 6), ("a", 3), ("a", 3), ("a", 2)]);
        let batches = roster.batches(&[0, 1, 2, 3, 4, 5], Duration::from_millis(10));
        assert_eq!(batches, [vec![0, 3, 5], vec![1], vec![2, 4]]);
    }

    #[test]
    fn a_test_that_needs_care_shares_no_process() {
        let mut roster = roster(&[("a", 1); 5]);
        roster[0].collides = true;
        roster[2].company = Some(vec![1, 2]);
        roster[3].collides = true;
        let batches = |roster: &Roster| roster.batches(&[0, 1, 2, 3, 4], Duration::MAX);
        assert_eq!(batches(&roster), [vec![0], vec![1, 4], vec![2], vec![3]]);
        roster.batching = Batching::Never;
        assert_eq!(batches(&roster).len(), 5);
    }

    #[test]
    fn limits_grow_with_what_the_tests_used() {
        let mut roster = roster(&[("a", 100), ("a", 300), ("a", 0)]);
        roster.overhead = Duration::from_millis(20);
        roster[1].usage =
            roster[1].usage.map(|u| Usage { memory: 1000 * MIB, written: 200 * MIB, ..u });
        roster[2].usage = None;
        let plainly =
            |Limits { time, memory, written }| (time.as_millis(), memory / MIB, written / MIB);
        assert_eq!(plainly(roster.limits(&[0])), (3600, 2048, 512));
        assert_eq!(plainly(roster.limits(&[0, 1])), (5100, 5000, 1000));
        assert_eq!(plainly(roster.quick_limits(&[0, 1])), (865, 5000, 1000));
        assert_eq!(plainly(roster.limits(&[0, 2])), (120_000, 8192, 16384));
    }
}
