//! Remembered reach. A test that entered no function which has changed or holds a mutant reaches no
//! mutant, if its own text and all that is no function are as they were.

mod entrances;
mod saved;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use mutate_core::{Ending, MutantId, Number, Observation, Standing, Test, Trial, fingerprint};
use mutate_sandbox::{Checkout, Memories};

pub(super) use self::entrances::Marked;
use self::saved::{Code, Saved, Signs};
use super::cargo::Cargo;
use super::lock;

/// Files that git may ignore, and that say how the tests run.
const SETTINGS: &[&str] = &["Cargo.lock", ".env", ".cargo/config.toml", ".cargo/config"];

/// Tests that take less than this together are not worth the reading of every file.
const WORTH_SAVING: Duration = Duration::from_secs(1);

pub(super) struct Memory<'a> {
    checkout: &'a Checkout,
    memories: Option<Memories<'a>>,
    /// Of mutants and of functions.
    switches: BTreeMap<Number, MutantId>,
    /// Those of mutants, each with the function that it is in.
    homes: BTreeMap<Number, Option<MutantId>>,
    code: OnceLock<Code>,
    /// With the tests that miss every mutant by it.
    earlier: OnceLock<Option<(HashMap<String, u64>, Saved)>>,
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
        Marked { subjects, mut homes }: Marked,
        standings: &BTreeMap<Number, Standing>,
    ) -> Self {
        let (checkout, policy) = (cargo.sandbox.checkout(), cargo.sandbox.policy());
        let files = SETTINGS.iter().map(|name| checkout.text(&cargo.workspace.root.join(name)));
        let settings = (
            &cargo.name,
            &cargo.selection().test,
            &cargo.toolchain.target,
            &policy.env,
            &policy.setup,
            Vec::from_iter(files),
        );
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let switched = mutants.filter(|it| standings[&it.number] == Standing::Switched);
        homes.retain(|number, _| standings[number] == Standing::Switched);
        Self {
            checkout,
            homes,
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

    /// Of the memories that hold for this code, the one that clears the most tests.
    fn earlier(&self) -> Option<&(HashMap<String, u64>, Saved)> {
        let best = || {
            let signs = self.homes.iter().map(|(it, home)| home.iter().chain([&self.switches[it]]));
            let signs = Vec::from_iter(signs.map(Signs::from_iter));
            let all = self.memories.iter().flat_map(|it| it.load::<Saved>(self.name()));
            let all = all.filter_map(|it| it.carried_to(self.code()));
            let all = all.map(|it| (it.missing(&signs), it));
            all.min_by_key(|(cleared, _)| Reverse(cleared.len()))
        };
        self.earlier.get_or_init(best).as_ref()
    }

    /// A run with other switches has a memory of its own.
    fn name(&self) -> u64 {
        fingerprint(&Vec::from_iter(self.switches.values().map(|id| id.0.as_bytes())))
    }

    pub(super) fn mark(&self, tests: &mut [Test]) {
        let Some((cleared, _)) = self.earlier() else { return };
        for test in tests {
            test.is_bystander = cleared.get(&key(test)) == Some(&self.code().digest(test));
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
        let has_mutant = |it: &BTreeSet<Number>| it.iter().any(|it| self.homes.contains_key(it));
        let is_wrong = tests
            .iter()
            .any(|(test, reached)| test.is_bystander && reached.as_ref().is_none_or(has_mutant));
        if is_wrong {
            self.memories.iter().for_each(Memories::forget);
        }
        if self.homes.is_empty() || tests.is_empty() {
            return;
        }
        let mut saved = match self.earlier().filter(|_| !is_wrong) {
            Some((_, saved)) => saved.clone(),
            None if time < WORTH_SAVING => return,
            None => Saved::blank(self.code()),
        };
        let places: BTreeMap<_, _> = self.switches.keys().zip(0..).collect();
        let placed =
            |all: &BTreeSet<_>| all.iter().filter_map(|it| places.get(it)).copied().collect();
        let traces = tests.iter().map(|(test, reached)| {
            (key(test), self.code().digest(test), reached.as_ref().map(placed))
        });
        saved.add(self.switches.values().cloned().collect(), traces);
        self.memories.iter().for_each(|it| it.save(self.name(), &saved));
    }
}
