//! Which lines changed, and which files make up the checkout. Knows nothing of mutants.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]
