//! macOS and other Unix systems: a supervisor's descendants, as `ps` lists them.
//!
//! No process can adopt orphans here, so they are known by their session.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Rlimit, getpid};

use super::Process;

/// The unit of `ru_maxrss`, in bytes.
pub(crate) const PEAK_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// Written bytes cannot be counted here, so the cap on a file's size stands in for the limit.
pub(crate) const FILE_SIZE_FACTOR: u64 = 1;

pub(crate) fn become_supervisor() -> io::Result<()> {
    list().map(drop)
}

/// Another process's limits cannot be set here.
pub(crate) fn cap_file_size(_: Pid, _: Rlimit) {}

pub(crate) fn written_by_reaped() -> u64 {
    0
}

pub(crate) fn descendants() -> Vec<Process> {
    let (us, mut others) = (getpid(), list().unwrap_or_default());
    others.retain(|(process, _)| process.pid != us);
    let mut found: Vec<Process> = Vec::new();
    loop {
        let is_ours = |(process, parent): &mut (Process, Pid)| {
            is_in_session(process.pid, us)
                || *parent == us
                || found.iter().any(|known| known.pid == *parent)
        };
        let more: Vec<_> = others.extract_if(.., is_ours).map(|(process, _)| process).collect();
        if more.is_empty() {
            return found;
        }
        found.extend(more);
    }
}

pub(crate) fn session_members(session: Pid) -> Vec<Pid> {
    let all = list().unwrap_or_default().into_iter().map(|(process, _)| process.pid);
    all.filter(|pid| is_in_session(*pid, session)).collect()
}

/// Not through `rustix`, which cannot express the session 0 of the kernel's own processes.
fn is_in_session(pid: Pid, session: Pid) -> bool {
    // SAFETY: the call takes and returns plain numbers.
    unsafe { libc::getsid(pid.as_raw_pid()) == session.as_raw_pid() }
}

/// This user's processes, each with its parent.
fn list() -> io::Result<Vec<(Process, Pid)>> {
    let mut ps = Command::new("/bin/ps");
    ps.args(["-x", "-o", "pid=,ppid=,state=,rss=,time="]).env("LC_ALL", "C");
    let ps = ps.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let itself = Pid::from_child(&ps);
    let table = ps.wait_with_output()?.stdout;
    let table = String::from_utf8_lossy(&table);
    Ok(table.lines().filter_map(parse).filter(|(process, _)| process.pid != itself).collect())
}

fn parse(row: &str) -> Option<(Process, Pid)> {
    let [pid, parent, state, kibibytes, time] = row.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let add = |sum: f64, part: &str| Some(sum * 60.0 + part.parse::<f64>().ok()?);
    let process = Process {
        pid: Pid::from_raw(pid.parse().ok()?)?,
        alive: !state.starts_with('Z'),
        runnable: state.starts_with('R').into(),
        stalled: state.starts_with(['D', 'U']),
        cpu: Duration::try_from_secs_f64(time.split(':').try_fold(0.0, add)?).ok()?,
        memory: kibibytes.parse::<u64>().ok()? * 1024,
        written: 0,
    };
    Some((process, Pid::from_raw(parent.parse().ok()?)?))
}
