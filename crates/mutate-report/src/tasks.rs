//! Missed mutants that one test would detect together, and changed lines where none is detected.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mutate_core::report::{Entry, Outcome, Report};
use mutate_core::{Status, plural, some_of};

use crate::change::change;
use crate::visible::{flat, inline, quoted};

/// The families whose survival says most, from the first.
const MOST_SERIOUS: &[&str] =
    &["result", "restore", "statement", "declaration", "value", "condition"];

/// Neighbours in the report's order.
pub(crate) struct Task<'a> {
    pub(crate) mutants: Vec<&'a Entry>,
}

/// A function where nothing is detected is one task. So is code of one function that no test
/// reaches, and so is a line.
pub(crate) fn of(report: &Report) -> Vec<Task<'_>> {
    let detected = report.mutants.iter().filter(|mutant| mutant.status.is_detected());
    let tested: BTreeSet<_> = detected.map(|mutant| (&mutant.path, &mutant.function)).collect();
    let missed: Vec<_> = missed(report).collect();
    let together = |a: &&Entry, b: &&Entry| {
        let untested = a.function.is_some() && !tested.contains(&(&a.path, &a.function));
        let unreached = a.status == Status::Uncovered && b.status == Status::Uncovered;
        (&a.path, &a.function) == (&b.path, &b.function)
            && (untested || unreached || a.line == b.line)
    };
    missed.chunk_by(together).map(|mutants| Task { mutants: mutants.to_vec() }).collect()
}

/// The missed mutants of each function, in their order. The most serious function comes first: one
/// that lost a kill, then one that no test reaches, then by its most serious mutant and by their number.
pub(crate) fn by_function(report: &Report) -> Vec<Vec<&Entry>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for mutant in missed(report) {
        groups.entry((&mutant.path, &mutant.function)).or_default().push(mutant);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    let weight = |it: &&Entry| (it.lost_kill.is_empty(), it.status != Status::Uncovered, rank(it));
    groups.sort_by_cached_key(|group| (group.iter().map(weight).min(), Reverse(group.len())));
    groups
}

fn rank(mutant: &Entry) -> usize {
    MOST_SERIOUS.iter().position(|family| *family == mutant.operator).unwrap_or(MOST_SERIOUS.len())
}

impl<'a> Task<'a> {
    /// The most serious.
    pub(crate) fn lead(&self) -> &'a Entry {
        self.mutants.iter().copied().min_by_key(|it| rank(it)).expect("a task has a mutant")
    }

    /// None for a mutant by itself.
    pub(crate) fn title(&self) -> Option<String> {
        let (lead, count) = (self.lead(), self.mutants.len());
        let place = quoted(&inline(&flat(lead.function.as_ref().unwrap_or(&lead.path))));
        (count > 1).then(|| {
            format!(
                "One test of {place} may detect the next {count}. Start with {} on line {}.",
                change(lead),
                lead.line
            )
        })
    }
}

/// What a pass must say first: the score is one number, and can outvote a line.
pub(crate) fn outvoted(report: &Report) -> Option<String> {
    let lines = |wanted: fn(Status) -> bool| -> BTreeSet<_> {
        let mutants = report.mutants.iter().filter(|mutant| wanted(mutant.status));
        mutants.map(|mutant| (&mutant.path, mutant.line)).collect()
    };
    let bare = &lines(|it| it.is_missed()) - &lines(|it| it.is_detected());
    let places = bare.iter().map(|(path, line)| inline(&format!("{path}:{line}")));
    (report.status == Outcome::Passed && !bare.is_empty()).then(|| {
        format!(
            "No test detects any mutant of {}: {}.",
            plural(bare.len(), "changed line"),
            some_of(places)
        )
    })
}

pub(crate) fn missed(report: &Report) -> impl Iterator<Item = &Entry> {
    report.mutants.iter().filter(|mutant| mutant.status.is_missed())
}
