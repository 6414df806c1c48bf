//! The mutation-testing report schema, which Stryker's viewers and dashboards read.

use std::collections::BTreeMap;

use mutate_core::Status;
use mutate_core::report::{Entry, Outcome, Report};
use serde_json::{Value, json};

use crate::change::description;
use crate::code::{self, Code, Point, Region, without_mark};
use crate::json::{Each, Extended, pretty};
use crate::summary;
use crate::verdict::{self, Tests};

pub(crate) fn render(report: &Report) -> String {
    let tests = verdict::number_tests(report);
    let codes = code::index(&report.files);
    let draw = |mutant: &Option<&Entry>| match mutant {
        Some(mutant) => entry(report, mutant, codes.get(mutant.path.as_str()), &tests),
        None => blocked_entry(report),
    };
    let file = |about, mutants| Extended(about, "mutants", Each(mutants, &draw));
    let mut by_path = BTreeMap::<&str, Vec<_>>::new();
    for mutant in &report.mutants {
        by_path.entry(&mutant.path).or_default().push(Some(mutant));
    }
    let files = by_path.into_iter().map(|(path, found)| (path, file(source(report, path), found)));
    let mut files: BTreeMap<_, _> = files.collect();
    // The schema has no place for a failed run, so its cause is shown as a file with an error.
    if report.status == Outcome::Blocked {
        files.insert("(mutate blocked)", file(blocked_source(report), vec![None]));
    }
    let threshold = report.threshold.ceil().clamp(0.0, 100.0) as u8;
    let rest = json!({
        "schemaVersion": "2",
        "framework": { "name": "mutate", "version": report.tool_version },
        "thresholds": { "high": threshold, "low": threshold },
        "config": {
            "status": report.status,
            "complete": report.complete,
            "conclusion": summary::conclusion(report),
        },
        "testFiles": test_files(report, &tests),
    });
    pretty(&Extended(rest, "files", files))
}

fn source(report: &Report, path: &str) -> Value {
    let (language, source) =
        report.files.get(path).map_or(("text", ""), |file| (&file.language, &file.source));
    json!({ "language": language, "source": without_mark(source) })
}

fn entry(report: &Report, mutant: &Entry, code: Option<&Code>, tests: &Tests) -> Value {
    let Region { start, end, .. } = Region::of(mutant, code);
    let ids = |names: &[String]| -> Value {
        names.iter().map(|name| tests[name.as_str()].to_string()).collect()
    };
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
        "coveredBy": ids(&mutant.covered_by),
        "killedBy": ids(mutant.killed_by.as_slice()),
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

fn blocked_source(report: &Report) -> Value {
    let causes: Vec<_> = report.blocked.iter().map(|blocker| blocker.message.as_str()).collect();
    json!({ "language": "text", "source": causes.join("\n\n") })
}

fn blocked_entry(report: &Report) -> Value {
    let start = Point { line: 1, column: 1 };
    json!({
        "id": "blocked",
        "mutatorName": "blocked",
        "location": { "start": start, "end": start },
        "status": "RuntimeError",
        "statusReason": summary::conclusion(report),
    })
}

fn test_files(report: &Report, tests: &Tests) -> Value {
    let mut files = BTreeMap::<&str, Vec<Value>>::new();
    for (&name, number) in tests {
        let place = report.tests.get(name);
        let mut test = json!({ "id": number.to_string(), "name": name });
        if let Some(line) = place.and_then(|place| place.line) {
            test["location"] = json!({ "start": { "line": line.max(1), "column": 1 } });
        }
        let file = place.and_then(|place| place.file.as_deref());
        files.entry(file.unwrap_or_default()).or_default().push(test);
    }
    files.into_iter().map(|(path, tests)| (path, json!({ "tests": tests }))).collect()
}
