//! A supervisor's descendants: reaping them, adding up what they use, and killing them.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::meter::Reading;
use crate::platform::{self, Process};

/// A process that outlasts SIGKILL for this long is stuck in the kernel, or is not ours to kill.
const PATIENCE: Duration = Duration::from_secs(10);
const BETWEEN_SWEEPS: Duration = Duration::from_micros(250);
/// For this long, a listing that showed only elders is not made again.
const CALM: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Tree {
    /// Those that were there before the current request. It neither kills them nor pays for their
    /// memory.
    elders: HashSet<Pid>,
    /// The children that have ended since the current request began.
    ended: Vec<(Pid, ExitStatus)>,
    /// The most that any of those had resident.
    peak: u64,
    reaped_cpu: Duration,
    /// The listing that found nothing left to kill. It also ends its request, and begins the next.
    calm: Option<(Instant, Vec<Process>)>,
}

impl Tree {
    /// Begins a request, and gives the reading to count from.
    pub(super) fn begin(&mut self) -> Reading {
        let processes = self.processes();
        self.calm = None;
        self.elders = processes.iter().map(|process| process.pid).collect();
        self.ended.clear();
        self.peak = 0;
        self.add_up(&processes)
    }

    pub(super) fn has_elders(&self) -> bool {
        !self.elders.is_empty()
    }

    pub(super) fn is_elder(&self, pid: Pid) -> bool {
        self.elders.contains(&pid)
    }

    pub(super) fn status_of(&self, pid: Pid) -> Option<ExitStatus> {
        self.ended.iter().find(|(ended, _)| *ended == pid).map(|(_, status)| *status)
    }

    pub(super) fn read(&mut self) -> Reading {
        let processes = self.processes();
        self.add_up(&processes)
    }

    /// Collects the children that have ended, and says whether any is left.
    pub(super) fn reap(&mut self) -> bool {
        loop {
            let (mut status, mut usage) = (0, libc::rusage::default());
            // SAFETY: the call writes only to the two live locals that it is given.
            let pid = unsafe { libc::wait4(-1, &raw mut status, libc::WNOHANG, &raw mut usage) };
            let Some(child) = Pid::from_raw(pid.max(0)) else { return pid == 0 };
            self.ended.push((child, ExitStatus::from_raw(status)));
            self.peak = self.peak.max(usage.ru_maxrss as u64 * platform::PEAK_UNIT);
            for time in [usage.ru_utime, usage.ru_stime] {
                self.reaped_cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
        }
    }

    /// Kills all but the elders, waits until they are dead, and says whether there were any.
    pub(super) fn kill_newcomers(&mut self) -> bool {
        let (start, mut any) = (Instant::now(), false);
        while self.reap() && start.elapsed() < PATIENCE {
            let found = self.signal_newcomers();
            // A listing can miss a process whose parent is dying. With no elders, `reap` cannot.
            if !found && self.has_elders() {
                break;
            }
            any |= found;
            std::thread::sleep(BETWEEN_SWEEPS);
        }
        any
    }

    pub(super) fn kill_all(&mut self) {
        self.elders.clear();
        self.signal_newcomers();
        self.kill_newcomers();
    }

    fn signal_newcomers(&mut self) -> bool {
        let all = platform::descendants();
        let newcomers: Vec<_> = all.iter().filter(|it| !self.elders.contains(&it.pid)).collect();
        let living: Vec<_> = newcomers.iter().filter(|it| it.alive).map(|it| it.pid).collect();
        for pid in &living {
            let _ = kill_process(*pid, Signal::KILL);
        }
        self.calm = newcomers.is_empty().then(|| (Instant::now(), all));
        !living.is_empty()
    }

    /// Costs one system call when there are none.
    fn processes(&mut self) -> Vec<Process> {
        match (self.reap(), &self.calm) {
            (false, _) => Vec::new(),
            (true, Some((at, all))) if at.elapsed() < CALM => all.clone(),
            (true, _) => platform::descendants(),
        }
    }

    fn add_up(&self, all: &[Process]) -> Reading {
        let newcomers = all.iter().filter(|process| !self.elders.contains(&process.pid));
        Reading {
            runnable: all.iter().map(|process| process.runnable).sum(),
            stalled: all.iter().any(|process| process.stalled),
            cpu: self.reaped_cpu + all.iter().map(|process| process.cpu).sum(),
            memory: newcomers.map(|process| process.memory).sum::<u64>().max(self.peak),
            written: platform::written_by_reaped() + all.iter().map(|p| p.written).sum::<u64>(),
        }
    }
}
