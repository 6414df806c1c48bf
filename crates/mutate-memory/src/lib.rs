//! Remembers what each test used and did, so that a later run can leave out the tests that cannot
//! have changed. It knows no language.
//!
//! A test can behave differently only if something that it used has changed. A language cuts each
//! file into [`Piece`]s, and its runner says what each test was seen to [`Use`]. `concern` works
//! out which of those uses an edit bears on, and [`Memory`] forgets the tests that have one.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod code;
mod concern;
mod memory;
mod piece;
#[cfg(test)]
mod tests;

pub use crate::code::{Cutter, Use};
pub use crate::memory::{Memory, Session, Usage};
pub use crate::piece::{Kind, Piece};
