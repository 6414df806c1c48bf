//! A change may say how it is built and tested, and may gain no verdict by that alone.
//!
//! Any command can fail under every mutant, and no control tells that from a test that notices. So
//! a kill by a new test command must be one for the base's too. Likewise, a line that new settings
//! keep from being compiled is judged under the base's.

use std::collections::{BTreeMap, BTreeSet};

use mutate_core::report::{Entry, Report};
use mutate_core::{Blocked, Status, plural};

use super::projects::{Work, narrowed};
use super::session::{Pass, Session};

pub(super) fn judge_again(
    session: &Session<'_>,
    work: &[Work<'_>],
    report: &mut Report,
) -> Result<(), Blocked> {
    let (policy, head) = (&session.change.policy, &session.change.config);
    let Some(base) = policy.base().map(|base| policy.tightened(base)) else { return Ok(()) };
    let builds_otherwise = base.rust != head.rust
        || base.sandbox.env != head.sandbox.env
        || base.sandbox.setup != head.sandbox.setup;
    let statuses = BTreeMap::from_iter(report.mutants.iter().map(|it| (&it.id, it.status)));
    let doubted = narrowed(work, |language, id| match statuses.get(id) {
        Some(Status::NotBuilt) => builds_otherwise,
        status => {
            status.is_some_and(|it| it.is_detected())
                && language.tester(&base) != language.tester(head)
        }
    });
    if doubted.is_empty() {
        return Ok(());
    }

    let ids = doubted.iter().flat_map(|(_, subject)| &subject.mutants).map(|mutant| &mutant.id);
    let ids = BTreeSet::from_iter(ids);
    report.mutants.iter_mut().filter(|it| ids.contains(&it.id)).for_each(Entry::forget_verdict);
    let pass = Pass { config: &base, ..session.pass() };
    match session.judge_past_red_tests(pass, &doubted, report).ended {
        Ok(()) => {}
        Err(Blocked::BudgetSpent) => return Err(Blocked::BudgetSpent),
        Err(blocked) => {
            let cause = blocked.to_string();
            let cause = cause.lines().next().unwrap_or_default();
            return Err(Blocked::GateChanged(format!(
                "this change's mutate.toml says how its mutants are built or tested, and under the base's settings {cause}"
            )));
        }
    }
    let lost = report.mutants.iter().filter(|it| ids.contains(&it.id) && it.status.is_missed());
    let lost = lost.count();
    if lost > 0 {
        let mutants = plural(lost, "mutant");
        let what = format!(
            "This change's `test-command` or build settings would clear {mutants} that the base's miss."
        );
        report.notices.push(policy.notice(&what));
    }
    Ok(())
}
