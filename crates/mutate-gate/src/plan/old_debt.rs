//! Drops the mutants that the base had too, on lines that the change edits or moves. A test for one
//! is not this change's to write.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use camino::Utf8Path;
use mutate_compare::{Side, Surroundings};
use mutate_core::{
    Edit, Lines, Mutant, RESTORE, REVERT, Request, Skip, SkipKind, Source, Switch, Tree, among,
    fingerprint,
};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{MOST_BYTES, Parsed};
use crate::change::Change;

/// The families that can take one entry out of a list.
const OF_LISTS: &str = "constant entry match-arm declaration";

/// An edit within a regexp is known by this many bytes before it.
const REGEXP_CONTEXT: usize = 2;

/// The digests of the base's mutants on the lines that the change takes away.
#[derive(Default)]
pub(super) struct Departed(HashSet<u64>);

impl Departed {
    /// A base that does not parse tells nothing.
    pub(super) fn of(change: &Change, files: &[Parsed<'_>]) -> Self {
        let mut departed = Self::default();
        let has_mutants = files.iter().any(|it| !it.subject.mutants.is_empty());
        for language in change.languages.built_in().filter(|_| has_mutants) {
            let versions = change.replaced_sources(language).into_iter();
            let requests =
                Vec::from_iter(versions.filter_map(|(was, now)| removed_lines(change, was, now)));
            let answers = language.mutator().mutate(change.tree(), &requests).unwrap_or_default();
            for (Request { source, lines, .. }, answer) in requests.iter().zip(answers) {
                let removed =
                    answer.proposals.iter().filter(|it| lines.contains(source.line_of(it.at)));
                departed.0.extend(removed.filter_map(|it| {
                    digest(change, (Side::Base, source), &it.operator, &it.edit, it.switch.as_ref())
                }));
            }
        }
        departed
    }

    fn had(&self, change: &Change, source: &Source, it: &Mutant) -> bool {
        !self.0.is_empty()
            && digest(change, (Side::Head, source), &it.operator, &it.edit, it.switch.as_ref())
                .is_some_and(|it| self.0.contains(&it))
    }

    /// A statement that has only such mutants keeps its widest, since it may differ in a way that no
    /// mutant shows. One that is only carried over keeps none.
    pub(super) fn drop_from(&self, change: &Change, file: &mut Parsed<'_>) {
        let (source, mutants) = (&file.subject.source, &file.subject.mutants);
        let (old, new): (Vec<_>, Vec<_>) = mutants.iter().partition(|it| {
            ![RESTORE, REVERT].contains(&it.operator.as_str())
                && !file.earlier.inactive_lines.contains(&it.position.line)
                && (is_untouched(change, source, it) || self.had(change, source, it))
        });
        if old.is_empty() {
            return;
        }
        let is_firm = |edit: &Edit| !file.stand_ins.contains_key(edit);
        let statement =
            |edit: &Edit| change.comparison().view().statement_at(&source.path, edit.range.start);
        let judging = || new.iter().filter(|it| is_firm(&it.edit));
        let judged_lines = HashSet::<_>::from_iter(judging().map(|it| it.position.line));
        let judged = HashSet::<_>::from_iter(judging().filter_map(|it| statement(&it.edit)));
        let mut widest = HashMap::new();
        for mutant in old.iter().filter(|it| !judged_lines.contains(&it.position.line)) {
            let Some(own) =
                statement(&mutant.edit).filter(|it| !it.is_carried_over && !judged.contains(it))
            else {
                continue;
            };
            let rank = (is_firm(&mutant.edit), mutant.edit.range.len());
            let best = widest.entry(own).or_insert((rank, &mutant.id));
            *best = if rank >= best.0 { (rank, &mutant.id) } else { *best };
        }
        let mut dropped = BTreeSet::from_iter(old.iter().map(|it| it.id.clone()));
        widest.values().for_each(|it| _ = dropped.remove(it.1));
        let lines = old.iter().map(|it| it.position.line).collect();
        file.skipped.push(Skip {
            lines,
            why: Skip::INHERITED.to_owned(),
            kind: SkipKind::Inherited,
        });
        file.subject.mutants.retain(|it| !dropped.contains(&it.id));
    }
}

/// Whether it changes a part of an edited statement that the change leaves where it was.
fn is_untouched(change: &Change, source: &Source, mutant: &Mutant) -> bool {
    let (code, inserted) = least(&mutant.edit, source.bytes());
    let (whole, and_neighbours) = match meant(&mutant.operator, &inserted, mutant.switch.as_ref()) {
        Meant::Entry => (code, false),
        Meant::Span(it) => {
            (it.start.min(code.start)..it.end.max(code.end), mutant.operator == "condition")
        }
        Meant::Unknown => (mutant.edit.range.clone(), true),
    };
    change.comparison().view().is_untouched(&source.path, &whole, and_neighbours)
}

/// How much code a mutant changes the meaning of.
enum Meant<'a> {
    /// One entry of a list, which means the same beside any other.
    Entry,
    Span(&'a Range<usize>),
    /// Its edit, and perhaps what stands beside that.
    Unknown,
}

fn meant<'a>(operator: &str, inserted: &[u8], switch: Option<&'a Switch>) -> Meant<'a> {
    match switch.map(|it| &it.span).filter(|it| !it.is_empty()) {
        _ if inserted.trim_ascii().is_empty() && among(operator, OF_LISTS) => Meant::Entry,
        // The switch of an `&&` holds the whole chain, whose other links have mutants of their own.
        Some(span) if operator != "logical" => Meant::Span(span),
        _ => Meant::Unknown,
    }
}

/// Asks for the lines of a file of the base that its new version lacks. None if there are none.
fn removed_lines(change: &Change, was: &Utf8Path, now: Option<&Utf8Path>) -> Option<Request> {
    let old =
        Source::new(was, change.diff.before()?.read(was).filter(|it| it.len() <= MOST_BYTES)?);
    let new = Source::new(was, now.and_then(|it| change.tree().read(it)).unwrap_or_default());
    let [before, after] = [&old, &new].map(|it| Vec::from_iter(it.lines().map(|line| line.1)));
    let steps = capture_diff_slices(Algorithm::Myers, &before, &after);
    let removed = steps.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    let lines = BTreeSet::from_iter(removed.flat_map(|it| it.1).map(|line| line as u32 + 1));
    (!lines.is_empty()).then(|| Request::new(old, Lines::Only(lines)))
}

/// Equal for two mutants that make the same edit of the same code.
fn digest(
    change: &Change,
    (side, source): (Side, &Source),
    operator: &str,
    edit: &Edit,
    switch: Option<&Switch>,
) -> Option<u64> {
    let (code, mut inserted) = least(edit, source.bytes());
    inserted.retain(|it| !it.is_ascii_whitespace());
    let around = match meant(operator, &inserted, switch) {
        Meant::Entry => Surroundings::Statement,
        Meant::Span(span) if operator == "condition" => Surroundings::Condition(span),
        Meant::Span(span) => Surroundings::Expression(span),
        Meant::Unknown => Surroundings::Expression(&edit.range),
    };
    // A regexp is one token.
    let likeness = match operator {
        "regexp" => {
            fingerprint(&[&source.bytes()[code.start.saturating_sub(REGEXP_CONTEXT)..code.end]])
        }
        _ => change.comparison().view().likeness(side, &source.path, &code, around)?,
    };
    Some(fingerprint(&[operator.as_bytes(), &inserted, &likeness.to_le_bytes()]))
}

/// The bytes that an edit really replaces, and with what.
fn least(Edit { range, replacement }: &Edit, bytes: &[u8]) -> (Range<usize>, Vec<u8>) {
    let (old, new) = (&bytes[range.clone()], replacement.as_bytes());
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|it| it.0 == it.1).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    let head = old.iter().zip(new).take_while(|it| it.0 == it.1).count();
    (range.start + head..range.end - tail, new[head..].to_vec())
}
