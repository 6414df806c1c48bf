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

/// At one offset, switches close from the inside out, then those around nothing come whole, then
/// others open from the outside in, and only then is text replaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Close(Reverse<usize>),
    Whole(usize),
    Open(usize),
    Replace(usize),
}

/// Weaves in those mutants of `subject` that have a switch and that `keep` accepts.
pub fn weave(subject: &Subject, keep: impl Fn(&Mutant) -> bool) -> Woven {
    let kept = subject.mutants.iter().filter(|mutant| keep(mutant));
    let mut switches: Vec<_> = kept.filter_map(|m| Some((m.number, m.switch.as_ref()?))).collect();
    switches.sort_by_key(|(_, switch)| {
        (switch.span.start, !switch.span.is_empty(), Reverse(switch.span.end))
    });

    let mut seen = HashSet::new();
    let needs = switches.iter().flat_map(|(_, switch)| &switch.needs);
    let edits: Vec<&Edit> = needs.chain([&subject.harmless]).filter(|e| seen.insert(*e)).collect();

    let mut steps = Vec::new();
    for (index, (_, switch)) in switches.iter().enumerate() {
        if switch.span.is_empty() {
            steps.push((switch.span.start, Step::Whole(index)));
        } else {
            steps.push((switch.span.start, Step::Open(index)));
            steps.push((switch.span.end, Step::Close(Reverse(index))));
        }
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
            Step::Whole(index) | Step::Open(index) => {
                let (number, switch) = switches[index];
                let start = bytes.len();
                bytes.extend(format!("{}{number}{}", switch.open, switch.then).bytes());
                let opening = start..bytes.len();
                if switch.span.is_empty() {
                    bytes.extend(switch.close.bytes());
                }
                placements.push(Placement { number, whole: start..bytes.len(), opening });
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MutantId, Source, Switch};

    fn subject(text: &str, spans: &[Range<usize>], needs: &[Edit]) -> Subject {
        let source = Source::new("a", text);
        let mutant = |(number, span): (Number, &Range<usize>)| Mutant {
            id: MutantId(String::new()),
            number,
            position: source.position(0),
            edit: Edit::new(span.clone(), ""),
            operator: String::new(),
            function: None,
            switch: Some(Switch {
                span: span.clone(),
                open: "<".to_owned(),
                then: ":".to_owned(),
                close: format!(":{number}>"),
                needs: needs.to_vec(),
            }),
        };
        Subject {
            mutants: (0..).zip(spans).map(mutant).collect(),
            harmless: Edit::new(text.len()..text.len(), "#"),
            poison: Edit::new(0..0, "!"),
            source,
        }
    }

    #[track_caller]
    fn check(text: &str, spans: &[Range<usize>], needs: &[Edit], expected: &str) {
        let woven = weave(&subject(text, spans, needs), |_| true);
        assert_eq!(String::from_utf8(woven.bytes).unwrap(), expected);
    }

    #[test]
    fn switches_nest_from_the_widest_and_the_earliest() {
        check("ab", &[0..1, 0..2, 1..2], &[], "<1:<0:a:0><2:b:2>:1>#");
        check("ab", &[0..2, 0..2], &[], "<0:<1:ab:1>:0>#");
    }

    #[test]
    fn a_switch_around_nothing_stands_between_its_neighbours() {
        check("ab", &[1..2, 1..1, 0..1, 1..1], &[], "<2:a:2><1::1><3::3><0:b:0>#");
    }

    #[test]
    fn text_after_the_last_edit_is_kept() {
        let subject = Subject { harmless: Edit::new(0..0, "#"), ..subject("ab", &[], &[]) };
        assert_eq!(weave(&subject, |_| true).bytes, b"#ab");
    }

    #[test]
    fn a_shared_need_is_met_once() {
        check("const ab;", &[6..7, 7..8], &[Edit::new(1..5, "+")], "c+ <0:a:0><1:b:1>;#");
    }

    #[test]
    fn a_withdrawn_switch_takes_its_needs_with_it() {
        let subject = subject("const ab", &[6..7, 7..8], &[Edit::new(0..5, "")]);
        assert_eq!(weave(&subject, |_| false).bytes, b"const ab#");
    }

    #[test]
    fn placements_point_at_each_switch() {
        let woven = weave(&subject("xaby", &[2..3, 1..3], &[]), |_| true);
        let text = |range: &Range<usize>| std::str::from_utf8(&woven.bytes[range.clone()]).unwrap();
        let placed = woven.placements.iter().map(|p| (p.number, text(&p.opening), text(&p.whole)));
        assert_eq!(Vec::from_iter(placed), [(1, "<1:", "<1:a<0:b:0>:1>"), (0, "<0:", "<0:b:0>")]);
    }
}
