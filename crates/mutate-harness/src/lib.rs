//! Our side of a harness: a program in the project's own language that loads the tests once, and
//! then runs them on request. Nothing here knows a language.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod autoloads;
mod boot;
mod files;
pub mod journal;
mod origins;
mod priming;
mod server;
mod worker;

pub use boot::{Boot, BootLimits};
pub use files::{remove, write};
pub use origins::{Attempted, Origin, Origins};
pub use server::{RunOptions, Server};
pub use worker::{HarnessWorker, SuiteState};
