//! Ruby: its mutants and switch shapes, and the runner with its harness.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod runner;
mod syntax;

pub use runner::{Settings, projects};
pub use syntax::{mutator, serve};

/// The file at the top of a project, and the command that says which Ruby it gets.
pub const MANIFEST: &str = "Gemfile";
pub const VERSION_COMMAND: [&str; 2] = ["ruby", "-v"];

const GEMFILES: [&str; 2] = [MANIFEST, "gems.rb"];
const TEST_FOLDERS: [&str; 3] = ["test", "tests", "spec"];
