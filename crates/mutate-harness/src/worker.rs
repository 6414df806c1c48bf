//! A worker's life cycle. From one program to the next it keeps a copy of the checkout, with a
//! folder for the harness in it, and for each suite a worker dir in which that suite's server runs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Limits, Worker};
use mutate_sandbox::{Command, Sandbox, TreeCopy, WorkerDir};

use crate::files::{remove, write};
use crate::{Boot, Server, journal};

const STOP_TIME: Duration = Duration::from_secs(10);

/// What a language keeps for one suite of one worker, from one boot to the next.
pub trait SuiteState {
    /// Whether the suite has databases, which may need rewinding before a run.
    fn has_databases(&self) -> bool;
}

pub struct HarnessWorker<'a, S> {
    sandbox: &'a Sandbox,
    number: usize,
    copy: TreeCopy<'a>,
    folder: Utf8PathBuf,
    /// What tests may write without it being put back before the next run.
    untracked: Vec<Utf8PathBuf>,
    /// The id of the program that the copy holds.
    held: Option<usize>,
    suites: BTreeMap<String, Suite<'a, S>>,
}

struct Suite<'a, S> {
    worker_dir: WorkerDir<'a>,
    state: S,
    server: Option<Server>,
}

impl<'a, S: SuiteState> HarnessWorker<'a, S> {
    /// `name` names the copy. `folder` and `untracked` are paths in it.
    pub fn new(
        sandbox: &'a Sandbox,
        worker: Worker,
        name: &str,
        folder: &str,
        untracked: Vec<Utf8PathBuf>,
    ) -> Result<Self, Blocked> {
        let copy = sandbox.copy(name, &[&untracked[..], &[folder.into()]].concat())?;
        let (number, folder) = (worker.number, copy.root().join(folder));
        Ok(Self { sandbox, number, copy, folder, untracked, held: None, suites: BTreeMap::new() })
    }

    pub fn root(&self) -> &Utf8Path {
        self.copy.root()
    }

    pub fn is_untracked(&self, path: &Utf8Path) -> bool {
        self.untracked.iter().any(|it| it == path)
    }

    /// No suite has been booted in this copy since it was made or renewed.
    pub fn is_unused(&self) -> bool {
        self.suites.is_empty()
    }

    /// Has the copy hold the program with this id, unless it does. `files` gives the program's files,
    /// given the harness's folder, and `prepare` writes whatever else the harness needs.
    pub fn hold(
        &mut self,
        worker: Worker,
        (id, dir): (usize, &Utf8Path),
        files: impl FnOnce(&Utf8Path) -> BTreeMap<Utf8PathBuf, Vec<u8>>,
        prepare: impl FnOnce(&Self) -> Result<(), Blocked>,
    ) -> Result<(), Blocked> {
        let needs_renewal = self.copy.needs_renewal(worker);
        if self.held == Some(id) && !needs_renewal {
            return Ok(());
        }
        self.stop()?;
        if needs_renewal {
            self.suites.clear();
            // The caches in the harness's folder stay: they hold no edited file, or check its text.
            self.untracked.iter().try_for_each(|path| remove(&self.root().join(path)))?;
        }
        self.copy.load(worker, [], dir, files(&self.folder))?;
        prepare(self)?;
        self.held = Some(id);
        Ok(())
    }

    /// Starts a suite's server, with its switches traced if `is_traced`. `set_up` is called the first time.
    pub fn boot(
        &mut self,
        name: &str,
        (is_traced, limits): (bool, Limits),
        set_up: impl FnOnce(&mut WorkerDir<'a>) -> Result<S, Blocked>,
        command: impl FnOnce(&S) -> Command,
    ) -> Result<Boot, Blocked> {
        let suite = match self.suites.entry(name.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut worker_dir = self.sandbox.worker_dir(self.number)?;
                let state = set_up(&mut worker_dir)?;
                entry.insert(Suite { worker_dir, state, server: None })
            }
        };
        write(&self.folder.join("setting"), if is_traced { "trace" } else { "off" })?;
        write(&self.folder.join("journal"), "")?;
        let answer = suite.worker_dir.start(&command(&suite.state), limits)?;
        let boot = Boot { answer, events: journal::take(&self.folder)? };
        let server = Server::new(&boot.events, boot.answer.usage, suite.state.has_databases());
        suite.server = boot.succeeded().then_some(server);
        self.copy.mark()?;
        Ok(boot)
    }

    /// What it takes to talk to a suite's server, and the harness's folder. None if it is not booted.
    pub fn booted(&mut self, name: &str) -> Option<(&mut Server, &mut WorkerDir<'a>, &Utf8Path)> {
        let Suite { worker_dir, server, .. } = self.suites.get_mut(name)?;
        Some((server.as_mut().filter(|server| !server.gone)?, worker_dir, &self.folder))
    }

    /// Whether a library that the tests load has a class or a method of this name, or may have.
    pub fn is_foreign(&mut self, name: &str) -> bool {
        self.suites.values_mut().any(|Suite { worker_dir, server, .. }| {
            server.as_ref().is_none_or(|server| server.is_foreign(worker_dir, name))
        })
    }

    /// Undoes what tests wrote into the copy, and says whether there was anything.
    pub fn restore(&mut self) -> Result<bool, Blocked> {
        Ok(self.held.is_some() && !self.copy.restore()?.is_empty())
    }

    /// Ends the servers, and keeps their databases.
    pub fn stop(&mut self) -> Result<(), Blocked> {
        for suite in self.suites.values_mut() {
            if suite.server.take().is_some_and(|server| !server.gone) {
                suite.worker_dir.ask("stop", Limits::time(STOP_TIME))?;
            }
        }
        Ok(())
    }
}
