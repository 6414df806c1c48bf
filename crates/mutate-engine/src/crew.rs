//! Workers at their builds, and the one path by which every test is run.

use std::sync::{Mutex, MutexGuard};

use mutate_core::{Blocked, Build, Ending, Limits, Number, Observation, Refusal, Trial, Worker};

use crate::roster::{Roster, TestId};
use crate::run::Run;

/// One worker, ready to run tests.
pub(crate) struct Seat<'a> {
    run: &'a Run<'a>,
    pub(crate) build: &'a dyn Build,
    worker: Box<dyn Worker + 'a>,
    /// Its build has switches.
    pub(crate) woven: bool,
}

/// How to run some tests.
#[derive(Clone, Copy, Default)]
pub(crate) struct Manner {
    pub(crate) mutant: Option<Number>,
    pub(crate) trace: bool,
    pub(crate) stop_at_failure: bool,
    /// On a restored tree, with nothing else running.
    pub(crate) alone: bool,
    /// Under limits that only raise a suspicion.
    pub(crate) quick: bool,
}

/// How the tests that were asked about ended.
pub(crate) struct Hearing {
    /// A test that skipped itself has passed. One that is not here gave no answer.
    pub(crate) endings: Vec<(TestId, Ending)>,
    /// The tests in the process, as [`Observation::runs`] counts them.
    pub(crate) party: Vec<TestId>,
    pub(crate) limits: Limits,
    pub(crate) seen: Observation,
}

impl Hearing {
    pub(crate) fn passed(&self) -> impl Iterator<Item = TestId> {
        self.endings.iter().filter(|(_, ending)| *ending == Ending::Passed).map(|(test, _)| *test)
    }

    pub(crate) fn ending(&self, test: TestId) -> Option<Ending> {
        self.endings.iter().find(|(heard, _)| *heard == test).map(|(_, ending)| *ending)
    }

    pub(crate) fn passes(&self, test: TestId) -> bool {
        self.ending(test) == Some(Ending::Passed)
    }

    pub(crate) fn output(&self) -> String {
        match &self.seen.fault {
            Some(fault) => format!("{fault}\n{}", self.seen.output),
            None => self.seen.output.clone(),
        }
    }
}

impl<'a> Seat<'a> {
    pub(crate) fn new(
        run: &'a Run<'a>,
        build: &'a dyn Build,
        index: usize,
        woven: bool,
    ) -> Result<Self, Refusal> {
        Ok(Self { run, build, worker: build.worker(index)?, woven })
    }

    /// The manner of a control.
    pub(crate) fn unmutated(&self, alone: bool) -> Manner {
        Manner { mutant: self.woven.then_some(self.run.decoy), alone, ..Manner::default() }
    }

    /// Runs a batch, or one test with whatever company it needs.
    pub(crate) fn hear(
        &mut self,
        roster: &Roster,
        tests: &[TestId],
        manner: Manner,
    ) -> Result<Hearing, Refusal> {
        match tests {
            [test] => self.hear_among(roster, *test, roster.party(*test), manner),
            _ => self.observe(roster, tests.to_vec(), manner),
        }
    }

    /// Runs `party` to learn about `test`, which answers for a process that ends before its turn.
    pub(crate) fn hear_among(
        &mut self,
        roster: &Roster,
        test: TestId,
        party: Vec<TestId>,
        manner: Manner,
    ) -> Result<Hearing, Refusal> {
        let mut hearing =
            self.observe(roster, party, Manner { stop_at_failure: false, ..manner })?;
        let last = hearing.endings.last().map(|(_, ending)| *ending);
        let ending = hearing.ending(test).or(last.filter(|ending| *ending != Ending::Passed));
        hearing.endings = ending.map(|ending| (test, ending)).into_iter().collect();
        Ok(hearing)
    }

    fn observe(
        &mut self,
        roster: &Roster,
        party: Vec<TestId>,
        manner: Manner,
    ) -> Result<Hearing, Refusal> {
        let Manner { mutant, trace, stop_at_failure, alone, quick } = manner;
        let tests: Vec<_> = party.iter().map(|test| &roster[*test].test).collect();
        let limits = if quick { roster.quick_limits(&party) } else { roster.limits(&party) };
        self.build.prepare(&tests[0].suite)?;
        let trial = Trial { tests, mutant, trace, stop_at_failure, limits };

        let _shared = (!alone).then(|| self.run.floor.read().unwrap());
        let _whole = alone.then(|| self.run.floor.write().unwrap());
        if self.run.options.deadline.is_some_and(|end| std::time::Instant::now() >= end) {
            return Err(Blocked::BudgetSpent.into());
        }
        if alone {
            self.worker.restore()?;
        }
        self.run.ledger.count_test_run();
        let seen = self.worker.run(&trial)?;

        let runs = seen.runs.iter().filter(|_| seen.fault.is_none());
        let endings = runs.map(|run| match run.ending {
            Ending::Skipped => (party[run.index], Ending::Passed),
            ending => (party[run.index], ending),
        });
        Ok(Hearing { endings: endings.collect(), party, limits, seen })
    }
}

/// One seat for each lane.
pub(crate) struct Crew<'a> {
    run: &'a Run<'a>,
    seats: Vec<Mutex<Seat<'a>>>,
}

impl<'a> Crew<'a> {
    /// Seats worker `n` at `builds[n]`.
    pub(crate) fn new(
        run: &'a Run<'a>,
        builds: &[&'a dyn Build],
        woven: bool,
    ) -> Result<Self, Refusal> {
        let seat = |lane| Seat::new(run, builds[lane], lane, woven).map(Mutex::new);
        Ok(Self { run, seats: run.in_lanes(builds.len(), seat)? })
    }

    pub(crate) fn len(&self) -> usize {
        self.seats.len()
    }

    /// The seat for work that runs alone. It is always the same, so that a test's controls and its
    /// kills meet the same copy and the same databases.
    pub(crate) fn first(&self) -> MutexGuard<'_, Seat<'a>> {
        self.seats[0].lock().unwrap()
    }

    pub(crate) fn share<T: Send, R: Send>(
        &self,
        alone: bool,
        items: Vec<T>,
        work: impl Fn(&mut Seat<'a>, T) -> Result<R, Refusal> + Sync,
    ) -> Result<Vec<R>, Refusal> {
        let lanes = if alone { 1 } else { self.len() };
        self.run.share(lanes, items, |lane, item| work(&mut self.seats[lane].lock().unwrap(), item))
    }

    /// Has every seat do the same work, at the same time.
    pub(crate) fn all<R: Send>(
        &self,
        work: impl Fn(&mut Seat<'a>) -> Result<R, Refusal> + Sync,
    ) -> Result<Vec<R>, Refusal> {
        self.run.in_lanes(self.len(), |lane| work(&mut self.seats[lane].lock().unwrap()))
    }

    /// Restores every worker's tree, and says whether tests had written into one.
    pub(crate) fn tidy(&self) -> Result<bool, Refusal> {
        let mut written = false;
        for seat in &self.seats {
            written |= seat.lock().unwrap().worker.restore()?;
        }
        Ok(written)
    }
}
