//! Takes out of the score the lines whose logic is the base's: those that the comparison finds so,
//! and what an adapter says of its own files.

use std::collections::{BTreeSet, HashMap};

use mutate_core::{Fingerprint, Lines, RESTORE, Request, Skip, SkipKind, Source, Tree};

use super::Parsed;
use super::activated::{inactive_lines, of_kind};
use crate::change::Change;

pub(super) fn drop_mutants(change: &Change, files: &mut [Parsed<'_>]) {
    let mut departed = None;
    for file in files {
        let mut lines = of_kind(&file.skipped, SkipKind::Inherited);
        lines.extend(change.comparison().view().kept_lines(file.path()));
        for function in arrivals(file, &lines) {
            let departed = departed.get_or_insert_with(|| departures(change));
            if let Some(count) = departed.get_mut(&function.digest).filter(|count| **count > 0) {
                *count -= 1;
                lines.extend(function.first..=function.last);
            }
        }
        lines = &lines - &file.earlier.inactive_lines;
        file.subject
            .mutants
            .retain(|it| it.operator == RESTORE || !lines.contains(&it.position.line));
        file.skipped.retain(|skip| skip.kind != SkipKind::Inherited);
        file.skipped.push(Skip {
            lines,
            why: Skip::INHERITED.to_owned(),
            kind: SkipKind::Inherited,
        });
    }
}

/// The functions that the change seems to add, and that have their lines to themselves.
fn arrivals(file: &Parsed<'_>, inherited: &BTreeSet<u32>) -> Vec<Fingerprint> {
    let shares = |one: &Fingerprint| {
        file.functions.iter().filter(|it| it.first <= one.last && one.first <= it.last).count() > 1
    };
    let is_new = |it: &&Fingerprint| {
        file.lines.contains(it.first) && !inherited.contains(&it.first) && !shares(it)
    };
    file.functions.iter().filter(is_new).cloned().collect()
}

/// By digest, how many functions the change takes out of their files.
fn departures(change: &Change) -> HashMap<String, usize> {
    let mut departed = HashMap::new();
    let Some(before) = change.diff.before() else { return departed };
    for language in change.languages.all().filter(|it| it.is_an_adapter()) {
        let paths = change.replaced_sources(language);
        let functions = |texts: Vec<Option<Vec<u8>>>| -> Vec<Vec<String>> {
            let sources = paths
                .iter()
                .zip(texts)
                .map(|(it, text)| Source::new(it.0, text.unwrap_or_default()));
            let requests = Vec::from_iter(sources.map(|it| Request::new(it, Lines::NONE)));
            let answers = language.mutator().mutate(change.tree(), &requests).unwrap_or_default();
            let of_one = |answer: mutate_core::Mutations| {
                let inactive_lines = inactive_lines(&answer.skipped);
                let judged =
                    answer.functions.into_iter().filter(|it| !inactive_lines.contains(&it.last));
                judged.map(|it| it.digest).collect()
            };
            answers.into_iter().map(of_one).collect()
        };
        let old = functions(paths.iter().map(|it| before.read(it.0)).collect());
        let new = functions(paths.iter().map(|it| change.tree().read(it.1?)).collect());
        for (old, new) in old.into_iter().zip(new) {
            for digest in old.into_iter().filter(|digest| !new.contains(digest)) {
                *departed.entry(digest).or_default() += 1;
            }
        }
    }
    departed
}
