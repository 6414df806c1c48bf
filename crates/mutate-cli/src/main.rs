//! The `mutate` binary: arguments, signals, the terminal, and the hooks' dialects.

mod agent;
mod args;
mod commands;
mod console;
mod hook;
mod input;
mod interrupt;
mod output;
mod progress;

use std::process::ExitCode;

fn main() -> ExitCode {
    // Cargo and the sandbox start this binary many times in a run, so their calls come first.
    if let Some(code) = mutate_rust::intercept() {
        return code;
    }
    if std::env::args_os().nth(1).is_some_and(|word| word == mutate_sandbox::SUPERVISE) {
        return mutate_sandbox::supervise();
    }
    commands::dispatch()
}
