//! SARIF 2.1.0, with the properties that GitHub's code scanning needs.

use mutate_core::Status;
use mutate_core::report::{Entry, Outcome, Report};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::change::request;
use crate::code::{Code, Region};
use crate::json::{Each, Extended, pretty};
use crate::tasks::missed;
use crate::{code, summary, visible};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// Code scanning refuses a run with more results.
const RESULTS: usize = 25_000;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

const RULES: [(Status, &str, &str); 2] = [
    (Status::Survived, "Mutant survived", "The tests still pass when this code is changed."),
    (Status::Uncovered, "Mutant not reached", "No test runs this code, so none notices a change."),
];

pub(crate) fn render(report: &Report) -> String {
    let files = code::index(&report.files);
    let level = if report.status == Outcome::Failed { "error" } else { "warning" };
    let missed = missed(report).take(RESULTS).collect();
    let result = |mutant: &&Entry| result(mutant, files.get(mutant.path.as_str()), level);
    let run = json!({
        "tool": { "driver": {
            "name": "mutate",
            "semanticVersion": report.tool_version,
            "rules": RULES.map(rule),
        } },
        "columnKind": "utf16CodeUnits",
        "invocations": [invocation(report)],
        "properties": {
            "status": report.status,
            "score": report.score,
            "threshold": report.threshold,
        },
    });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    pretty(&Extended(log, "runs", [Extended(run, "results", Each(missed, &result))]))
}

fn rule((status, title, description): (Status, &str, &str)) -> Value {
    let help = format!("Add a test that fails under this change. {}", summary::HOW_TO_IGNORE);
    json!({
        "id": status.name(),
        "shortDescription": { "text": title },
        "fullDescription": { "text": description },
        "help": { "text": help },
        "defaultConfiguration": { "level": "warning" },
        "properties": { "tags": ["testing"] },
    })
}

/// Code scanning closes the alerts that a successful run leaves out, so only a whole run is one.
fn invocation(report: &Report) -> Value {
    let note = |level, text: &str| json!({ "level": level, "message": message(text) });
    let mut notes = vec![note("note", &summary::conclusion(report))];
    notes.extend(report.blocked.iter().map(|blocker| {
        note("error", &format!("{}. {}", summary::blocker_title(blocker), blocker.message))
    }));
    notes.extend(report.notices.iter().map(|notice| note("warning", &notice.message)));
    if report.tally().missed > RESULTS {
        notes.push(note("warning", &format!("Only the first {RESULTS} missed mutants are given.")));
    }
    json!({
        "executionSuccessful": summary::is_whole(report),
        "exitCode": report.status.exit_code(),
        "toolExecutionNotifications": notes,
    })
}

fn result(mutant: &Entry, code: Option<&Code>, level: &str) -> Value {
    let Region { at, end, .. } = Region::of(mutant, code);
    json!({
        "ruleId": mutant.status.name(),
        "level": level,
        "message": message(&request(mutant)),
        "locations": [{ "physicalLocation": {
            "artifactLocation": {
                "uri": utf8_percent_encode(&mutant.path, NOT_IN_A_PATH).to_string(),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {
                "startLine": at.line,
                "startColumn": at.column,
                "endLine": end.line,
                "endColumn": end.column,
            },
        } }],
        // The only fingerprint that code scanning reads. Its own would join the mutants of a line.
        "partialFingerprints": { "primaryLocationLineHash": mutant.id },
    })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let text = visible::block(text).replace('{', "{{").replace('}', "}}").replace("](", "\\](");
    json!({ "text": text })
}
