//! Linux: sees which writes the confinement refuses. Landlock tells nobody, so a seccomp filter
//! shows each call that could write to a thread that is not confined, which then lets it go on.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use camino::{Utf8Path, Utf8PathBuf};
use libc::{c_long, seccomp_notif};
use rustix::fs::Access;

use super::landlock::allowed;
use crate::confinement::Confinement;
use crate::disk::resolve;

/// A system call, and which of its arguments are the folder's descriptor, the path and the flags.
type Call = (c_long, Option<usize>, usize, Option<usize>);

const CALLS: &[Call] = &[
    (libc::SYS_openat, Some(0), 1, Some(2)),
    (libc::SYS_mkdirat, Some(0), 1, None),
    (libc::SYS_mknodat, Some(0), 1, None),
    (libc::SYS_unlinkat, Some(0), 1, None),
    (libc::SYS_renameat2, Some(2), 3, None),
    (libc::SYS_symlinkat, Some(1), 2, None),
    (libc::SYS_linkat, Some(2), 3, None),
    (libc::SYS_truncate, None, 0, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, None, 0, Some(1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, None, 0, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, None, 0, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, None, 0, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, None, 0, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, None, 1, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_renameat, Some(2), 3, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, None, 1, None),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, None, 1, None),
];

pub(super) fn calls() -> impl Iterator<Item = c_long> {
    CALLS.iter().map(|call| call.0)
}

/// What adds a line to `log` for each of those calls that `confinement` refuses.
pub(super) fn logger(
    confinement: &Confinement,
    log: &Utf8Path,
) -> io::Result<impl Fn(&seccomp_notif) + use<>> {
    let (allowed, log) =
        (allowed(confinement), File::options().append(true).create(true).open(log)?);
    Ok(move |call: &seccomp_notif| {
        if let Some(path) = written_path(call).filter(|path| is_refused(path, &allowed)) {
            let _ = writeln!(&log, "{path}");
        }
    })
}

/// Whether only the confinement stands in the way. Python tries for a cache wherever it imports.
fn is_refused(path: &Utf8Path, allowed: &[Utf8PathBuf]) -> bool {
    let existing = path.ancestors().find(|it| it.exists());
    !allowed.iter().any(|folder| path.starts_with(folder))
        && !path.iter().any(|part| part == "__pycache__")
        && existing.is_some_and(|it| rustix::fs::access(it.as_str(), Access::WRITE_OK).is_ok())
}

fn written_path(call: &seccomp_notif) -> Option<Utf8PathBuf> {
    let (_, folder, path, flags) =
        *CALLS.iter().find(|known| known.0 == c_long::from(call.data.nr))?;
    let (arguments, process) = (call.data.args, Utf8PathBuf::from(format!("/proc/{}", call.pid)));
    if flags.is_some_and(|at| {
        arguments[at] as i32 & (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT) == 0
    }) {
        return None;
    }
    let mut bytes = [0; libc::PATH_MAX as usize];
    File::open(process.join("mem")).ok()?.read_at(&mut bytes, arguments[path]).ok()?;
    let path = std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?;
    let start = match folder.map(|at| arguments[at] as i32).filter(|it| *it != libc::AT_FDCWD) {
        Some(descriptor) => process.join(format!("fd/{descriptor}")),
        None => process.join("cwd"),
    };
    let path = start.read_link_utf8().ok()?.join(path);
    // A call that makes a folder fails by itself where there is one, and these two are per process.
    let is_moot =
        flags.is_none() && path.is_dir() || path.starts_with("/dev") || path.starts_with("/proc");
    (!is_moot).then(|| resolve(&path))
}
