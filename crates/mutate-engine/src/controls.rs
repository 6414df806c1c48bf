//! Runs tests with no mutant in effect, and deals with one that fails there after its baseline.

use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Blocked, Control, ControlKind, Refusal};

use crate::case::{Route, State};
use crate::crew::{Crew, Hearing, Seat};
use crate::examine::examine;
use crate::inquiry::Inquiry;
use crate::roster::{Roster, TestId, Trust};
use crate::search::Surprise;

/// What some jobs showed.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) passes: Vec<TestId>,
    pub(crate) surprises: Vec<Surprise>,
}

impl Results {
    pub(crate) fn of_control(hearing: &Hearing, tests: &[TestId]) -> Self {
        let passes: Vec<TestId> = hearing.passed().collect();
        let failed = hearing.endings.iter().map(|(test, _)| *test).filter(|t| !passes.contains(t));
        let silent = tests.iter().copied().filter(|test| hearing.ending(*test).is_none());
        // Tests after a crash did not run. With no failure to explain the silence, they answer for it.
        let mut red: Vec<TestId> = failed.collect();
        if red.is_empty() {
            red.extend(silent.take(1));
        }
        Self { passes, surprises: red.into_iter().map(Surprise::Red).collect() }
    }
}

impl Inquiry<'_> {
    /// Sends one cheap test down the mutants' path on every worker, and learns what a process costs.
    pub(crate) fn opening_control(&mut self, crew: &Crew<'_>) -> Result<(), Refusal> {
        let steady = self.roster.select(|witness| witness.trust == Trust::Full);
        let cost = |test: &TestId| (self.roster[*test].near.is_empty(), self.roster[*test].time());
        let Some(test) = steady.into_iter().min_by_key(cost) else { return Ok(()) };
        let (roster, alone) = (&self.roster, self.crowded);
        let hearings = crew.all(|seat| seat.hear(roster, &[test], seat.unmutated(alone)))?;
        let passed = hearings.iter().filter(|hearing| hearing.passes(test));
        let time = passed.map(|hearing| hearing.seen.usage.time).max().unwrap_or_default();
        self.roster.overhead = time.saturating_sub(self.roster[test].time());
        self.weigh(crew, hearings.iter().map(|h| Results::of_control(h, &[test])).collect())?;
        Ok(())
    }

    /// Runs `tests` unmutated on every worker at once, which also shows up a test that collides
    /// with itself.
    pub(crate) fn closing_controls(
        &self,
        crew: &Crew<'_>,
        tests: &[TestId],
        switched: bool,
    ) -> Result<Vec<Results>, Refusal> {
        let batches = self.roster.batches(tests, Duration::MAX);
        let all = |seat: &mut Seat<'_>| -> Result<Vec<Results>, Refusal> {
            batches.iter().map(|tests| control(seat, &self.roster, tests, self.crowded)).collect()
        };
        // In a crowded run every switched kill was seen on the first worker, and only that counts.
        if self.crowded && switched {
            return all(&mut crew.first());
        }
        Ok(crew.all(all)?.into_iter().flatten().collect())
    }

    /// Takes in what some jobs showed. Says whether every control held, on a clean tree.
    pub(crate) fn weigh(
        &mut self,
        crew: &Crew<'_>,
        results: Vec<Results>,
    ) -> Result<bool, Refusal> {
        let was_crowded = self.crowded;
        let mut red = BTreeSet::new();
        for Results { passes, surprises } in results {
            passes.into_iter().for_each(|test| self.roster[test].clean_passes += 1);
            for surprise in surprises {
                match surprise {
                    Surprise::Wavered(test) => self.roster[test].wavers = true,
                    Surprise::Red(test) => drop(red.insert(test)),
                }
            }
        }
        self.crowded |= crew.tidy()?;
        for test in &red {
            self.investigate(&mut crew.first(), *test)?;
        }
        Ok(red.is_empty() && self.crowded == was_crowded)
    }

    /// For a test that passed its baseline and has now failed unmutated.
    fn investigate(&mut self, seat: &mut Seat<'_>, test: TestId) -> Result<(), Refusal> {
        let finding = examine(seat, &self.roster, test)?;
        if let Some(output) = self.accept(test, finding) {
            return Err(self.gone_red(test, seat.woven, output).into());
        }
        if self.roster[test].company.is_some() {
            self.trace(seat, test)?;
        }
        let flaky = self.roster[test].trust == Trust::Flaky;
        for case in &mut self.cases {
            if case.claim().is_none_or(|claim| claim.killer != test) {
                continue;
            }
            if case.is_switched() == seat.woven {
                case.state = State::Open;
            } else if flaky {
                case.reroute(Route::Edited);
            }
        }
        Ok(())
    }

    fn gone_red(&mut self, test: TestId, woven: bool, output: String) -> Blocked {
        let name = &self.roster[test].test.name;
        let (kind, with, cause) = match woven {
            true => (
                ControlKind::Unmutated,
                "with no mutant on",
                "a file, lock, cache or database that an earlier run of the tests left outside the sandbox. Make the tests clean up after themselves, or give each worker its own with `[sandbox] setup`",
            ),
            false => (
                ControlKind::Harmless,
                "with only a comment added",
                "a cache that is tied to the source's text, or a file, lock or database that an earlier run of the tests left behind. Turn the cache off with `env` under `[sandbox]`, or make the tests clean up after themselves",
            ),
        };
        let control = format!("`{name}` passed at first, and now always fails {with}");
        let kind = if self.cross_examined { ControlKind::FreshSandbox } else { kind };
        self.controls.push(Control { kind, held: false, detail: control.clone() });
        Blocked::SuspiciousRun { control, cause: cause.to_owned(), output }
    }
}

pub(crate) fn control(
    seat: &mut Seat<'_>,
    roster: &Roster,
    tests: &[TestId],
    alone: bool,
) -> Result<Results, Refusal> {
    Ok(Results::of_control(&seat.hear(roster, tests, seat.unmutated(alone))?, tests))
}
