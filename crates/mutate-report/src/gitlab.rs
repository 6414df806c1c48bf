//! GitLab's Code Quality report: a list of findings, each on a line of a file.

use mutate_core::report::{Entry, Outcome, Report};
use serde_json::{Value, json};

use crate::change::{excuse, request};
use crate::tasks::missed;
use crate::{summary, visible};

/// Every finding needs a place, so those about the run itself are given this one.
const RUN_PATH: &str = "mutate.toml";

pub(crate) fn render(report: &Report) -> String {
    let blockers = report.blocked.iter().enumerate().map(|(index, blocker)| {
        let (cause, _) = summary::cause_and_output(blocker);
        let text = format!("mutate is blocked by {}. {cause}", summary::blocker_title(blocker));
        finding("blocked", "blocker", &format!("blocked-{}-{index}", blocker.code), None, &text)
    });
    // An empty list would say that all is well.
    let partial = (!summary::is_whole(report) && report.blocked.is_empty())
        .then(|| finding("partial", "info", "partial", None, &summary::conclusion(report)));

    let severity = if report.status == Outcome::Failed { "major" } else { "minor" };
    let survivors = missed(report).map(|mutant| {
        finding(mutant.status.name(), severity, &mutant.id.0, Some(mutant), &request(mutant))
    });
    let ignores = summary::newly_ignored(report).map(|(mutant, reason)| {
        let key = format!("ignored-{}", mutant.id);
        finding("ignored", "info", &key, Some(mutant), &excuse(mutant, reason))
    });
    let unjudged = summary::unjudged(report)
        .map(|_| finding("unjudged", "info", "unjudged", None, &summary::conclusion(report)));
    let findings = blockers.chain(partial).chain(survivors).chain(ignores).chain(unjudged);
    crate::json::pretty(&findings.collect::<Vec<_>>())
}

fn finding(check: &str, severity: &str, key: &str, at: Option<&Entry>, text: &str) -> Value {
    let (path, line) = at.map_or((RUN_PATH, 1), |mutant| (&mutant.path, mutant.line));
    json!({
        "check_name": format!("mutate/{check}"),
        "description": visible::inline(text),
        "fingerprint": key,
        "severity": severity,
        "location": { "path": path, "lines": { "begin": line } },
    })
}
