//! Splices switches into a file's original bytes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use crate::{Edit, Mutant, Number, Subject};

/// A file with its switches and its harmless edit in place.
#[derive(Debug)]
pub struct Woven {
    pub bytes: Vec<u8>,
    pub placements: Vec<Placement>,
}

/// Where one switch lies in the woven bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub number: Number,
    /// The switch's `open`, its number and its `then`.
    pub opening: Range<usize>,
    /// From the start of the opening to the end of the `close`.
    pub whole: Range<usize>,
}

/// At one offset, switches close from the inside out, then open from the outside in, and only
/// then is text replaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Close(Reverse<usize>),
    Open(usize),
    Replace(usize),
}

/// Weaves in those mutants of `subject` that have a switch and that `keep` accepts.
pub fn weave(subject: &Subject, keep: impl Fn(&Mutant) -> bool) -> Woven {
    let kept = subject.mutants.iter().filter(|mutant| keep(mutant));
    let mut switches: Vec<_> = kept.filter_map(|m| Some((m.number, m.switch.as_ref()?))).collect();
    switches.sort_by_key(|(_, switch)| (switch.span.start, Reverse(switch.span.end)));

    let mut seen = HashSet::new();
    let needs = switches.iter().flat_map(|(_, switch)| &switch.needs);
    let edits: Vec<&Edit> = needs.chain([&subject.harmless]).filter(|e| seen.insert(*e)).collect();

    let mut steps = Vec::new();
    for (index, (_, switch)) in switches.iter().enumerate() {
        steps.push((switch.span.start, Step::Open(index)));
        steps.push((switch.span.end, Step::Close(Reverse(index))));
    }
    steps.extend(edits.iter().enumerate().map(|(i, edit)| (edit.range.start, Step::Replace(i))));
    steps.sort();

    let original = subject.source.bytes();
    let (mut bytes, mut placements, mut copied) = (Vec::new(), Vec::<Placement>::new(), 0);
    for (offset, step) in steps {
        let offset = offset.max(copied);
        bytes.extend_from_slice(&original[copied..offset]);
        copied = offset;
        match step {
            Step::Open(index) => {
                let (number, switch) = switches[index];
                let start = bytes.len();
                bytes.extend(format!("{}{number}{}", switch.open, switch.then).bytes());
                let opening = start..bytes.len();
                placements.push(Placement { number, whole: opening.clone(), opening });
            }
            Step::Close(Reverse(index)) => {
                bytes.extend(switches[index].1.close.bytes());
                placements[index].whole.end = bytes.len();
            }
            Step::Replace(index) => {
                bytes.extend(edits[index].replacement.bytes());
                copied = copied.max(edits[index].range.end);
            }
        }
    }
    bytes.extend_from_slice(&original[copied..]);
    Woven { bytes, placements }
}
