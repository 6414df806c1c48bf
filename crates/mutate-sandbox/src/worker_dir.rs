//! Running commands under limits, through a supervisor.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Limits};

use crate::link::Link;
use crate::protocol::{Bounds, Leftovers, Request};
use crate::{Answer, Command, Exit, Finished, Sandbox, disk};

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
        self.answer(&Request::Ask(line.to_owned(), self.bounds(limits)?, Leftovers::Spared))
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
        let finished = self.finish(&Request::Run(command.clone(), bounds, Leftovers::Spared))?;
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
