//! What differs between systems: seeing a tree of processes, confining its writes and signals,
//! and learning where it wrote.

use std::collections::HashSet;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use rustix::process::Pid;

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod procfs;
#[cfg(target_os = "linux")]
mod refusals;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
pub(crate) use {self::landlock::*, inotify::*, linux::*, procfs::*, signals::*};

#[cfg(target_os = "macos")]
mod libproc;
#[cfg(target_os = "macos")]
mod seatbelt;
#[cfg(target_os = "macos")]
mod unwatched;
#[cfg(target_os = "macos")]
pub(crate) use {libproc::*, seatbelt::*, unwatched::*};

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

/// Where a [`Watcher`] has seen writes.
#[derive(Default)]
pub(crate) struct Touched {
    /// These folders' entries may have changed. Their ancestors are here too.
    pub(crate) folders: HashSet<Utf8PathBuf>,
    /// These folders may have been replaced, with all that is below them.
    pub(crate) trees: HashSet<Utf8PathBuf>,
}

impl Touched {
    pub(crate) fn add(&mut self, folder: &Utf8Path) {
        let _ = folder.ancestors().all(|folder| self.folders.insert(folder.to_owned()));
    }
}
