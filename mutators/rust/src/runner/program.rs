//! One program in a build dir, whose suites are compiled on demand.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;
use mutate_core::{
    Blocked, Edit, Limits, Mutant, Number, Refusal, Source, Standing, Subject, Test, Worker,
};
use mutate_sandbox::{Command, Exit, Finished};

use super::build_dir::BuildDir;
use super::callback::Launch;
use super::cargo::Cargo;
use super::catalogue::{Catalogue, Entry, Ready, qualify};
use super::faults::too_slow;
use super::memory::{Marked, Memory};
use super::messages::Messages;
use super::reuse::Renumbering;
use super::wrapper::Wanted;
use super::{doctests, lock, weaving};
use crate::syntax::PROBE;

/// An edit that this many suites have missed is likely to need them all, and Cargo can compile
/// those side by side.
const SUITES_ONE_BY_ONE: usize = 2;

pub(super) struct Built<'a, 'sandbox> {
    pub(super) cargo: &'a Cargo<'sandbox>,
    pub(super) build_dir: Arc<BuildDir<'sandbox>>,
    /// The number of the worker whose worker dir compiles.
    pub(super) worker: usize,
    /// The mutants whose switches can watch a comparison.
    pub(super) probed: BTreeSet<Number>,
    pub(super) standings: BTreeMap<Number, Standing>,
    pub(super) renumbering: Option<Renumbering>,
    /// The files that differ from the checkout, in a program that is not woven.
    pub(super) edited: Option<Vec<Utf8PathBuf>>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) wanted: Vec<Utf8PathBuf>,
    pub(super) ready: HashMap<String, Arc<Ready>>,
    /// By suite: its tests in this program, where the edit may have changed which there are.
    pub(super) listed: HashMap<String, Arc<Vec<Test>>>,
}

impl<'a, 'sandbox> Built<'a, 'sandbox> {
    pub(super) fn woven(
        cargo: &'a Cargo<'sandbox>,
        build_dir: Arc<BuildDir<'sandbox>>,
        worker: Worker,
        subjects: &[Subject],
    ) -> Result<Self, Refusal> {
        let marked = Marked::of(subjects, &cargo.watched);
        let weaving = weaving::build(cargo, &build_dir, worker, &marked.subjects)?;
        let (standings, renumbering) = (weaving.standings, weaving.renumbering);
        if cargo.memory.get().is_none() && standings.values().any(|it| *it == Standing::Switched) {
            let build =
                format!("{:?}", (&cargo.name, &cargo.selection().test, &cargo.toolchain.target));
            let memory = Memory::recall(
                cargo.sandbox,
                (&cargo.workspace.root, &build),
                subjects,
                marked,
                &standings,
            )?;
            cargo.memory.get_or_init(|| memory);
        }
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let watches = |it: &&Mutant| it.switch.as_ref().is_some_and(|it| it.then.contains(PROBE));
        let probed = mutants.filter(watches).map(|mutant| mutant.number).collect();
        let (worker, state) = (worker.number, Mutex::default());
        let built =
            Self { cargo, build_dir, worker, probed, standings, renumbering, edited: None, state };
        if let Some(first) = cargo.catalogue.get().filter(|_| weaving.messages.rebuilt.is_empty()) {
            let kept =
                first.suites.iter().map(|suite| (suite.name.clone(), Arc::clone(&suite.ready)));
            lock(&built.state).ready.extend(kept);
        }
        built.take_stock(weaving.messages, weaving.run_by_builds, weaving.limits)?;
        Ok(built)
    }

    /// Compiles the libraries and binaries. Tests wait for [`Build::prepare`], unless the woven
    /// program was refused and so there is no catalogue yet.
    pub(super) fn edited(
        cargo: &'a Cargo<'sandbox>,
        build_dir: Arc<BuildDir<'sandbox>>,
        worker: Worker,
        edits: &[(&Source, &Edit)],
    ) -> Result<Self, Refusal> {
        let texts = edits.iter().map(|(file, edit)| (file.path.clone(), edit.apply(file.bytes())));
        build_dir.copy.load(worker, [], &cargo.workspace.root, texts.collect())?;
        let edited = Some(edits.iter().map(|(file, _)| file.path.clone()).collect());
        let (probed, standings, renumbering, state) = Default::default();
        let built = Self {
            cargo,
            build_dir,
            worker: worker.number,
            probed,
            standings,
            renumbering,
            edited,
            state,
        };
        let messages = built.compile(&cargo.catalogue.get().map(|_| Vec::new()))?;
        built.build_dir.copy.settle()?;
        built.take_stock(
            messages,
            BTreeMap::new(),
            Limits::time(cargo.sandbox.policy().build_time),
        )?;
        Ok(built)
    }

    /// Notes the suites of this program's first build. The runner's first also lists their tests.
    fn take_stock(
        &self,
        messages: Messages,
        run_by_builds: BTreeMap<Utf8PathBuf, Vec<Utf8PathBuf>>,
        limits: Limits,
    ) -> Result<(), Refusal> {
        let slow_constants = messages.slow_constant.is_some();
        let is_first = self.cargo.catalogue.get().is_none();
        if is_first {
            self.check_launches(&messages)?;
        }
        let mut suites = self.register(messages, &mut lock(&self.state));
        if is_first {
            for suite in &mut suites {
                suite.parts = self.parts(&suite.ready)?;
                suite.tests = self.list(suite)?;
            }
            qualify(&mut suites);
            let unmerged =
                AtomicBool::new(self.cargo.toolchain.release() < doctests::MERGING_RELEASE);
            let catalogue = Catalogue { suites, run_by_builds, limits, slow_constants, unmerged };
            self.cargo.catalogue.get_or_init(|| catalogue);
            self.check_filters()?;
        }
        Ok(())
    }

    pub(super) fn catalogue(&self) -> &Catalogue {
        self.cargo.catalogue.get().expect("the first build that succeeds makes it")
    }

    pub(super) fn limits(&self) -> Limits {
        match (&self.edited, self.cargo.catalogue.get()) {
            (Some(files), Some(catalogue)) if !files.is_empty() => catalogue.limits,
            _ => Limits::time(self.cargo.sandbox.policy().build_time),
        }
    }

    fn compile(&self, wanted: &Wanted) -> Result<Messages, Refusal> {
        let (finished, messages) =
            self.cargo.call(&self.build_dir, self.worker, wanted, self.limits())?;
        match finished.exit {
            Exit::Code(0) => Ok(messages),
            _ => Err(self.refusal(finished, &messages)),
        }
    }

    /// Why an edited program did not build. Code that runs during a build can be valid itself, and
    /// break what it is run on: that is a test noticing it.
    fn refusal(&self, finished: Finished, messages: &Messages) -> Refusal {
        let output = messages.rendered_errors() + &finished.output;
        let edited = self.edited.as_deref().unwrap_or_default();
        if let Exit::Exceeded(limit) = finished.exit {
            return match edited {
                [] => too_slow(self.limits().time).into(),
                _ => {
                    let most = self.limits().describe(limit);
                    Refusal::BuildOverran(format!("a build went past its {limit} limit of {most}"))
                }
            };
        }
        if let Some(lint) = messages.slow_constant.clone().filter(|_| messages.errors.is_empty()) {
            return Refusal::Rejected(lint.rendered.unwrap_or(lint.message));
        }
        let roots = edited.iter().filter_map(|file| self.catalogue().run_by_builds.get(file));
        let roots: Vec<_> =
            roots.flatten().map(|root| self.build_dir.copy.root().join(root)).collect();
        let in_itself = messages.errors.iter().any(|(target, _)| roots.contains(&target.src_path));
        let about_code = messages.errors.iter().any(|(_, error)| !error.spans.is_empty())
            || output.contains("undefined");
        // A library that went missing says nothing about the edit.
        let about_code = about_code && !output.contains("E0463");
        if !roots.is_empty()
            && !in_itself
            && (about_code || output.contains("custom build command"))
        {
            Refusal::FailedToLoad(output)
        } else if about_code || edited.is_empty() {
            Refusal::Rejected(output)
        } else {
            Blocked::io("build a mutant", output).into()
        }
    }

    /// A suite, compiled if need be.
    pub(super) fn ready(&self, suite: &str) -> Result<Arc<Ready>, Refusal> {
        let mut state = lock(&self.state);
        if !state.ready.contains_key(suite) {
            let all = state.wanted.len() >= SUITES_ONE_BY_ONE;
            let entries = self.catalogue().suites.iter().filter(|entry| all || entry.name == suite);
            let roots = entries.filter_map(|entry| entry.root.as_ref());
            state.wanted.extend(roots.map(|root| self.build_dir.copy.root().join(root)));
            self.register(self.compile(&Some(state.wanted.clone()))?, &mut state);
        }
        let ready = state.ready.get(suite).cloned();
        Ok(ready.ok_or_else(|| Blocked::io(format!("run {suite}"), "Cargo did not build it"))?)
    }

    /// The tests that a suite has now, if the edited code runs during builds and so may write them.
    pub(super) fn relisted(&self, suite: &Entry) -> Result<Option<Arc<Vec<Test>>>, Refusal> {
        let mut edited = self.edited.iter().flatten();
        if !edited.any(|file| self.catalogue().run_by_builds.contains_key(file)) {
            return Ok(None);
        }
        let known = lock(&self.state).listed.get(&suite.name).cloned();
        let tests = known.map_or_else(|| self.list(suite).map(Arc::new), Ok)?;
        lock(&self.state).listed.insert(suite.name.clone(), Arc::clone(&tests));
        Ok(Some(tests))
    }

    /// The command for a test binary with these arguments.
    pub(super) fn command(&self, launch: &Launch, argv: Vec<String>) -> Command {
        self.cargo.command(&self.build_dir, launch, self.cargo.behind_runner(&self.build_dir, argv))
    }
}
