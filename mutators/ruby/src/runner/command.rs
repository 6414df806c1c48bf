//! Gives the Ruby processes of a `test-command` the same copies of databases as the harness's.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Notice, Worker};
use mutate_external::{CommandRun, Guard};
use mutate_sandbox::{Command, Finished, Sandbox, WorkerDir};

use super::isolation::{FOLDER, Isolation};
use super::sharing::Sharing;
use super::{isolation, lock};

pub(super) struct CommandGuard<'a> {
    sandbox: &'a Sandbox,
    sharing: Sharing<'a>,
    /// By the root of each worker's copy.
    isolations: Mutex<BTreeMap<Utf8PathBuf, Isolation>>,
}

impl<'a> CommandGuard<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, dir: &Utf8Path) -> Result<Self, Blocked> {
        Ok(Self { sandbox, sharing: Sharing::new(sandbox, dir)?, isolations: Mutex::default() })
    }
}

impl Guard for CommandGuard<'_> {
    fn own_paths(&self) -> Vec<Utf8PathBuf> {
        vec![FOLDER.into()]
    }

    fn amend(
        &self,
        command: Command,
        run: &CommandRun<'_>,
        worker_dir: &mut WorkerDir<'_>,
    ) -> Result<Command, Blocked> {
        let mut isolations = lock(&self.isolations);
        let isolation = match isolations.entry(run.root.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                isolation::install(run.root, &self.sharing)?;
                mutate_harness::write(&run.root.join(FOLDER).join("setting"), "off")?;
                new.insert(Isolation::new(self.sandbox, run.root, "command", ("ruby", worker_dir))?)
            }
        };
        isolation::announce(run.root, run.files.iter().copied(), run.is_edited)?;
        isolation.discard_written_copies()?;
        let options = self.sandbox.policy().variable("RUBYOPT").unwrap_or_default();
        Ok(isolation.apply(self.sandbox, command, &Vec::from_iter(options.split_whitespace())))
    }

    fn run(
        &self,
        worker: Worker,
        attempt: &dyn Fn(Worker) -> Result<Finished, Blocked>,
    ) -> Result<Finished, Blocked> {
        self.sharing.guard(worker, attempt)
    }

    fn shared_state(&self) -> Option<String> {
        self.sharing.shared_state()
    }

    fn notices(&self) -> Vec<Notice> {
        self.sharing.notices()
    }
}
