//! How a run wants its sandboxes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;

/// The user's `[sandbox]` settings, and the run's.
#[derive(Clone)]
pub struct Policy {
    pub confine: bool,
    pub writable: Vec<Utf8PathBuf>,
    pub env: BTreeMap<String, String>,
    pub setup: Vec<String>,
    pub teardown: Vec<String>,
    /// The size of the whole cache folder, in bytes.
    pub cache_limit: u64,
    /// For one build, boot or setup command.
    pub build_time: Duration,
    pub jobs: usize,
    /// Once past, running processes are stopped and every call gives `Blocked::BudgetSpent`.
    pub deadline: Option<Instant>,
}

impl Policy {
    /// An environment variable, as commands in a worker dir see it.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned().or_else(|| std::env::var(name).ok())
    }
}
