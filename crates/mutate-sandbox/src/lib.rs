//! Copies of the checkout, and child processes under limits. Knows nothing of mutants or tests.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]
#![allow(unused_variables, clippy::todo)]

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Limit, Limits, Usage};

/// The hidden first argument with which the `mutate` binary calls [`supervise`].
pub const SUPERVISE: &str = "__supervise";

/// The body of a [`Cell`]'s supervisor process.
pub fn supervise() -> std::process::ExitCode {
    todo!()
}

/// Ends every process that this one started, and waits for that. For a signal-handling thread.
pub fn shut_down() {
    todo!()
}

/// Replaces `path` in one step, so that no reader sees half of it.
pub fn write_atomically(path: &Utf8Path, bytes: &[u8]) -> Result<(), Blocked> {
    todo!()
}

/// Runs a trusted tool with `input` on its standard input, outside any sandbox, and keeps its
/// standard output apart. It is stopped past `time`, or past `most_bytes` of standard output.
pub fn converse(
    command: &Command,
    input: &[u8],
    time: Duration,
    most_bytes: u64,
) -> Result<Reply, Blocked> {
    todo!()
}

pub struct Reply {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// One checkout's part of the cache folder.
pub struct Cache;

impl Cache {
    /// Under `MUTATE_CACHE_DIR`, or the user's cache folder. Takes no lock.
    pub fn of(checkout: &Utf8Path) -> Result<Self, Blocked> {
        todo!()
    }
    /// A private folder, made on demand, for small files: hints, and the last report.
    pub fn notes(&self) -> Result<Utf8PathBuf, Blocked> {
        todo!()
    }
    /// Removes this checkout's sandboxes and notes, and says how many bytes that freed.
    pub fn clean(&self, on_wait: &dyn Fn()) -> Result<u64, Blocked> {
        todo!()
    }
}

/// What a replica is a copy of.
pub struct Origin {
    pub root: Utf8PathBuf,
    /// The files that git tracks or would track. Whatever else is under `root` is ignored by git.
    pub files: Vec<Utf8PathBuf>,
    /// Contents that take the place of what is on disk.
    pub overlay: BTreeMap<Utf8PathBuf, Vec<u8>>,
    /// Files on disk to leave out.
    pub hidden: Vec<Utf8PathBuf>,
}

/// The user's `[sandbox]` settings, and the run's.
pub struct Policy {
    pub confine: bool,
    pub writable: Vec<Utf8PathBuf>,
    pub env: BTreeMap<String, String>,
    pub setup: Vec<String>,
    pub teardown: Vec<String>,
    /// The size of the whole cache folder, in bytes.
    pub cache_limit: u64,
    /// For one build, boot or setup command.
    pub build_time: Duration,
    pub jobs: usize,
    /// Once past, running processes are stopped and every call gives [`Blocked::BudgetSpent`].
    pub deadline: Option<Instant>,
}

/// A checkout's sandboxes, held by one run at a time. Dropping it ends every process.
pub struct Site;

impl Site {
    /// Calls `on_wait` once if another run holds them, and waits.
    pub fn open(
        cache: &Cache,
        origin: Origin,
        policy: Policy,
        on_wait: &dyn Fn(),
    ) -> Result<Self, Blocked> {
        todo!()
    }
    pub fn origin(&self) -> &Origin {
        todo!()
    }
    pub fn policy(&self) -> &Policy {
        todo!()
    }
    /// What confinement is in force, in a few words.
    pub fn confinement(&self) -> String {
        todo!()
    }
    /// A writable folder that outlives the run, for build products. Its path is stable.
    pub fn store(&self, name: &str) -> Result<Utf8PathBuf, Blocked> {
        todo!()
    }
    /// The copy called `name`, at a stable path. It is usable after its first [`Replica::hold`].
    /// `own` are paths in it, from its root, that are neither copied nor restored.
    pub fn replica(&self, name: &str, own: &[Utf8PathBuf]) -> Result<Replica<'_>, Blocked> {
        todo!()
    }
    /// A new cell, whose commands see `MUTATE_WORKER={worker}`, the policy's `env`, and a
    /// temporary folder of their own.
    pub fn cell(&self, worker: usize) -> Result<Cell<'_>, Blocked> {
        todo!()
    }
    /// Runs the policy's `setup` in `dir` of `replica`, unless this worker has had it there, and
    /// keeps what it wrote from being undone. `teardown` follows when the site closes.
    pub fn set_up(
        &self,
        worker: usize,
        replica: &Replica<'_>,
        dir: &Utf8Path,
    ) -> Result<(), Blocked> {
        todo!()
    }
}

/// A warm copy of the checkout. Paths that lead out of it find what they find from the checkout.
pub struct Replica<'a>(&'a Site);

impl Replica<'_> {
    pub fn root(&self) -> &Utf8Path {
        todo!()
    }
    /// Makes it the checkout with `files` in place of their namesakes. A file that is already
    /// right keeps its modification time; one that is written gets a whole second that its path
    /// has not had, and is newer than anything built from it.
    pub fn hold(&self, files: BTreeMap<Utf8PathBuf, Vec<u8>>) -> Result<(), Blocked> {
        todo!()
    }
    /// Undoes what processes wrote since the last `hold`, and names those paths.
    pub fn restore(&self) -> Result<Vec<Utf8PathBuf>, Blocked> {
        todo!()
    }
    /// Makes `restore` and `hold` keep what processes have written so far, for this run.
    pub fn settle(&self) -> Result<(), Blocked> {
        todo!()
    }
    /// Makes the next `hold` trust nothing: it compares every byte, and drops what was settled.
    pub fn renew(&self) -> Result<(), Blocked> {
        todo!()
    }
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Command {
    /// The program and its arguments.
    pub argv: Vec<String>,
    pub dir: Utf8PathBuf,
    /// Changes to the cell's environment. None removes a variable.
    pub env: BTreeMap<String, Option<String>>,
    /// A file that gets all of standard output, which is then not in [`Finished::output`].
    pub stdout: Option<Utf8PathBuf>,
}

impl Command {
    pub fn new(
        argv: impl IntoIterator<Item = impl Into<String>>,
        dir: impl Into<Utf8PathBuf>,
    ) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            dir: dir.into(),
            ..Self::default()
        }
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), Some(value.into()));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Exceeded(Limit),
    /// With the system's reason.
    NotStarted(String),
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Finished {
    pub exit: Exit,
    pub usage: Usage,
    /// The first and last 16 KiB of standard output and error together.
    pub output: String,
}

/// What a server did with one request.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// Its reply. None when it died or was stopped; it is then gone.
    pub line: Option<String>,
    pub exceeded: Option<Limit>,
    pub usage: Usage,
    /// As [`Finished::output`], since the last answer.
    pub output: String,
}

/// A confined supervisor process that runs one thing at a time. Whatever that leaves behind is
/// ended with it, and everything is ended when the cell is dropped or `mutate` dies.
/// All its processes are in the session whose id is [`Cell::session`].
pub struct Cell<'a>(&'a Site);

impl Cell<'_> {
    pub fn session(&self) -> u32 {
        todo!()
    }
    /// Runs a command with no standard input, on an emptied temporary folder.
    pub fn run(&mut self, command: &Command, limits: Limits) -> Result<Finished, Blocked> {
        todo!()
    }
    /// Starts the cell's one server, in place of any other, and waits for its first line. Its
    /// standard input is a socket, on which it reads and writes lines.
    pub fn start(&mut self, command: &Command, limits: Limits) -> Result<Answer, Blocked> {
        todo!()
    }
    /// Sends the server a line and waits for one. The limits bind the processes that it forks
    /// meanwhile: past a limit they are killed, and the server may still reply.
    pub fn ask(&mut self, line: &str, limits: Limits) -> Result<Answer, Blocked> {
        todo!()
    }
    /// Has the supervisor run `command` when the cell closes, even if `mutate` was killed.
    pub fn on_close(&mut self, command: &Command) -> Result<(), Blocked> {
        todo!()
    }
}
