//! One mutant in full. The patch comes last and unindented, so that `git apply` takes the output.

use mutate_core::report::{Entry, Report};
use mutate_core::{Engine, Status};

use crate::change::{label, place, survivor_line};
use crate::code::Code;
use crate::page::{BAD, BOLD, GOOD, PLAIN, Page};
use crate::summary::{self, plural};
use crate::{Style, advice, patch};

/// More covering tests than this are only counted, unless the output is verbose.
const TESTS: usize = 30;

/// One mutant in full, for `mutate show`.
pub fn show(report: &Report, mutant: &Entry, style: Style) -> String {
    let mut page = Page::new(style.color);
    let title = if mutant.status.is_missed() { survivor_line(mutant) } else { label(mutant) };
    page.led_line(BOLD, place(mutant).len(), &title);
    page.gap();
    verdict(&mut page, report, mutant);
    tests(&mut page, report, mutant, if style.verbose { usize::MAX } else { TESTS });
    if let Some(advice) = &mutant.advice {
        if let Some(file) = &advice.test_file {
            exact_field(&mut page, "new test in", file);
        }
        exact_field(&mut page, "recheck", &advice.recheck_command);
        exact_field(&mut page, "ignore", &advice.ignore_command);
    }
    if let Some(detail) = &mutant.evidence.detail {
        page.gap();
        page.output(detail);
    }
    page.gap();
    diff(&mut page, report, mutant);
    page.finish()
}

/// What a mutant's status means.
pub(crate) fn meaning(mutant: &Entry) -> &'static str {
    match mutant.status {
        Status::Killed => "A test fails with this change and passes without it.",
        Status::Timeout => "A test runs past a limit with this change and finishes without it.",
        Status::Survived | Status::Uncovered => advice::why(mutant),
        Status::Ignored => "No test detects it, and the ignore list gives a reason.",
        Status::Unviable => "The compiler or parser rejects this change.",
        Status::NotBuilt => "This configuration does not compile its line.",
        Status::Undecided => "No verdict on it can be trusted.",
        Status::Pending => "It was not run.",
    }
}

/// What was observed of a mutant, in a sentence.
pub(crate) fn evidence(mutant: &Entry) -> Option<String> {
    let evidence = &mutant.evidence;
    let counted = |count: u32, noun| (count > 0).then(|| plural(count as usize, noun));
    let facts = [
        evidence.engine.map(|engine| match engine {
            Engine::Fast => "put in behind a switch".to_owned(),
            Engine::Plain => "written into the file".to_owned(),
        }),
        evidence.fired.then(|| "seen to run".to_owned()),
        counted(evidence.tests_passed, "test").map(|tests| format!("{tests} passed with it")),
        counted(evidence.failures, "time")
            .map(|times| format!("its killer failed {times} with it")),
        counted(evidence.clean_passes, "time").map(|times| format!("passed {times} without it")),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    (!facts.is_empty()).then(|| facts.join("; "))
}

fn verdict(page: &mut Page, report: &Report, mutant: &Entry) {
    let checkout = &report.checkout;
    let fields = [
        ("status", Some(mutant.status.name().to_owned())),
        ("why", Some(meaning(mutant).to_owned())),
        ("reason", mutant.ignore_reason.clone()),
        ("killed by", mutant.killed_by.as_ref().map(|test| located(report, test))),
        ("operator", Some(mutant.operator.clone())),
        ("evidence", evidence(mutant)),
        ("controls", controls(report)),
        ("commit", checkout.head.clone()),
        ("fingerprint", checkout.fingerprint.clone()),
    ];
    for (name, value) in fields {
        if let Some(value) = value {
            page.labelled(BOLD, &field_label(name), &value);
        }
    }
}

fn controls(report: &Report) -> Option<String> {
    let results: std::collections::BTreeSet<_> =
        report.controls.iter().map(|control| (control.kind, control.held)).collect();
    let results = results.into_iter().map(|(kind, held)| {
        format!("{} {}", summary::control_name(kind), if held { "held" } else { "failed" })
    });
    results.reduce(|all, next| format!("{all}, {next}"))
}

fn tests(page: &mut Page, report: &Report, mutant: &Entry, limit: usize) {
    for (index, test) in mutant.covered_by.iter().take(limit).enumerate() {
        exact_field(page, if index == 0 { "reached by" } else { "" }, &located(report, test));
    }
    if mutant.covered_by.len() > limit {
        let rest = mutant.covered_by.len() - limit;
        exact_field(page, "", &format!("and {rest} more, which -v lists"));
    }
}

/// A test's name, with its file and line where they are known.
pub(crate) fn located(report: &Report, test: &str) -> String {
    match report.tests.get(test).map(|place| (&place.file, place.line)) {
        Some((Some(file), Some(line))) => format!("{test} ({file}:{line})"),
        Some((Some(file), None)) => format!("{test} ({file})"),
        _ => test.to_owned(),
    }
}

fn field_label(name: &str) -> String {
    format!("{name:13}")
}

/// A field that someone may copy, and so is never wrapped.
fn exact_field(page: &mut Page, name: &str, value: &str) {
    page.led_line(BOLD, name.len(), &(field_label(name) + value));
}

fn diff(page: &mut Page, report: &Report, mutant: &Entry) {
    let code = report.files.get(&mutant.path).map(|file| Code::new(&file.source));
    let Some(patch) = code.and_then(|code| patch::patch(&code, mutant)) else {
        return page.prose("The report does not hold this mutant's source, so there is no patch.");
    };
    for (index, line) in patch.split_inclusive('\n').enumerate() {
        let style = match line.chars().next() {
            _ if index < 3 => BOLD,
            Some('-') => BAD,
            Some('+') => GOOD,
            _ => PLAIN,
        };
        page.patch_line(style, line);
    }
}
