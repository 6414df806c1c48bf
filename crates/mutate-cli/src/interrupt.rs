//! The two ways that a run ends early: a signal, and a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use camino::Utf8Path;
use mutate_core::Blocked;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// How the message of a panic starts.
pub(crate) const CRASHED: &str = "mutate crashed";

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WRITING: Mutex<()> = Mutex::new(());

/// From now on, a signal ends every child process and then this one.
pub(crate) fn watch() -> Result<(), Blocked> {
    let failed = |error| Blocked::io("handle signals", error);
    let mut watched = vec![SIGINT, SIGQUIT, SIGTERM];
    watched.extend((!outlives_terminal()).then_some(SIGHUP));
    for signal in &watched {
        signal_hook::flag::register(*signal, SIGNALLED.clone()).map_err(failed)?;
    }
    let mut signals = Signals::new(watched).map_err(failed)?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_writes = WRITING.lock();
            mutate_sandbox::shut_down();
            std::process::exit(128 + signal);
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
    while SIGNALLED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Replaces a file. A signal comes before or after, and leaves no temporary file.
pub(crate) fn write_whole(path: &Utf8Path, bytes: &[u8]) -> Result<(), Blocked> {
    halt_if_signalled();
    let _writing = WRITING.lock();
    mutate_sandbox::write_atomically(path, bytes)
}

/// Turns a panic into a reason to block.
pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T, Blocked>) -> Result<T, Blocked> {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Blocked::Environment {
            problem: format!("{CRASHED}: {message}"),
            fix: "This is a fault in mutate: please report it, with standard error.".to_owned(),
        })
    });
    halt_if_signalled();
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn panic_blocks_with_its_message() {
        let blocked = super::guard::<()>(|| panic!("index {} is out of range", 3)).unwrap_err();
        assert!(blocked.to_string().starts_with("mutate crashed: index 3 is out of range."));
    }
}
