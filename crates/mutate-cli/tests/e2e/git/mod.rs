//! Scopes and kinds of checkout, through the binary. `mutate-scope` tests their variants.

mod listings;
mod runs;
