//! What every format says about a run as a whole, worded once. Each format escapes it.

use std::collections::BTreeMap;

use mutate_core::report::{Blocker, Entry, Ignore, Outcome, Report, ScopeKind};
use mutate_core::{Action, Control, ControlKind, Status, plural};

pub(crate) const LIKELY_SURVIVORS: &str = "Likely survivors, not yet confirmed";

pub(crate) const HOW_TO_IGNORE: &str =
    "If a mutant changes no behaviour, ignore it: mutate ignore ID --reason TEXT";

/// The ignored mutants whose entries this change adds, each with its reason.
pub(crate) fn newly_ignored(report: &Report) -> impl Iterator<Item = (&Entry, &str)> {
    let reasons: BTreeMap<_, _> =
        report.new_ignores.iter().map(|entry| (&entry.id, entry.reason.as_str())).collect();
    let ignored = report.mutants.iter().filter(|mutant| mutant.status == Status::Ignored);
    ignored.filter_map(move |mutant| Some((mutant, *reasons.get(&mutant.id)?)))
}

/// Whether this is the answer of `mutate list`.
pub(crate) fn is_listing(report: &Report) -> bool {
    report.status == Outcome::Partial
        && report.mutants.iter().all(|mutant| mutant.status == Status::Pending)
}

/// Whether a mutant that the report does not call missed is known not to be.
pub(crate) fn is_whole(report: &Report) -> bool {
    report.complete && matches!(report.status, Outcome::Passed | Outcome::Failed)
}

/// The outcome in a word or a few.
pub(crate) fn outcome(report: &Report) -> &'static str {
    match (report.status, report.complete) {
        (Outcome::Passed, true) => "passed",
        (Outcome::Passed, false) => "passed (partial run)",
        (Outcome::Failed, true) => "failed",
        (Outcome::Failed, false) => "failed (partial run)",
        (Outcome::Blocked, _) => "blocked",
        (Outcome::Partial, _) => "partial",
    }
}

/// What the outcome rests on, and how much of the change it says nothing of.
pub(crate) fn grounds(report: &Report) -> String {
    // After a block, it would read as the cause.
    let uncompared = uncompared(report).filter(|_| report.status != Outcome::Blocked);
    let parts = [score(report)].into_iter().chain(unjudged(report)).chain(uncompared);
    parts.collect::<Vec<_>>().join("; ")
}

/// The first sentence of each notice that says how the search for lost kills fell short.
fn uncompared(report: &Report) -> impl Iterator<Item = String> {
    let codes = ["lost_kills_unchecked", "lost_kills_bounded"];
    report.notices.iter().filter(move |it| codes.contains(&it.code.as_str())).map(|notice| {
        let sentence = notice.message.split(". ").next().unwrap_or_default().trim_end_matches('.');
        let mut letters = sentence.chars();
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
    })
}

pub(crate) fn unjudged(report: &Report) -> Option<String> {
    let lines = plural(report.unjudged_lines, "line");
    (report.unjudged_lines > 0).then(|| format!("{lines} of logic not judged"))
}

fn score(report: &Report) -> String {
    let (tally, count) = (report.tally(), plural(report.mutants.len(), "mutant"));
    let detected = format!("{} of {} detected", tally.detected, tally.detected + tally.missed);
    match (report.status, report.score, &report.shard) {
        (Outcome::Blocked, ..) => "this run gives no score".to_owned(),
        (Outcome::Partial, _, Some(shard)) => {
            let done = if is_listing(report) { format!("{count}, none run") } else { detected };
            let (index, count) = (shard.index, shard.count);
            format!("shard {index} of {count}, {done}; `mutate merge` applies the gate")
        }
        (Outcome::Partial, ..) if is_listing(report) => format!("{count} listed, none run"),
        (Outcome::Partial, ..) => format!("{detected}; no gate was applied"),
        (_, None, _) if report.mutants.is_empty() => "nothing to mutate".to_owned(),
        (_, None, _) => "no score, since no mutant counts towards one".to_owned(),
        (Outcome::Failed, Some(score), _) if report.lost_kills().next().is_some() => {
            let lost = plural(report.lost_kills().count(), "mutant");
            format!("the tests now miss {lost} that they used to kill; score {score}% ({detected})")
        }
        (outcome, Some(score), _) => {
            let against = if outcome == Outcome::Passed { "meets" } else { "is below" };
            format!("score {score}% ({detected}) {against} the threshold of {}%", report.threshold)
        }
    }
}

pub(crate) fn headline(report: &Report) -> String {
    format!("{}: {}", outcome(report), grounds(report))
}

/// The headline, and whatever qualifies it.
pub(crate) fn conclusion(report: &Report) -> String {
    let first = Vec::from_iter(crate::tasks::outvoted(report));
    [first, vec![format!("mutate {}.", headline(report))], caveats(report)].concat().join(" ")
}

/// Each way in which a gated run says less than a whole one.
pub(crate) fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    if !report.complete && matches!(report.status, Outcome::Passed | Outcome::Failed) {
        caveats.push("Not every mutant in scope was judged.".to_owned());
    }
    if !report.scope.tests.is_empty() {
        caveats.push(format!("Judged only by the tests in {}.", report.scope.tests.join(", ")));
    }
    caveats
}

/// What the run covered, left out and cost, a sentence each.
pub(crate) fn account(report: &Report) -> impl Iterator<Item = String> {
    [scope_and_counts(report), skipped(report), cost(report)].into_iter().flatten()
}

/// Which lines were mutated, and what became of their mutants.
fn scope_and_counts(report: &Report) -> Option<String> {
    // A run that was blocked before it had mutants may not know its scope either.
    if report.status == Outcome::Blocked && report.mutants.is_empty() {
        return None;
    }
    let mut account = match (report.scope.kind, &report.scope.reference) {
        (ScopeKind::Since, Some(base)) => format!("Lines changed since {base}"),
        (ScopeKind::Since, None) => "Changed lines".to_owned(),
        (ScopeKind::Staged, _) => "Staged lines".to_owned(),
        (ScopeKind::Diff, _) => "Lines in the diff".to_owned(),
        (ScopeKind::All, _) => "All lines".to_owned(),
    };
    if !report.scope.paths.is_empty() {
        account += &format!(" in {}", report.scope.paths.join(", "));
    }
    let mut counts = BTreeMap::<Status, usize>::new();
    for mutant in &report.mutants {
        *counts.entry(mutant.status).or_default() += 1;
    }
    let counts: Vec<_> =
        counts.iter().map(|(status, count)| format!("{count} {}", status.name())).collect();
    let counts = if counts.is_empty() { "no mutants".to_owned() } else { counts.join(", ") };
    Some(format!("{account}: {counts}."))
}

/// What the run cost, if anything ran.
fn cost(report: &Report) -> Option<String> {
    let stats = &report.stats;
    (stats.builds + stats.test_runs > 0).then(|| {
        let (tests, builds) = (tests_run(report), plural(stats.builds, "build"));
        let runs = plural(stats.test_runs, "test run");
        // A run that was blocked has taken back its count of the tests.
        let tests = if stats.tests == 0 { String::new() } else { format!("{tests}, ") };
        format!("{tests}{runs}, {builds}, {:.1} s.", stats.seconds)
    })
}

fn tests_run(report: &Report) -> String {
    let tests = plural(report.stats.tests, "test");
    match report.stats.tests_run {
        Some(run) if run < report.stats.tests => format!("{run} of {tests} ran"),
        Some(_) => format!("{tests} ran"),
        None => tests,
    }
}

pub(crate) fn control(control: &Control) -> String {
    let claim = match control.kind {
        ControlKind::Baseline => "The tests pass as they are",
        ControlKind::Unmutated => "Killing tests pass without their mutants",
        ControlKind::Harmless => "The tests pass after a harmless edit",
        ControlKind::Poisoned => "The tests notice a file that is broken on purpose",
        ControlKind::FreshSandbox => "The kills repeat in a fresh sandbox",
    };
    format!("{claim}: {} ({})", if control.held { "yes" } else { "no" }, control.detail)
}

/// Why a pass with no missed mutant can be believed.
pub(crate) fn assurance(report: &Report) -> Option<String> {
    let tally = report.tally();
    let has_held = |kind| {
        let mut controls = report.controls.iter().filter(|it| it.kind == kind).peekable();
        controls.peek().is_some() && controls.all(|it| it.held)
    };
    let is_checked =
        report.status == Outcome::Passed && tally.missed == 0 && has_held(ControlKind::Unmutated);
    let fresh = if has_held(ControlKind::FreshSandbox) { ", also in a fresh sandbox" } else { "" };
    (is_checked && tally.detected > 0).then(|| {
        format!("Each killing test passes without its mutant{fresh} ({}).", tests_run(report))
    })
}

/// How many changed lines gave no mutant, and why.
fn skipped(report: &Report) -> Option<String> {
    const REASONS: usize = 5;
    let mut counts = BTreeMap::<&str, usize>::new();
    for skip in &report.skipped {
        *counts.entry(&skip.why).or_default() += skip.lines.len();
    }
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let lines = |counts: &[(&str, usize)]| counts.iter().map(|(_, count)| count).sum();
    if counts.len() > REASONS {
        let rest = lines(&counts.split_off(REASONS - 1));
        counts.push(("other reasons", rest));
    }
    let reasons: Vec<_> = counts.iter().map(|(why, count)| format!("{why} ({count})")).collect();
    let total = plural(lines(&counts), "line");
    (!reasons.is_empty()).then(|| format!("No mutants on {total}: {}.", reasons.join(", ")))
}

pub(crate) fn new_ignores_title(report: &Report) -> String {
    let title = format!("This change adds {}", plural(report.new_ignores.len(), "ignore"));
    let them = if report.new_ignores.len() == 1 { "it" } else { "them" };
    match report.score_without_new_ignores {
        Some(score) => format!("{title}; without {them} the score is {score}%"),
        None => title,
    }
}

pub(crate) fn stale_ignores_title(report: &Report) -> String {
    let count = plural(report.stale_ignores.len(), "stale ignore");
    format!("{count}, which `mutate ignore --prune` drops")
}

/// An ignore entry's id, with its path and change where it has them.
pub(crate) fn ignore_label(ignore: &Ignore) -> String {
    let known: Vec<_> = [&ignore.path, &ignore.change].into_iter().flatten().cloned().collect();
    format!("[{}] {}", ignore.id, known.join(": ")).trim_end().to_owned()
}

/// Why an entry is stale, or else its reason.
pub(crate) fn ignore_note(ignore: &Ignore) -> &str {
    ignore.why.as_ref().unwrap_or(&ignore.reason)
}

/// A blocker's code, and who must act.
pub(crate) fn blocker_title(blocker: &Blocker) -> String {
    let who = match blocker.action {
        Action::FixCode => "the author of the change must act",
        Action::FixSetup => "whoever owns the call, config or machine must act",
        Action::Retry => "run it again",
        Action::Review => "a reviewer must act",
    };
    format!("{}: {who}", blocker.code)
}

/// A blocker's sentence, and the output of the tool that it is about.
pub(crate) fn cause_and_output(blocker: &Blocker) -> (&str, &str) {
    blocker.message.split_once('\n').unwrap_or((&blocker.message, ""))
}
