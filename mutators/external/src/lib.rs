//! Both ends of the adapter protocol, and the runner for a plain test command.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod adapter;
mod command;
mod guard;
mod mentions;
pub mod protocol;
mod reply;
mod screen;
mod serve;
mod test_files;

pub use adapter::Adapter;
pub use command::command_runner;
pub use guard::{CommandRun, Guard};
pub use screen::screen;
pub use serve::serve;
pub use test_files::is_test;
