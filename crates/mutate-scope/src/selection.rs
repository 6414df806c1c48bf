//! Which lines a run is about.

/// Which lines to mutate.
pub enum Selection {
    Since(String),
    /// Since the base that CI names, or else the default branch.
    DefaultBase,
    Staged,
    /// The text of a unified diff.
    Diff(Vec<u8>),
    All,
}
