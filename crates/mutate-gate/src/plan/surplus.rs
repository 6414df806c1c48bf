//! Drops the mutants that would ask a change for a test which is not its to write, or for the same
//! test many times.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use mutate_core::{Edit, Mutant, RESTORE, REVERT, Skip, SkipKind, Source, among};

use super::Parsed;
use crate::change::Change;

/// One call that this many templates show is one task.
const LEAST_REPEATS: usize = 3;

/// Drops those on the parts of an edited line that the change leaves alone. A line whose edit has
/// no mutant of its own keeps them, since they are then all that speaks for it.
pub(super) fn drop_old_debt(change: &Change, file: &mut Parsed<'_>) {
    let (path, inactive_lines) = (file.subject.source.path.clone(), &file.earlier.inactive_lines);
    let is_old = |mutant: &Mutant| {
        let span = mutant.switch.as_ref().map(|it| &it.span).filter(|it| !it.is_empty());
        let (edit, is_condition) = (&mutant.edit.range, mutant.operator == "condition");
        // An entry of a list means the same whatever stands beside it.
        let entry = dropped_entry(mutant, &file.subject.source);
        let (edit, span) = entry.as_ref().map_or((edit, span), |it| (it, Some(it)));
        let whole = span.map_or(edit.clone(), |it| it.start.min(edit.start)..it.end.max(edit.end));
        ![RESTORE, REVERT].contains(&mutant.operator.as_str())
            && !inactive_lines.contains(&mutant.position.line)
            // A mutant with no switch does not say how much code it changes the meaning of.
            && change.comparison().is_untouched(&path, &whole, is_condition || span.is_none())
    };
    let mutants = std::mem::take(&mut file.subject.mutants);
    let mutants = Vec::from_iter(mutants.into_iter().map(|it| (is_old(&it), it)));
    let firm =
        mutants.iter().filter(|(is_old, it)| !is_old && !file.stand_ins.contains_key(&it.edit));
    let judged = BTreeSet::from_iter(firm.map(|it| it.1.position.line));
    let kept =
        mutants.into_iter().filter(|(is_old, it)| !(*is_old && judged.contains(&it.position.line)));
    file.subject.mutants = kept.map(|it| it.1).collect();
}

/// The entry that a mutant takes out of a list. Where it edits the whole list, its position is at the entry.
fn dropped_entry(mutant: &Mutant, source: &Source) -> Option<Range<usize>> {
    let Edit { range, replacement } = &mutant.edit;
    let kept = replacement.len();
    let start = match kept {
        _ if !among(&mutant.operator, "constant entry") || kept >= range.len() => return None,
        0 => return Some(range.clone()),
        _ => (range.start + 1..=range.start + kept)
            .find(|at| source.position(*at) == mutant.position)?,
    };
    Some(start..start + 1)
}

/// Keeps the first of the mutants that take the same call out of many templates. `files` are in order.
pub(super) fn drop_repeats(files: &mut [Parsed<'_>]) {
    let call = |file: &Parsed<'_>, mutant: &Mutant| {
        let is_in_a_view = mutant.function.is_none() && file.path().iter().any(|it| it == "views");
        let code = file.subject.source.bytes()[mutant.edit.range.clone()].to_vec();
        (is_in_a_view && mutant.operator == "result").then_some(code)
    };
    let mut holders = HashMap::<_, BTreeSet<usize>>::new();
    for (place, file) in files.iter().enumerate() {
        for call in file.subject.mutants.iter().filter_map(|it| call(file, it)) {
            holders.entry(call).or_default().insert(place);
        }
    }
    for (place, file) in files.iter_mut().enumerate() {
        let is_repeat = |mutant: &Mutant| {
            let holders = call(file, mutant).map(|it| &holders[&it]);
            holders.is_some_and(|it| it.len() >= LEAST_REPEATS && it.first() != Some(&place))
        };
        let (repeats, others): (Vec<_>, _) =
            file.subject.mutants.iter().cloned().partition(is_repeat);
        let (lines, why) =
            (repeats.iter().map(|it| it.position.line).collect(), Skip::REPEATED.to_owned());
        file.subject.mutants = others;
        file.skipped.insert(0, Skip { lines, why, kind: SkipKind::Logic });
    }
}
