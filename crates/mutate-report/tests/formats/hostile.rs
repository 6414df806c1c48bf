//! Text that tries to be more than text, and saved reports that are damaged.

use mutate_core::Status::{Ignored, Survived, Undecided};
use mutate_core::report::{Report, Skipped};
use mutate_core::{Blocked, Notice};
use mutate_report::{Format, Style, advise, show};

use crate::sample::{Sample, assert_has, draw, ignore, price};

pub(crate) const HOSTILE: &str = "::error::a ##[error]b\n  ::stop-commands::c\r::warning::d \
    \u{1b}[2J\u{9b}\u{202e}\u{85}::e | `f` </script><img src=x onerror=\"document.title='run'\"> \
    <!--<script> {{report}} ##vso[task.complete]";

/// A report with that text in every field that a project can fill.
pub(crate) fn hostile() -> Report {
    let source = format!("{HOSTILE}\n{HOSTILE}\n");
    let add = |sample: Sample, status| sample.with(HOSTILE, &source, [HOSTILE, "##[a]"], status);
    let mut report = [Survived, Ignored, Undecided].into_iter().fold(Sample::new(), add).gated();
    let text = || HOSTILE.to_owned();
    for mutant in &mut report.mutants {
        (mutant.function, mutant.ignore_reason) = (Some(text()), Some(text()));
        (mutant.operator, mutant.covered_by) = (text(), vec![text()]);
        mutant.evidence.detail = Some(text());
    }
    report.new_ignores.push(ignore(&report.mutants[1], HOSTILE));
    report.stale_ignores = report.new_ignores.clone();
    report.notices.push(Notice::new(HOSTILE, "word ::error::wrapped ".repeat(40) + HOSTILE));
    report.skipped.push(Skipped { path: text(), lines: vec![1], why: text(), logic: true });
    (report.scope.reference, report.scope.tests) = (Some(text()), vec![text()]);
    report.block(&Blocked::BaselineFailed { test: text(), output: text() });
    advise(&mut report, &[text()], &|_| Some(text()));
    report
}

#[test]
fn no_format_lets_text_command_a_terminal_or_a_log() {
    let report = hostile();
    let shown = ("show", show(&report, &report.mutants[0], Style::default()));
    let drawn = Format::names().map(|format| (format, draw(&report, format)));
    for (format, text) in drawn.into_iter().chain([shown]) {
        for part in ["##[", "##vso[", "\r", "\u{1b}", "\u{9b}", "\u{85}", "\u{202e}"] {
            assert!(!text.contains(part), "{part:?} in {format}:\n{text}");
        }
        let commands = text.lines().filter(|line| line.trim_start().starts_with("::")).count();
        // A blocker, a survivor, the conclusion, a notice and a new ignore.
        assert_eq!(commands, if format == "github" { 5 } else { 0 }, "{format}:\n{text}");
    }
}

#[test]
fn json_keeps_hostile_text_exactly() {
    assert_eq!(serde_json::from_str::<Report>(&draw(&hostile(), "json")).unwrap(), hostile());
}

#[test]
fn a_damaged_report_is_still_drawn() {
    let damages: [fn(&mut Report); 6] = [
        |report| report.files.clear(),
        |report| report.mutants[0].end_byte = usize::MAX,
        |report| report.mutants[0].start_byte = report.mutants[0].end_byte + 1,
        |report| (report.mutants[0].line, report.mutants[0].column) = (0, 0),
        |report| (report.mutants[0].line, report.mutants[0].column) = (u32::MAX, u32::MAX),
        |report| report.files.values_mut().for_each(|file| file.source = "😀".repeat(30) + "é"),
    ];
    for damage in damages {
        let mut report = price(&[Survived]);
        damage(&mut report);
        advise(&mut report, &[], &|_| None);
        assert_has(&show(&report, &report.mutants[0], Style::default()), "000000000001");
        for format in Format::names() {
            assert_has(&draw(&report, format), "000000000001");
        }
    }
}
