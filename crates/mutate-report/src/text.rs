//! The result for a person at a terminal. The outcome comes last, where the eye is.

use mutate_core::report::{Ignore, Outcome, Report};
use mutate_core::{Status, plural};

use crate::change::{label, place, survivor_line};
use crate::page::{BAD, BOLD, GOOD, PLAIN, Page, WARNING};
use crate::tasks::missed;
use crate::visible::flat;
use crate::{Style, summary, tasks, terminal};

/// More undecided mutants than this are only counted, unless the output is verbose.
const UNDECIDED: usize = 10;

pub(crate) fn render(report: &Report, style: Style) -> String {
    let mut page = Page::new(style.color);
    if summary::is_listing(report) {
        for mutant in &report.mutants {
            page.led_line(BOLD, place(mutant).len(), &label(mutant));
        }
        if style.quiet {
            return page.finish();
        }
    }
    if let Some(warning) = tasks::outvoted(report).filter(|_| !style.quiet) {
        page.line(WARNING, &warning);
    }
    survivors(&mut page, report, style);
    likely_survivors(&mut page, report);
    ignores(&mut page, &summary::new_ignores_title(report), &report.new_ignores);
    if !style.quiet {
        ignores(&mut page, &summary::stale_ignores_title(report), &report.stale_ignores);
        undecided(&mut page, report, if style.verbose { usize::MAX } else { UNDECIDED });
    }
    page.gap();
    for notice in &report.notices {
        page.labelled(WARNING, "note: ", &notice.message);
    }
    if style.verbose {
        workings(&mut page, report);
    }
    blockers(&mut page, report);
    page.gap();
    if !style.quiet {
        account(&mut page, report);
    }
    outcome(&mut page, report);
    page.finish()
}

fn survivors(page: &mut Page, report: &Report, style: Style) {
    if style.is_terminal && !style.quiet && missed(report).next().is_some() {
        terminal::survivors(page, report);
        page.line(PLAIN, "For each, add a test that fails under that change.");
        return page.line(PLAIN, summary::HOW_TO_IGNORE);
    }
    for task in tasks::of(report) {
        if let Some(title) = task.title().filter(|_| !style.quiet) {
            page.line(WARNING, &title);
        }
        for mutant in task.mutants {
            page.led_line(BOLD, place(mutant).len(), &survivor_line(mutant));
        }
    }
    if missed(report).next().is_some() {
        page.line(PLAIN, summary::HOW_TO_IGNORE);
    }
}

fn likely_survivors(page: &mut Page, report: &Report) {
    if report.likely_survivors().next().is_some() {
        page.gap();
        page.line(WARNING, &format!("{}:", summary::LIKELY_SURVIVORS));
        report.likely_survivors().for_each(|it| page.line(PLAIN, &format!("  {}", label(it))));
    }
}

fn ignores(page: &mut Page, title: &str, entries: &[Ignore]) {
    if entries.is_empty() {
        return;
    }
    page.gap();
    page.line(WARNING, &format!("{title}:"));
    for entry in entries {
        page.line(PLAIN, &format!("  {}", summary::ignore_label(entry)));
        page.labelled(PLAIN, "    ", &flat(summary::ignore_note(entry)));
    }
}

fn undecided(page: &mut Page, report: &Report, limit: usize) {
    let open: Vec<_> = report.mutants.iter().filter(|m| m.status == Status::Undecided).collect();
    if open.is_empty() {
        return;
    }
    page.gap();
    let count = plural(open.len(), "mutant");
    page.line(WARNING, &format!("No verdict can be trusted for {count}:"));
    for mutant in open.iter().take(limit) {
        page.line(PLAIN, &format!("  {}", label(mutant)));
        if let Some(reason) = mutant.evidence.detail.iter().flat_map(|text| text.lines()).next() {
            page.labelled(PLAIN, "    ", reason);
        }
    }
    if open.len() > limit {
        page.line(PLAIN, &format!("  and {} more, which -v lists", open.len() - limit));
    }
}

fn workings(page: &mut Page, report: &Report) {
    page.gap();
    for skip in &report.skipped {
        let text = format!("{}: {} ({})", skip.path, skip.why, line_ranges(&skip.lines));
        page.labelled(BOLD, "skipped: ", &text);
    }
    for control in &report.controls {
        page.labelled(BOLD, "control: ", &summary::control(control));
    }
    if let Some(confinement) = &report.confinement {
        page.labelled(BOLD, "confinement: ", confinement);
    }
    for (stage, seconds) in &report.stats.stages {
        page.labelled(BOLD, "stage: ", &format!("{seconds:7.2} s {stage}"));
    }
}

fn line_ranges(lines: &[u32]) -> String {
    let runs = lines.chunk_by(|line, next| line.checked_add(1) == Some(*next));
    let ranges = runs.map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}", ranges.collect::<Vec<_>>().join(", "))
}

fn blockers(page: &mut Page, report: &Report) {
    for blocker in &report.blocked {
        page.gap();
        let (cause, output) = summary::cause_and_output(blocker);
        page.line(BAD.bold(), &summary::blocker_title(blocker));
        page.prose(cause);
        page.output(output);
    }
}

fn account(page: &mut Page, report: &Report) {
    for sentence in summary::account(report) {
        page.prose(&sentence);
    }
    if missed(report).next().is_some() {
        page.line(
            PLAIN,
            "`mutate show ID` gives a mutant's patch, and `mutate explain ID` what tests saw.",
        );
    }
}

fn outcome(page: &mut Page, report: &Report) {
    if let Some(assurance) = summary::assurance(report) {
        page.line(PLAIN, &assurance);
    }
    for caveat in summary::caveats(report) {
        page.prose(&caveat);
    }
    let color = match report.status {
        Outcome::Passed => GOOD,
        Outcome::Failed | Outcome::Blocked => BAD,
        Outcome::Partial => WARNING,
    };
    let label = format!("{}: ", summary::outcome(report));
    page.led_line(color.bold(), label.len(), &(label + &summary::grounds(report)));
}
