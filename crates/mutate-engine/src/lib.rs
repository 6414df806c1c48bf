//! Baseline, scheduling, verdicts and controls. Knows no language and no format.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod job;

pub use job::{Allowance, Hints, Judgement, Options, Progress};

/// Judges the mutants of `subjects` with one project's tests.
pub fn judge(
    _runner: &dyn mutate_core::Runner,
    _subjects: Vec<mutate_core::Subject>,
    _options: &Options,
    _hints: &mut Hints,
    _progress: &dyn Progress,
) -> Judgement {
    todo!()
}
