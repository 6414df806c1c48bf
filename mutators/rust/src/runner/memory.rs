//! Shows the memory which functions each test enters, by a switch at the start of each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use camino::Utf8Path;
use mutate_core::{Blocked, Edit, Mutant, Number, Observation, Standing, Subject, Test, Trial};
use mutate_memory::{Session, Usage, Use};
use mutate_sandbox::Sandbox;

use super::lock;
use crate::syntax::Pieces;

/// Files that git may ignore, and that say how the tests run.
const SETTINGS: &[&str] = &["Cargo.lock", ".env", ".cargo/config.toml", ".cargo/config"];

/// How the variables start that Cargo, the standard library and common test libraries read.
const VARIABLES: &[&str] = &["RUST", "CARGO_CFG", "PROPTEST_", "QUICKCHECK_", "TZ", "LANG", "LC_"];

/// The files to weave. The functions' switches go along as mutants that the engine does not know.
pub(super) struct Marked {
    pub(super) subjects: Vec<Subject>,
    entrances: BTreeMap<Number, Use>,
}

impl Marked {
    /// `watched` are files with no mutants. A program without switches is wanted for their absence.
    pub(super) fn of(subjects: &[Subject], watched: &[Subject]) -> Self {
        let mutants = || subjects.iter().flat_map(|subject| &subject.mutants);
        let (mut subjects, mut entrances) = (subjects.to_vec(), BTreeMap::new());
        if mutants().all(|mutant| mutant.switch.is_none()) {
            return Self { subjects, entrances };
        }
        // The engine's controls take the number after the last mutant's.
        let mut numbers = mutants().count() as Number + 1..;
        subjects.extend_from_slice(watched);
        for Subject { source, mutants, .. } in &mut subjects {
            for ((id, switch), number) in Pieces::of(source).entrances.into_iter().zip(&mut numbers)
            {
                let (position, edit) =
                    (source.position(switch.span.start), Edit::new(switch.span.clone(), ""));
                entrances.insert(number, Use::Line(source.path.clone(), position.line));
                let (operator, function, switch) = (String::new(), None, Some(switch));
                mutants.push(Mutant { id, number, position, edit, operator, function, switch });
            }
        }
        Self { subjects, entrances }
    }
}

pub(super) struct Memory<'a> {
    memory: Mutex<mutate_memory::Memory<'a>>,
    entrances: BTreeMap<Number, Use>,
}

impl<'a> Memory<'a> {
    /// `build` tells how the workspace at `root` is built. `subjects` are those that were marked.
    pub(super) fn recall(
        sandbox: &'a Sandbox,
        (root, build): (&Utf8Path, &str),
        subjects: &[Subject],
        Marked { mut entrances, .. }: Marked,
        standings: &BTreeMap<Number, Standing>,
    ) -> Result<Self, Blocked> {
        let has_switch = |number| standings.get(&number) == Some(&Standing::Switched);
        entrances.retain(|number, _| has_switch(*number));
        let text = |name| sandbox.checkout().text(&root.join(name));
        let files = Vec::from_iter(SETTINGS.iter().map(text));
        let session = Session {
            settings: format!("{build} {files:?}"),
            variables: VARIABLES,
            cut: &Pieces::of_each,
            subjects,
            has_switch: &has_switch,
            boot: &[],
            watched: Some(&Vec::from_iter(entrances.values().cloned())),
            is_foreign: &|_| false,
        };
        let memory = Mutex::new(mutate_memory::Memory::recall(sandbox, &session)?);
        Ok(Self { memory, entrances })
    }

    pub(super) fn mark(&self, tests: &mut [Test]) {
        lock(&self.memory).mark(tests);
    }

    /// Also takes the functions' switches out of the observation.
    pub(super) fn learn(&self, trial: &Trial<'_>, seen: &mut Observation) {
        if !trial.trace {
            return lock(&self.memory).learn_results(trial, seen);
        }
        let mut entered = BTreeSet::new();
        for switches in seen.runs.iter_mut().map(|run| &mut run.reach).chain([&mut seen.persistent])
        {
            entered.extend(switches.iter().filter(|it| self.entrances.contains_key(it)).copied());
            switches.retain(|it| !self.entrances.contains_key(it));
        }
        // Reach is known for a process, so it is a test's own only if it ran alone or reached nothing.
        lock(&self.memory).learn_reach(trial, seen, |run| {
            let uses = entered.iter().map(|it| &self.entrances[it]).collect();
            (trial.tests.len() == 1 || run.reach.is_empty())
                .then_some(Usage { uses, is_opaque: false })
        });
    }
}
