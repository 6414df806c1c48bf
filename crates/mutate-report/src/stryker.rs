//! The mutation-testing report schema, which Stryker's viewers and dashboards read.

use std::collections::BTreeMap;

use mutate_core::Status;
use mutate_core::report::{Entry, Outcome, Report};
use serde_json::{Value, json};

use crate::change::description;
use crate::code::{Code, Point, Region, without_mark};
use crate::{summary, verdict};

pub(crate) fn render(report: &Report) -> String {
    let mut by_path = BTreeMap::<&str, Vec<&Entry>>::new();
    for mutant in &report.mutants {
        by_path.entry(&mutant.path).or_default().push(mutant);
    }
    let mut files: BTreeMap<_, _> =
        by_path.into_iter().map(|(path, mutants)| (path, file(report, path, &mutants))).collect();
    if report.status == Outcome::Blocked {
        files.insert("(mutate blocked)", blocked_file(report));
    }
    let threshold = report.threshold.ceil().clamp(0.0, 100.0) as u8;
    crate::json::pretty(&json!({
        "schemaVersion": "2",
        "framework": { "name": "mutate", "version": report.tool_version },
        "thresholds": { "high": threshold, "low": threshold },
        "config": {
            "status": report.status,
            "complete": report.complete,
            "conclusion": summary::conclusion(report),
        },
        "files": files,
        "testFiles": test_files(report),
    }))
}

fn file(report: &Report, path: &str, mutants: &[&Entry]) -> Value {
    let (language, source) =
        report.files.get(path).map_or(("text", ""), |file| (&file.language, &file.source));
    let code = Code::new(source);
    let mutants: Vec<_> = mutants.iter().map(|mutant| entry(report, mutant, &code)).collect();
    json!({ "language": language, "source": without_mark(source), "mutants": mutants })
}

fn entry(report: &Report, mutant: &Entry, code: &Code) -> Value {
    let Region { start, end, .. } = Region::of(mutant, Some(code));
    let given = mutant.ignore_reason.as_deref().or(mutant.evidence.detail.as_deref());
    // Viewers work a score out from the statuses, and a blocked run has none.
    let (status, reason) = match report.status {
        Outcome::Blocked => ("Pending", "The run was blocked."),
        _ => (status(mutant.status), given.unwrap_or(verdict::meaning(mutant))),
    };
    json!({
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "description": description(mutant),
        "location": { "start": start, "end": end },
        "replacement": mutant.replacement,
        "status": status,
        "statusReason": reason,
        "coveredBy": mutant.covered_by,
        "killedBy": mutant.killed_by.as_slice(),
    })
}

/// Each is given a status that counts in the viewers' score as it does in ours.
fn status(status: Status) -> &'static str {
    match status {
        Status::Killed => "Killed",
        Status::Timeout => "Timeout",
        Status::Survived => "Survived",
        Status::Uncovered => "NoCoverage",
        Status::Ignored | Status::NotBuilt => "Ignored",
        Status::Unviable => "CompileError",
        Status::Undecided => "RuntimeError",
        Status::Pending => "Pending",
    }
}

/// The schema has no place for a failed run, so the cause is shown as a file with an error in it.
fn blocked_file(report: &Report) -> Value {
    let causes: Vec<_> = report.blocked.iter().map(|blocker| blocker.message.as_str()).collect();
    let start = Point { line: 1, column: 1 };
    json!({
        "language": "text",
        "source": causes.join("\n\n"),
        "mutants": [{
            "id": "blocked",
            "mutatorName": "blocked",
            "location": { "start": start, "end": start },
            "status": "RuntimeError",
            "statusReason": summary::conclusion(report),
        }],
    })
}

fn test_files(report: &Report) -> Value {
    let mut files = BTreeMap::<&str, Vec<Value>>::new();
    for name in verdict::tests_named(report) {
        let place = report.tests.get(name);
        let mut test = json!({ "id": name, "name": name });
        if let Some(line) = place.and_then(|place| place.line) {
            test["location"] = json!({ "start": { "line": line.max(1), "column": 1 } });
        }
        let file = place.and_then(|place| place.file.as_deref());
        files.entry(file.unwrap_or_default()).or_default().push(test);
    }
    files.into_iter().map(|(path, tests)| (path, json!({ "tests": tests }))).collect()
}
