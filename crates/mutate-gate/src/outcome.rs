//! From verdicts to an outcome, for a run and for merged shards alike.

use std::collections::{BTreeMap, BTreeSet};

use mutate_core::report::{Entry, Outcome, Report};
use mutate_core::{Blocked, Gate, Notice, Status, Tally, plural};

/// The code of the notice by which `--fail-fast` accounts for pending mutants.
pub(crate) const STOPPED_EARLY: &str = "stopped_early";

/// Gives the report its score and status. Pending mutants are those that a budget left over.
pub(crate) fn decide(report: &mut Report) -> Result<(), Blocked> {
    let tally = report.tally();
    let pending = with_status(report, Status::Pending).count();
    let minds_losses = report.threshold > 0.0;
    report.status = match tally.gate(report.threshold) {
        _ if minds_losses && report.lost_kills().next().is_some() => Outcome::Failed,
        Gate::Passed => Outcome::Passed,
        Gate::Failed => Outcome::Failed,
        Gate::Unknown if pending > 0 => return Err(Blocked::BudgetSpent),
        Gate::Unknown => return Err(undecided(report)),
    };
    report.score = tally.score();
    caveats(report, tally, pending).into_iter().for_each(|notice| report.notice(notice));

    describe_new_ignores(report);
    let new: BTreeSet<_> = report.new_ignores.iter().map(|entry| &entry.id).collect();
    let excused = || with_status(report, Status::Ignored).filter(|m| new.contains(&m.id));
    let excuses_a_loss = minds_losses && excused().any(|it| !it.lost_kill.is_empty());
    let excused = excused().count();
    let unexcused = Tally { missed: tally.missed + excused, ..tally };
    report.score_without_new_ignores = unexcused.score().filter(|_| !new.is_empty());
    let passes_by_them = report.status == Outcome::Passed
        && (excuses_a_loss || unexcused.gate(report.threshold) != Gate::Passed);
    if report.review_new_ignores && passes_by_them {
        return Err(Blocked::NeedsReview { count: excused });
    }
    Ok(())
}

/// A reviewer must see what an entry really excuses, whatever its author wrote or left out.
fn describe_new_ignores(report: &mut Report) {
    let mutants: BTreeMap<_, _> =
        report.mutants.iter().map(|mutant| (&mutant.id, mutant)).collect();
    for entry in &mut report.new_ignores {
        if let Some(mutant) = mutants.get(&entry.id) {
            entry.path = Some(mutant.path.clone());
            entry.change = Some(mutate_report::change(mutant));
        }
    }
}

fn with_status(report: &Report, status: Status) -> impl Iterator<Item = &Entry> {
    report.mutants.iter().filter(move |mutant| mutant.status == status)
}

fn undecided(report: &Report) -> Blocked {
    let first = with_status(report, Status::Undecided).next().map(|mutant| {
        let Entry { path, line, column, id, .. } = mutant;
        let why = mutant.evidence.detail.as_deref().unwrap_or("no reason was recorded");
        format!("{path}:{line}:{column} [{id}]: {why}")
    });
    let count = with_status(report, Status::Undecided).count();
    Blocked::Undecided { count, first: first.unwrap_or_default() }
}

/// What the score leaves unsaid.
fn caveats(report: &Report, tally: Tally, pending: usize) -> Vec<Notice> {
    let mut notices = Vec::new();
    let either_way = "The outcome is the same either way.";
    if pending > 0 && report.notices.iter().all(|notice| notice.code != STOPPED_EARLY) {
        let left = plural(pending, "mutant");
        let message = format!("The budget ran out with {left} not judged. {either_way}");
        notices.push(Notice::new("budget_spent", message));
    }
    if tally.open > pending {
        let open = plural(tally.open - pending, "mutant");
        let message = format!("No verdict could be trusted for {open}. {either_way}");
        notices.push(Notice::new("undecided", message));
    }
    if tally == Tally::default() && !report.mutants.is_empty() {
        let [ignored, unviable, not_built] = [Status::Ignored, Status::Unviable, Status::NotBuilt]
            .map(|status| with_status(report, status).count());
        let message = format!(
            "There is no score, because every mutant is left out of it: {ignored} ignored, {unviable} unviable, {not_built} not built."
        );
        notices.push(Notice::new("nothing_scored", message));
    }
    notices
}
