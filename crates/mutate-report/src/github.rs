//! Annotations for GitHub Actions, as workflow commands.

use std::collections::HashMap;

use mutate_core::plural;
use mutate_core::report::{Entry, Outcome, Report};

use crate::change::{excuse, survivor_line};
use crate::tasks::missed;
use crate::{summary, visible};

/// Actions shows this many annotations of each level from one step, and drops the rest unsaid.
const SHOWN: usize = 10;
/// It cuts a message at 4,096 characters.
const MESSAGE: usize = 4000;

pub(crate) fn render(report: &Report) -> String {
    let missed: Vec<_> = missed(report).collect();
    let level = if report.status == Outcome::Failed { "error" } else { "warning" };
    let survivors = spread(&missed).into_iter().map(|mutant| {
        let title = format!("Mutant {}", mutant.status.name());
        command(level, &title, Some(mutant), &survivor_line(mutant))
    });
    let blockers = report.blocked.iter().take(SHOWN).map(|blocker| {
        let title = format!("mutate blocked by {}", summary::blocker_title(blocker));
        command("error", &title, None, &blocker.message)
    });

    let notices = report.notices.iter().map(|notice| {
        command("notice", &format!("mutate: {}", notice.code), None, &notice.message)
    });
    let ignores = summary::newly_ignored(report).map(|(mutant, reason)| {
        command("notice", "New ignore", Some(mutant), &excuse(mutant, reason))
    });
    let mut notes: Vec<_> = notices.chain(ignores).collect();
    let unshown = notes.split_off(notes.len().min(SHOWN - 1)).len();
    let conclusion = conclusion(report, missed.len().saturating_sub(SHOWN), unshown);
    notes.push(command("notice", "mutate", None, &conclusion));

    blockers.chain(survivors).chain(notes).collect()
}

fn conclusion(report: &Report, survivors: usize, notes: usize) -> String {
    let mut lines = vec![summary::conclusion(report)];
    for (count, noun) in [(survivors, "more missed mutant"), (notes, "more note")] {
        if count > 0 {
            lines.push(format!("Not annotated: {}.", plural(count, noun)));
        }
    }
    lines.extend((!report.new_ignores.is_empty()).then(|| summary::new_ignores_title(report)));
    lines.extend(missed(report).next().map(|_| summary::HOW_TO_IGNORE.to_owned()));
    lines.join("\n")
}

/// As many as are shown, from as many different lines and files as there are, in their order.
fn spread<'a>(missed: &[&'a Entry]) -> Vec<&'a Entry> {
    let (mut on_line, mut in_file) = (HashMap::new(), HashMap::new());
    let mut ranked = Vec::new();
    for (index, mutant) in missed.iter().enumerate() {
        let round =
            *on_line.entry((&mutant.path, mutant.line)).and_modify(|n| *n += 1).or_insert(0);
        let turn = *in_file.entry((&mutant.path, round)).and_modify(|n| *n += 1).or_insert(0);
        ranked.push((round, turn, index));
    }
    ranked.sort_unstable();
    ranked.truncate(SHOWN);
    ranked.sort_unstable_by_key(|(.., index)| *index);
    ranked.into_iter().map(|(.., index)| missed[index]).collect()
}

fn command(level: &str, title: &str, at: Option<&Entry>, message: &str) -> String {
    let place = at.map(|mutant| {
        format!("file={},line={},col={},", property(&mutant.path), mutant.line, mutant.column)
    });
    let message = data(&visible::clip(&visible::block(message), MESSAGE));
    format!("::{level} {}title={}::{message}\n", place.unwrap_or_default(), property(title))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&visible::inline(text)).replace(':', "%3A").replace(',', "%2C")
}
