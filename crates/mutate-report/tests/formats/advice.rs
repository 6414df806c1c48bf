//! The patch, the reason and the commands that come with a missed mutant.

use std::fs;
use std::process::Command;

use mutate_core::Status::{Survived, Uncovered};
use mutate_core::report::{Advice, Location, Report};
use mutate_report::advise;

use crate::sample::{Sample, assert_has, price};

fn advice(report: &Report, index: usize) -> &Advice {
    report.mutants[index].advice.as_ref().unwrap()
}

/// Edits of small files with odd names, made of the pieces that trouble a diff.
fn random_edits() -> Report {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = ["a", "é", "\n", "\n", "\r\n", "\r", "x\n", "x\n", " ", "\u{feff}", "-- b\n"];
    let names = ["plain", "with space", "accént", "quo\"te\\ é", "tab\t"];
    let mut text = |most: usize| -> String {
        (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    let mut sample = Sample::new();
    for index in 0..400 {
        let (before, old, new, after) = (text(12), text(5), text(5), text(index % 3 * 6));
        if old != new && !(before.is_empty() && after.is_empty()) {
            let path = format!("{}{index}.rs", names[index % names.len()]);
            let range = before.len()..before.len() + old.len();
            sample = sample.at(&path, &format!("{before}{old}{after}"), range, &new, Survived);
        }
    }
    sample.gated()
}

#[test]
fn git_and_patch_turn_the_file_into_the_program_that_was_judged() {
    let report = random_edits();
    let patches: String =
        report.mutants.iter().flat_map(|m| &m.advice).map(|a| &*a.patch).collect();
    for tool in [&["git", "apply", "all.patch"][..], &["patch", "-p1", "-F0", "-i", "all.patch"]] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("all.patch"), &patches).unwrap();
        for (path, file) in &report.files {
            fs::write(folder.path().join(path), &file.source).unwrap();
        }
        let run = Command::new(tool[0]).args(&tool[1..]).current_dir(&folder).output();
        let run = run.unwrap_or_else(|error| panic!("install {}: {error}", tool[0]));
        assert!(run.status.success(), "{tool:?}: {}", String::from_utf8_lossy(&run.stderr));
        for mutant in &report.mutants {
            let mut judged = report.files[&mutant.path].source.clone();
            judged.replace_range(mutant.start_byte..mutant.end_byte, &mutant.replacement);
            assert_eq!(fs::read_to_string(folder.path().join(&mutant.path)).unwrap(), judged);
        }
    }
}

#[test]
fn a_patch_holds_only_the_lines_around_its_mutant() {
    let source = format!("{0}a + b\n{0}", "line\n".repeat(1000));
    let report = Sample::new().with("a b.rs", &source, ["+", "-"], Survived).gated();
    let context = " line\n".repeat(3);
    let expected = "--- a/a b.rs\t\n+++ b/a b.rs\t\n@@ -998,7 +998,7 @@\n";
    assert_eq!(advice(&report, 0).patch, format!("{expected}{context}-a + b\n+a - b\n{context}"));
}

#[test]
fn the_reason_follows_what_the_switch_saw() {
    let why = |index: usize, differed| {
        let mut report = price(&[Survived, Survived, Uncovered]);
        report.mutants[index].evidence.differed = differed;
        advise(&mut report, &[], &|_| None);
        advice(&report, index).why.clone()
    };
    assert_has(&why(0, Some(false)), "the two sides were never equal");
    assert_has(&why(1, Some(false)), "No test ever made the two versions differ. ");
    assert_has(&why(0, Some(true)), "nothing checked");
    assert_has(&why(0, None), "either no input");
    assert_has(&why(2, None), "No test reaches");
}

#[test]
fn a_new_test_goes_where_most_covering_tests_are_or_else_where_suggested() {
    let mut report = price(&[Survived, Uncovered]);
    for name in ["one", "two"] {
        report.tests.insert(name.into(), Location { file: Some("tests/z.rs".into()), line: None });
        report.mutants[0].covered_by.push(name.into());
    }
    advise(&mut report, &[], &|path| Some(path.replace("src", "spec")));
    assert_eq!(advice(&report, 0).test_file.as_deref(), Some("tests/z.rs"));
    assert_eq!(advice(&report, 1).test_file.as_deref(), Some("spec/price.rs"));
    advise(&mut report, &[], &|path| Some(path.replace("src", "tests")));
    assert_eq!(advice(&report, 0).test_file.as_deref(), Some("tests/price.rs"));
}

#[test]
fn commands_are_quoted_for_a_shell() {
    let mut report = price(&[Survived]);
    let rerun = ["mutate", "-C", "my app", "--since", "$(x)", "--", "-a.rs"].map(String::from);
    advise(&mut report, &rerun, &|_| None);
    let Advice { recheck_command, ignore_command, .. } = advice(&report, 0);
    assert_eq!(recheck_command, "mutate -C 'my app' --since '$(x)' --only 000000000001 -- -a.rs");
    assert_eq!(ignore_command, "mutate ignore -C 'my app' 000000000001 --reason \"TODO\"");
}
