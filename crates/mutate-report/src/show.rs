//! One mutant in full. The patch comes first and unindented, so that `git apply` takes the output.

use std::collections::BTreeSet;

use mutate_core::report::{Entry, Report};

use crate::change::{label, place, survivor_line};
use crate::code::Code;
use crate::page::{BAD, BOLD, GOOD, PLAIN, Page};
use crate::verdict::{evidence, located, meaning};
use crate::{Style, patch, summary};

/// More covering tests than this are only counted, unless the output is verbose.
const TESTS: usize = 30;

/// One mutant in full, for `mutate show`.
pub fn show(report: &Report, mutant: &Entry, style: Style) -> String {
    let mut page = Page::new(style.color);
    diff(&mut page, report, mutant);
    page.gap();
    let title = if mutant.status.is_missed() { survivor_line(mutant) } else { label(mutant) };
    page.led_line(BOLD, place(mutant).len(), &title);
    page.gap();
    facts(&mut page, report, mutant, style);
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
    page.finish()
}

fn facts(page: &mut Page, report: &Report, mutant: &Entry, style: Style) {
    let checkout = &report.checkout;
    let fields = [
        ("status", Some(mutant.status.name().to_owned())),
        ("why", Some(meaning(mutant).to_owned())),
        ("reason", mutant.ignore_reason.clone()),
        ("killed by", mutant.killed_by.as_ref().map(|test| located(report, test))),
        ("lost kill of", mutant.lost_kill.first().map(|test| located(report, test))),
        ("operator", Some(mutant.operator.clone())),
        ("evidence", evidence(mutant)),
        ("controls", controls(report).filter(|_| style.verbose)),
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
    let results: BTreeSet<_> = report.controls.iter().map(summary::control).collect();
    results.into_iter().reduce(|all, next| format!("{all}; {next}"))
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
