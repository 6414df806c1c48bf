//! One mutant's verdict and its evidence, in words. Each format escapes them.

use std::collections::{BTreeMap, BTreeSet};

use mutate_core::report::{Entry, Report};
use mutate_core::{Engine, Status, plural};

use crate::change::shared_ends;

/// What a mutant's status means.
pub(crate) fn meaning(mutant: &Entry) -> &'static str {
    match mutant.status {
        status if status.is_missed() && !mutant.lost_kill.is_empty() => {
            "The base's tests detected it, and this change's do not. Put back the check that was \
             lost, or add another."
        }
        Status::Killed => "A test fails with this change and passes without it.",
        Status::Timeout => "A test runs past a limit with this change and finishes without it.",
        Status::Survived => why_it_survived(mutant),
        Status::Uncovered => "No test reaches this code: add one that runs it and checks it.",
        Status::Ignored => "No test detects it, and the ignore list gives a reason.",
        Status::Unviable => "The compiler or parser rejects this change.",
        Status::NotBuilt => {
            "Its line is for another platform or toolchain, or for a feature that is left out."
        }
        Status::Undecided => "No verdict on it can be trusted.",
        Status::Pending if mutant.evidence.likely_survivor => {
            "The likeliest tests passed with it, and the run ended before the others had their turn."
        }
        Status::Pending => "It was not run.",
    }
}

fn why_it_survived(mutant: &Entry) -> &'static str {
    match mutant.evidence.differed {
        Some(false) if moves_a_boundary(mutant) => {
            "No test ever made the two versions differ: the two sides were never equal. \
             Add a test at the boundary."
        }
        Some(false) => {
            "No test ever made the two versions differ. Add a test with an input on which they do."
        }
        Some(true) => {
            "The two versions differed in a test, and nothing checked the result. \
             Assert on what this decides."
        }
        None => {
            "It ran and the tests still passed: either no input tells the two versions apart, \
             or nothing checks the result."
        }
    }
}

/// Whether it only turns `<` into `<=`, `>` into `>=`, or the reverse.
fn moves_a_boundary(mutant: &Entry) -> bool {
    let (head, tail) = shared_ends(&mutant.original, &mutant.replacement);
    let mut differing = [&mutant.original, &mutant.replacement]
        .map(|side| &side[head.len()..side.len() - tail.len()]);
    differing.sort_unstable();
    differing == ["", "="] && head.ends_with(['<', '>'])
}

/// What was observed of a mutant, in a sentence.
pub(crate) fn evidence(mutant: &Entry) -> Option<String> {
    let evidence = &mutant.evidence;
    let counted = |count: u32, noun| (count > 0).then(|| plural(count as usize, noun));
    let facts = [
        evidence.engine.map(|engine| match engine {
            Engine::Fast => "turned on at run time".to_owned(),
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

/// A test's name, with its file and line where they are known.
pub(crate) fn located(report: &Report, test: &str) -> String {
    match report.tests.get(test).map(|place| (&place.file, place.line)) {
        Some((Some(file), Some(line))) => format!("{test} ({file}:{line})"),
        Some((Some(file), None)) => format!("{test} ({file})"),
        _ => test.to_owned(),
    }
}

/// A number for each test, in order of name. Mutants share tests, so numbers keep a report small.
pub(crate) type Tests<'a> = BTreeMap<&'a str, usize>;

/// Every test that reaches or kills a mutant.
pub(crate) fn number_tests(report: &Report) -> Tests<'_> {
    let named = report.mutants.iter().flat_map(|m| m.covered_by.iter().chain(&m.killed_by));
    let mut names = BTreeSet::new();
    names.extend(named.map(String::as_str));
    names.into_iter().zip(0..).collect()
}
