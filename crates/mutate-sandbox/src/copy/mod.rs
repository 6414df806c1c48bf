//! Warm copies of the checkout.
//!
//! A [`survey`] of the checkout gives a [`plan`] of what a copy should hold, and [`sync`] makes
//! the copy so. A copy mirrors the checkout's whole absolute path, and plans name paths as they
//! are outside it.

mod clock;
mod git;
mod manifest;
mod parallel;
mod plan;
mod snapshot;
mod state;
mod survey;
mod sync;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Worker};

pub(crate) use self::git::git_folders;
use self::plan::Plan;
use self::state::State;
use crate::{Sandbox, locked};

/// A sandbox's copies. Their state lasts for the run, however often each is opened.
pub(crate) struct TreeCopies {
    checkout: Utf8PathBuf,
    /// One for each set of `own` paths.
    plans: Mutex<HashMap<Vec<Utf8PathBuf>, Arc<Plan>>>,
    states: Mutex<HashMap<String, Arc<Mutex<State>>>>,
}

impl TreeCopies {
    pub(crate) fn new(checkout: Utf8PathBuf) -> Self {
        Self { checkout, plans: Mutex::default(), states: Mutex::default() }
    }

    pub(crate) fn open<'a>(
        &self,
        sandbox: &'a Sandbox,
        name: &str,
        own: &[Utf8PathBuf],
    ) -> Result<TreeCopy<'a>, Blocked> {
        let survey =
            || Arc::new(survey::survey(&self.checkout, sandbox.checkout(), own, &sandbox.cache));
        let plan = locked(&self.plans).entry(own.to_vec()).or_insert_with(survey).clone();
        let original = Arc::clone(&sandbox.checkout().original);
        let new =
            || Arc::new(Mutex::new(State::new(&sandbox.cache, name, &self.checkout, original)));
        let state = locked(&self.states).entry(name.to_owned()).or_insert_with(new).clone();
        let root = locked(&state).adopt(plan)?;
        Ok(TreeCopy { sandbox, root, state })
    }

    pub(crate) fn close(&self) {
        locked(&self.states).values().for_each(|state| locked(state).close());
    }
}

/// A warm copy of the checkout. Paths that lead out of it find what they find from the checkout.
pub struct TreeCopy<'a> {
    sandbox: &'a Sandbox,
    root: Utf8PathBuf,
    state: Arc<Mutex<State>>,
}

impl TreeCopy<'_> {
    /// Dates written files by the clock, where they would get a whole second of their own, which
    /// may lie ahead. For a build tool that compares exact times, as Cargo does: to it, a file from
    /// the future is always out of date.
    pub fn with_exact_times(self) -> Self {
        locked(&self.state).exact_times = true;
        self
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The folder around its mirror of the file system, where tools that search upwards look last.
    pub fn surroundings(&self) -> Utf8PathBuf {
        locked(&self.state).folder()
    }

    /// Whether [`TreeCopy::load`] will discard what it holds.
    pub fn needs_renewal(&self, worker: Worker) -> bool {
        worker.epoch != 0 && worker.epoch != locked(&self.state).epoch
    }

    /// The life cycle that every runner shares. It renews the copy if `worker` asks for that, and
    /// has `files` take the place of their namesakes. Before that, the `setup` of this worker and
    /// of `others` runs in `dir`, on unmutated source, so that no mutant breaks it or lingers in it.
    pub fn load(
        &self,
        worker: Worker,
        others: impl IntoIterator<Item = usize>,
        dir: &Utf8Path,
        files: BTreeMap<Utf8PathBuf, Vec<u8>>,
    ) -> Result<(), Blocked> {
        if self.needs_renewal(worker) {
            self.renew()?;
        }
        locked(&self.state).epoch = worker.epoch;
        let mut numbers = [worker.number].into_iter().chain(others);
        numbers.try_for_each(|number| self.sandbox.set_up(number, self, dir))?;
        self.hold(files)
    }

    /// Makes it the checkout with `files` in place of their namesakes. A file that is already
    /// right keeps its modification time; one that is written gets a whole second that its path
    /// has not had, and is newer than anything built from it.
    pub fn hold(&self, files: BTreeMap<Utf8PathBuf, Vec<u8>>) -> Result<(), Blocked> {
        self.sandbox.check_deadline()?;
        locked(&self.state).hold(files)
    }

    /// Undoes what processes wrote since the last `hold`, and names those paths.
    pub fn restore(&self) -> Result<Vec<Utf8PathBuf>, Blocked> {
        locked(&self.state).restore()
    }

    /// Makes what processes have written so far part of what `restore` and `hold` go back to, for
    /// this run. A large new folder is left alone from now on.
    pub fn settle(&self) -> Result<(), Blocked> {
        locked(&self.state).settle()
    }

    /// As [`TreeCopy::settle`], but only until the next `hold`.
    pub fn mark(&self) -> Result<(), Blocked> {
        locked(&self.state).mark()
    }

    /// Makes the next `hold` trust nothing: it compares every byte, and drops what was settled.
    pub fn renew(&self) -> Result<(), Blocked> {
        locked(&self.state).renew()
    }

    pub(crate) fn renewals(&self) -> u64 {
        locked(&self.state).renewals
    }
}
