//! The seam for test runners. Runners observe; only the engine judges.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use camino::Utf8Path;

use crate::test::{Remembered, Test};
use crate::{
    Blocked, Edit, Limit, Limits, MutantId, Notice, Number, Source, Status, Subject, Usage, Value,
};

/// One thing that is built and tested as a whole, such as a Cargo workspace or a gem.
pub struct Project<'a> {
    pub runner: Box<dyn Runner + 'a>,
    pub subjects: Vec<Subject>,
    /// Each may refuse a mutant's edit before it is built. A test command cannot tell a file that
    /// does not parse from a test that fails.
    pub screens: Vec<Screen<'a>>,
}

pub type Screen<'a> = Box<dyn Fn(&Source, &Edit) -> Result<(), Refusal> + Sync + 'a>;

impl<'a> Project<'a> {
    pub fn new(runner: Box<dyn Runner + 'a>, subjects: Vec<Subject>) -> Self {
        Self { runner, subjects, screens: Vec::new() }
    }
}

/// The engine and the report, for a language whose next projects depend on the verdicts so far.
pub trait Judge {
    /// Judges projects side by side, and adds their verdicts to earlier ones: any kill wins. One
    /// that ends in an error other than [`Blocked::BudgetSpent`] has added none.
    fn judge(&mut self, projects: Vec<Project<'_>>) -> Vec<Result<(), Blocked>>;

    fn status(&self, mutant: &MutantId) -> Status;

    /// The lines of a file whose tests a missed mutant must meet, whatever features they need.
    fn lines_of_use(&self, mutant: &MutantId, file: &Utf8Path) -> Vec<RangeInclusive<u32>>;

    /// Whether a missed mutant should also meet the other tests that are likely to notice it.
    fn seeks_any_test(&self) -> bool;

    /// Says why a mutant has not met all the tests that it should.
    fn note_gap(&mut self, mutant: &MutantId, gap: Gap);

    fn notice(&mut self, notice: Notice);
}

/// What kept a mutant from some tests. The engine says what that makes of its verdict.
pub enum Gap {
    /// This platform can compile it, and no build of the tests does.
    InNoTestBuild,
    /// It is not known which build compiles it, for this reason.
    UnknownBuild(String),
    /// Tests that may notice it cannot run, for this reason.
    BrokenTests(String),
    /// The budget ran out before tests that need another build.
    OutOfTime,
}

#[derive(Clone, Copy, Debug)]
pub enum Program<'a> {
    /// Each file as [`crate::weave`] gives it. Mutants without a switch are not in the text.
    Woven(&'a [Subject]),
    /// The checkout with these edits, at most one to a file. With none, the checkout as it is.
    Edited(&'a [(&'a Source, &'a Edit)]),
}

/// One of the places where a project's programs are built and run, side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Worker {
    /// From 0 in each project. It names copies of the checkout, which stay warm between runs.
    pub index: usize,
    /// `MUTATE_WORKER`. It names databases, so no two live workers share it. A project's are in a row.
    pub number: usize,
    /// Unless it is 0, nothing may be left of what tests did in another: files, caches, databases.
    pub epoch: u64,
}

#[derive(Clone, Debug)]
pub enum Refusal {
    /// The compiler or the parser rejects the program. Holds what it printed.
    Rejected(String),
    /// The program is valid, and its tests fail to compile or to load. Holds what it printed.
    FailedToLoad(String),
    /// The program is valid, and its tests ran past a limit as they loaded. Holds what it printed.
    LoadOverran(Limit, String),
    /// The compiler ran past a limit, so no test has seen the program. Says what happened.
    BuildOverran(String),
    /// Nothing was learned about the program.
    Blocked(Blocked),
}

impl Refusal {
    /// What was printed, or what happened.
    pub fn output(&self) -> &str {
        match self {
            Self::Rejected(output)
            | Self::FailedToLoad(output)
            | Self::LoadOverran(_, output)
            | Self::BuildOverran(output) => output,
            Self::Blocked(_) => "",
        }
    }
}

impl From<Blocked> for Refusal {
    fn from(blocked: Blocked) -> Self {
        Self::Blocked(blocked)
    }
}

pub trait Runner: Sync {
    /// A woven program serves every worker. An edited one serves this worker, in place of its last.
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        worker: Worker,
    ) -> Result<Box<dyn Build + 'a>, Refusal>;

    /// Ends whatever this worker keeps running between trials.
    fn stop(&self, _worker: Worker) -> Result<(), Blocked> {
        Ok(())
    }

    /// Why workers cannot be live side by side, once that is known.
    fn shared_state(&self) -> Option<String> {
        None
    }

    /// What a reviewer should know about how the tests were run. Asked once, at the end.
    fn notices(&self) -> Vec<Notice> {
        Vec::new()
    }
}

/// What became of a mutant in a woven build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Switched,
    NeedsEdit,
    /// With the compiler's words.
    Unviable(String),
    NotBuilt,
}

/// Tests that can run in one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    pub name: String,
    /// Preparing it is slow, so it waits until a mutant is missed without it.
    pub costly: bool,
}

impl Remembered {
    /// Whether a traced run reached more. Which test reaches a `persistent` switch depends on their order.
    pub fn is_belied_by(&self, run: &TestRun, persistent: &BTreeSet<Number>) -> bool {
        run.reach.iter().any(|number| !self.reach.contains(number) && !persistent.contains(number))
    }
}

/// When several tests of a suite may share a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batching {
    Never,
    /// Reach is known for a process, so a test whose reach is wanted runs alone.
    Untraced,
    /// Reach is known for each test, and processes are slow to start.
    Traced,
}

/// Where the tests get a file's code from, when they do not notice that it is poisoned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Nothing loads it.
    Nowhere,
    /// They may run some other copy. Says what points to that.
    Elsewhere(String),
}

pub trait Build: Send + Sync {
    /// Asked of woven builds alone.
    fn standing(&self, mutant: Number) -> Standing;

    fn suites(&self) -> Vec<Suite>;

    /// Compiles what a suite needs, unless that is done. Called before its tests are listed or run.
    fn prepare(&self, _suite: &str) -> Result<(), Refusal> {
        Ok(())
    }

    /// The tests that the project's own test command would run, in its order.
    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal>;

    fn batching(&self) -> Batching;

    /// Whether its workers run in one copy of the checkout.
    fn shares_tree(&self) -> bool {
        false
    }

    /// Whether [`Trial::probe`] can tell anything of this mutant.
    fn can_probe(&self, _mutant: Number) -> bool {
        false
    }

    /// Whether a trial can have [`Trial::others`].
    fn can_share_runs(&self) -> bool {
        false
    }

    /// Whether [`TestRun::depends_on`] shows all the tests that can notice this mutant.
    fn knows_dependents(&self, _mutant: Number) -> bool {
        false
    }

    /// Makes a worker ready to run this program.
    fn start(&self, _worker: Worker) -> Result<(), Refusal> {
        Ok(())
    }

    /// An `Err` ends the run. A failure that is no test's goes in [`Observation::fault`].
    fn run(&self, worker: Worker, trial: &Trial<'_>) -> Result<Observation, Blocked>;

    /// Undoes what tests wrote into this worker's tree, and says whether there was anything that
    /// a later test could read. Called only while no test runs in that tree.
    fn restore(&self, worker: Worker) -> Result<bool, Blocked>;

    /// Asked after the tests passed with `path` poisoned.
    fn loading(&self, worker: Worker, path: &Utf8Path) -> Result<Loading, Blocked>;
}

/// Tests of one suite, to run in one process, one after another.
#[derive(Clone, Debug)]
pub struct Trial<'a> {
    pub tests: Vec<&'a Test>,
    /// The switch to turn on. A control names one that no mutant has, and takes the same path.
    pub mutant: Option<Number>,
    /// More switches to turn on. Such a trial can show that tests miss them all, and never a kill.
    pub others: &'a [Number],
    /// Record reach. Never together with a mutant.
    pub trace: bool,
    /// Watch whether the mutant's value ever differs. That costs time and memory, so such a trial
    /// decides no verdict.
    pub probe: bool,
    /// The tests after a failure are not needed.
    pub stop_at_failure: bool,
    /// For the tests together. Time spent on a boot comes on top.
    pub limits: Limits,
    /// The least number that no other running trial of its [`Concurrency::Group`] has.
    pub group_slot: usize,
}

impl Trial<'_> {
    pub fn switches(&self) -> impl Iterator<Item = Number> {
        self.mutant.into_iter().chain(self.others.iter().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    /// Also for the test that was running, or next to run, when the program crashed, exited or
    /// failed to load.
    Failed,
    /// It skipped itself.
    Skipped,
    /// It was running, or next to run, when a limit stopped the process.
    Exceeded(Limit),
}

#[derive(Clone, Debug)]
pub struct TestRun {
    /// Its place in [`Trial::tests`].
    pub index: usize,
    pub ending: Ending,
    /// Its own time, where the runner can tell.
    pub time: Option<Duration>,
    /// The switches that it reached, when traced, or when several were on.
    pub reach: BTreeSet<Number>,
    /// When traced: the mutants in constants and other declarations that it uses.
    pub depends_on: BTreeSet<Number>,
    /// When probed: what [`crate::Mutator::probes`] showed, in order.
    pub values: Vec<Value>,
}

impl TestRun {
    /// Whether it passed with several mutants on, and reached only the `usual` ones. If another
    /// fired, one of them has changed its path.
    pub fn passes_as_usual(&self, usual: impl Fn(Number) -> bool) -> bool {
        matches!(self.ending, Ending::Passed | Ending::Skipped)
            && self.reach.iter().all(|it| usual(*it))
    }

    pub fn new(index: usize, ending: Ending, time: Option<Duration>) -> Self {
        Self {
            index,
            ending,
            time,
            reach: BTreeSet::new(),
            depends_on: BTreeSet::new(),
            values: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// A test that is not here did not run.
    pub runs: Vec<TestRun>,
    /// The runner failed for reasons of its own, such as running no test.
    pub fault: Option<String>,
    /// The mutant's switch was reached while it was on.
    pub fired: bool,
    /// When probed: whether the mutated and the original code ever gave different values.
    pub differed: Option<bool>,
    /// When traced: switches whose effect outlives the test that reached them, because they run
    /// while loading or their result is kept. Any test of the suite may depend on them.
    /// When several were on: all that fired, in a test or not.
    pub persistent: BTreeSet<Number>,
    /// Those of them that only other tests showed, in earlier runs.
    pub only_remembered: BTreeSet<Number>,
    pub usage: Usage,
    /// The start and the end of what was printed.
    pub output: String,
}
