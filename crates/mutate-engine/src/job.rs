//! What the engine is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Control, Engine, MutantId, Notice, Test, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    pub jobs: usize,
    pub allowance: Allowance,
    pub deadline: Option<Instant>,
    /// Every file that the change touched. Tests in them are tried first.
    pub changed: BTreeSet<Utf8PathBuf>,
    /// If any, only tests in these files and folders judge.
    pub tests: Vec<Utf8PathBuf>,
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
pub struct Hints {
    /// The test that last killed each mutant, by file.
    pub(crate) killers: BTreeMap<Utf8PathBuf, BTreeMap<MutantId, String>>,
    /// Tests that reached each file.
    pub(crate) reach: BTreeMap<Utf8PathBuf, BTreeSet<String>>,
}

/// Told what the engine is doing, from any thread.
pub trait Progress: Sync {
    fn stage(&self, name: &'static str);

    /// How many of the mutants look detected, missed, and out of the score so far.
    fn counts(&self, detected: usize, missed: usize, left_out: usize);
}

impl Progress for () {
    fn stage(&self, _: &'static str) {}

    fn counts(&self, _: usize, _: usize, _: usize) {}
}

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
