//! Linux: a supervisor adopts its orphaned descendants, and reads about them in `/proc`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Resource, Rlimit, getpid, prlimit};

use super::Process;

/// The unit of `ru_maxrss`, in bytes.
pub(crate) const PEAK_UNIT: u64 = 1024;

/// Written bytes are counted here, so the cap on a file's size is only for space that is claimed
/// without writing. It leaves room for sparse files.
pub(crate) const FILE_SIZE_FACTOR: u64 = 16;

/// Places in `/proc/PID/stat`, counted from the field after the name.
const STATE: usize = 0;
const PARENT: usize = 1;
const GROUP: usize = 2;
const SESSION: usize = 3;
const USER_TICKS: usize = 11;
const SYSTEM_TICKS: usize = 12;
const CHILDREN_USER_TICKS: usize = 13;
const CHILDREN_SYSTEM_TICKS: usize = 14;
const THREADS: usize = 17;
const RESIDENT_PAGES: usize = 21;

/// Some kernels are built without these lists.
static LISTS_CHILDREN: LazyLock<bool> =
    LazyLock::new(|| Path::new("/proc/thread-self/children").exists());

pub(crate) fn become_supervisor() -> io::Result<()> {
    rustix::process::set_child_subreaper(Some(getpid()))?;
    // Whoever kills `mutate` by name should leave us to clean up after it.
    let _ = rustix::thread::set_name(c"supervisor");
    // Commands inherit this, so a machine that is short of memory gives up a test first.
    let _ = fs::write("/proc/self/oom_score_adj", "500");
    fs::metadata("/proc/self/stat").map(drop)
}

/// Applies to a running process, and to what it forks from now on.
pub(crate) fn cap_file_size(pid: Pid, cap: Rlimit) {
    let _ = prlimit(Some(pid), Resource::Fsize, cap);
}

/// The bytes written by this process and by all that it has waited for.
pub(crate) fn written_by_reaped() -> u64 {
    written_by(getpid())
}

/// Parents come first, so a child that is reaped meanwhile is not counted twice.
pub(crate) fn descendants() -> Vec<Process> {
    let parents: Vec<_> = if *LISTS_CHILDREN {
        Vec::new()
    } else {
        ids_in("/proc").filter_map(|pid| Some((pid, Stat::of(pid)?.number(PARENT)))).collect()
    };
    let children = |parent: Pid, threads: &[Pid]| -> Vec<Pid> {
        if *LISTS_CHILDREN {
            let list = |thread| read(&format!("/proc/{parent}/task/{thread}/children"));
            let lists: String = threads.iter().filter_map(list).collect();
            lists.split_whitespace().filter_map(parse_id).collect()
        } else {
            let parent = parent.as_raw_pid() as u64;
            parents.iter().filter(|(_, of)| *of == parent).map(|(pid, _)| *pid).collect()
        }
    };

    let (mut found, mut next) = (Vec::new(), children(getpid(), &threads_of(getpid())));
    while let Some(pid) = next.pop() {
        let Some(stat) = Stat::of(pid) else { continue };
        let threads = if stat.number(THREADS) > 1 { threads_of(pid) } else { vec![pid] };
        found.push(describe(pid, &stat, &threads));
        next.extend(children(pid, &threads));
    }
    found
}

pub(crate) fn session_members(session: Pid) -> Vec<Pid> {
    let session_of = |pid| Stat::of(pid).and_then(|stat| parse_id(stat.field(SESSION)));
    ids_in("/proc").filter(|pid| session_of(*pid) == Some(session)).collect()
}

pub(super) fn group_members(group: u32) -> Vec<Pid> {
    let is_member =
        |pid: &Pid| Stat::of(*pid).is_some_and(|it| it.number(GROUP) == u64::from(group));
    ids_in("/proc").filter(is_member).collect()
}

/// Its parent first. None if there is no such process.
pub(super) fn ancestors(pid: Pid) -> Option<Vec<Pid>> {
    let parent = |stat: Stat| parse_id(stat.field(PARENT));
    let first = parent(Stat::of(pid)?);
    Some(std::iter::successors(first, |pid| parent(Stat::of(*pid)?)).collect())
}

fn describe(pid: Pid, stat: &Stat, threads: &[Pid]) -> Process {
    let others = threads.iter().filter(|thread| **thread != pid);
    let others: Vec<_> =
        others.filter_map(|thread| Stat::at(&format!("/proc/{pid}/task/{thread}/stat"))).collect();
    let states = || others.iter().chain([stat]).map(|stat| stat.field(STATE));
    let own = cpu_clock(pid).unwrap_or_else(|| stat.time(USER_TICKS) + stat.time(SYSTEM_TICKS));
    Process {
        pid,
        alive: states().any(|state| !matches!(state, "Z" | "X")),
        runnable: states().filter(|state| *state == "R").count() as u32,
        stalled: states().any(|state| state == "D"),
        cpu: own + stat.time(CHILDREN_USER_TICKS) + stat.time(CHILDREN_SYSTEM_TICKS),
        memory: stat.number(RESIDENT_PAGES) * page_size() as u64,
        written: written_by(pid),
    }
}

/// Exact, where `/proc` counts hundredths of a second.
fn cpu_clock(pid: Pid) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: each call writes only to the live local that it is given.
    let known = unsafe {
        libc::clock_getcpuclockid(pid.as_raw_pid(), &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn written_by(pid: Pid) -> u64 {
    let counts = read(&format!("/proc/{pid}/io")).unwrap_or_default();
    counts.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok()).unwrap_or(0)
}

fn threads_of(pid: Pid) -> Vec<Pid> {
    ids_in(&format!("/proc/{pid}/task")).collect()
}

fn ids_in(folder: &str) -> impl Iterator<Item = Pid> + use<> {
    crate::disk::entries(folder.into()).filter_map(|entry| parse_id(entry.file_name()))
}

fn parse_id(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

fn read(path: &str) -> Option<String> {
    let mut bytes = Vec::with_capacity(1024);
    // Through `take`, so that no call is spent on asking for a size that these files do not have.
    File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The fields of a `stat` file after the name, which may itself hold spaces and brackets.
struct Stat(String);

impl Stat {
    fn of(pid: Pid) -> Option<Self> {
        Self::at(&format!("/proc/{pid}/stat"))
    }

    fn at(path: &str) -> Option<Self> {
        Some(Self(read(path)?.rsplit_once(") ")?.1.to_owned()))
    }

    fn field(&self, place: usize) -> &str {
        self.0.split(' ').nth(place).unwrap_or_default()
    }

    fn number(&self, place: usize) -> u64 {
        self.field(place).parse().unwrap_or(0)
    }

    fn time(&self, place: usize) -> Duration {
        Duration::from_millis(self.number(place) * 1000 / clock_ticks_per_second())
    }
}
