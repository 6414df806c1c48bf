//! What a caller asks of the gate, and what it is told meanwhile.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use camino::Utf8PathBuf;
use mutate_core::report::{Entry, Report, Scope, ScopeKind};
use mutate_core::{Blocked, Engine};
use mutate_scope::Selection;

use crate::config::Threshold;
use crate::plan::Part;

/// How the message of a panic starts.
pub const CRASHED: &str = "mutate crashed";

pub struct Request {
    pub depth: Depth,
    /// The working folder. Paths start there.
    pub dir: Utf8PathBuf,
    pub lines: Selection,
    /// Files or folders that narrow the scope.
    pub paths: Vec<Utf8PathBuf>,
    /// Prefixes of the only ids to judge.
    pub only: Vec<String>,
    pub shard: Option<Part>,
    pub strictness: Strictness,
    pub jobs: Option<NonZeroUsize>,
    /// If any, only the tests in these files and folders judge.
    pub tests: Vec<Utf8PathBuf>,
    pub engine: Engine,
    pub budget: Option<Duration>,
    /// Stop once the run is sure to fail, and has a page of survivors.
    pub fail_fast: bool,
    /// Run every test that the change edits or that is known to reach it, even if no mutant needs it.
    pub runs_related_tests: bool,
    /// The words of a command that judges the same scope again.
    pub rerun: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    List,
    Judge,
    /// Check that the gate would fire here.
    Doctor,
}

/// What a caller may say over the config.
#[derive(Clone, Copy, Default)]
pub struct Strictness {
    pub threshold: Option<Threshold>,
    pub accept_policy_change: bool,
}

/// What became of one of the doctor's checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Held,
    Failed,
    Noted,
}

pub trait Events {
    /// A line for whoever is waiting.
    fn say(&self, _text: &str) {}

    /// The change has this many mutants to judge.
    fn judging(&self, _mutants: usize) {}

    /// Work has started that belongs to this stage of the statistics.
    fn stage(&self, _name: &'static str) {}

    /// What the run is waiting for now.
    fn waiting(&self, _activity: &str) {}

    /// How many of the change's mutants look detected, missed, and out of the score so far.
    fn counts(&self, _detected: usize, _missed: usize, _left_out: usize) {}

    /// All the mutants that look missed now. A later test may still detect one.
    fn survivors(&self, _mutants: &[&Entry]) {}

    fn check(&self, _check: Check, _topic: &str, _text: &str) {}
}

impl Events for () {}

impl Request {
    /// A report of nothing yet, for the scope that is asked for.
    pub fn blank_report(&self) -> Report {
        let (kind, reference) = match &self.lines {
            Selection::Since(reference) => (ScopeKind::Since, Some(reference.clone())),
            Selection::DefaultBase => (ScopeKind::Since, None),
            Selection::Staged => (ScopeKind::Staged, None),
            Selection::Diff(_) => (ScopeKind::Diff, None),
            Selection::All => (ScopeKind::All, None),
        };
        let threshold = self.strictness.threshold.unwrap_or_default().0;
        Report::new(Scope { kind, reference, ..Scope::default() }, threshold)
    }
}

/// Turns a panic into a reason to block.
pub fn guard<T>(work: impl FnOnce() -> Result<T, Blocked>) -> Result<T, Blocked> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Blocked::Environment {
            problem: format!("{CRASHED}: {message}"),
            fix: "This is a fault in mutate: please report it, with standard error.".to_owned(),
        })
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn panic_blocks_with_its_message() {
        let blocked = super::guard::<()>(|| panic!("index {} is out of range", 3)).unwrap_err();
        assert!(blocked.to_string().starts_with("mutate crashed: index 3 is out of range."));
    }
}
