//! What the engine is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use mutate_core::{
    Blocked, Control, Engine, MutantId, Notice, Status, Subject, Test, Usage, Verdict,
};
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Options<'a> {
    pub goal: Goal,
    pub engine: Engine,
    /// How many jobs may use a processor at once.
    pub processors: usize,
    /// How many workers a project may have. Those beyond the processors serve while others sleep.
    pub workers: usize,
    pub allowance: Allowance,
    pub deadline: Option<Instant>,
    /// Every file that the change touched. Tests in them are tried first.
    pub changed: BTreeSet<Utf8PathBuf>,
    /// Suites that are slow to prepare, such as doctests, may judge.
    pub costly_suites: bool,
    /// Unlikely tests are run at the start too, while all of them look like taking less than this.
    pub quick_suite: Duration,
    /// Tests that are remembered to reach no mutant may be left out.
    pub trusts_memory: bool,
    /// The mutants on the ignore list. With true, the entry is new, and no test is left out for it.
    pub ignored: BTreeMap<MutantId, bool>,
    /// Once this many mutants are missed and not ignored, no more are taken up.
    pub enough_misses: Option<usize>,
    /// Whether a test may judge.
    pub chosen: &'a (dyn Fn(&Test) -> bool + Sync),
    /// For how long the worker with this number has been seen to sleep, if it does.
    pub asleep_for: &'a (dyn Fn(usize) -> Option<Duration> + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            goal: Goal::Verdicts,
            engine: Engine::Fast,
            processors: 1,
            workers: 1,
            allowance: Allowance::default(),
            deadline: None,
            changed: BTreeSet::new(),
            costly_suites: true,
            quick_suite: Duration::from_secs(3),
            trusts_memory: true,
            ignored: BTreeMap::new(),
            enough_misses: None,
            chosen: &|_| true,
            asleep_for: &|_| None,
        }
    }
}

/// What a run is to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Verdicts,
    /// Kills alone, each with this many failures. A mutant that is missed gets no proof.
    Kills(u32),
    /// Kills alone, where a test that runs far past its usual time is taken to hang.
    Screening,
    /// Which mutants a test may kill. As in screening, but one failure will do, with no control.
    Glance,
    /// Which tests reach each mutant. Those that none can are uncovered, and the others pending.
    Reach,
    /// That the tests miss a harmless edit of the first file, and notice its poison.
    Controls,
}

impl Goal {
    pub(crate) fn is_brief(self) -> bool {
        matches!(self, Self::Screening | Self::Glance)
    }
}

/// The least that a test may use under a mutant. One that used more unmutated gets more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub time: Duration,
    pub memory: u64,
    pub written: u64,
    /// For one test before any mutation.
    pub baseline_time: Duration,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(3),
            memory: 2 << 30,
            written: 512 << 20,
            baseline_time: Duration::from_secs(120),
        }
    }
}

/// What earlier runs suggest trying first. Hints order the work and never decide a verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    /// The test that last killed each mutant, by file.
    pub(crate) killers: BTreeMap<Utf8PathBuf, BTreeMap<MutantId, String>>,
    /// Tests that reached each file.
    pub(crate) reach: BTreeMap<Utf8PathBuf, BTreeSet<String>>,
    /// The mutants whose killer hung.
    pub(crate) hangs: BTreeSet<MutantId>,
    /// What a test used on average, in each file's project.
    pub(crate) paces: BTreeMap<Utf8PathBuf, Usage>,
    /// Counts the runs, so that each checks the memory with other tests.
    pub(crate) runs: usize,
}

impl Hints {
    /// Files that no run has judged are likely to have the tests of another in their language.
    pub(crate) fn pace_of(&self, subjects: &[Subject]) -> Option<Usage> {
        let mut paths = subjects.iter().map(|subject| &subject.source.path);
        let kind = paths.clone().next()?.extension();
        let alike = || self.paces.iter().find(|(path, _)| path.extension() == kind).map(|it| it.1);
        paths.find_map(|path| self.paces.get(path)).or_else(alike).copied()
    }
}

/// Told what the engine is doing.
pub trait Progress {
    fn stage(&self, _name: &'static str) {}

    /// How many of the mutants look detected, missed, and out of the score so far.
    fn counts(&self, _detected: usize, _missed: usize, _left_out: usize) {}

    /// Every test of a project has missed this mutant.
    fn missed(&self, _mutant: &MutantId, _status: Status) {}
}

impl Progress for () {}

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// One for each mutant, in the order given.
    pub verdicts: Vec<Verdict>,
    /// Why the engine stopped early. After [`Blocked::BudgetSpent`], the verdicts reached still
    /// stand; after anything else, all are pending.
    pub blocked: Option<Blocked>,
    /// The tests that the verdicts refer to.
    pub tests: Vec<Test>,
    pub controls: Vec<Control>,
    pub notices: Vec<Notice>,
    pub test_runs: usize,
    pub builds: usize,
    pub stages: BTreeMap<&'static str, Duration>,
}
