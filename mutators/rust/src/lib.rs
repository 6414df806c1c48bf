//! Rust: its mutants and switch shapes, and the Cargo runner.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod runner;
mod syntax;

pub use runner::{Settings, intercept, judge};
pub use syntax::mutator;
