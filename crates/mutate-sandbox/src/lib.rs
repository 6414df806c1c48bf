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
mod worker_dir;

pub use cache::Cache;
pub use checkout::{Checkout, Original};
pub use command::{Answer, Command, Exit, Finished};
pub use converse::{Reply, converse};
pub use copy::TreeCopy;
pub use disk::tells_of_a_full_disk;
pub use disk::write_atomically;
pub use link::shut_down;
pub use memories::Memories;
pub use policy::Policy;
pub use sandbox::Sandbox;
pub use supervisor::supervise;
pub use worker_dir::WorkerDir;

/// The hidden first argument with which the `mutate` binary calls [`supervise`].
pub const SUPERVISE: &str = "__supervise";

/// No lock in this crate guards anything that a panic could leave half true.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
