//! Builds and runs a Cargo workspace's tests in a sandbox.
//!
//! Cargo plans every build. It calls this program back as its compiler wrapper, its test runner
//! and its rustdoc, which is how we learn its exact commands. Tests are then run without it.

mod blame;
mod callback;
mod cargo;
mod cells;
mod compiled;
mod conditions;
mod doctests;
mod environment;
mod lane;
mod libtest;
mod lock_file;
mod messages;
mod program;
mod seed;
mod selection;
mod settings;
mod suites;
#[cfg(test)]
mod tests;
mod toolchain;
mod unit;
mod weaving;
mod worker;
mod workspace;
mod wrapper;

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Project};
use mutate_sandbox::Site;

pub use callback::intercept;
pub use settings::Settings;

/// One project for each workspace that holds some of `files`. `tests` are the `--tests` paths.
pub fn projects<'a>(
    site: &'a Site,
    settings: &Settings,
    files: &[Utf8PathBuf],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    let project = |(workspace, files): (workspace::Workspace, Vec<Utf8PathBuf>)| {
        let runner = cargo::Cargo::new(site, settings, workspace, &files, tests)?;
        Ok(Project { runner: Box::new(runner), files })
    };
    workspace::holding(site, files)?.into_iter().map(project).collect()
}

/// Words a failed operation on `path`, for `map_err`.
fn cannot(verb: &str, path: &camino::Utf8Path) -> impl FnOnce(std::io::Error) -> Blocked {
    move |error| Blocked::io(format!("{verb} {path}"), error)
}

/// A poisoned lock means that another thread has panicked, which ends the run anyway.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
