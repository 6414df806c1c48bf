//! Linux: keeps the signals of commands inside the run.
//!
//! Landlock lets a process signal those that were started in its own scope, or in one inside it.
//! All supervisors share one scope, and each has an inner one for its commands. So a command reaches
//! neither its supervisor nor another worker. Only where `setup` has left a daemon do commands start
//! in the shared scope, from which they reach it.
//!
//! Before Linux 6.12 there are no scopes, and a seccomp filter shows us the target of each signal.

use std::process::{Child, Command};
use std::sync::{LazyLock, mpsc};
use std::{fs, io, thread};

use libc::{c_long, seccomp_notif};
use rustix::process::{Pid, getpid, getppid};

use super::landlock::{can_scope_signals, scope_signals};
use super::procfs::{ancestors, group_members};
use super::seccomp::can_intercept;
use crate::confinement::SignalGuard;

/// Those that signal a process. The calls for one thread are how runtimes talk to their own.
pub(super) const CALLS: [c_long; 3] =
    [libc::SYS_kill, libc::SYS_rt_sigqueueinfo, libc::SYS_pidfd_send_signal];

/// What can confine signals here, or why nothing can.
pub(crate) fn signal_guard() -> Result<SignalGuard, &'static str> {
    if can_scope_signals() {
        Ok(SignalGuard::Landlock)
    } else if can_intercept() {
        Ok(SignalGuard::Seccomp)
    } else {
        Err("this system offers neither Landlock 6 (Linux 6.12) nor a seccomp listener (Linux 5.7)")
    }
}

/// Starts a process in the scope that all share which this process starts so. `mutate` does that
/// with supervisors, and a supervisor with commands.
pub(crate) fn spawn_scoped(mut command: Command, guard: Option<SignalGuard>) -> io::Result<Child> {
    type Order = (Command, mpsc::Sender<io::Result<Child>>);
    // A scope is only ever inherited, so one thread enters it and starts them all.
    static ORDERS: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
        let (send, orders) = mpsc::channel::<Order>();
        thread::spawn(move || {
            let scoped = scope_signals().map_err(|error| error.to_string());
            for (mut command, reply) in orders {
                let child = scoped.clone().map_err(io::Error::other).and_then(|()| command.spawn());
                drop(command);
                let _ = reply.send(child);
            }
        });
        send
    });
    if guard != Some(SignalGuard::Landlock) {
        return command.spawn();
    }
    let (reply, child) = mpsc::channel();
    ORDERS.send((command, reply)).map_err(io::Error::other)?;
    child.recv().map_err(io::Error::other)?
}

/// Decides on one of [`CALLS`], in a supervisor. A command may signal whatever descends from a
/// supervisor of this run, which takes in the daemons of `setup`.
pub(super) fn stays_inside() -> impl Fn(&seccomp_notif) -> bool {
    let (supervisor, mutate) = (getpid(), getppid());
    let is_inside = move |pid: Pid| {
        let line = ancestors(pid);
        // One that is gone has none, and the kernel says so to the caller.
        line.as_ref().is_none_or(|line| {
            line.contains(&supervisor) || line.iter().skip(1).any(|it| Some(*it) == mutate)
        })
    };
    move |call| {
        let (first, signal) = (call.data.args[0] as i32, call.data.args[1] as i32);
        let namespace = |pid: u32| fs::read_link(format!("/proc/{pid}/ns/pid")).ok();
        let us = supervisor.as_raw_pid() as u32;
        // In a namespace that it has made, a command sees only its own processes, by other ids.
        let is_apart = || namespace(call.pid).is_some_and(|it| Some(it) != namespace(us));
        let is_aimed_inside = || match first {
            _ if c_long::from(call.data.nr) == libc::SYS_pidfd_send_signal => {
                behind_descriptor(call.pid, first).is_some_and(is_inside)
            }
            // Each command leads a group of its own.
            0 => true,
            -1 => false,
            ..0 => group_members(first.unsigned_abs()).into_iter().all(is_inside),
            _ => Pid::from_raw(first).is_some_and(is_inside),
        };
        signal == 0 || call.pid == us || is_aimed_inside() || is_apart()
    }
}

fn behind_descriptor(caller: u32, descriptor: i32) -> Option<Pid> {
    let facts = fs::read_to_string(format!("/proc/{caller}/fdinfo/{descriptor}")).ok()?;
    let id: i32 = facts.lines().find_map(|line| line.strip_prefix("Pid:")?.trim().parse().ok())?;
    // A process that is gone shows as -1. No process has the largest id either.
    Pid::from_raw(if id > 0 { id } else { i32::MAX })
}

#[cfg(test)]
mod tests {
    use rustix::io::Errno;
    use rustix::process::{Signal, kill_process};

    use super::super::seccomp::intercept;
    use super::*;

    /// `SIGCONT` does nothing to a process that runs.
    #[test]
    fn the_filter_for_older_kernels_lets_signals_reach_descendants_alone() {
        let mut child = Command::new("sleep").arg("900").spawn().unwrap();
        let targets = [Pid::from_child(&child), getppid().unwrap()];
        let answers = thread::spawn(move || {
            intercept(&CALLS, stays_inside()).unwrap();
            targets.map(|pid| kill_process(pid, Signal::CONT))
        });
        let answers = answers.join();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(answers.unwrap(), [Ok(()), Err(Errno::PERM)]);
    }
}
