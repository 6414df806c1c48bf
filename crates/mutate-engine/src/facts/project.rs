//! What has been seen of one project as a whole.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use mutate_core::{Batching, Blocked, MutantId, Refusal, Subject, Suite, Test, Usage};

use super::mutants::{FileRecord, MutantRecord, Tries};
use super::tests::TestRecord;
use crate::job::{Isolation, Job, Setting, TestId, Tick, Version};
use crate::options::{Goal, Hints, Interest, Options};

pub(crate) struct Facts<'a> {
    pub(crate) subjects: &'a [Subject],
    pub(crate) options: &'a Options<'a>,
    pub(crate) files: Vec<FileRecord>,
    pub(crate) mutants: Vec<MutantRecord<'a>>,
    pub(crate) tests: Vec<TestRecord>,
    pub(crate) unchosen: Vec<Test>,
    pub(crate) suites: Vec<SuiteRecord>,
    pub(crate) batching: Batching,
    pub(crate) shares_tree: bool,
    pub(crate) can_share_runs: bool,
    /// The shared version that was built, and how long that took.
    pub(crate) shared: Option<(Version, Duration)>,
    pub(crate) has_switches: bool,
    pub(crate) builds: BTreeMap<Version, BuildRecord>,
    /// What a process costs on top of its tests, once a control has shown that.
    pub(crate) overhead: Option<Duration>,
    pub(crate) trees: Trees,
    /// The tests after which another has passed that fails alone, in the order seen.
    pub(crate) setup_tests: Vec<TestId>,
    /// How long tests that fail alone have run among others, and still failed.
    pub(crate) time_seeking_order: Duration,
    /// A survey has been told which mutants to try.
    pub(crate) has_picked: bool,
    /// Why workers cannot be live side by side, by the runner's word.
    pub(crate) shared_state: Option<String>,
    /// When the sandbox was discarded for a fresh one.
    pub(crate) renewed: Option<Tick>,
    /// Kills are still confirmed, and no more mutants are taken up.
    pub(crate) is_closing: bool,
    /// Something has ended the run.
    pub(crate) halt: Option<Blocked>,
    /// A test that was remembered to reach no mutant has reached one.
    pub(crate) is_memory_wrong: bool,
    /// What all the remembered tests take.
    pub(crate) remembered_time: Duration,
    /// How many baselines have reached a mutant.
    pub(crate) reaching_tests: usize,
    /// What earlier runs left, and what a test of this project used on average in those.
    pub(crate) earlier: &'a Hints,
    pub(crate) earlier_pace: Option<Usage>,
    /// The tests that are required because they reached a scored mutant's function then.
    pub(super) known_callers: BTreeSet<String>,
}

pub(crate) struct SuiteRecord {
    pub(crate) suite: Suite,
    /// None until they are listed.
    pub(crate) tests: Option<std::ops::Range<TestId>>,
    pub(crate) is_running: bool,
}

#[derive(Default)]
pub(crate) struct BuildRecord {
    /// Each time that it was refused. A refusal counts as the only worker's unless it was of a start.
    pub(crate) refusals: Vec<(Refusal, Setting)>,
    /// Each time that a worker started on it.
    pub(crate) starts: Vec<Setting>,
}

#[derive(Default)]
pub(crate) struct Trees {
    /// The workers that have tried switched mutants.
    pub(crate) used: BTreeSet<usize>,
    /// Those that have done so since their tree was last looked at, and when they first did.
    pub(crate) unchecked: BTreeMap<usize, Tick>,
    /// Tests write into the tree.
    pub(crate) are_written: bool,
}

impl Trees {
    /// A job has tried a switched mutant.
    pub(super) fn note_use(&mut self, job: &Job, setting: Setting) {
        self.used.insert(setting.worker);
        if job.isolation == Isolation::None {
            self.unchecked.entry(setting.worker).or_insert(setting.ended);
        }
    }
}

/// What a job's outcome bears on.
pub(crate) enum News {
    Mutants(Vec<usize>),
    /// These tests have had their baseline, and reach these mutants.
    Reach(Vec<TestId>, BTreeSet<usize>),
    Passes,
    Probed,
    Everything,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(subjects: &'a [Subject], options: &'a Options<'a>, hints: &'a Hints) -> Self {
        let (mut mutants, mut functions) = (Vec::new(), HashMap::new());
        let mut files = Vec::from_iter(subjects.iter().map(|_| FileRecord::default()));
        let mut known_callers = BTreeSet::new();
        for (file, subject) in subjects.iter().enumerate() {
            let killers = hints.killers.get(&subject.source.path);
            let callers = hints.callers.get(&subject.source.path);
            let mut callers = callers.filter(|_| options.requires_known_reach).cloned();
            for mutant in &subject.mutants {
                let count = functions.len();
                let interest = match options.goal {
                    Goal::Survey | Goal::Controls => Interest::Reach,
                    _ => options.interests.get(&mutant.id).copied().unwrap_or_default(),
                };
                files[file].has_compared |= interest == Interest::Compared;
                if interest == Interest::Scored {
                    files[file].has_scored = true;
                    let function = mutant.function.as_deref().unwrap_or_default();
                    let callers = callers.as_mut().and_then(|it| it.remove(function));
                    known_callers.extend(callers.into_iter().flatten());
                }
                mutants.push(MutantRecord {
                    mutant,
                    file,
                    function: *functions.entry((file, &mutant.function)).or_insert(count),
                    interest,
                    standing: None,
                    last_killer: killers.and_then(|it| it.get(&mutant.id)).cloned(),
                    has_hung: hints.hangs.contains(&mutant.id),
                    reached_by: BTreeSet::new(),
                    persists_in: BTreeSet::new(),
                    is_seen_to_persist: false,
                    dependents: None,
                    remembered_by: Vec::new(),
                    remembered_passes: Duration::ZERO,
                    tests_to_meet_alone: BTreeSet::new(),
                    rivals: BTreeSet::new(),
                    runs_suites_alone: false,
                    switched: Tries::default(),
                    edited: Tries::default(),
                    can_probe: false,
                    probes: Vec::new(),
                    running: Vec::new(),
                });
            }
        }
        Self {
            subjects,
            options,
            files,
            mutants,
            tests: Vec::new(),
            unchosen: Vec::new(),
            suites: Vec::new(),
            batching: Batching::Never,
            shares_tree: false,
            can_share_runs: false,
            shared: None,
            has_switches: false,
            builds: BTreeMap::new(),
            overhead: None,
            trees: Trees::default(),
            setup_tests: Vec::new(),
            time_seeking_order: Duration::ZERO,
            has_picked: false,
            shared_state: None,
            renewed: None,
            is_closing: false,
            halt: None,
            is_memory_wrong: false,
            remembered_time: Duration::ZERO,
            reaching_tests: 0,
            earlier: hints,
            earlier_pace: hints.pace_of(subjects),
            known_callers,
        }
    }

    /// Has a survey try these mutants.
    pub(crate) fn pick(&mut self, ids: &BTreeSet<MutantId>) {
        let picked = self.mutants.iter_mut().filter(|it| ids.contains(&it.mutant.id));
        picked.for_each(|it| it.interest = Interest::Compared);
        self.has_picked = true;
    }

    pub(crate) fn test(&self, test: TestId) -> &TestRecord {
        &self.tests[test as usize]
    }

    pub(crate) fn test_ids(&self) -> std::ops::Range<TestId> {
        0..self.tests.len() as TestId
    }

    pub(crate) fn refusals(&self, version: Version) -> &[(Refusal, Setting)] {
        self.builds.get(&version).map_or(&[], |build| &build.refusals)
    }

    pub(crate) fn was_started(&self, version: Version) -> bool {
        self.builds.get(&version).is_some_and(|build| !build.starts.is_empty())
    }
}
