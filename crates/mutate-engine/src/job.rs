//! A job, which is the one unit of work, and what comes of it.

use std::sync::Arc;
use std::time::Duration;

use mutate_core::{
    Batching, Concurrency, Limits, Loading, Number, Observation, Refusal, Standing, Suite, Test,
};

/// A test's place in its project's list.
pub(crate) type TestId = u32;

/// Counts the starts and the ends of jobs, so that rules can say "after" without a clock.
pub(crate) type Tick = u64;

/// A version of the project's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    /// With the switches, and each file's harmless edit.
    Woven,
    /// With the harmless edits alone, in place of a woven version that was refused.
    Bare,
    Checkout,
    /// With harmless edits whose text is new each time that it is built.
    Harmless,
    Mutant(usize),
    Poisoned(usize),
}

impl Version {
    /// It is built once, for all workers.
    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Self::Woven | Self::Bare)
    }
}

/// What a job is kept apart from. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Isolation {
    None,
    /// From what earlier tests wrote into its tree.
    Restored,
    /// From every other test that might run meanwhile.
    Exclusive,
    /// From every other worker, which may hold a port or a lock even while idle.
    OnlyWorker,
}

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) version: Version,
    pub(crate) action: Action,
    pub(crate) isolation: Isolation,
    /// The workers that must do it, at the same moment. With none, any one may.
    pub(crate) workers: Vec<usize>,
    /// How long it is likely to take.
    pub(crate) time: Duration,
    /// It mostly waits, and needs no processor of its own.
    pub(crate) sleeps: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// Builds the version if need be, and makes a worker ready to run it.
    Start,
    /// Lists a suite's tests.
    List(String),
    Run(Run),
    /// Sees whether tests have written into the worker's tree.
    CheckTree,
    /// Asks where the tests get a poisoned file's code from.
    Locate(usize),
    /// Discards the sandbox.
    Renew,
}

/// Some tests of one suite, in one process.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) purpose: Purpose,
    pub(crate) tests: Arc<[TestId]>,
    /// The one that matters, if the others only run because it needs them.
    pub(crate) focus: Option<TestId>,
    /// They are not just one test and those that it always needs first.
    pub(crate) is_batch: bool,
    pub(crate) switch: Option<Number>,
    /// Other mutants that are on too, since the tests are likely to miss them all.
    pub(crate) partners: Vec<Number>,
    pub(crate) stop_at_failure: bool,
    pub(crate) limits: Limits,
    pub(crate) concurrency: Concurrency,
    /// Set as it starts.
    pub(crate) group_slot: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To learn that tests pass, what they cost and what they reach.
    Baseline,
    /// To learn why a test failed unmutated. A `traced` one serves as its baseline.
    Diagnosis {
        traced: bool,
    },
    Control,
    /// To see whether tests notice a mutant. `in_order` says that they are a whole suite.
    Try {
        mutant: usize,
        patience: Patience,
        in_order: bool,
    },
    Probe(usize),
    Poison(usize),
}

/// How much of their time limit the tests get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    /// Enough to suspect a hang.
    Least,
    /// Enough to make a build worth while.
    Some,
    Full,
}

impl Job {
    pub(crate) fn new(version: Version, action: Action, isolation: Isolation) -> Self {
        Self {
            version,
            action,
            isolation,
            workers: Vec::new(),
            time: Duration::ZERO,
            sleeps: false,
        }
    }

    pub(crate) fn on(self, workers: impl IntoIterator<Item = usize>) -> Self {
        Self { workers: workers.into_iter().collect(), ..self }
    }

    pub(crate) fn run(&self) -> Option<&Run> {
        if let Action::Run(run) = &self.action { Some(run) } else { None }
    }

    /// The mutant that it is about.
    pub(crate) fn mutant(&self) -> Option<usize> {
        match (self.version, self.run().map(|run| run.purpose)) {
            (Version::Mutant(mutant), _) => Some(mutant),
            (_, Some(Purpose::Try { mutant, .. } | Purpose::Probe(mutant))) => Some(mutant),
            _ => None,
        }
    }

    /// That mutant, and its partners.
    pub(crate) fn mutants(&self) -> impl Iterator<Item = usize> {
        let partners = self.run().into_iter().flat_map(|run| &run.partners);
        self.mutant().into_iter().chain(partners.map(|it| *it as usize))
    }

    /// The name under which statistics know it.
    pub(crate) fn stage(&self, is_fresh: bool) -> &'static str {
        match (self.version, &self.action, self.run().map(|run| run.purpose)) {
            (Version::Poisoned(_), ..) => "poison",
            (_, Action::List(_), _) | (.., Some(Purpose::Baseline | Purpose::Diagnosis { .. })) => {
                "baseline"
            }
            (Version::Mutant(_), ..) => "edits",
            _ if is_fresh => "cross-examine",
            (Version::Harmless, ..) | (.., Some(Purpose::Control)) => "confirm",
            (_, Action::Start, _) => "build",
            _ => "mutants",
        }
    }
}

/// What a job gave, unless its program was refused.
pub(crate) enum Answer {
    /// With a description if it built a shared version.
    Started(Option<Description>),
    Listed(Vec<Test>),
    Ran(Observation),
    Located(Loading),
    Nothing,
}

pub(crate) struct Description {
    pub(crate) mutants: Vec<MutantInBuild>,
    pub(crate) suites: Vec<Suite>,
    pub(crate) batching: Batching,
    pub(crate) shares_tree: bool,
    pub(crate) can_share_runs: bool,
}

pub(crate) struct MutantInBuild {
    pub(crate) standing: Standing,
    pub(crate) can_probe: bool,
    pub(crate) has_known_dependents: bool,
}

pub(crate) struct JobResult {
    pub(crate) answer: Result<Answer, Refusal>,
    /// The tree had to be restored first.
    pub(crate) restored: bool,
    /// Why workers cannot be live side by side, as far as the runner knows by now.
    pub(crate) shared_state: Option<String>,
}

/// Where and when a job was done, and how far apart from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) worker: usize,
    pub(crate) started: Tick,
    pub(crate) ended: Tick,
    pub(crate) isolation: Isolation,
}

/// The use for a worker that boots in a fresh sandbox and runs nothing, so that a renewal finds it ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standby {
    None,
    /// A worker that boots anyway may be one, and takes any work.
    Possible,
    /// It takes only work that is worth another boot.
    Kept,
    /// One boots on a processor that is idle.
    Wanted,
}

/// A worker as it is now.
#[derive(Clone, Copy)]
pub(crate) struct WorkerState {
    pub(crate) holds: Option<Version>,
    pub(crate) is_idle: bool,
}

/// How many workers a project has use for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub(crate) workers: usize,
    /// Of those, how many may build versions of their own. The first such build on each is cold.
    pub(crate) builders: usize,
    /// What it costs to start one more on the shared version.
    pub(crate) boot: Duration,
    /// The jobs that wait are all that is left, and lead to no more.
    pub(crate) is_ending: bool,
    pub(crate) standby: Standby,
}
