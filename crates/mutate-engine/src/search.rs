//! Looks for a test that fails with one mutant, and repeats that failure.

use std::collections::VecDeque;
use std::time::Duration;

use mutate_core::{Ending, Engine, Refusal, Status};

use crate::case::{Case, Claim, State};
use crate::crew::{Hearing, Manner, Seat};
use crate::roster::{Roster, TestId, Trust};
use crate::run::Run;

/// Once a test seems to hang, others get this long to fail outright, which is far cheaper than
/// waiting out its limit.
const DETOUR: Duration = Duration::from_millis(200);

/// A flaky test gets this many chances to pass.
pub(crate) const FLAKY_CHANCES: usize = 10;

/// How much of a killing test's output is kept, from its end.
const OUTPUT_KEPT: usize = 1200;

/// A test that did not do what a steady one would.
pub(crate) enum Surprise {
    /// It failed with a mutant, and then passed with it.
    Wavered(TestId),
    /// It failed with no mutant in effect.
    Red(TestId),
}

pub(crate) struct Search<'s, 'a, 'c> {
    pub(crate) run: &'s Run<'s>,
    pub(crate) roster: &'s Roster,
    pub(crate) seat: &'s mut Seat<'a>,
    pub(crate) case: &'s mut Case<'c>,
}

impl Search<'_, '_, '_> {
    /// Runs the mutant's untried tests until one fails or none is left.
    pub(crate) fn find_killer(&mut self) -> Result<(), Refusal> {
        let untried = self.case.untried(self.roster).into_iter();
        let (flaky, steady): (Vec<_>, Vec<_>) =
            untried.partition(|test| self.roster[*test].trust == Trust::Flaky);
        self.try_steady(steady)?;
        for test in flaky {
            self.try_flaky(test)?;
        }
        Ok(())
    }

    fn try_steady(&mut self, tests: Vec<TestId>) -> Result<(), Refusal> {
        let plain = self.run.options.engine == Engine::Plain;
        let mut queue = if plain { tests.into() } else { self.likeliest_first(tests) };
        // Batches grow with the time spent, so the tests after a killer at most double its cost.
        let mut room = if plain || self.case.alone { Duration::MAX } else { Duration::ZERO };
        let (mut suspects, mut detour) = (VecDeque::new(), Duration::ZERO);
        while self.case.is_open() {
            if queue.is_empty() || detour >= DETOUR {
                let Some(test) = suspects.pop_front() else { break };
                self.wait_out(test)?;
                detour = if suspects.is_empty() { Duration::ZERO } else { detour };
                continue;
            }
            let batch = self.roster.take_batch(&mut queue, room);
            let manner = Manner { quick: true, stop_at_failure: !plain, ..self.manner(false) };
            let hearing = self.hear(&batch, manner)?;
            room = room.saturating_add(self.roster.time(&batch));
            for (test, ending) in &hearing.endings {
                self.run.order.record(*test, self.case, *ending == Ending::Failed);
                match ending {
                    Ending::Failed if self.case.is_open() => self.stake(*test, &hearing, 1, false),
                    Ending::Exceeded(_) => suspects.push_back(*test),
                    _ => {}
                }
            }
            detour += if suspects.is_empty() { Duration::ZERO } else { hearing.seen.usage.time };
            let unheard = batch.iter().rev().filter(|test| hearing.ending(**test).is_none());
            unheard.for_each(|test| queue.push_front(*test));
        }
        Ok(())
    }

    /// For an edit, each further suite costs a build, so one is finished before the next.
    fn likeliest_first(&self, mut tests: Vec<TestId>) -> VecDeque<TestId> {
        self.run.order.rank(&mut tests, self.case, self.roster);
        if !self.case.is_switched() {
            let mut suites = Vec::new();
            tests.sort_by_cached_key(|test| {
                let suite = &self.roster[*test].test.suite;
                suites.iter().position(|seen| *seen == suite).unwrap_or_else(|| {
                    suites.push(suite);
                    suites.len() - 1
                })
            });
        }
        tests.into()
    }

    /// Gives a suspected hang its whole limit. If it works all that time, the hang is confirmed.
    /// If it sits idle, it may be waiting for another test or a service, and must hang again alone.
    fn wait_out(&mut self, test: TestId) -> Result<(), Refusal> {
        let hearing = self.hear(&[test], self.manner(false))?;
        let idle = hearing.seen.usage.cpu < hearing.seen.usage.time / 2;
        match hearing.ending(test) {
            Some(Ending::Exceeded(_)) => {
                self.stake(test, &hearing, if idle { 1 } else { 2 }, false);
                self.case.alone |= idle;
            }
            Some(Ending::Failed) => self.stake(test, &hearing, 1, false),
            _ => {}
        }
        Ok(())
    }

    /// A flaky test kills nothing, but a mutant with which it never passes is no survivor.
    fn try_flaky(&mut self, test: TestId) -> Result<(), Refusal> {
        for _ in 0..FLAKY_CHANCES {
            if !self.case.is_open() || self.hear(&[test], self.manner(false))?.passes(test) {
                return Ok(());
            }
        }
        let name = &self.roster[test].test.name;
        self.give_up(format!(
            "only `{name}` fails with it, and that test is flaky. Make it steady, or add a steady test"
        ));
        Ok(())
    }

    /// Runs the claimed killer again. If it passes, the search is open again.
    pub(crate) fn repeat(&mut self, alone: bool) -> Result<Option<Surprise>, Refusal> {
        let Some(claim) = self.case.claim().cloned() else { return Ok(None) };
        let (test, manner) = (claim.killer, self.manner(alone));
        let mut hearing = self.hear(&[test], manner)?;
        if let Some(batch) = claim.batch.filter(|_| hearing.passes(test)) {
            // The mutant may show only through what an earlier test of the batch left behind.
            hearing = self.seat.hear_among(self.roster, test, batch, manner)?;
        }
        Ok(match hearing.ending(test) {
            None => None,
            Some(Ending::Passed) => {
                self.case.state = State::Open;
                Some(Surprise::Wavered(test))
            }
            Some(_) if !self.took_effect(&hearing) => Some(Surprise::Red(test)),
            Some(_) => {
                self.case.passed.remove(&test);
                self.stake(test, &hearing, claim.failures + 1, alone || claim.seen_alone);
                None
            }
        })
    }

    fn manner(&self, alone: bool) -> Manner {
        Manner { mutant: self.case.switch(), alone: alone || self.case.alone, ..Manner::default() }
    }

    fn took_effect(&self, hearing: &Hearing) -> bool {
        hearing.seen.fired || !self.case.is_switched()
    }

    /// A runner that gives no answer is asked once more, alone, before the mutant is given up.
    fn hear(&mut self, tests: &[TestId], manner: Manner) -> Result<Hearing, Refusal> {
        let mut hearing = self.seat.hear(self.roster, tests, manner)?;
        if hearing.endings.is_empty() {
            hearing = self.seat.hear(self.roster, tests, Manner { alone: true, ..manner })?;
        }
        if hearing.endings.is_empty() {
            self.give_up(format!("the runner gave no result for it: {}", tail(&hearing.output())));
        }
        self.case.passed.extend(hearing.passed());
        self.case.fired |= hearing.seen.fired;
        self.case.differed = self.case.differed.max(hearing.seen.differed);
        Ok(hearing)
    }

    fn stake(&mut self, killer: TestId, hearing: &Hearing, failures: u32, alone: bool) {
        let ending = hearing.ending(killer).unwrap_or(Ending::Failed);
        let shared = hearing.party != self.roster.party(killer);
        self.case.state = State::Claimed(Claim {
            killer,
            batch: shared.then(|| hearing.party.clone()),
            ending,
            output: match ending {
                Ending::Exceeded(limit) => {
                    format!("stopped at its {limit} limit of {}", hearing.limits.describe(limit))
                }
                _ => tail(&hearing.output()),
            },
            failures: if self.took_effect(hearing) { failures } else { 0 },
            seen_alone: alone || self.case.alone,
            vouched: false,
        });
    }

    fn give_up(&mut self, why: String) {
        self.case.state = State::LeftOut(Status::Undecided, Some(why));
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
