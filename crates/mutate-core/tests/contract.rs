//! Names and values that users' programs rely on.

use std::time::Duration;

use mutate_core::report::{Outcome, Report};
use mutate_core::{Action, Blocked, Limit, Limits, Status};
use serde_json::{Value, json};

fn report(threshold: f64) -> Report {
    Report::new(serde_json::from_value(json!({ "kind": "all" })).unwrap(), threshold)
}

fn written(report: &Report) -> Value {
    serde_json::to_value(report).unwrap()
}

#[test]
fn each_reason_to_block_keeps_its_code_and_who_must_act() {
    use Action::{FixCode, FixSetup, Retry, Review};
    use Blocked::*;
    fn any<T: Default>() -> T {
        T::default()
    }
    for (blocked, code, action) in [
        (Usage(any()), "usage", FixSetup),
        (Config { path: any(), line: 1, problem: any(), fix: any() }, "config", FixSetup),
        (IgnoreReason { path: any(), line: 1, id: any() }, "ignore_reason", FixCode),
        (BaseNotFound { problem: any(), fix: any() }, "base_not_found", FixSetup),
        (DiffMismatch { path: any(), problem: any() }, "diff_mismatch", FixSetup),
        (Parse { path: any(), line: 1, column: 1, problem: any() }, "parse_error", FixCode),
        (TooLarge { what: any(), limit: any() }, "too_large", FixSetup),
        (BuildFailed { output: any() }, "build_failed", FixCode),
        (BaselineFailed { test: any(), output: any() }, "baseline_failed", FixCode),
        (
            RedTest { test: any(), why: any(), action: FixSetup, output: any() },
            "baseline_failed",
            FixSetup,
        ),
        (SourceChanged { path: any() }, "source_changed", Retry),
        (AdapterFailed { name: any(), problem: any(), stderr: any() }, "adapter_failed", FixSetup),
        (NeedsReview { count: 1 }, "needs_review", Review),
        (GateChanged(any()), "needs_review", Review),
        (
            FeatureSet {
                path: any(),
                arguments: any(),
                cause: BuildFailed { output: any() }.into(),
            },
            "build_failed",
            FixCode,
        ),
        (BudgetSpent, "incomplete", Retry),
        (Undecided { count: 1, first: any() }, "undecided", FixCode),
        (Blocked::io("read", "gone"), "environment", FixSetup),
    ] {
        assert_eq!((blocked.code(), blocked.action()), (code, action));
    }
}

#[test]
fn a_blocked_report_has_no_score() {
    let score = Some(100.0);
    let mut report =
        Report { complete: true, score, score_without_new_ignores: score, ..report(90.0) };
    report.block(&Blocked::Usage("Call it so.\n".to_owned()));
    assert_eq!((report.status, report.complete), (Outcome::Blocked, false));
    assert_eq!((report.score, report.score_without_new_ignores), (None, None));
    let reason = json!([{ "code": "usage", "message": "Call it so.", "action": "fix_setup" }]);
    assert_eq!(written(&report)["blocked"], reason);
}

#[test]
fn a_new_report_is_of_version_1_and_claims_nothing() {
    let report = report(90.0);
    assert_eq!((report.schema_version, report.status), (1, Outcome::Partial));
    assert!(!report.complete && !report.review_new_ignores);
}

#[test]
fn a_whole_threshold_is_written_without_a_fraction() {
    let texts = [90.0, 87.5].map(|percent| written(&report(percent))["threshold"].to_string());
    assert_eq!(texts, ["90", "87.5"]);
}

#[test]
fn each_outcome_keeps_its_exit_code() {
    let outcomes = [Outcome::Passed, Outcome::Partial, Outcome::Failed, Outcome::Blocked];
    assert_eq!(outcomes.map(Outcome::exit_code), [0, 0, 1, 2]);
}

#[test]
fn a_status_has_one_name_in_text_and_in_json() {
    use Status::*;
    for status in
        [Killed, Timeout, Survived, Uncovered, Ignored, Unviable, NotBuilt, Undecided, Pending]
    {
        assert_eq!(json!(status), status.name());
    }
}

#[test]
fn a_limit_is_named_with_its_unit() {
    let limits = Limits { time: Duration::from_secs(3), memory: 2 << 30, written: 5 << 20 };
    let words = [Limit::Time, Limit::Memory, Limit::Written]
        .map(|limit| format!("{limit} {}", limits.describe(limit)));
    assert_eq!(words, ["time 3.0 s", "memory 2048 MiB", "output 5 MiB"]);
}
