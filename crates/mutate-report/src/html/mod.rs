//! One self-contained page. Everything from the project reaches it as JSON, and its script puts
//! that into text nodes alone.

use mutate_core::report::{Entry, File, Ignore, Report};
use serde_json::{Value, json};

use crate::change::sides;
use crate::code::{self, Code, Region, without_mark};
use crate::patch::patch;
use crate::summary;
use crate::verdict::{self, Tests};

pub(crate) fn render(report: &Report) -> String {
    include_str!("page.html")
        .replace("{{headline}}", &summary::headline(report))
        .replace("/*{{style}}*/", include_str!("page.css"))
        .replace("/*{{script}}*/", concat!(include_str!("syntax.js"), include_str!("page.js")))
        .replace("{{report}}", &crate::json::escape(data(report), &['<']))
}

/// A list of the run and then its mutants. Each is made text at once: as values they are huge.
fn data(report: &Report) -> String {
    let tests = verdict::number_tests(report);
    let codes = code::index(&report.files);
    let mut data = format!("[{}", run(report, &tests));
    for entry in &report.mutants {
        data += &format!(",{}", mutant(entry, codes.get(entry.path.as_str()), &tests));
    }
    data + "]"
}

fn run(report: &Report, tests: &Tests) -> Value {
    let files = report.files.iter().map(|(path, source)| (path, file(report, path, source)));
    json!({
        "status": report.status,
        "outcome": summary::outcome(report),
        "grounds": summary::grounds(report),
        "score": report.score,
        "threshold": report.threshold,
        "caveats": summary::caveats(report),
        "account": summary::account(report).chain(summary::assurance(report)).collect::<Value>(),
        "blockers": blockers(report),
        "lists": lists(report),
        "tests": tests.keys().map(|name| verdict::located(report, name)).collect::<Value>(),
        "files": files.collect::<Value>(),
    })
}

fn blockers(report: &Report) -> Value {
    let blockers = report.blocked.iter().map(|blocker| {
        let (cause, output) = summary::cause_and_output(blocker);
        json!({ "title": summary::blocker_title(blocker), "cause": cause, "output": output })
    });
    blockers.collect()
}

/// The lists under the score. Those that a reviewer must read start open.
fn lists(report: &Report) -> Value {
    let list =
        |title: &str, open, items: Value| json!({ "title": title, "open": open, "items": items });
    let ignores = |entries: &[Ignore]| {
        let note =
            |entry| format!("{}: {}", summary::ignore_label(entry), summary::ignore_note(entry));
        entries.iter().map(note).collect()
    };
    let notices = report.notices.iter().map(|notice| notice.message.as_str());
    let facts = [
        ("Confinement", report.confinement.as_ref()),
        ("Commit", report.checkout.head.as_ref()),
        ("Base", report.checkout.base.as_ref()),
        ("Fingerprint", report.checkout.fingerprint.as_ref()),
        ("Version of mutate", Some(&report.tool_version)),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?)));
    let evidence = report.controls.iter().map(summary::control).chain(facts);
    json!([
        list(&summary::new_ignores_title(report), true, ignores(&report.new_ignores)),
        list("Notices", true, notices.collect()),
        list(&summary::stale_ignores_title(report), false, ignores(&report.stale_ignores)),
        list("Evidence for this run", false, evidence.collect()),
    ])
}

fn file(report: &Report, path: &str, file: &File) -> Value {
    let skips = report.skipped.iter().filter(|skip| skip.path == path);
    let skipped =
        skips.flat_map(|skip| skip.lines.iter().map(|n| (n.to_string(), skip.why.as_str())));
    json!({
        "lines": without_mark(&file.source).lines().collect::<Value>(),
        "changed": file.changed_lines,
        "skipped": skipped.collect::<Value>(),
    })
}

fn mutant(mutant: &Entry, code: Option<&Code>, tests: &Tests) -> Value {
    let Region { at, end, .. } = Region::of(mutant, code);
    let advice = mutant.advice.as_ref();
    json!({
        "id": mutant.id,
        "path": mutant.path,
        "line": mutant.line,
        "column": mutant.column,
        // The part of its line to mark. Null is the line's end.
        "mark": [at.column - 1, (end.line == at.line).then(|| end.column - 1)],
        "sides": sides(mutant),
        "operator": mutant.operator,
        "function": mutant.function,
        "status": mutant.status,
        "meaning": verdict::meaning(mutant),
        "evidence": verdict::evidence(mutant),
        "output": mutant.evidence.detail,
        "reason": mutant.ignore_reason,
        "patch": code.and_then(|code| patch(code, mutant)),
        "killer": mutant.killed_by.as_deref().map(|test| tests[test]),
        "tests": mutant.covered_by.iter().map(|test| tests[test.as_str()]).collect::<Value>(),
        "testFile": advice.map(|advice| &advice.test_file),
        "recheck": advice.map(|advice| &advice.recheck_command),
        "ignore": advice.map(|advice| &advice.ignore_command),
    })
}
