//! Starts a command or puts a request to the server, and watches it until it ends or is stopped.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use mutate_core::{Limit, Usage};
use rustix::process::{Pid, Signal, kill_process_group};

use super::events::Events;
use super::inheritance::{cap_file_size, file_size_cap};
use super::meter::Meter;
use super::server::Server;
use super::tree::Tree;
use crate::protocol::{self, Bounds, Halt, Leftovers, Reply, Settings};
use crate::{Answer, Command, Exit, Finished, disk, platform};

/// How long a server may take to reply once its request is past a limit.
const GRACE: Duration = Duration::from_secs(5);

/// Work that has neither ended nor reached its limit after this much wall-clock time is starved.
fn backstop(limit: Duration) -> Duration {
    limit.saturating_mul(50).saturating_add(Duration::from_secs(120))
}

/// One request in progress.
struct Watch {
    bounds: Bounds,
    start: Instant,
    meter: Meter,
}

enum Stop {
    Ended(Exit),
    Replied(String),
    Exceeded(Limit),
}

pub(super) struct Supervisor {
    /// The socket to `mutate`.
    control: File,
    events: Events,
    tree: Tree,
    server: Option<Server>,
    settings: Settings,
    cores: u32,
}

impl Supervisor {
    pub(super) fn new(control: File, settings: Settings) -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        let events = Events::new(control.try_clone()?)?;
        Ok(Self { control, events, tree: Tree::default(), server: None, settings, cores })
    }

    pub(super) fn has_daemons(&mut self) -> bool {
        self.tree.reap();
        !platform::descendants().is_empty()
    }

    /// False when it is time to close.
    pub(super) fn await_request(&mut self) -> bool {
        while let Ok(ready) = self.events.wait(None, None) {
            if ready.stop || ready.control {
                return !ready.stop;
            }
            // A daemon's teardown may be waiting for its id to go away.
            self.tree.reap();
        }
        false
    }

    pub(super) fn run(
        &mut self,
        command: &Command,
        bounds: Bounds,
        leftovers: Leftovers,
    ) -> Result<Finished, Halt> {
        let mut watch = self.begin(bounds);
        let outcome = match self.spawn(command, Stdio::null(), bounds) {
            Ok(pid) => {
                let outcome = self.follow(&mut watch, pid);
                if leftovers == Leftovers::Killed || !matches!(outcome, Ok(Stop::Ended(_))) {
                    let _ = kill_process_group(pid, Signal::KILL);
                    self.tree.kill_newcomers();
                }
                outcome?
            }
            Err(error) => Stop::Ended(not_started(command, error)?),
        };
        let exit = match outcome {
            Stop::Ended(Exit::Signal(libc::SIGXFSZ)) => Exit::Exceeded(Limit::Written),
            Stop::Ended(exit) => exit,
            Stop::Exceeded(limit) => Exit::Exceeded(limit),
            Stop::Replied(_) => unreachable!("only the server is listened to"),
        };
        let (usage, output) = self.end(watch);
        Ok(Finished { exit, usage, output })
    }

    pub(super) fn start(&mut self, command: &Command, bounds: Bounds) -> Result<Answer, Halt> {
        self.stop_server();
        self.events.take_output();
        let mut watch = self.begin(bounds);
        let (ours, theirs) = protocol::pair()?;
        let pid = match self.spawn(command, theirs.into(), bounds) {
            Ok(pid) => pid,
            Err(error) => {
                let output = command.not_started(&error);
                return not_started(command, error).map(|_| no_answer(output));
            }
        };
        self.server = Some(Server::new(pid, ours)?);
        let outcome = self.follow(&mut watch, pid);
        self.answer(watch, outcome, None)
    }

    pub(super) fn ask(
        &mut self,
        line: &str,
        bounds: Bounds,
        leftovers: Leftovers,
    ) -> Result<Answer, Halt> {
        let mut watch = self.begin(bounds);
        let Some(server) = self.server.as_mut().filter(|server| self.tree.is_elder(server.pid))
        else {
            self.stop_server();
            return Ok(no_answer(self.end(watch).1));
        };
        let pid = server.pid;
        platform::cap_file_size(pid, file_size_cap(bounds.limits.written));
        server.send(line);

        let (mut exceeded, mut give_up) = (None, None);
        let outcome = loop {
            let outcome = self.follow(&mut watch, pid);
            let is_well = matches!(outcome, Ok(Stop::Replied(_))) && exceeded.is_none();
            let killed = (leftovers == Leftovers::Killed || !is_well) && self.tree.kill_newcomers();
            let Ok(Stop::Exceeded(limit)) = outcome else { break outcome };
            // Forks that ended by themselves just in time have exceeded nothing.
            exceeded = exceeded.or(killed.then_some(limit));
            if watch.meter.time() > *give_up.get_or_insert(watch.meter.time() + GRACE) {
                break outcome;
            }
        };
        self.answer(watch, outcome, exceeded)
    }

    /// Runs the closing commands while the setup's daemons still live, then ends everything.
    pub(super) fn close(mut self, commands: &[(Command, Bounds)]) {
        self.events.ignore_orders();
        self.stop_server();
        for (command, bounds) in commands {
            // Nobody is left to tell of a failure.
            let _ = self.run(command, *bounds, Leftovers::Kept);
        }
        self.tree.kill_all();
    }

    fn stop_server(&mut self) {
        if self.server.take().is_some() {
            self.tree.kill_all();
        }
    }

    fn begin(&mut self, bounds: Bounds) -> Watch {
        let meter = Meter::new(self.tree.begin(), self.cores);
        if !self.tree.has_elders() {
            disk::empty(&self.settings.temporary);
        }
        Watch { bounds, start: Instant::now(), meter }
    }

    fn spawn(&self, command: &Command, stdin: Stdio, bounds: Bounds) -> io::Result<Pid> {
        let mut process = command.to_process();
        process.envs(self.settings.env.iter().filter(|(name, _)| !command.env.contains_key(*name)));
        match &command.stdout {
            Some(path) => process.stdout(File::create(path)?),
            None => process.stdout(self.events.printer()?),
        };
        process.stdin(stdin).stderr(self.events.printer()?).process_group(0);
        cap_file_size(bounds.limits.written)?;
        let guard = self.settings.signals.filter(|_| !bounds.reaches_daemons);
        Ok(Pid::from_child(&platform::spawn_scoped(process, guard)?))
    }

    /// Returns when `pid` ends, when it is the server and replies, or at a reading past a limit.
    fn follow(&mut self, watch: &mut Watch, pid: Pid) -> Result<Stop, Halt> {
        loop {
            let mut server = self.server.as_mut().filter(|server| server.pid == pid);
            // Known before the wait, so that the wait collects the last words of a dead server.
            let status = self.tree.status_of(pid);
            let gap = watch.meter.due().saturating_sub(watch.start.elapsed());
            let gap = if status.is_some() { Duration::ZERO } else { gap };
            let ready = self.events.wait(Some(gap), server.as_deref_mut())?;
            if ready.stop || ready.control {
                return Err(Halt::Closing);
            } else if let Some(line) = server.and_then(Server::take_line) {
                return Ok(Stop::Replied(line));
            } else if let Some(status) = status {
                return Ok(Stop::Ended(status.into()));
            } else if ready.child {
                self.tree.reap();
            }
            if let Some(limit) = self.read_if_due(watch, pid)? {
                return Ok(Stop::Exceeded(limit));
            }
        }
    }

    fn read_if_due(&mut self, watch: &mut Watch, pid: Pid) -> Result<Option<Limit>, Halt> {
        let wall = watch.start.elapsed();
        if wall < watch.meter.due() {
            return Ok(None);
        }
        let mut reading = self.tree.read();
        // A command that sleeps on a full pipe is waiting for us.
        reading.stalled |= self.events.take_flooded();
        if self.tree.status_of(pid).is_some() {
            return Ok(None);
        } else if watch.bounds.budget.is_some_and(|budget| wall > budget) {
            return Err(Halt::BudgetSpent);
        } else if wall > backstop(watch.bounds.limits.time) {
            return Err(Halt::Starved(wall));
        }
        let slept = watch.meter.sleeps();
        watch.meter.record(reading, wall);
        if watch.meter.sleeps() != slept {
            // If `mutate` is gone, the next wait says so.
            let _ = protocol::send(&self.control, &Reply::<()>::Sleeps(!slept));
        }
        watch.meter.count_printed(self.events.output.total());
        Ok(watch.meter.exceeded(watch.bounds.limits))
    }

    fn answer(
        &mut self,
        watch: Watch,
        outcome: Result<Stop, Halt>,
        exceeded: Option<Limit>,
    ) -> Result<Answer, Halt> {
        if !matches!(outcome, Ok(Stop::Replied(_))) {
            self.stop_server();
        }
        let (line, exceeded) = match outcome? {
            Stop::Replied(line) => (Some(line), exceeded),
            Stop::Ended(_) => (None, exceeded),
            Stop::Exceeded(limit) => (None, exceeded.or(Some(limit))),
        };
        let (usage, output) = self.end(watch);
        Ok(Answer { line, exceeded, usage, output })
    }

    fn end(&mut self, mut watch: Watch) -> (Usage, String) {
        let output = self.events.take_output();
        watch.meter.count_printed(output.total());
        (watch.meter.finish(self.tree.read(), watch.start.elapsed()), output.to_string())
    }
}

/// A machine that is out of processes, memory or space says nothing about the command.
fn not_started(command: &Command, error: io::Error) -> Result<Exit, Halt> {
    match error.raw_os_error() {
        Some(libc::EAGAIN | libc::ENOMEM | libc::EMFILE | libc::ENFILE) => Err(error.into()),
        _ => Ok(Exit::NotStarted(command.not_started(&error))),
    }
}

fn no_answer(output: String) -> Answer {
    Answer { line: None, exceeded: None, usage: Usage::default(), output }
}
