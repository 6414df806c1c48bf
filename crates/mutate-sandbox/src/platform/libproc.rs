//! macOS: a supervisor's descendants, as `libproc` describes them. `ps` is set-user-ID, and so
//! cannot start inside a sandbox.
//!
//! No process can adopt orphans here, so they are known by their session.

use std::io;
use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::time::Duration;

use libc::c_int;
use rustix::process::{Pid, Rlimit, getpid};

use super::Process;

/// The unit of `ru_maxrss`, in bytes.
pub(crate) const PEAK_UNIT: u64 = 1;

/// The bytes that ended processes wrote cannot be counted here, so the cap on a file's size stands
/// in for the limit.
pub(crate) const FILE_SIZE_FACTOR: u64 = 1;

/// For processes that start between two calls.
const EXTRA_IDS: usize = 64;

unsafe extern "C" {
    /// Fills in the numerator and the denominator.
    fn mach_timebase_info(ratio: *mut [u32; 2]) -> c_int;
}

/// Times come in ticks, which on Apple's own processors are not nanoseconds.
static NANOSECONDS_PER_TICK: LazyLock<f64> = LazyLock::new(|| {
    let mut ratio = [1, 1];
    // SAFETY: the call writes two 32-bit numbers to the live local that it is given.
    unsafe { mach_timebase_info(&raw mut ratio) };
    f64::from(ratio[0]) / f64::from(ratio[1])
});

pub(crate) fn become_supervisor() -> io::Result<()> {
    describe(getpid()).map(drop).ok_or_else(io::Error::last_os_error)
}

/// Another process's limits cannot be set here.
pub(crate) fn cap_file_size(_: Pid, _: Rlimit) {}

pub(crate) fn written_by_reaped() -> u64 {
    0
}

pub(crate) fn descendants() -> Vec<Process> {
    let us = getpid();
    let mut found = session_members(us);
    let mut next = found.clone();
    while let Some(parent) = next.pop() {
        // SAFETY: `list` gives the size of the buffer that it gives.
        let children =
            list(|ids, size| unsafe { libc::proc_listchildpids(parent.as_raw_pid(), ids, size) });
        let new: Vec<_> = children.into_iter().filter(|pid| !found.contains(pid)).collect();
        found.extend(&new);
        next.extend(new);
    }
    found.into_iter().filter(|pid| *pid != us).filter_map(describe).collect()
}

pub(crate) fn session_members(session: Pid) -> Vec<Pid> {
    // SAFETY: `list` gives the size of the buffer that it gives.
    let mut all = list(|ids, size| unsafe { libc::proc_listallpids(ids, size) });
    // SAFETY: the call takes and returns plain numbers. `rustix` cannot express the kernel's session 0.
    all.retain(|pid| unsafe { libc::getsid(pid.as_raw_pid()) } == session.as_raw_pid());
    all
}

/// `fill` takes a buffer and its size in bytes, and gives a count of ids. With none, it gives enough.
fn list(fill: impl Fn(*mut libc::c_void, c_int) -> c_int) -> Vec<Pid> {
    let mut ids = vec![0; fill(std::ptr::null_mut(), 0).max(0) as usize + EXTRA_IDS];
    let count = fill(ids.as_mut_ptr().cast(), size_of_val::<[c_int]>(&ids) as c_int);
    ids.into_iter().take(count.max(0) as usize).filter_map(Pid::from_raw).collect()
}

/// None for a process that has ended.
fn describe(pid: Pid) -> Option<Process> {
    let mut task = MaybeUninit::<libc::proc_taskinfo>::zeroed();
    let mut usage = MaybeUninit::<libc::rusage_info_v2>::zeroed();
    let (id, size) = (pid.as_raw_pid(), size_of_val(&task) as c_int);
    // SAFETY: each call writes at most its own structure, and all zeroes are a valid value of both.
    let (filled, task, usage) = unsafe {
        let filled =
            libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, task.as_mut_ptr().cast(), size);
        libc::proc_pid_rusage(id, libc::RUSAGE_INFO_V2, usage.as_mut_ptr().cast());
        (filled, task.assume_init(), usage.assume_init())
    };
    let ticks = task.pti_total_user
        + task.pti_total_system
        + usage.ri_child_user_time
        + usage.ri_child_system_time;
    (filled == size).then(|| Process {
        pid,
        alive: true,
        runnable: task.pti_numrunning.max(0) as u32,
        stalled: false,
        cpu: Duration::from_nanos((ticks as f64 * *NANOSECONDS_PER_TICK) as u64),
        // Memory that is compressed or swapped out is not resident.
        memory: task.pti_resident_size.max(usage.ri_phys_footprint),
        written: usage.ri_diskio_byteswritten,
    })
}
