//! The two ways that a run ends early: a signal, and a panic.

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use mutate_core::Blocked;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// The signal that has come, or 0.
static SIGNALLED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on, a signal ends every child process and then this one.
pub(crate) fn watch(last_words: fn()) -> Result<(), Blocked> {
    let failed = |error| Blocked::io("handle signals", error);
    let mut watched = vec![SIGINT, SIGQUIT, SIGTERM];
    watched.extend((!outlives_terminal()).then_some(SIGHUP));
    // Not a socket: a coding agent's sandbox denies `sendto`.
    let (mut alarm, bell) = std::io::pipe().map_err(failed)?;
    for signal in watched {
        signal_hook::flag::register_usize(signal, SIGNALLED.clone(), signal as usize)
            .map_err(failed)?;
        signal_hook::low_level::pipe::register(signal, bell.try_clone().map_err(failed)?)
            .map_err(failed)?;
    }
    std::thread::spawn(move || {
        if alarm.read_exact(&mut [0]).is_ok() {
            last_words();
            mutate_gate::cancel();
            std::process::exit(128 + SIGNALLED.load(Ordering::SeqCst) as i32);
        }
    });
    Ok(())
}

/// Whether the caller asked for hang-ups to be ignored, as `nohup` does.
fn outlives_terminal() -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// Never returns after a signal: what a run concludes while it is torn down must reach nobody.
pub(crate) fn halt_if_signalled() {
    while SIGNALLED.load(Ordering::SeqCst) != 0 {
        std::thread::park();
    }
}

/// Turns a panic into a reason to block.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T, Blocked>) -> Result<T, Blocked> {
    let result = mutate_gate::guard(work);
    halt_if_signalled();
    result
}
