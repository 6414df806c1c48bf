//! Running commands under limits, through a supervisor.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Limits};

use crate::confinement::SignalGuard;
use crate::disk::failed;
use crate::link::Link;
use crate::protocol::{Bounds, Leftovers, Request, Settings};
use crate::{Answer, Command, Exit, Finished, SUPERVISE, Sandbox, disk, locked, platform};

/// With less free than this, any failure may be the disk's.
const NO_ROOM: u64 = 1 << 20;
/// With less free than this, a complaint about space is believed: a tool removes what it could
/// not finish, so the disk is no longer quite full.
const LITTLE_ROOM: u64 = 1 << 30;

/// A confined supervisor process that runs one thing at a time. Whatever that leaves behind is
/// ended with it, and everything is ended when the worker dir is dropped or `mutate` dies.
/// All its processes start in the session whose id is [`WorkerDir::session`].
pub struct WorkerDir<'a> {
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) link: Link,
    pub(crate) temporary: Utf8PathBuf,
}

impl WorkerDir<'_> {
    pub fn session(&self) -> u32 {
        self.link.session
    }

    /// Runs a command with no standard input, on an emptied temporary folder. A live server is
    /// left alone, and so are its temporary files.
    pub fn run(&mut self, command: &Command, limits: Limits) -> Result<Finished, Blocked> {
        self.finish(&Request::Run(command.clone(), self.bounds(limits)?, Leftovers::Killed))
    }

    /// Starts the worker dir's one server, in place of any other, and waits for its first line. Its
    /// standard input is a socket, on which it reads and writes lines.
    pub fn start(&mut self, command: &Command, limits: Limits) -> Result<Answer, Blocked> {
        self.answer(&Request::Start(command.clone(), self.bounds(limits)?))
    }

    /// Sends the server a line and waits for one. The limits bind the processes that it forks
    /// meanwhile: past a limit they are killed, and the server may still reply. None of them
    /// outlives the reply.
    pub fn ask(&mut self, line: &str, limits: Limits) -> Result<Answer, Blocked> {
        self.answer(&Request::Ask(line.to_owned(), self.bounds(limits)?, Leftovers::Killed))
    }

    /// As [`WorkerDir::ask`], but the forks that are alive at the reply become part of the server.
    pub fn ask_and_keep(&mut self, line: &str, limits: Limits) -> Result<Answer, Blocked> {
        self.answer(&Request::Ask(line.to_owned(), self.bounds(limits)?, Leftovers::Kept))
    }

    /// Has the supervisor run `command` when the worker dir closes, even if `mutate` was killed.
    pub fn on_close(&mut self, command: &Command) -> Result<(), Blocked> {
        let limits = Limits::time(self.sandbox.policy().build_time);
        let bounds = Bounds { limits, budget: None, reaches_daemons: true };
        self.link.call(&Request::OnClose(command.clone(), bounds))
    }

    /// Runs a command whose daemons stay until the worker dir closes. If it fails, the message
    /// says to check `hint`.
    pub fn set_up(&mut self, command: &Command, hint: &str) -> Result<(), Blocked> {
        let bounds = self.bounds(Limits::time(self.sandbox.policy().build_time))?;
        let bounds = Bounds { reaches_daemons: true, ..bounds };
        let finished = self.finish(&Request::Run(command.clone(), bounds, Leftovers::Kept))?;
        self.sandbox.has_daemons.fetch_or(self.link.call(&Request::HasDaemons)?, Relaxed);
        check_setup(command, finished, hint)
    }

    fn bounds(&self, limits: Limits) -> Result<Bounds, Blocked> {
        let left = |end: Instant| end.checked_duration_since(Instant::now());
        let budget =
            self.sandbox.policy().deadline.map(|end| left(end).ok_or(Blocked::BudgetSpent));
        let reaches_daemons = self.sandbox.has_daemons.load(Relaxed);
        Ok(Bounds { limits, budget: budget.transpose()?, reaches_daemons })
    }

    fn finish(&mut self, request: &Request) -> Result<Finished, Blocked> {
        let finished: Finished = self.link.call(request)?;
        if finished.exit != Exit::Code(0) {
            self.check_room(&finished.output)?;
        }
        Ok(finished)
    }

    fn answer(&mut self, request: &Request) -> Result<Answer, Blocked> {
        let answer: Answer = self.link.call(request)?;
        self.check_room(&answer.output)?;
        Ok(answer)
    }

    /// A failure on a full disk says nothing about the code.
    fn check_room(&self, output: &str) -> Result<(), Blocked> {
        let needed = if disk::tells_of_a_full_disk(output) { LITTLE_ROOM } else { NO_ROOM };
        let cache = &self.sandbox.cache;
        let mut folders = [&cache.kept, &cache.copies, &self.temporary].into_iter();
        let full =
            folders.find(|folder| disk::free_bytes(folder).is_some_and(|free| free < needed));
        full.map_or(Ok(()), |folder| Err(disk::full(folder)))
    }
}

fn check_setup(
    setup: &Command,
    Finished { exit, output, .. }: Finished,
    hint: &str,
) -> Result<(), Blocked> {
    let what = match exit {
        Exit::Code(0) => return Ok(()),
        Exit::Code(code) => format!("exited with {code}"),
        Exit::Signal(signal) => format!("was killed by signal {signal}"),
        Exit::Exceeded(_) => "ran past `build-time` under `[limits]`".to_owned(),
        Exit::NotStarted(reason) => format!("could not start ({reason})"),
    };
    Err(Blocked::Environment {
        problem: format!("the setup command `{}` {what}", setup.argv.join(" ")),
        fix: format!("Check {hint}.\n{output}"),
    })
}

/// A git hook sets these, and they would lead git in a copy to the user's repository.
const GIT_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

impl Sandbox {
    /// A new worker dir, whose commands see `MUTATE_WORKER={worker}`, the policy's `env`, and a
    /// temporary folder of their own.
    pub fn worker_dir(&self, worker: usize) -> Result<WorkerDir<'_>, Blocked> {
        self.check_deadline()?;
        let temporary = self.new_temporary()?;
        let mut confinement = self.confinement.as_ref().ok().map(|(rules, _)| rules.clone());
        confinement.iter_mut().for_each(|rules| rules.open.push(temporary.clone()));

        let has_daemons = !self.policy.setup.is_empty() && self.has_daemons.load(Ordering::Relaxed);
        let signals =
            self.signals.ok().filter(|it| !(*it == SignalGuard::SandboxExec && has_daemons));
        let (env, refusals) = (self.loader_variables(), self.refusals.clone());
        let settings = Settings { temporary, confinement, signals, env, refusals };

        let mut launcher = platform::launcher(&self.supervisor, &settings);
        launcher.arg(SUPERVISE).current_dir("/");
        for name in GIT_VARIABLES {
            launcher.env_remove(name);
        }
        launcher
            .env("GIT_CEILING_DIRECTORIES", &self.cache.copies)
            .envs(["TMPDIR", "MUTATE_TMPDIR"].map(|name| (name, &settings.temporary)));
        launcher.envs(&self.policy.env).env("MUTATE_WORKER", worker.to_string());

        let asleep = Arc::clone(locked(&self.asleep).entry(worker).or_default());
        let link = Link::open(launcher, &self.lock, &settings, asleep)
            .map_err(|error| Blocked::io("start a process to supervise the tests", error))?;
        Ok(WorkerDir { sandbox: self, link, temporary: settings.temporary })
    }

    /// The variables of macOS's dynamic loader. The system drops them as it starts one of its own
    /// programs, such as `sandbox-exec`.
    fn loader_variables(&self) -> BTreeMap<String, String> {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let names = names.chain(self.policy.env.keys().cloned());
        let names = names.filter(|name| name.starts_with("DYLD_"));
        names.filter_map(|name| Some((name.clone(), self.policy.variable(&name)?))).collect()
    }

    fn new_temporary(&self) -> Result<Utf8PathBuf, Blocked> {
        let pattern = &self.cache.temporary;
        let (parent, prefix) = (pattern.parent().unwrap_or(pattern), pattern.file_name());
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix.unwrap_or_default()).permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent).map_err(failed("create a folder in", parent))?;
        Ok(folder.keep().to_string_lossy().into_owned().into())
    }
}
