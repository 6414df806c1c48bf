//! A mutant: one edit, where it is, how to switch it, and its stable id.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Position, Source};

/// Replaces a range of a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
}

impl Edit {
    pub fn new(range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { range, replacement: replacement.into() }
    }

    pub fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        let (before, after) = (&bytes[..self.range.start], &bytes[self.range.end..]);
        [before, self.replacement.as_bytes(), after].concat()
    }

    /// The bytes that really change, and what they become.
    fn essence<'a>(&'a self, bytes: &[u8]) -> (Range<usize>, &'a [u8]) {
        let (old, new) = (&bytes[self.range.clone()], self.replacement.as_bytes());
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[head..], &new[head..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        (self.range.start + head..self.range.end - tail, &new[..new.len() - tail])
    }
}

/// Text around a span that makes it behave as mutated while the mutant's number is on.
///
/// The span becomes `open`, the number, `then`, the span (with further switches in it), `close`.
/// No part holds a line break, so line numbers hold. Spans of one file nest or lie apart; of two
/// equal spans, the earlier mutant's is the outer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Switch {
    pub span: Range<usize>,
    pub open: String,
    pub then: String,
    pub close: String,
    /// Edits elsewhere in the file without which the switch cannot work. Switches may share them.
    pub needs: Vec<Edit>,
}

/// What an id is made from. No part depends on white space, comments, line ends or other items.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The qualified name of the enclosing item.
    pub item: String,
    /// What changes, and into what.
    pub change: String,
    /// The innermost statement around the change, or a digest of it.
    pub statement: String,
}

/// A mutant as a [`crate::Mutator`] offers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub edit: Edit,
    /// The offset that the mutant reports: inside the edit, where the changed text starts.
    pub at: usize,
    /// Its family: one of [`crate::OPERATORS`], or an adapter's own.
    pub operator: String,
    /// The enclosing function or item, as a reader would name it.
    pub function: Option<String>,
    pub identity: Identity,
    pub switch: Option<Switch>,
}

/// Twelve hex digits, the same on every machine.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct MutantId(#[schemars(pattern("^[0-9a-f]{12}$"))] pub String);

impl fmt::Display for MutantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a mutant's switch is called. One engine run numbers its mutants from 0, without gaps.
pub type Number = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    pub id: MutantId,
    /// Given by the engine.
    pub number: Number,
    pub position: Position,
    pub edit: Edit,
    pub operator: String,
    pub function: Option<String>,
    pub switch: Option<Switch>,
}

/// One file under test: the mutants to judge in it, and its two control edits.
#[derive(Clone, Debug)]
pub struct Subject {
    pub source: Source,
    pub mutants: Vec<Mutant>,
    /// Changes the text and not the meaning. It lies outside every switch's span.
    pub harmless: Edit,
    /// Makes whatever compiles or loads the file fail.
    pub poison: Edit,
}

impl Subject {
    /// With no mutants, and controls that change nothing.
    pub fn bare(source: Source) -> Self {
        let nothing = Edit::new(0..0, "");
        Self { source, mutants: Vec::new(), harmless: nothing.clone(), poison: nothing }
    }
}

/// Names one file's proposals, in order of position, leaving out any that repeats the original or
/// an earlier one. Call it before narrowing to a scope, since twins are counted here.
///
/// A twin's id holds the number of twins as well as its place among them, so an ignore entry goes
/// stale when a twin appears, and never slides onto other code.
pub fn identify(source: &Source, mut proposals: Vec<Proposal>) -> Vec<Mutant> {
    let mut seen = HashSet::new();
    proposals.retain(|proposal| {
        let (range, new) = proposal.edit.essence(source.bytes());
        !(range.is_empty() && new.is_empty()) && seen.insert((range, blake3::hash(new)))
    });
    proposals.sort_by_key(|proposal| proposal.at);

    let digests: Vec<_> = proposals.iter().map(|p| digest(source, &p.identity)).collect();
    let mut twins = HashMap::<_, u32>::new();
    let mut ordinals = Vec::with_capacity(digests.len());
    for digest in &digests {
        ordinals.push(*twins.entry(digest).and_modify(|count| *count += 1).or_insert(1));
    }
    let named = proposals.into_iter().zip(&digests).zip(ordinals);
    named
        .map(|((proposal, digest), ordinal)| {
            let hash = blake3::hash(format!("{digest} {ordinal}/{}", twins[digest]).as_bytes());
            Mutant {
                id: MutantId(hash.to_hex()[..12].to_owned()),
                number: 0,
                position: source.position(proposal.at),
                edit: proposal.edit,
                operator: proposal.operator,
                function: proposal.function,
                switch: proposal.switch,
            }
        })
        .collect()
}

/// Users store ids: what is hashed here, and how, is a released format.
fn digest(source: &Source, identity: &Identity) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    for part in [source.path.as_str(), &identity.item, &identity.change, &identity.statement] {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn propose(range: Range<usize>, replacement: &str, change: &str) -> Proposal {
        let (item, statement) = ("f".to_owned(), "s".to_owned());
        Proposal {
            at: range.start,
            edit: Edit::new(range, replacement),
            operator: "arithmetic".to_owned(),
            function: None,
            identity: Identity { item, change: change.to_owned(), statement },
            switch: None,
        }
    }

    fn ids(path: &str, proposals: &[Proposal]) -> Vec<String> {
        let mutants = identify(&Source::new(path, "a + b + c"), proposals.to_vec());
        mutants.into_iter().map(|mutant| mutant.id.0).collect()
    }

    #[test]
    fn an_edit_replaces_its_range() {
        assert_eq!(Edit::new(2..3, "<<").apply(b"a + b"), b"a << b");
    }

    #[test]
    fn released_ids_do_not_change() {
        assert_eq!(ids("src/a.rs", &[propose(2..3, "-", "+-")]), ["558ce9481c77"]);
        let twins = [propose(6..7, "-", "+-"), propose(2..3, "-", "+-")];
        assert_eq!(ids("src/a.rs", &twins), ["c3bd74526bd6", "bf6487951337"]);
    }

    #[test]
    fn an_id_depends_on_the_path_and_not_on_the_place_or_on_other_mutants() {
        let alone = ids("a", &[propose(2..3, "-", "+-")]);
        assert_eq!(ids("a", &[propose(2..3, "*", "+*"), propose(6..7, "-", "+-")])[1..], alone);
        assert_ne!(ids("b", &[propose(2..3, "-", "+-")]), alone);
    }

    #[test]
    fn no_mutant_repeats_the_original_or_another() {
        let proposals = [
            propose(2..3, "-", "first"),
            propose(0..5, "a - b", "the same program"),
            propose(0..5, "a + b", "the original"),
            propose(0..5, "a", "a deletion"),
            propose(0..1, "a.x", "an insertion"),
        ];
        let mutants = identify(&Source::new("a", "a + b + c"), proposals.to_vec());
        let kept: Vec<_> = mutants.iter().map(|mutant| &mutant.edit.replacement).collect();
        assert_eq!(kept, ["a", "a.x", "-"]);
    }
}
