//! Rust: its mutants and switch shapes, and the Cargo runner.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod runner;
mod syntax;

pub use runner::{Settings, intercept, judge};
pub use syntax::mutator;

/// The file at the top of a project, and the command that says which compiler it gets.
pub const MANIFEST: &str = "Cargo.toml";
pub const VERSION_COMMAND: [&str; 2] = ["rustc", "-vV"];
