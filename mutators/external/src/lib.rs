//! Both ends of the adapter protocol, and the runner for a plain test command.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]
#![allow(unused_variables, clippy::todo)]

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Mutator, Runner};
use mutate_sandbox::Site;

/// A parser in another process, started in `dir`. It claims no file itself: the caller matches
/// the adapter's `files`, and asks [`Mutator::role`] only whether a match is a test.
pub fn adapter(name: &str, command: Vec<String>, dir: &Utf8Path) -> Box<dyn Mutator> {
    todo!()
}

/// Runs `command` in `dir`, which is relative to the checkout's root, as one test.
/// `tests` are the `--tests` paths, from the checkout's root, to pass on to it.
pub fn command_runner<'a>(
    site: &'a Site,
    name: &str,
    command: Vec<String>,
    dir: &Utf8Path,
    tests: &[Utf8PathBuf],
) -> Result<Box<dyn Runner + 'a>, Blocked> {
    todo!()
}
