//! The `mutate` binary: arguments, config files, progress, and the wiring between the stages.

mod args;
mod commands;
mod config;
mod console;
mod gate;
mod ignores;
mod input;
mod interrupt;
mod judging;
mod languages;
mod notes;
mod output;
mod plan;
mod progress;
mod submission;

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
