//! What nextest's setup scripts leave behind.

use std::collections::BTreeMap;
use std::sync::RwLock;

use mutate_sandbox::WorkerDir;

/// Tests hold this to read, and scripts to write.
pub(in crate::runner) static SETUP: RwLock<()> = RwLock::new(());

pub(super) type Variables = BTreeMap<String, String>;

/// What the scripts have left in a build dir.
pub(in crate::runner) struct Prepared<'a> {
    /// By each script's place among those defined, what it wrote to `NEXTEST_ENV`.
    pub(super) variables: Vec<(usize, Variables)>,
    pub(super) _daemons: WorkerDir<'a>,
}
