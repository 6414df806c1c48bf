//! Linux: sees which writes the confinement refuses. Landlock tells nobody, so a seccomp filter
//! shows each call that could write to a thread that is not confined, which then lets it go on.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::mpsc;
use std::thread;

use camino::{Utf8Path, Utf8PathBuf};
use libc::{c_long, seccomp_notif, seccomp_notif_resp, sock_filter};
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

/// Adds a line to `log` for each write that `confinement` refuses the calling thread, or anything
/// that it starts. Call it before the thread is confined.
pub(crate) fn watch_refusals(confinement: &Confinement, log: &Utf8Path) -> io::Result<()> {
    let (allowed, mut log) =
        (allowed(confinement), File::options().append(true).create(true).open(log)?);
    let (send, receive) = mpsc::channel::<OwnedFd>();
    // It starts first, and so is not under the filter.
    thread::spawn(move || {
        let Ok(listener) = receive.recv() else { return };
        loop {
            match next_call(&listener) {
                Ok(call) => {
                    if let Some(path) =
                        written_path(&call).filter(|path| is_refused(path, &allowed))
                    {
                        let _ = writeln!(log, "{path}");
                    }
                    let_through(&listener, &call);
                }
                // The caller was interrupted, or killed.
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {}
                Err(_) => return,
            }
        }
    });
    send.send(install_filter()?).map_err(io::Error::other)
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

fn install_filter() -> io::Result<OwnedFd> {
    let step = |code: u32, skip: usize, k: u32| sock_filter {
        code: code as u16,
        jt: skip as u8,
        jf: 0,
        k,
    };
    let tests = CALLS.iter().enumerate();
    let tests = tests
        .map(|(at, call)| step(libc::BPF_JMP | libc::BPF_JEQ, CALLS.len() - at, call.0 as u32));
    let ends = [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF]
        .map(|it| step(libc::BPF_RET, 0, it));
    let load_number = step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0);
    let mut steps: Vec<_> = [load_number].into_iter().chain(tests).chain(ends).collect();
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    rustix::thread::set_no_new_privs(true)?;
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the program and its steps outlive the call, which gives a descriptor of our own.
    unsafe {
        match libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) {
            -1 => Err(io::Error::last_os_error()),
            listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
        }
    }
}

fn next_call(listener: &OwnedFd) -> io::Result<seccomp_notif> {
    // SAFETY: the kernel wants the record zeroed, which is valid for it, and then fills it.
    unsafe {
        let mut call: seccomp_notif = std::mem::zeroed();
        match libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(call),
        }
    }
}

fn let_through(listener: &OwnedFd, call: &seccomp_notif) {
    let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    let reply = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
    // SAFETY: the kernel reads the reply during the call. It fails only if the caller is gone.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply) };
}
