//! Remembered reach. A test that reached no switch does not now, if its own text, the switches and
//! all but the other tests are as they were.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use camino::Utf8PathBuf;
use mutate_core::{
    Ending, MutantId, Number, Observation, Standing, Subject, Test, Trial, fingerprint,
};
use mutate_sandbox::{Checkout, Memories};
use serde::{Deserialize, Serialize};

use super::cargo::Cargo;
use super::lock;
use crate::syntax::TestFunctions;

/// Files that git may ignore, and that say how the tests run.
const SETTINGS: &[&str] = &["Cargo.lock", ".env", ".cargo/config.toml", ".cargo/config"];

/// Tests that take less than this together are not worth the reading of every file.
const WORTH_SAVING: Duration = Duration::from_secs(1);

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    switches: BTreeSet<MutantId>,
    /// Each that passed, by suite and selector: its digest, and the places of the switches that it
    /// reached.
    tests: BTreeMap<String, (u64, BTreeSet<usize>)>,
}

/// The checkout, taken apart.
struct Code {
    tests: BTreeMap<Utf8PathBuf, TestFunctions>,
    /// Stands for all else.
    rest: u64,
}

pub(super) struct Memory<'a> {
    checkout: &'a Checkout,
    memories: Option<Memories<'a>>,
    switches: BTreeMap<Number, MutantId>,
    code: OnceLock<Code>,
    earlier: OnceLock<Vec<Saved>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Each test that was traced, with what it reached if it passed.
    tests: Vec<(Test, Option<BTreeSet<Number>>)>,
    time: Duration,
}

fn key(test: &Test) -> String {
    format!("{} {}", test.suite, test.selector)
}

impl<'a> Memory<'a> {
    pub(super) fn of(
        cargo: &Cargo<'a>,
        subjects: &[Subject],
        standings: &BTreeMap<Number, Standing>,
    ) -> Self {
        let (checkout, policy) = (cargo.sandbox.checkout(), cargo.sandbox.policy());
        let files = SETTINGS.iter().map(|name| checkout.text(&cargo.workspace.root.join(name)));
        let settings = (
            &cargo.name,
            &cargo.selection().test,
            &policy.env,
            &policy.setup,
            Vec::from_iter(files),
        );
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let switched = mutants.filter(|it| standings[&it.number] == Standing::Switched);
        Self {
            checkout,
            memories: cargo.sandbox.memories(&format!("{settings:?}")).ok(),
            switches: switched.map(|it| (it.number, it.id.clone())).collect(),
            code: OnceLock::new(),
            earlier: OnceLock::new(),
            seen: Mutex::default(),
        }
    }

    fn code(&self) -> &Code {
        self.code.get_or_init(|| Code::of(self.checkout))
    }

    /// The memories of this code that know each of this run's switches, the latest first.
    fn earlier(&self) -> &[Saved] {
        self.earlier.get_or_init(|| {
            let all = self.memories.iter().flat_map(|it| it.load::<(u64, Saved)>(self.name()));
            let all =
                all.filter(|(_, it)| self.switches.values().all(|id| it.switches.contains(id)));
            all.filter(|(rest, _)| *rest == self.code().rest).map(|it| it.1).collect()
        })
    }

    /// A run with other switches has a memory of its own.
    fn name(&self) -> u64 {
        fingerprint(&Vec::from_iter(self.switches.values().map(|id| id.0.as_bytes())))
    }

    pub(super) fn mark(&self, tests: &mut [Test]) {
        let Some(saved) = self.earlier().first() else { return };
        let ours: BTreeSet<_> = self.switches.values().collect();
        let is_ours = Vec::from_iter(saved.switches.iter().map(|id| ours.contains(id)));
        for test in tests {
            test.is_bystander = saved.tests.get(&key(test)).is_some_and(|(digest, reached)| {
                *digest == self.code().digest(test)
                    && reached.iter().all(|it| is_ours.get(*it) == Some(&false))
            });
        }
    }

    pub(super) fn learn(&self, trial: &Trial<'_>, observation: &Observation) {
        let mut seen = lock(&self.seen);
        seen.time += observation.usage.time;
        for run in &observation.runs {
            let reached = (run.ending == Ending::Passed).then(|| &run.reach | &observation.lasting);
            seen.tests.push((trial.tests[run.index].clone(), reached));
        }
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        let Seen { tests, time } = std::mem::take(&mut *lock(&self.seen));
        let is_wrong = tests.iter().any(|(test, reached)| {
            test.is_bystander && reached.as_ref().is_none_or(|it| !it.is_empty())
        });
        if is_wrong {
            self.memories.iter().for_each(Memories::forget);
        }
        if self.switches.is_empty() || time < WORTH_SAVING && self.earlier().is_empty() {
            return;
        }
        let switches: BTreeSet<_> = self.switches.values().cloned().collect();
        let places: BTreeMap<_, _> = switches.iter().zip(0..).collect();
        let earlier = self.earlier().iter().find(|it| it.switches == switches && !is_wrong);
        let mut known = earlier.map(|it| it.tests.clone()).unwrap_or_default();
        for (test, reached) in &tests {
            let place = |number| Some(places[self.switches.get(number)?]);
            known.remove(&key(test));
            let trace = reached
                .as_ref()
                .map(|it| (self.code().digest(test), it.iter().filter_map(place).collect()));
            known.extend(trace.map(|it| (key(test), it)));
        }
        let saved = (self.code().rest, Saved { switches, tests: known });
        self.memories.iter().for_each(|it| it.save(self.name(), &saved));
    }
}

impl Code {
    fn of(checkout: &Checkout) -> Self {
        let tests = TestFunctions::in_each(checkout);
        let rests = tests.iter().filter_map(|(path, file)| {
            Some(fingerprint(&[path.as_str().as_bytes(), &file.rest?.to_le_bytes()]))
        });
        Self { rest: rests.fold(0, |sum, it| sum ^ it), tests }
    }

    /// A test that a macro writes is part of the rest.
    fn digest(&self, test: &Test) -> u64 {
        let place = test.file.as_ref().zip(test.line);
        place.and_then(|(file, line)| self.tests.get(file)?.at(line)).unwrap_or_default()
    }
}
