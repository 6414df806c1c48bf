//! `mutate`'s end of a supervisor: starting it, talking to it, and seeing it gone.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::process::{self, Child, Stdio};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use mutate_core::Blocked;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde::de::DeserializeOwned;

use crate::protocol::{self, Halt, Reply, Request, Settings};
use crate::{locked, platform};

/// The live supervisors. None once [`shut_down`] has taken them.
static LIVE: Mutex<Option<Vec<Weak<Supervisor>>>> = Mutex::new(Some(Vec::new()));

/// Ends every worker dir's processes, and waits for that. For a signal-handling thread, which must then
/// exit: a thread that uses a worker dir from now on never returns, so it reports no false failure.
pub fn shut_down() {
    std::mem::forget(locked(&crate::disk::WRITING));
    let live = locked(&LIVE).take().unwrap_or_default();
    // The latest first, so that a teardown comes after the tests that needed its setup.
    live.iter().rev().filter_map(Weak::upgrade).for_each(|supervisor| supervisor.close());
}

fn await_exit() -> ! {
    loop {
        std::thread::park();
    }
}

struct Supervisor {
    socket: File,
    /// None once it has been waited for.
    process: Mutex<Option<Child>>,
}

impl Supervisor {
    fn close(&self) {
        let mut process = locked(&self.process);
        let Some(mut child) = process.take() else { return };
        // Anything that is no request ends it.
        let _ = (&self.socket).write_all(b"\n");
        // Until it is reaped, no stranger can have its id as a session's.
        let session = Pid::from_child(&child);
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let ended = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(session), unreaped));
        if matches!(ended, Ok(Some(status)) if status.exit_status() != Some(0)) {
            for orphan in platform::session_members(session) {
                let _ = kill_process(orphan, Signal::KILL);
            }
        }
        let _ = child.wait();
    }
}

pub(crate) struct Link {
    supervisor: Arc<Supervisor>,
    replies: BufReader<File>,
    pub(crate) session: u32,
    asleep: Asleep,
}

/// Since when a worker's command has been known to sleep, if it does.
pub(crate) type Asleep = Arc<Mutex<Option<Instant>>>;

impl Link {
    /// The supervisor gets `lock` as its standard output: it then holds the lock for as long as it
    /// lives, and hands it to no command.
    pub(crate) fn open(
        mut launcher: process::Command,
        lock: &File,
        settings: &Settings,
        asleep: Asleep,
    ) -> io::Result<Self> {
        let (socket, theirs) = protocol::pair()?;
        let replies = BufReader::new(socket.try_clone()?);
        launcher.stdin(theirs).stdout(lock.try_clone()?).stderr(Stdio::null());

        let mut guard = locked(&LIVE);
        let Some(live) = guard.as_mut() else {
            drop(guard);
            await_exit()
        };
        let child = platform::spawn_scoped(launcher, settings.signals)?;
        let session = child.id();
        let supervisor = Arc::new(Supervisor { socket, process: Mutex::new(Some(child)) });
        live.retain(|other| other.strong_count() > 0);
        live.push(Arc::downgrade(&supervisor));
        drop(guard);

        let link = Self { supervisor, replies, session, asleep };
        protocol::send(&link.supervisor.socket, settings)?;
        Ok(link)
    }

    pub(crate) fn call<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Blocked> {
        let sent = protocol::send(&self.supervisor.socket, request);
        match sent.and_then(|()| self.await_reply()) {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(Halt::BudgetSpent)) => Err(Blocked::BudgetSpent),
            Ok(Err(Halt::Starved(wall))) => Err(Blocked::Environment {
                problem: format!(
                    "a command got too little of the processor or the disk in {} s to tell whether it hangs",
                    wall.as_secs()
                ),
                fix: "Run again when the machine is less busy, or with fewer --jobs.".to_owned(),
            }),
            Ok(Err(Halt::Broken(error))) => Err(Blocked::io("supervise a command", error)),
            Ok(Err(Halt::Closing)) | Err(_) => Err(self.lost()),
        }
    }

    fn await_reply<T: DeserializeOwned>(&mut self) -> io::Result<Result<T, Halt>> {
        loop {
            let reply = protocol::receive(&mut self.replies);
            *locked(&self.asleep) = matches!(reply, Ok(Reply::Sleeps(true))).then(Instant::now);
            match reply? {
                Reply::Ok(reply) => return Ok(Ok(reply)),
                Reply::Err(halt) => return Ok(Err(halt)),
                Reply::Sleeps(_) => {}
            }
        }
    }

    fn lost(&self) -> Blocked {
        if locked(&LIVE).is_none() {
            await_exit();
        }
        self.supervisor.close();
        Blocked::Environment {
            problem: "the process that supervises the tests was killed".to_owned(),
            fix:
                "Check that the machine has memory to spare, and that no test signals its parent; \
                  then run again."
                    .to_owned(),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.supervisor.close();
    }
}
