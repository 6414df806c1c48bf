//! The reasons that a run gives no score. Each says what happened, what to do next, and who must.

use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who must act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// The author of the change.
    FixCode,
    /// Whoever owns the call, the config or the machine.
    FixSetup,
    /// Nobody: run it again.
    Retry,
    /// A reviewer.
    Review,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Blocked {
    /// The text says what to call instead.
    #[error("{0}")]
    Usage(String),

    #[error("{path}:{line}: {problem}. {fix}")]
    Config { path: Utf8PathBuf, line: u32, problem: String, fix: String },

    #[error(
        "{path}:{line}: the entry for {id} gives no real reason. Say in `reason` why no test could or should notice this change."
    )]
    IgnoreReason { path: Utf8PathBuf, line: u32, id: String },

    #[error("{problem}. {fix}")]
    BaseNotFound { problem: String, fix: String },

    #[error("the diff does not match {path}: {problem}. Make the diff again from this tree.")]
    DiffMismatch { path: Utf8PathBuf, problem: String },

    #[error(
        "{path}:{line}:{column}: this file does not parse: {problem}. Fix it, or name it under `exclude` in mutate.toml."
    )]
    Parse { path: Utf8PathBuf, line: u32, column: u32, problem: String },

    #[error(
        "{what} is past the limit of {limit}. Narrow the scope with a PATH, or with `exclude` in mutate.toml."
    )]
    TooLarge { what: String, limit: String },

    #[error(
        "the project does not build, before any mutation. Fix the build, then run again.\n{output}"
    )]
    BuildFailed { output: String },

    #[error("{test} fails before any mutation. Make the tests pass, then run again.\n{output}")]
    BaselineFailed { test: String, output: String },

    /// `why` says what keeps the test from being set aside, and what to do next.
    #[error("{test} fails before any mutation. {why}\n{output}")]
    RedTest { test: String, why: String, action: Action, output: String },

    #[error(
        "{test} does not finish within its {limit} before any mutation. Fix the test, or raise the limit under `[limits]` in mutate.toml.\n{output}"
    )]
    BaselineHung { test: String, limit: String, output: String },

    #[error("this run cannot be trusted: {control}. Likely cause: {cause}.\n{output}")]
    SuspiciousRun { control: String, cause: String, output: String },

    #[error("{path} changed during the run, so the verdicts describe other code. Run again.")]
    SourceChanged { path: Utf8PathBuf },

    #[error(
        "the adapter `{name}` {problem}. Check its `command` under `[adapters.{name}]` in mutate.toml.\n{stderr}"
    )]
    AdapterFailed { name: String, problem: String, stderr: String },

    #[error(
        "this change passes only because it adds {}. After a review, run it with --accept-policy-change.",
        crate::plural(*count, "ignore")
    )]
    NeedsReview { count: usize },

    /// The text says what the change did to its own gate.
    #[error("{0} Have that reviewed, then run with --accept-policy-change.")]
    GateChanged(String),

    #[error(
        "changed lines of {path} are compiled only with `{arguments}`, and that does not work here. Make `cargo test {arguments}` pass, or name the feature (or `debug_assertions`) under `rust.skip-features` in mutate.toml. {cause}"
    )]
    FeatureSet { path: Utf8PathBuf, arguments: String, cause: Box<Blocked> },

    #[error(
        "the budget ran out before the outcome was known. Run again: a slow suite goes on from what this run saw. Or give a larger --budget, or a narrower scope."
    )]
    BudgetSpent,

    /// The text says what is missing, and how to get it.
    #[error("{0}")]
    Incomplete(String),

    #[error(
        "the outcome depends on {count} mutants that have no trustworthy verdict. The first: {first}"
    )]
    Undecided { count: usize, first: String },

    /// A tool, a file or the machine let us down.
    #[error("{problem}. {fix}")]
    Environment { problem: String, fix: String },
}

impl Blocked {
    /// For a failed file or process operation: `doing` reads as in "cannot {doing}".
    pub fn io(doing: impl std::fmt::Display, error: impl std::fmt::Display) -> Self {
        Self::Environment {
            problem: format!("cannot {doing}: {error}"),
            fix: "Put that right, then run again.".to_owned(),
        }
    }

    pub fn code(&self) -> &'static str {
        self.class().0
    }

    pub fn action(&self) -> Action {
        self.class().1
    }

    fn class(&self) -> (&'static str, Action) {
        use Action::{FixCode, FixSetup, Retry, Review};
        match self {
            Self::Usage(_) => ("usage", FixSetup),
            Self::Config { .. } => ("config", FixSetup),
            Self::IgnoreReason { .. } => ("ignore_reason", FixCode),
            Self::BaseNotFound { .. } => ("base_not_found", FixSetup),
            Self::DiffMismatch { .. } => ("diff_mismatch", FixSetup),
            Self::Parse { .. } => ("parse_error", FixCode),
            Self::TooLarge { .. } => ("too_large", FixSetup),
            Self::BuildFailed { .. } => ("build_failed", FixCode),
            Self::BaselineFailed { .. } | Self::BaselineHung { .. } => ("baseline_failed", FixCode),
            Self::RedTest { action, .. } => ("baseline_failed", *action),
            Self::SuspiciousRun { .. } => ("suspicious_run", FixSetup),
            Self::SourceChanged { .. } => ("source_changed", Retry),
            Self::AdapterFailed { .. } => ("adapter_failed", FixSetup),
            Self::NeedsReview { .. } | Self::GateChanged(_) => ("needs_review", Review),
            Self::FeatureSet { cause, .. } => cause.class(),
            Self::BudgetSpent | Self::Incomplete(_) => ("incomplete", Retry),
            Self::Undecided { .. } => ("undecided", FixCode),
            Self::Environment { .. } => ("environment", FixSetup),
        }
    }
}
