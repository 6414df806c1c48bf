//! How a language keeps a test command away from the user's data.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Notice, Worker};
use mutate_sandbox::{Command, Finished, WorkerDir};

/// What a test command is about to run on.
pub struct CommandRun<'a> {
    /// The worker's copy of the checkout.
    pub root: &'a Utf8Path,
    /// Those that may differ from the checkout's.
    pub files: Vec<&'a Utf8PathBuf>,
    /// They hold a mutant.
    pub is_edited: bool,
}

/// `()` is the guard of a language that has none.
pub trait Guard: Sync {
    /// What it keeps in each copy, where nothing is copied or restored.
    fn own_paths(&self) -> Vec<Utf8PathBuf> {
        Vec::new()
    }

    /// Called before each run. A copy keeps its `worker_dir` from one run to the next.
    fn amend(
        &self,
        command: Command,
        _run: &CommandRun<'_>,
        _worker_dir: &mut WorkerDir<'_>,
    ) -> Result<Command, Blocked> {
        Ok(command)
    }

    /// Has `attempt` run the command. It may do so again, or in another worker first.
    fn run(
        &self,
        worker: Worker,
        attempt: &dyn Fn(Worker) -> Result<Finished, Blocked>,
    ) -> Result<Finished, Blocked> {
        attempt(worker)
    }

    /// As [`mutate_core::Runner::shared_state`].
    fn shared_state(&self) -> Option<String> {
        None
    }

    fn notices(&self) -> Vec<Notice> {
        Vec::new()
    }
}

impl Guard for () {}
