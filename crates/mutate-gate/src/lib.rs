//! The gate: from a checkout and a request to an outcome. It holds the config, the policy, the
//! ignore list and the plan, and knows no terminal.
//!
//! [`run`] is the way in for whatever judges or lists. The other functions work on saved results
//! and on the user's two files.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod base_notes;
mod change;
mod compare;
mod config;
mod doctor;
mod explain;
mod ignores;
mod ignoring;
mod init;
mod judging;
mod languages;
mod lost;
mod memo;
mod merge;
mod notes;
mod outcome;
mod plan;
mod recall;
mod request;
mod run;

/// Ends every process of a run, for a caller that is about to exit.
pub use mutate_sandbox::shut_down as cancel;

pub use crate::change::locate;
pub use crate::config::Threshold;
pub use crate::explain::explain;
pub use crate::ignoring::{ignore, is_a_persons, prune};
pub use crate::init::{existing_config, init};
pub use crate::languages::own_path;
pub use crate::merge::merge;
pub use crate::notes::Notes;
pub use crate::plan::Part;
pub use crate::recall::recall;
pub use crate::request::{CRASHED, Check, Depth, Events, Request, Strictness, guard};
pub use crate::run::run;
