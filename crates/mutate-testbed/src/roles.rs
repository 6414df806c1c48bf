//! Lets a test binary play the parts that `mutate` plays when a sandbox or a tool calls it back.

use std::env;
use std::process::{self, ExitCode};

/// Calls [`take_role`] with these arguments before the test harness starts.
#[macro_export]
macro_rules! stand_in_for_mutate {
    ($callbacks:expr, $hidden:expr) => {
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
        static BEFORE_MAIN: extern "C" fn() = {
            extern "C" fn start() {
                // SAFETY: no thread starts before `main`.
                unsafe { $crate::take_role($callbacks, $hidden) }
            }
            start
        };
    };
}

/// Serves and exits, if this process was started as a supervisor or as one of `callbacks`.
/// Otherwise it removes the `hidden` variables, so that the settings of whoever runs the tests do
/// not reach them. A name that ends in `_` stands for all that start so.
///
/// # Safety
///
/// No other thread may be running.
pub unsafe fn take_role(callbacks: fn() -> Option<ExitCode>, hidden: &[&str]) {
    // SAFETY: the standard library does the same on its way to `main`.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let supervises = env::args_os().nth(1).is_some_and(|word| word == mutate_sandbox::SUPERVISE);
    if let Some(code) = supervises.then(mutate_sandbox::supervise).or_else(callbacks) {
        process::exit(i32::from(code != ExitCode::SUCCESS));
    }
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if hidden.iter().any(|it| *it == text || it.ends_with('_') && text.starts_with(it)) {
            // SAFETY: the caller's promise.
            unsafe { env::remove_var(name) };
        }
    }
}
