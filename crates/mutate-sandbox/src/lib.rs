//! Copies of the checkout, and child processes under limits. Knows nothing of mutants or tests.
//!
//! A run opens the checkout's [`Sandbox`] in the [`Cache`]. It keeps its files in [`TreeCopy`]s, and
//! runs its commands in [`WorkerDir`]s.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod cache;
mod checkout;
mod command;
mod confinement;
mod converse;
mod copy;
mod disk;
mod excerpt;
mod jobserver;
mod link;
mod memories;
mod platform;
mod policy;
mod protocol;
mod sandbox;
mod supervisor;
mod tree_copy;
mod worker_dir;

pub use crate::cache::Cache;
pub use crate::checkout::{Checkout, Original};
pub use crate::command::{Answer, Command, Exit, Finished};
pub use crate::converse::{Reply, converse};
pub use crate::disk::{tells_of_a_full_disk, write_atomically};
pub use crate::link::shut_down;
pub use crate::memories::Memories;
pub use crate::policy::Policy;
pub use crate::sandbox::Sandbox;
pub use crate::supervisor::supervise;
pub use crate::tree_copy::TreeCopy;
pub use crate::worker_dir::WorkerDir;

/// The hidden first argument with which the `mutate` binary calls [`supervise`].
pub const SUPERVISE: &str = "__supervise";

/// No lock in this crate guards anything that a panic could leave half true.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
