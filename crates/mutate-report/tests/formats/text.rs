//! What a person at a terminal reads.

use mutate_core::Status::{Ignored, Killed, Pending, Survived, Uncovered, Undecided};
use mutate_core::report::{Shard, Skipped};
use mutate_core::{Control, ControlKind, Notice};
use mutate_report::{Format, Style, change, render, show};

use crate::sample::{Sample, assert_has, blocked, draw, ignore, price, ungated};

#[track_caller]
fn check(original: &str, replacement: &str, expected: &str) {
    let report = Sample::new().with("a.rs", original, [original, replacement], Survived).gated();
    assert_eq!(change(&report.mutants[0]), expected);
}

#[test]
fn a_change_is_one_readable_line() {
    check(">=", ">", "`>=` -> `>`");
    check("save(order);", "", "`save(order);` removed");
    check("", " if false", "`if false` inserted");
    check("a\r\n    && b", "a\r\n    || b", "`a && b` -> `a || b`");
    check("\"a  b\"", "\"\"", "`\"a  b\"` -> `\"\"`");
    check("`ls`", "nil", "`` `ls` `` -> `nil`");
    check("a\n b", "a b", "`a\\n b` -> `a b`");
    check("'\u{1b}[2J\u{202e}\t\r'", "''", "`'\\u{1b}[2J\\u{202e}\\t\\r'` -> `''`");
}

#[test]
fn a_long_change_is_cut_down_to_what_differs() {
    let (head, tail) = ("first_term + ".repeat(20), " + last_term".repeat(20));
    check(
        &format!("{head}a * b{tail}"),
        &format!("{head}a / b{tail}"),
        "`… + first_term + a * b + last_term + …` -> `… + first_term + a / b + last_term + …`",
    );
    check(
        &format!("{head}a && b{tail}"),
        &format!("({head}a || b{tail})"),
        "`… + first_term + a && b + last_term + …` -> `… + first_term + a || b + last_term + …`",
    );
    check(
        &format!("{head}a{tail}"),
        "0",
        "`first_term + first_term + first_term + … + last_term` -> `0`",
    );
    let expected = format!("`{}…{}` -> `0`", "é".repeat(40), "é".repeat(20));
    check(&"é".repeat(500), "0", &expected);
}

#[test]
fn a_failed_run_gives_survivor_lines_and_then_its_score() {
    let mut report = price(&[Survived, Uncovered, Killed]);
    report.skipped.push(Skipped {
        path: "a.rs".into(),
        lines: vec![4, 5],
        why: "logging".into(),
        logic: false,
    });
    let expected = "\
One test of `discount` may detect the next 2. Start with `>=` -> `>` on line 2.
src/price.rs:2:17: `>=` -> `>` in `discount` [000000000001]: add a test that fails under this change
src/price.rs:2:20: `10` -> `11` in `discount` [000000000002], which no test reaches: add a test that fails under this change
If a mutant changes no behaviour, ignore it: mutate ignore ID --reason TEXT

Lines changed since main: 1 killed, 1 survived, 1 uncovered.
No mutants on 2 lines: logging (2).
`mutate show ID` gives a mutant's patch, and `mutate explain ID` what tests saw.
failed: score 33.33% (1 of 3 detected) is below the threshold of 90%
";
    assert_eq!(draw(&report, "text"), expected);
    assert_eq!(report.mutants[0].message.as_deref(), expected.lines().nth(1));
    assert_eq!(report.mutants[2].message, None);

    let styled = |style| render(&report, Format::Text, style);
    assert_eq!(styled(Style { quiet: true, ..Style::default() }).lines().count(), 5);
    assert_has(&styled(Style { verbose: true, ..Style::default() }), "a.rs: logging (lines 4-5)");
    assert_has(&styled(Style { color: true, ..Style::default() }), "\u{1b}[31mfailed: ");
}

#[test]
fn an_all_killed_pass_says_why_it_can_be_believed() {
    let mut report = price(&[Killed]);
    for kind in [ControlKind::FreshSandbox, ControlKind::Baseline, ControlKind::Unmutated] {
        report.controls.push(Control { kind, held: true, detail: String::new() });
    }
    assert_has(
        &draw(&report, "text"),
        "Each killing test passes without its mutant, also in a fresh sandbox",
    );
}

#[test]
fn a_blocked_run_gives_the_cause_who_must_act_and_the_output() {
    let expected = "\
baseline_failed: the author of the change must act
bulk_order fails before any mutation. Make the tests pass, then run again.
  | left: 4
  | right: 5

blocked: this run gives no score
";
    assert_eq!(draw(&blocked(), "text"), expected);
}

#[test]
fn part_of_a_run_never_reads_as_the_whole() {
    let listing = draw(&ungated(price(&[Pending, Pending])), "text");
    assert!(listing.starts_with("src/price.rs:2:17: `>=` -> `>` in `discount` [000000000001]\n"));
    assert!(listing.ends_with("partial: 2 mutants listed, none run\n"), "{listing}");

    let mut shard = ungated(price(&[Killed]));
    shard.shard = Some(Shard { index: 2, count: 3, mutants: 3, plan: String::new() });
    let mut only = price(&[Killed]);
    only.complete = false;
    for format in ["text", "markdown", "github", "gitlab", "sarif", "stryker", "html"] {
        assert_has(&draw(&shard, format), "partial: shard 2 of 3, 1 of 1 detected");
        assert_has(&draw(&only, format), "passed (partial run)");
    }
}

#[test]
fn what_a_reviewer_should_know_fits_80_columns() {
    let mut report = price(&[Killed, Ignored, Undecided]);
    report.new_ignores.push(ignore(&report.mutants[1], &"Both give the same value. ".repeat(5)));
    report.score_without_new_ignores = Some(50.0);
    report.stale_ignores.push(ignore(&report.mutants[0], "Equivalent."));
    report.stale_ignores[0].why = Some("a test now kills it".into());
    report.mutants[2].evidence.detail = Some("its only test is flaky".into());
    report.notices.push(Notice::new("flaky", "run `git fetch origin main` again ".repeat(6)));
    report.blocked = blocked().blocked;
    report.blocked[0].message = "A long cause. ".repeat(12);
    let text = draw(&report, "text");
    assert_has(&text, "adds 1 ignore; without it the score is 50%:\n  [000000000002] src/price.rs");
    assert_has(&text, "\n    Both give the same value.");
    assert_has(&text, "\n    a test now kills it\n");
    assert_has(&text, "[000000000003]\n    its only test is flaky\n");
    assert_eq!(text.matches("`git fetch origin main`").count(), 6, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn show_gives_the_tests_evidence_and_patch_of_any_mutant() {
    let mut report = price(&[Survived, Killed]);
    let evidence = &mut report.mutants[1].evidence;
    (evidence.failures, evidence.clean_passes, evidence.detail) = (2, 3, Some("left: 0".into()));
    let [survivor, killed] = [0, 1].map(|at| show(&report, &report.mutants[at], Style::default()));
    assert_has(&survivor, "reached by   bulk_order (tests/price.rs:7)\n");
    assert_has(&survivor, "recheck      mutate --since main --only 000000000001\n");
    let patch = survivor.find(&report.mutants[0].advice.as_ref().unwrap().patch);
    assert!(patch.is_some() && patch < survivor.find("reached by"), "{survivor}");
    assert_has(&killed, "killed by    bulk_order (tests/price.rs:7)\n");
    assert_has(&killed, "its killer failed 2 times with it; passed 3 times without it");
    assert_has(&killed, "  | left: 0\n");
    assert_has(&killed, "\n+    if quantity >= 11 {");
}

#[test]
fn every_format_ends_on_the_logic_that_nothing_judged() {
    let mut report = price(&[Killed]);
    report.skipped.push(Skipped {
        path: "a.rs".into(),
        lines: vec![4, 5],
        why: "excluded".into(),
        logic: true,
    });
    report.count_unjudged();
    for name in mutate_report::Format::names() {
        let page = mutate_report::render(&report, name.parse().unwrap(), Default::default());
        let by_lines = ["text", "markdown", "github"].contains(&name);
        let part = if by_lines { page.lines().last().unwrap() } else { &page };
        let count =
            if name == "json" { "\"unjudged_lines\": 2\n}" } else { "2 lines of logic not judged" };
        assert!(part.contains(count), "{name}: {part}");
    }
}

#[test]
fn a_terminal_gets_each_survivor_under_its_line_and_a_pipe_gets_one_line_each() {
    let report = price(&[Survived, Uncovered]);
    let shown = render(&report, Format::Text, Style { is_terminal: true, ..Style::default() });
    let expected = "\
src/price.rs:2, `discount`: 2 missed mutants
    2 | if quantity >= 10 { 5 } else { 0 }
      |             ^^ `>=` -> `>` [000000000001]
      |                ^^ `10` -> `11` [000000000002], not reached
";
    assert_has(&shown, expected);
    assert!(!draw(&report, "text").contains("^^"));
}
