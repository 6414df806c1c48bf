//! A warm copy of the checkout, and the setup that runs in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Worker};

use crate::copy::State;
use crate::{Command, Policy, Sandbox, locked};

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

impl Sandbox {
    /// The copy called `name`, at a stable path. It is usable after its first [`TreeCopy::hold`].
    /// `own` are paths in it, from its root, that are neither copied nor restored.
    pub fn copy(&self, name: &str, own: &[Utf8PathBuf]) -> Result<TreeCopy<'_>, Blocked> {
        let (root, state) = self.copies.open(
            self.checkout(),
            &self.cache,
            &format!("{}{name}", self.prefix),
            own,
        )?;
        Ok(TreeCopy { sandbox: self, root, state })
    }

    /// Runs the policy's `setup` in `dir` of `copy`, unless this worker has had it there, and
    /// keeps what it wrote from being undone. `teardown` follows when the sandbox closes, or before
    /// the setup is run again for a renewed copy.
    pub fn set_up(
        &self,
        worker: usize,
        copy: &TreeCopy<'_>,
        dir: &Utf8Path,
    ) -> Result<(), Blocked> {
        let Policy { setup, teardown, .. } = &self.policy;
        if setup.is_empty() && teardown.is_empty() {
            return Ok(());
        }
        let dir = copy.root().join(dir);
        let slot = locked(&self.setups).entry((worker, dir.clone())).or_default().clone();
        let mut slot = locked(&slot);
        if slot.as_ref().is_some_and(|(renewals, _)| *renewals == copy.renewals()) {
            return Ok(());
        }
        *slot = None;

        copy.hold(BTreeMap::new())?;
        let mut worker_dir = self.worker_dir(worker)?;
        if !teardown.is_empty() {
            worker_dir.on_close(&Command::new(teardown, &dir))?;
        }
        if !setup.is_empty() {
            let hint = "`setup` under `[sandbox]` in mutate.toml";
            worker_dir.set_up(&Command::new(setup, &dir), hint)?;
            copy.settle()?;
        }
        *slot = Some((copy.renewals(), worker_dir.link));
        Ok(())
    }
}
