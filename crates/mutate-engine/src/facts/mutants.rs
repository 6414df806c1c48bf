//! What has been seen of one mutant, and of one file under test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use mutate_core::{Ending, Limits, Loading, Mutant, Observation, Standing};

use crate::job::{Isolation, Job, Patience, Setting, TestId, Tick};
use crate::options::Interest;

pub(crate) struct MutantRecord<'a> {
    pub(crate) mutant: &'a Mutant,
    pub(crate) file: usize,
    /// The same for all the mutants of one function.
    pub(crate) function: usize,
    pub(crate) interest: Interest,
    /// None until the shared version is built.
    pub(crate) standing: Option<Standing>,
    pub(crate) last_killer: Option<String>,
    /// That test ran past its time limit.
    pub(crate) has_hung: bool,
    pub(crate) reached_by: BTreeSet<TestId>,
    /// The suites in which its effect outlives the test that reaches it.
    pub(crate) persists_in: BTreeSet<usize>,
    /// This run has seen that, and does not only remember it.
    pub(crate) is_seen_to_persist: bool,
    /// It is in a constant or another declaration, and these tests are all that use that.
    pub(crate) dependents: Option<BTreeSet<TestId>>,
    /// The tests that are remembered to reach it.
    pub(crate) remembered_by: Vec<TestId>,
    /// What those of them take that are remembered to pass with it.
    pub(crate) remembered_passes: Duration,
    /// The tests that gave it no answer in a run that it shared, and the mutants that got in its way.
    pub(crate) tests_to_meet_alone: BTreeSet<TestId>,
    pub(crate) rivals: BTreeSet<usize>,
    /// A run of a whole suite that it shared did not show that every test misses it.
    pub(crate) runs_suites_alone: bool,
    pub(crate) switched: Tries,
    pub(crate) edited: Tries,
    pub(crate) can_probe: bool,
    /// For each probe: how many tests passed, and whether the mutant's value ever differed.
    pub(crate) probes: Vec<(usize, Option<bool>)>,
    /// The tests of each of its jobs that is under way.
    pub(crate) running: Vec<Arc<[TestId]>>,
}

/// The runs with a mutant, either behind its switch or as a plain edit.
#[derive(Default)]
pub(crate) struct Tries {
    pub(crate) passed: BTreeMap<TestId, Isolation>,
    /// For each test that has not always passed, every run since it first did not.
    pub(crate) sightings: BTreeMap<TestId, Vec<Sighting>>,
    /// The suites that have run in their own order.
    pub(crate) in_order: BTreeMap<usize, Isolation>,
    pub(crate) fired: bool,
    pub(crate) runs: u32,
    /// When the last of them ended.
    pub(crate) until: Tick,
    /// What the runs would take unmutated, and what they took.
    pub(crate) expected: Duration,
    pub(crate) elapsed: Duration,
}

/// One test in one run with a mutant.
pub(crate) struct Sighting {
    /// None if the runner gave no result.
    pub(crate) ending: Option<Ending>,
    pub(crate) setting: Setting,
    pub(crate) batch: Option<Arc<[TestId]>>,
    pub(crate) patience: Patience,
    pub(crate) limits: Limits,
    /// The mutant was in effect.
    pub(crate) fired: bool,
    /// It mostly did not use the processor.
    pub(crate) idle: bool,
    /// [`Tries::elapsed`] before this run.
    pub(crate) elapsed: Duration,
    pub(crate) output: String,
}

#[derive(Default)]
pub(crate) struct FileRecord {
    pub(crate) has_scored: bool,
    pub(crate) has_compared: bool,
    /// The tests that are likely to judge it.
    pub(crate) near: BTreeSet<TestId>,
    /// Some switch in it was reached.
    pub(crate) is_reached: bool,
    /// Whether the tests passed, for each run with it poisoned.
    pub(crate) poisoned: Vec<bool>,
    pub(crate) loading: Option<Loading>,
}

impl Tries {
    pub(super) fn count_run(&mut self, job: &Job, setting: Setting, seen: &Observation) {
        self.runs += 1;
        self.until = setting.ended;
        self.expected += job.time;
        self.elapsed += seen.usage.time;
    }
}
