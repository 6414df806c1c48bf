//! Code that the change leaves unused has lost nothing: its tests went with its last caller.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use mutate_core::report::Entry;
use mutate_core::{Role, Status, words};

use crate::change::Change;
use crate::plan::Plan;

/// `removed` are the words of the product's code that the change removes.
pub(super) fn drop_unused(
    change: &Change,
    plan: &Plan<'_>,
    removed: &BTreeSet<String>,
    lost: &mut Vec<Entry>,
) {
    let function = |mutant: &Entry| {
        let file = plan.files.iter().find(|it| it.path() == mutant.path)?;
        let around =
            file.functions.iter().find(|it| (it.first..=it.last).contains(&mutant.line))?;
        let name = words(mutant.function.as_deref()?).last()?.to_owned();
        Some((name, (mutant.path.clone(), around.first..=around.last)))
    };
    let uncovered = lost.iter().filter(|it| it.status == Status::Uncovered);
    let mut suspects: Vec<(String, (String, RangeInclusive<u32>))> =
        uncovered.filter_map(function).collect();
    suspects.dedup();
    if suspects.is_empty() || removed.is_empty() {
        return;
    }

    let names: BTreeSet<_> = suspects.iter().map(|it| it.0.clone()).collect();
    let mut mentions = BTreeMap::<String, Vec<(String, u32)>>::new();
    for path in change.tree().files().iter().filter(|it| change.role(it) == Role::Source) {
        let text =
            String::from_utf8_lossy(&change.tree().read(path).unwrap_or_default()).into_owned();
        for (number, line) in (1..).zip(text.lines()) {
            for word in words(line).filter(|word| names.contains(*word)) {
                mentions.entry(word.to_owned()).or_default().push((path.to_string(), number));
            }
        }
    }
    let holds = |(path, lines): &(String, RangeInclusive<u32>), at: &(String, u32)| {
        *path == at.0 && lines.contains(&at.1)
    };
    let mut unused = Vec::new();
    while let Some(at) = suspects.iter().position(|(name, own)| {
        let mut callers =
            mentions.get(name).into_iter().flatten().filter(|it| !holds(own, it)).peekable();
        (removed.contains(name) || callers.peek().is_some())
            && callers.all(|it| unused.iter().any(|place| holds(place, it)))
    }) {
        unused.push(suspects.remove(at).1);
    }
    lost.retain(|it| !unused.iter().any(|place| holds(place, &(it.path.clone(), it.line))));
}
