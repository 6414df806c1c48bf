//! Runs tests unmutated, to learn that they pass, what they cost and what they reach.
//!
//! Likely tests come first. The rest of a slow suite, and costly suites, wait for a missed mutant.

use std::collections::VecDeque;
use std::time::Duration;

use mutate_core::{Batching, Blocked, Build, Ending, Engine, Refusal, Suite, Usage};

use crate::case::{Case, State};
use crate::crew::{Crew, Hearing, Manner, Seat};
use crate::examine::{Finding, examine};
use crate::inquiry::Inquiry;
use crate::roster::{Roster, TestId, Trust};
use crate::search::FLAKY_CHANCES;

/// Unlikely tests are run at the start too, while all of them look like taking less than this.
const QUICK_SUITE: Duration = Duration::from_secs(3);

/// At most this many tests share a traced process, so that the workers end together.
const LARGEST_BATCH: usize = 200;

impl Inquiry<'_> {
    pub(crate) fn first_baseline(&mut self, crew: &Crew<'_>) -> Result<(), Refusal> {
        let plain = self.run.options.engine == Engine::Plain;
        let build = crew.first().build;
        self.roster.batching = build.batching();
        for suite in build.suites() {
            if suite.costly && !plain {
                self.unlisted.push_back(suite);
            } else {
                self.enlist(build, &suite)?;
            }
        }
        self.admit(crew, self.roster.select(|witness| plain || !witness.near.is_empty()))?;

        let (mut heard, mut spent) = (0, Duration::ZERO);
        loop {
            let mut rest = self.roster.trusted(Trust::Unheard);
            let expected = spent.mul_f64(rest.len() as f64 / heard.max(1) as f64);
            if rest.is_empty() || (spent + expected) / crew.len() as u32 > QUICK_SUITE {
                return Ok(());
            }
            rest.truncate((heard * 8).max(crew.len() * 8));
            self.admit(crew, rest.clone())?;
            heard += rest.len();
            spent += self.roster.time(&rest);
        }
    }

    /// Gives the next tests their baseline: the rest of those listed, or else the costly suites.
    pub(crate) fn widen(&mut self, crew: &Crew<'_>) -> Result<(), Refusal> {
        self.run.ledger.stage("baseline");
        let ours = |case: &&mut Case<'_>| case.is_switched() == crew.first().woven;
        for case in self.cases.iter_mut().filter(ours).filter(|case| case.is_undecided()) {
            case.state = State::Open;
        }
        if self.roster.trusted(Trust::Unheard).is_empty() {
            let build = crew.first().build;
            while let Some(suite) = self.unlisted.front().cloned() {
                self.enlist(build, &suite)?;
                self.unlisted.pop_front();
            }
        }
        self.admit(crew, self.roster.trusted(Trust::Unheard))
    }

    fn enlist(&mut self, build: &dyn Build, suite: &Suite) -> Result<(), Refusal> {
        let options = self.run.options;
        build.prepare(&suite.name)?;
        for test in build.tests(&suite.name)? {
            let named =
                |file: &camino::Utf8PathBuf| options.tests.iter().any(|p| file.starts_with(p));
            if options.tests.is_empty() || test.file.as_ref().is_none_or(named) {
                let near = self.run.order.near(&test, self.run.subjects, options);
                self.roster.enlist(test, near);
            }
        }
        Ok(())
    }

    fn admit(&mut self, crew: &Crew<'_>, tests: Vec<TestId>) -> Result<(), Refusal> {
        if tests.is_empty() {
            return Ok(());
        }
        let woven = crew.first().woven;
        let size = match self.roster.batching {
            _ if self.run.options.engine == Engine::Plain => tests.len(),
            Batching::Traced => tests.len().div_ceil(crew.len()).min(LARGEST_BATCH),
            Batching::Untraced | Batching::Never => 1,
        };
        let batches = tests.chunks(size).flat_map(|part| self.roster.batches(part, Duration::MAX));
        let roster = &self.roster;
        let hearings = crew.share(false, batches.collect(), |seat, batch| {
            hear_all(seat, roster, batch, Manner { trace: woven, ..Manner::default() })
        })?;
        hearings.iter().flatten().for_each(|hearing| self.learn(hearing));
        self.crowded |= crew.tidy()?;

        let mut red = Vec::new();
        for test in tests {
            if self.roster[test].trust == Trust::Unheard {
                let finding = examine(&mut crew.first(), &self.roster, test)?;
                if self.accept(test, finding).is_some() || !self.trace(&mut crew.first(), test)? {
                    // A suite that is simply red is reported now, before the rest is examined.
                    if red.is_empty() {
                        self.require_green_as_it_is(&[test])?;
                    }
                    red.push(test);
                }
            }
        }
        self.triage(&red)
    }

    /// Runs a test that needs care alone, until it passes and shows its reach.
    pub(crate) fn trace(&mut self, seat: &mut Seat<'_>, test: TestId) -> Result<bool, Refusal> {
        let manner = Manner { trace: seat.woven, alone: true, ..Manner::default() };
        for _ in 0..FLAKY_CHANCES {
            let hearing = seat.hear(&self.roster, &[test], manner)?;
            if hearing.passes(test) {
                self.learn(&hearing);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn learn(&mut self, hearing: &Hearing) {
        let seen = &hearing.seen;
        let share = seen.usage.time / seen.runs.len().max(1) as u32;
        for test in hearing.passed() {
            // A test that needs company depends on all that its company reached.
            let whole = self.roster[test].company.is_some();
            let runs = seen.runs.iter().filter(|run| whole || hearing.party[run.index] == test);
            let witness = &mut self.roster[test];
            let time = runs.clone().map(|run| run.time.unwrap_or(share)).sum();
            witness.usage = Some(Usage { time, ..seen.usage });
            witness.clean_passes += 1;
            if witness.trust == Trust::Unheard {
                witness.trust = Trust::Full;
            }
            for number in runs.flat_map(|run| &run.reach) {
                let Some(case) = self.cases.get_mut(*number as usize) else { continue };
                case.reached_by.push(test);
                witness.near.insert(case.file);
                self.proofs[case.file].woven = true;
            }
        }
        let suite = &self.roster[hearing.party[0]].test.suite;
        for number in &seen.lasting {
            let Some(case) = self.cases.get_mut(*number as usize) else { continue };
            case.lasts_in.insert(suite.clone());
            self.proofs[case.file].woven = true;
        }
    }

    /// Notes what examining a test found. Gives back the output of one that is red.
    pub(crate) fn accept(&mut self, test: TestId, finding: Finding) -> Option<String> {
        let witness = &mut self.roster[test];
        match finding {
            // It has now failed unmutated while it ran alone, too.
            Finding::Steady if witness.collides => witness.trust = Trust::Flaky,
            Finding::Steady => (witness.collides, self.crowded) = (true, true),
            Finding::NeedsCompany(company) => witness.company = Some(company),
            Finding::Flaky => witness.trust = Trust::Flaky,
            Finding::Red(output) => return Some(output),
        }
        None
    }
}

/// Runs a batch to its end, going on after a test that ends the process.
fn hear_all(
    seat: &mut Seat<'_>,
    roster: &Roster,
    batch: Vec<TestId>,
    manner: Manner,
) -> Result<Vec<Hearing>, Refusal> {
    let (mut left, mut hearings) = (VecDeque::from(batch), Vec::new());
    while !left.is_empty() {
        let hearing = seat.hear(roster, left.make_contiguous(), manner)?;
        let mut ran_out = None;
        if let Some((test, Ending::Exceeded(limit))) = hearing.endings.last().copied() {
            let others: Duration =
                hearing.seen.runs.iter().rev().skip(1).filter_map(|run| run.time).sum();
            let unknown = hearing.seen.runs.len() > 1 && others.is_zero();
            if !unknown && others < hearing.limits.time / 10 {
                return Err(Blocked::BaselineHung {
                    test: format!("`{}`", roster[test].test.name),
                    limit: format!("{limit} limit of {}", hearing.limits.describe(limit)),
                    output: hearing.output(),
                }
                .into());
            }
            // The tests before it may have used up the limit.
            ran_out = Some(test);
        }
        let stuck = hearing.endings.is_empty();
        left.retain(|test| !stuck && (hearing.ending(*test).is_none() || ran_out == Some(*test)));
        hearings.push(hearing);
    }
    Ok(hearings)
}
