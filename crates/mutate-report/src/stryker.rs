//! The mutation-testing report schema, which Stryker's viewers and dashboards read.

use std::collections::BTreeMap;

use mutate_core::Status;
use mutate_core::report::{Entry, Outcome, Report};
use serde::Serialize;
use serde_json::{Value, json};

use crate::change::description;
use crate::code::{self, Code, Point, Region, without_mark};
use crate::summary;
use crate::verdict::{self, Tests};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    rest: Value,
    files: BTreeMap<&'a str, File>,
}

#[derive(Serialize)]
struct File {
    language: String,
    source: String,
    mutants: Vec<Value>,
}

pub(crate) fn render(report: &Report) -> String {
    let tests = verdict::number_tests(report);
    let codes = code::index(&report.files);
    let mut files = BTreeMap::new();
    for mutant in &report.mutants {
        let path = mutant.path.as_str();
        let file = files.entry(path).or_insert_with(|| empty_file(report, path));
        file.mutants.push(entry(report, mutant, codes.get(path), &tests));
    }
    if report.status == Outcome::Blocked {
        files.insert("(mutate blocked)", blocked_file(report));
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
    crate::json::pretty(&Document { rest, files })
}

fn empty_file(report: &Report, path: &str) -> File {
    let (language, source) =
        report.files.get(path).map_or(("text", ""), |file| (&file.language, &file.source));
    File { language: language.into(), source: without_mark(source).into(), mutants: Vec::new() }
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

/// The schema has no place for a failed run, so the cause is shown as a file with an error in it.
fn blocked_file(report: &Report) -> File {
    let causes: Vec<_> = report.blocked.iter().map(|blocker| blocker.message.as_str()).collect();
    let start = Point { line: 1, column: 1 };
    let error = json!({
        "id": "blocked",
        "mutatorName": "blocked",
        "location": { "start": start, "end": start },
        "status": "RuntimeError",
        "statusReason": summary::conclusion(report),
    });
    File { language: "text".into(), source: causes.join("\n\n"), mutants: vec![error] }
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
