//! How far a test can be trusted, given each time that it failed with no mutant in effect.
//!
//! The rules read as a sequence of runs. Each run is looked up among those already made, and the
//! first that is not there is the one that is wanted.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Batching, Blocked, ControlKind};

use crate::facts::{Facts, Incident, Rerun};
use crate::job::{TestId, Version};

/// A test is taken to be red after this many failures in a row, and steady after this many passes.
/// One that fails one run in three does either about once in a hundred thousand, and once in a
/// hundred, and the second mistake is put right by its next failure.
const RUNS: u32 = 11;

/// A slow test is examined for about this long, and at least [`LEAST_RUNS`] times.
const PATIENCE: Duration = Duration::from_secs(10);
const LEAST_RUNS: u32 = 4;

/// A test is not tried in a company that looks like taking longer than this.
const LONGEST_COMPANY: Duration = Duration::from_secs(480);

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
}

pub(super) struct Reliability {
    pub(super) trust: Trust,
    /// It passes only among these tests, itself included.
    pub(super) company: Option<Arc<[TestId]>>,
    /// It has failed beside other tests and passed alone.
    pub(super) collides: bool,
    pub(super) open: Option<Box<Open>>,
}

/// Why a test's examination has not ended well.
pub(super) enum Open {
    /// It wants this run, on a restored tree and with nothing else running.
    Rerun {
        version: Version,
        tests: Arc<[TestId]>,
        traced: bool,
    },
    Red(Blocked, Option<ControlKind>),
}

enum Finding {
    Steady,
    NeedsCompany(Arc<[TestId]>),
    Flaky,
    /// Holds its output.
    Red(String),
}

pub(super) fn diagnose(facts: &Facts<'_>, test: TestId) -> Reliability {
    let record = facts.test(test);
    let trust = if record.usage.is_some() { Trust::Full } else { Trust::Unknown };
    let found = Reliability { trust, company: None, collides: false, open: None };
    let mut examination = Examination { facts, test, reruns: [].iter(), companions: 0, found };
    match record.incidents.iter().try_for_each(|incident| examination.explain(incident)) {
        Ok(()) => examination.found,
        Err(open) => Reliability { trust: Trust::Unknown, open: Some(open), ..examination.found },
    }
}

struct Examination<'f> {
    facts: &'f Facts<'f>,
    test: TestId,
    reruns: std::slice::Iter<'f, Rerun>,
    /// As of the last rerun, so that the sequence reads the same each time.
    companions: usize,
    found: Reliability,
}

impl<'f> Examination<'f> {
    fn explain(&mut self, incident: &'f Incident) -> Result<(), Box<Open>> {
        if self.found.trust == Trust::Flaky {
            return Ok(());
        }
        self.reruns = incident.reruns.iter();
        let red = self.examine(incident.version)?;
        if !incident.in_baseline {
            return match red {
                Some(output) => Err(self.gone_red(incident.version, output)),
                None if self.found.company.is_some() => self.trace(incident.version).map(drop),
                None => Ok(()),
            };
        }
        if red.is_none() && self.trace(incident.version)? {
            return Ok(());
        }
        // Whose fault is it: the project's, the harmless edit's, or the switches'?
        if let Some(output) = self.red_on(Version::Checkout)? {
            let test = format!("`{}`", self.facts.test(self.test).test.name);
            return Err(Open::Red(Blocked::BaselineFailed { test, output }, None).into());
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

    fn party(&self) -> Arc<[TestId]> {
        self.found.company.clone().unwrap_or_else(|| [self.test].into())
    }

    fn rerun(
        &mut self,
        version: Version,
        tests: Arc<[TestId]>,
        traced: bool,
    ) -> Result<&'f Rerun, Box<Open>> {
        let rerun = self.reruns.next().ok_or(Open::Rerun { version, tests, traced })?;
        self.companions = rerun.companions;
        Ok(rerun)
    }

    /// Runs it until it passes and shows its reach. Says whether it did.
    fn trace(&mut self, version: Version) -> Result<bool, Box<Open>> {
        for _ in 0..FLAKY_CHANCES {
            if self.rerun(version, self.party(), true)?.failure.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn red_on(&mut self, version: Version) -> Result<Option<String>, Box<Open>> {
        match self.rerun(version, self.party(), false)?.failure {
            Some(_) => self.examine(version),
            None => Ok(None),
        }
    }

    /// Gives the output of a test that is red.
    fn examine(&mut self, version: Version) -> Result<Option<String>, Box<Open>> {
        let mut finding = self.sample(version)?;
        if matches!(finding, Finding::Red(_)) && self.facts.batching != Batching::Never {
            finding = self.find_company(version)?.map_or(finding, Finding::NeedsCompany);
        }
        match finding {
            // It has now failed unmutated while it ran alone, too.
            Finding::Steady if self.found.collides => self.found.trust = Trust::Flaky,
            Finding::Steady => self.found.collides = true,
            Finding::NeedsCompany(company) => self.found.company = Some(company),
            Finding::Flaky => self.found.trust = Trust::Flaky,
            Finding::Red(output) => return Ok(Some(output)),
        }
        Ok(None)
    }

    fn sample(&mut self, version: Version) -> Result<Finding, Box<Open>> {
        let (mut streak, mut spent, mut failure) = (0, Duration::ZERO, None);
        while streak < LEAST_RUNS || (streak < RUNS && spent < PATIENCE) {
            let rerun = self.rerun(version, self.party(), false)?;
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

    /// Tries it after the tests that others have needed, among those of its file, after one from
    /// each other file, and in its suite, unless that would take too long.
    fn find_company(&mut self, version: Version) -> Result<Option<Arc<[TestId]>>, Box<Open>> {
        let (facts, own) = (self.facts, self.facts.test(self.test));
        let suite = facts.suites[own.suite].tests.clone().unwrap_or_default();
        let file_of = |test: &TestId| &facts.test(*test).test.file;
        let file = suite.clone().filter(|it| *file_of(it) == own.test.file);
        let mut seen = BTreeSet::from([&own.test.file]);
        let sample = suite.clone().filter(|it| seen.insert(file_of(it))).chain(file.clone());
        let needed = BTreeSet::from_iter(facts.companions[..self.companions].iter().copied());
        let needed = needed.into_iter().filter(|it| suite.contains(it) && *it != self.test);
        let needed: Arc<[_]> = needed.chain([self.test]).collect();
        let (mut tried, mut each) = (vec![self.party()], Duration::ZERO);
        for company in [needed, file.collect(), sample.collect(), suite.collect()] {
            let is_affordable = each * company.len() as u32 <= LONGEST_COMPANY;
            if company.len() > 1 && !tried.contains(&company) && is_affordable {
                let rerun = self.rerun(version, company.clone(), false)?;
                if rerun.failure.is_none() {
                    return self.narrow(version, company).map(Some);
                }
                each = rerun.time / company.len() as u32;
                tried.push(company);
            }
        }
        Ok(None)
    }

    /// Its company runs whenever it does, so that is halved for as long as it passes.
    fn narrow(
        &mut self,
        version: Version,
        company: Arc<[TestId]>,
    ) -> Result<Arc<[TestId]>, Box<Open>> {
        let others = Vec::from_iter(company.iter().filter(|it| **it != self.test));
        for half in others.chunks(others.len().div_ceil(2)).filter(|_| others.len() > 1) {
            let (half, test) = (BTreeSet::from_iter(half.iter().copied()), self.test);
            let fewer: Arc<[_]> =
                company.iter().copied().filter(|it| *it == test || half.contains(it)).collect();
            if self.rerun(version, fewer.clone(), false)?.failure.is_none() {
                return self.narrow(version, fewer);
            }
        }
        Ok(company)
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
        Open::Red(blocked, Some(kind)).into()
    }
}
