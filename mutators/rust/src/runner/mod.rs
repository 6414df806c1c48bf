//! Builds and runs a Cargo workspace's tests in a sandbox.
//!
//! Cargo plans every build. It calls this program back as its compiler wrapper, its test runner
//! and its rustdoc, which is how we learn its exact commands. Tests are then run without it.

mod blame;
mod build_dir;
mod building;
mod callback;
mod cargo;
mod catalogue;
mod compiled;
mod conditions;
mod doctests;
mod environment;
mod faults;
mod features;
mod libtest;
mod lock_file;
mod memory;
mod messages;
mod nextest;
mod no_tests;
mod program;
mod reuse;
mod seal;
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
mod worker_dirs;
mod workspace;
mod wrapper;

use camino::Utf8PathBuf;
use mutate_core::lock;
use mutate_core::{Blocked, Judge, Subject};
use mutate_sandbox::Sandbox;

pub use callback::intercept;
pub use settings::Settings;

/// Has `judge` judge the subjects, with one project for each workspace and each set of features
/// that they need. Of a subject with no mutants, it only remembers which tests enter it. `tests`
/// are the `--tests` paths.
pub fn judge(
    sandbox: &Sandbox,
    settings: &Settings,
    subjects: &[&Subject],
    tests: &[Utf8PathBuf],
    judge: &mut dyn Judge,
) -> Result<(), Blocked> {
    let judged = subjects.iter().filter(|subject| !subject.mutants.is_empty());
    let paths: Vec<_> = judged.map(|subject| subject.source.path.clone()).collect();
    let own = |(workspace, files): (workspace::Workspace, Vec<_>)| {
        let holds = |Subject { source, mutants, .. }: &&Subject| match mutants.is_empty() {
            true => workspace.is_of_a_member(sandbox.checkout(), &source.path),
            false => files.contains(&source.path),
        };
        let own = subjects.iter().copied().filter(holds).collect();
        (workspace, own)
    };
    let workspaces: Vec<_> = workspace::holding(sandbox, &paths)?.into_iter().map(own).collect();
    features::judge(sandbox, &settings.normalised(), &workspaces, tests, judge)
}

/// Words a failed operation on `path`, for `map_err`.
fn cannot(verb: &str, path: &camino::Utf8Path) -> impl FnOnce(std::io::Error) -> Blocked {
    move |error| Blocked::io(format!("{verb} {path}"), error)
}
