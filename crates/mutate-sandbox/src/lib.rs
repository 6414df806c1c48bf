//! Copies of the checkout, and child processes under limits. Knows nothing of mutants or tests.
//!
//! A run opens the checkout's [`Site`] in the [`Cache`]. It keeps its files in [`Replica`]s, and
//! runs its commands in [`Cell`]s.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod cache;
mod cell;
mod command;
mod confinement;
mod converse;
mod disk;
mod excerpt;
mod jobserver;
mod link;
mod origin;
mod platform;
mod policy;
mod protocol;
mod replica;
mod site;
mod supervisor;

pub use cache::Cache;
pub use cell::Cell;
pub use command::{Answer, Command, Exit, Finished};
pub use converse::{Reply, converse};
pub use disk::write_atomically;
pub use link::shut_down;
pub use origin::Origin;
pub use policy::Policy;
pub use replica::Replica;
pub use site::Site;
pub use supervisor::supervise;

/// The hidden first argument with which the `mutate` binary calls [`supervise`].
pub const SUPERVISE: &str = "__supervise";

/// No lock in this crate guards anything that a panic could leave half true.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
