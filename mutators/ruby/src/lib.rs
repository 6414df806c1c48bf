//! Ruby: its mutants and switch shapes, and the runner with its harness.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod runner;
mod syntax;

pub use runner::{Settings, projects};
pub use syntax::{mutator, serve};

const GEMFILES: [&str; 2] = ["Gemfile", "gems.rb"];
const TEST_FOLDERS: [&str; 3] = ["test", "tests", "spec"];
