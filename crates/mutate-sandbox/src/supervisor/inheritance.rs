//! What commands inherit from their supervisor. Setting it here, and not between `fork` and
//! `exec`, lets them be started with `posix_spawn`.

use std::io;
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::platform::FILE_SIZE_FACTOR;

static USERS_FILE_SIZE: LazyLock<Rlimit> = LazyLock::new(|| getrlimit(Resource::Fsize));

/// No core dumps, and no signal that is ignored or blocked because of how `mutate` was started.
pub(super) fn reset() -> io::Result<()> {
    let mut none = MaybeUninit::uninit();
    // SAFETY: no handler is installed, and `sigemptyset` fills the set before it is read.
    unsafe {
        // The standard library ignores SIGPIPE here, and restores it for each command.
        for signal in (1..32).filter(|signal| *signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigemptyset(none.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
    }
    Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), ..getrlimit(Resource::Core) })?)
}

/// The cap on a file's size that goes with a limit on written bytes.
pub(super) fn file_size_cap(written: u64) -> Rlimit {
    let cap = written.checked_mul(FILE_SIZE_FACTOR).filter(|cap| i64::try_from(*cap).is_ok());
    Rlimit { current: cap.into_iter().chain(USERS_FILE_SIZE.current).min(), ..*USERS_FILE_SIZE }
}

/// For the commands that are started from now on.
pub(super) fn cap_file_size(written: u64) -> io::Result<()> {
    Ok(setrlimit(Resource::Fsize, file_size_cap(written))?)
}
