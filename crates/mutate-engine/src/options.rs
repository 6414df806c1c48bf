//! What the engine is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Control, Engine, MutantId, Notice, Subject, Test, Usage, Verdict};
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
    /// Whether the change adds or edits a test. Those go before all others.
    pub is_edited: &'a dyn Fn(&Test) -> bool,
    pub costly_suites: CostlySuites,
    /// Any mutant that is not here is [`Interest::Scored`].
    pub interests: BTreeMap<MutantId, Interest>,
    /// Unlikely tests are run at the start too, while all of them look like taking less than this.
    pub quick_suite: Duration,
    /// Tests that are remembered to reach no mutant may be left out.
    pub trusts_memory: bool,
    /// The mutants on the ignore list. With true, the entry is new, and no test is left out for it.
    pub ignored: BTreeMap<MutantId, bool>,
    /// Once this many mutants are missed and not ignored, no more are taken up.
    pub enough_misses: Option<usize>,
    /// Whether a test may run at all.
    pub chosen: &'a dyn Fn(&Test) -> bool,
    /// Whether a test must run unmutated, even if no mutant needs it. In a survey and in a search
    /// for kills, only these tests judge.
    pub required: &'a dyn Fn(&Test) -> bool,
    /// The tests that earlier runs saw in a function with a scored mutant are required too.
    pub requires_known_reach: bool,
    /// Whether a red test ends the run, given whether it looks related to the scored mutants.
    /// If not, it is set aside.
    pub stops_at: &'a dyn Fn(&Test, bool) -> bool,
    /// The mutants that a survey goes on to try, given what its tests reach.
    pub pick: &'a dyn Fn(&Judgement) -> BTreeSet<MutantId>,
    /// For how long the worker with this number has been seen to sleep, if it does.
    pub asleep_for: &'a dyn Fn(usize) -> Option<Duration>,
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
            is_edited: &|_| false,
            costly_suites: CostlySuites::AfterMiss,
            interests: BTreeMap::new(),
            quick_suite: Duration::from_secs(3),
            trusts_memory: true,
            ignored: BTreeMap::new(),
            enough_misses: None,
            chosen: &|_| true,
            required: &|_| false,
            requires_known_reach: false,
            stops_at: &|_, _| true,
            pick: &|_| BTreeSet::new(),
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
    /// What the tests reach, and which of the mutants that [`Options::pick`] gives they may notice.
    /// It confirms nothing, so those are undecided, and name the test that did not pass.
    Survey,
    /// That the tests miss a harmless edit of the first file, and notice its poison.
    Controls,
}

/// When the suites that are slow to prepare, such as doctests, are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostlySuites {
    Never,
    AfterMiss,
    AtStart,
}

/// What a mutant is in the run for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interest {
    #[default]
    Scored,
    /// It is judged after the scored ones, with no test left out by memory. Progress is not told.
    Compared,
    /// It is never tried. Its switch only shows which tests reach it.
    Reach,
}

/// How a test did with nothing mutated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Baseline {
    NotRun,
    Passed,
    Skipped,
    /// It fails beside switches, so what it reaches is not known.
    Untraced,
    /// It always fails or hangs. Holds the error that says so.
    Red(Blocked),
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
    /// Every test that was seen to reach a scored mutant, by file and function.
    pub(crate) callers: BTreeMap<Utf8PathBuf, BTreeMap<String, BTreeSet<String>>>,
    /// The mutants whose killer hung.
    pub(crate) hangs: BTreeSet<MutantId>,
    /// The tests that were red, whichever others ran before them.
    pub(crate) red: BTreeSet<String>,
    /// For each test that failed alone, the tests among which it passed, itself included.
    pub(crate) orders: BTreeMap<String, Vec<String>>,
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
    /// A job has started that belongs to this stage of the statistics.
    fn stage(&self, _name: &'static str) {}

    fn stands(&self, _snapshot: &Snapshot<'_>) {}
}

/// How the scored mutants stand so far.
pub struct Snapshot<'a> {
    pub detected: usize,
    pub missed: usize,
    pub left_out: usize,
    /// Those that are missed, or likely to be.
    pub survivors: Vec<&'a MutantId>,
    /// What the job that has run longest is doing.
    pub activity: Option<String>,
}

impl Progress for () {}

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// The mutants, in the order given.
    pub ids: Vec<MutantId>,
    /// One for each of those.
    pub verdicts: Vec<Verdict>,
    /// Why the engine stopped early. After [`Blocked::BudgetSpent`], the verdicts reached still
    /// stand; after anything else, all are pending.
    pub blocked: Option<Blocked>,
    /// The tests that the verdicts refer to.
    pub tests: Vec<Test>,
    /// One for each of those.
    pub baselines: Vec<Baseline>,
    /// The names of the suites that are slow to prepare.
    pub costly_suites: BTreeSet<String>,
    /// The tests that were listed, and that [`Options::chosen`] left out.
    pub unchosen: Vec<Test>,
    /// The mutants that any test may notice, whatever it was seen to reach.
    pub untraceable: BTreeSet<MutantId>,
    /// The mutants that this run saw reached, and by no test, such as while the tests loaded.
    pub reached_outside_tests: BTreeSet<MutantId>,
    pub controls: Vec<Control>,
    pub notices: Vec<Notice>,
    pub test_runs: usize,
    pub builds: usize,
    pub stages: BTreeMap<&'static str, Duration>,
}
