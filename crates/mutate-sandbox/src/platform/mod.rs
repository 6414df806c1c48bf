//! What differs between systems: seeing a tree of processes, and confining its writes.

use std::time::Duration;

use rustix::process::Pid;

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod procfs;
#[cfg(target_os = "linux")]
pub(crate) use {self::landlock::*, procfs::*};

#[cfg(not(target_os = "linux"))]
mod ps;
#[cfg(not(target_os = "linux"))]
mod seatbelt;
#[cfg(not(target_os = "linux"))]
pub(crate) use {ps::*, seatbelt::*};

/// One process at one moment. Its counts include the children that it has waited for.
#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub(crate) pid: Pid,
    /// It has a thread that has not exited.
    pub(crate) alive: bool,
    /// Its threads that are on a processor or queued for one.
    pub(crate) runnable: u32,
    /// A thread waits for the disk.
    pub(crate) stalled: bool,
    pub(crate) cpu: Duration,
    pub(crate) memory: u64,
    pub(crate) written: u64,
}
