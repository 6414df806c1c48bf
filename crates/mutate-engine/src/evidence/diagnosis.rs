//! How far a test can be trusted, given each time that it failed with no mutant in effect.
//!
//! The rules read as a sequence of runs. Each run is looked up among those already made, and the
//! first that is not there is the one that is wanted.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Batching, Blocked, ControlKind, Edit, Subject};

use super::setup_tests;
use crate::facts::{Facts, Incident, Rerun, TestRecord};
use crate::job::{TestId, Version};
use crate::options::Goal;

/// A test is taken to be red after this many failures in a row, and steady after this many passes.
/// One that fails one run in three does either about once in a hundred thousand, and once in a
/// hundred, and the second mistake is put right by its next failure.
const RUNS: u32 = 11;

/// A slow test is examined for about this long, and at least [`LEAST_RUNS`] times.
const PATIENCE: Duration = Duration::from_secs(10);
const LEAST_RUNS: u32 = 4;

/// The time that a project may lose by running tests that fail alone among others. A test that is
/// simply red would otherwise cost a run of the whole suite.
const TIME_SEEKING_ORDER: Duration = Duration::from_secs(15);

/// The same for a test that the change edits, which blocks the run if it is taken to be red.
const TIME_FOR_AN_EDITED_TEST: Duration = Duration::from_secs(180);

/// A flaky test gets this many chances to pass.
pub(super) const FLAKY_CHANCES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// It has not had its baseline, or is being examined.
    Unknown,
    Full,
    /// It both passes and fails unmutated. It kills nothing.
    Flaky,
    /// It fails on the woven build alone, so it judges plain edits only.
    EditsOnly,
    /// Any change to the text fails it. It kills nothing.
    ReadsSource,
    /// It always fails or hangs, in the checkout as it is too. It kills nothing.
    Red,
    /// It is not required, in a run where only those tests judge. It may run before one that needs it.
    Unused,
}

pub(super) struct Reliability {
    pub(super) trust: Trust,
    /// It passes only among these tests, itself included.
    pub(super) runs_after: Option<Arc<[TestId]>>,
    /// It has failed beside other tests and passed alone.
    pub(super) collides: bool,
    pub(super) open: Option<Box<Open>>,
    /// For a red test, the error that says so.
    pub(super) red: Option<Box<Blocked>>,
}

/// Why a test's examination has not ended well.
pub(super) enum Open {
    /// It wants this run, on a restored tree and with nothing else running.
    Rerun { version: Version, tests: Arc<[TestId]>, traced: bool },
    /// It passed at first, and fails now.
    GoneRed(Blocked, ControlKind),
}

enum Finding {
    Steady,
    NeedsOthersFirst(Arc<[TestId]>),
    Flaky,
    /// Holds its output.
    Red(String),
}

pub(super) fn diagnose(facts: &Facts<'_>, test: TestId) -> Reliability {
    let record = facts.test(test);
    let trust = match facts.options.goal {
        _ if record.hang.is_some() => Trust::Red,
        Goal::Survey | Goal::Kills(_) if !record.is_required => Trust::Unused,
        _ if record.usage.is_some() => Trust::Full,
        _ => Trust::Unknown,
    };
    let red = record.hang.clone().map(Box::new);
    let found = Reliability { trust, runs_after: None, collides: false, open: None, red };
    let mut examination = Examination { facts, test, reruns: [].iter(), last: None, found };
    match record.incidents.iter().try_for_each(|incident| examination.explain(incident)) {
        Ok(()) => examination.found,
        Err(open) => Reliability { trust: Trust::Unknown, open: Some(open), ..examination.found },
    }
}

struct Examination<'f> {
    facts: &'f Facts<'f>,
    test: TestId,
    reruns: std::slice::Iter<'f, Rerun>,
    /// The project is taken as it stood after this one, so that the sequence reads the same each time.
    last: Option<&'f Rerun>,
    found: Reliability,
}

impl<'f> Examination<'f> {
    fn explain(&mut self, incident: &'f Incident) -> Result<(), Box<Open>> {
        if matches!(self.found.trust, Trust::Flaky | Trust::Red) {
            return Ok(());
        }
        self.reruns = incident.reruns.iter();
        let red = self.examine(incident.version)?;
        if !incident.in_baseline {
            return match red {
                Some(output) => Err(self.gone_red(incident.version, output)),
                None if self.found.runs_after.is_some() => self.trace(incident.version).map(drop),
                None => Ok(()),
            };
        }
        if red.is_none() && self.trace(incident.version)? {
            return Ok(());
        }
        // Whose fault is it: the project's, the harmless edit's, or the switches'?
        let is_checkout = |it: &Subject| it.harmless == Edit::new(0..0, "");
        let red = match red {
            Some(_) if !self.facts.has_switches && self.facts.subjects.iter().all(is_checkout) => {
                red
            }
            _ => self.red_on(Version::Checkout)?,
        };
        if let Some(output) = red {
            let test = format!("`{}`", self.facts.test(self.test).test.name);
            self.found.red = Some(Blocked::BaselineFailed { test, output }.into());
            self.found.trust = Trust::Red;
            return Ok(());
        }
        if self.red_on(Version::Harmless)?.is_some() {
            self.found.trust = Trust::ReadsSource;
            return Ok(());
        }
        self.trace(Version::Harmless)?;
        if self.found.trust != Trust::Flaky {
            self.found.trust = Trust::EditsOnly;
        }
        Ok(())
    }

    fn batch(&self) -> Arc<[TestId]> {
        self.found.runs_after.clone().unwrap_or_else(|| [self.test].into())
    }

    fn rerun(
        &mut self,
        version: Version,
        tests: Arc<[TestId]>,
        traced: bool,
    ) -> Result<&'f Rerun, Box<Open>> {
        let rerun = self.reruns.next().ok_or(Open::Rerun { version, tests, traced })?;
        self.last = Some(rerun);
        Ok(rerun)
    }

    /// Runs it until it passes and shows its reach. Says whether it did.
    fn trace(&mut self, version: Version) -> Result<bool, Box<Open>> {
        for _ in 0..FLAKY_CHANCES {
            if self.rerun(version, self.batch(), true)?.failure.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn red_on(&mut self, version: Version) -> Result<Option<String>, Box<Open>> {
        match self.rerun(version, self.batch(), false)?.failure {
            Some(_) => self.examine(version),
            None => Ok(None),
        }
    }

    /// Gives the output of a test that is red.
    fn examine(&mut self, version: Version) -> Result<Option<String>, Box<Open>> {
        let mut finding = self.sample(version)?;
        // The checkout is only asked whose fault a failure is, after other tests were of no help.
        let may_need_others =
            self.facts.batching != Batching::Never && version != Version::Checkout;
        if matches!(finding, Finding::Red(_)) && may_need_others {
            finding = self.find_order(version)?.map_or(finding, Finding::NeedsOthersFirst);
        }
        match finding {
            // It has now failed unmutated while it ran alone, too.
            Finding::Steady if self.found.collides => self.found.trust = Trust::Flaky,
            Finding::Steady => self.found.collides = true,
            Finding::NeedsOthersFirst(order) => self.found.runs_after = Some(order),
            Finding::Flaky => self.found.trust = Trust::Flaky,
            Finding::Red(output) => return Ok(Some(output)),
        }
        Ok(None)
    }

    fn sample(&mut self, version: Version) -> Result<Finding, Box<Open>> {
        let (mut streak, mut spent, mut failure) = (0, Duration::ZERO, None);
        let record = self.facts.test(self.test);
        let failed_before =
            self.facts.earlier.red.contains(&record.test.name) || record.earlier_order.is_some();
        let most = |failure: &Option<_>| match failure {
            _ if version == Version::Checkout => LEAST_RUNS,
            Some(_) if failed_before => LEAST_RUNS,
            _ => RUNS,
        };
        while streak < LEAST_RUNS || (streak < most(&failure) && spent < PATIENCE) {
            let rerun = self.rerun(version, self.batch(), false)?;
            match (&rerun.failure, &failure) {
                (None, Some(_)) => return Ok(Finding::Flaky),
                (Some(output), None) => (streak, failure) = (0, Some(output.clone())),
                _ => {}
            }
            streak += 1;
            spent += rerun.time;
        }
        Ok(failure.map_or(Finding::Steady, Finding::Red))
    }

    /// Tries it in each order that may help, unless that would take too long.
    fn find_order(&mut self, version: Version) -> Result<Option<Arc<[TestId]>>, Box<Open>> {
        let (facts, own) = (self.facts, &self.facts.test(self.test).test);
        let (mut tried, mut each) = (vec![self.batch()], Duration::ZERO);
        if let Some(order) =
            facts.test(self.test).earlier_order.clone().filter(|it| !tried.contains(it))
        {
            if self.rerun(version, order.clone(), false)?.failure.is_none() {
                return Ok(Some(order));
            }
            tried.push(order);
        }
        let is_edited = (facts.options.is_edited)(own);
        let was_red = facts.earlier.red.contains(&own.name) && !is_edited;
        let patience = if is_edited { TIME_FOR_AN_EDITED_TEST } else { TIME_SEEKING_ORDER };
        let needed = &facts.setup_tests[..self.last.map_or(0, |it| it.setup_tests)];
        let orders = setup_tests::likely_orders(facts, self.test, needed, !was_red);
        for (rank, order) in orders.into_iter().enumerate() {
            let lost = self.last.map_or(Duration::ZERO, |it| it.time_seeking_order);
            let is_affordable = rank == 0 || lost + each * order.len() as u32 <= patience;
            if order.len() > 1 && !tried.contains(&order) && is_affordable {
                let rerun = self.rerun(version, order.clone(), false)?;
                if rerun.failure.is_none() {
                    return self.narrow(version, order).map(Some);
                }
                each = rerun.time / order.len() as u32;
                tried.push(order);
            }
        }
        Ok(None)
    }

    /// The tests that it needs run whenever it does, so they are halved for as long as it passes.
    fn narrow(
        &mut self,
        version: Version,
        order: Arc<[TestId]>,
    ) -> Result<Arc<[TestId]>, Box<Open>> {
        let others = Vec::from_iter(order.iter().filter(|it| **it != self.test));
        for half in others.chunks(others.len().div_ceil(2)).filter(|_| others.len() > 1) {
            let (half, test) = (BTreeSet::from_iter(half.iter().copied()), self.test);
            let fewer: Arc<[_]> =
                order.iter().copied().filter(|it| *it == test || half.contains(it)).collect();
            if self.rerun(version, fewer.clone(), false)?.failure.is_none() {
                return self.narrow(version, fewer);
            }
        }
        Ok(order)
    }

    fn gone_red(&self, version: Version, output: String) -> Box<Open> {
        let name = &self.facts.test(self.test).test.name;
        let (kind, with, cause) = match version.is_shared() && self.facts.has_switches {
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
        let kind = if self.facts.renewed.is_some() { ControlKind::FreshSandbox } else { kind };
        let blocked = Blocked::SuspiciousRun { control, cause: cause.to_owned(), output };
        Open::GoneRed(blocked, kind).into()
    }
}

/// How many tests have failed their baseline, by what came of that.
#[derive(Default)]
pub(super) struct Failures {
    pub(super) red: usize,
    pub(super) unexamined: usize,
    /// They turned out flaky, or passed in some other way.
    pub(super) explained: usize,
}

impl Failures {
    pub(super) fn count(&mut self, record: &TestRecord, trust: Trust) {
        let has_failed = record.incidents.first().is_some_and(|it| it.in_baseline);
        match trust {
            Trust::Red => self.red += 1,
            Trust::Unknown => self.unexamined += usize::from(has_failed),
            _ => self.explained += usize::from(has_failed),
        }
    }
}
