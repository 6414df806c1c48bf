//! Which lines changed, and which files make up the checkout. Knows nothing of mutants, and
//! writes nothing.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod base;
mod checkout;
mod compare;
mod diff;
mod entry;
mod git;
mod past;
mod renames;
mod selection;
mod snapshot;
mod standing;
mod text;
mod walk;

pub use crate::checkout::{Change, Checkout};
pub use crate::past::Before;
pub use crate::selection::Selection;
pub use crate::snapshot::Snapshot;
