//! Drops the mutants that would ask for the same test many times.

use std::collections::{BTreeSet, HashMap};

use mutate_core::{Mutant, Skip, SkipKind};

use super::Parsed;

/// One call that this many templates show is one task.
const LEAST_REPEATS: usize = 3;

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
