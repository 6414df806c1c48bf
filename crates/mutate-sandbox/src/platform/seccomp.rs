//! Linux: shows chosen system calls to a thread of ours, which lets each go on or refuses it.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::mpsc;
use std::thread;

use libc::{c_long, seccomp_notif, seccomp_notif_resp, sock_filter};

/// Has `allows` decide on each of these calls by the calling thread, or by anything that it starts.
/// The kernel takes one such filter for a process. A refused call fails with `EPERM`.
pub(super) fn intercept(
    calls: &[c_long],
    mut allows: impl FnMut(&seccomp_notif) -> bool + Send + 'static,
) -> io::Result<()> {
    let (send, receive) = mpsc::channel::<OwnedFd>();
    // It starts first, and so is not under the filter.
    thread::spawn(move || {
        let Ok(listener) = receive.recv() else { return };
        loop {
            match next_call(&listener) {
                Ok(call) => reply(&listener, &call, allows(&call)),
                // The caller was interrupted, or killed.
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {}
                Err(_) => return,
            }
        }
    });
    send.send(install_filter(calls)?).map_err(io::Error::other)
}

/// Tries a filter on a thread that then ends.
pub(super) fn can_intercept() -> bool {
    thread::spawn(|| install_filter(&[libc::SYS_kill]).is_ok()).join().unwrap_or(false)
}

fn install_filter(calls: &[c_long]) -> io::Result<OwnedFd> {
    let step = |code: u32, skip: usize, k: u32| sock_filter {
        code: code as u16,
        jt: skip as u8,
        jf: 0,
        k,
    };
    let tests = calls.iter().enumerate();
    let tests =
        tests.map(|(at, call)| step(libc::BPF_JMP | libc::BPF_JEQ, calls.len() - at, *call as u32));
    let ends = [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF]
        .map(|it| step(libc::BPF_RET, 0, it));
    let load_number = step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0);
    let mut steps: Vec<_> = [load_number].into_iter().chain(tests).chain(ends).collect();
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    rustix::thread::set_no_new_privs(true)?;
    let install = |flag: libc::c_ulong| {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | flag;
        // SAFETY: the program and its steps outlive the call, which gives a descriptor of our own.
        unsafe {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            match libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) {
                -1 => Err(io::Error::last_os_error()),
                listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
            }
        }
    };
    // The first flag, of Linux 5.19, keeps signals from interrupting a call while we look at it.
    // The second, of 5.7, does nothing here. It rules out the kernels that cannot let a call go on.
    install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH))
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

fn reply(listener: &OwnedFd, call: &seccomp_notif, is_allowed: bool) {
    let (error, flags) = match is_allowed {
        true => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        false => (-libc::EPERM, 0),
    };
    let reply = seccomp_notif_resp { id: call.id, val: 0, error, flags };
    // SAFETY: the kernel reads the reply during the call. It fails only if the caller is gone.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply) };
}
