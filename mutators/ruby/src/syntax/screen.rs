//! Asks the parser about every edit and every switch, many at a time.

use mutate_core::{Edit, Mutant, MutantId, Position, Proposal, Source, Subject, weave};

use super::parse::Parser;

/// Drops the proposals that do not parse, and the switches that do not.
pub(super) fn screen(parser: &Parser, source: &Source, proposals: Vec<Proposal>) -> Vec<Proposal> {
    let mut rejected = Vec::new();
    for layer in layers(&proposals) {
        let edited =
            |some: &[usize]| apply(source.bytes(), some.iter().map(|i| &proposals[*i].edit));
        bisect(&layer, &|some| parser.accepts(&edited(some)), &mut rejected);
    }
    let kept = proposals.into_iter().enumerate().filter(|(index, _)| !rejected.contains(index));
    let mut proposals: Vec<_> = kept.map(|(_, proposal)| proposal).collect();

    let mut unswitched = Vec::new();
    let all: Vec<_> = (0..proposals.len()).collect();
    let woven = |some: &[usize]| woven(source, some.iter().map(|index| &proposals[*index]));
    bisect(&all, &|some| parser.accepts(&woven(some)), &mut unswitched);
    for index in unswitched {
        proposals[index].switch = None;
    }
    proposals
}

/// Groups of edits that lie apart, each in order of position.
fn layers(proposals: &[Proposal]) -> Vec<Vec<usize>> {
    let range = |index: usize| &proposals[index].edit.range;
    let mut order: Vec<_> = (0..proposals.len()).collect();
    order.sort_by_key(|index| range(*index).start);
    let mut layers = Vec::<Vec<usize>>::new();
    for index in order {
        let has_room =
            |layer: &&mut Vec<usize>| range(layer[layer.len() - 1]).end < range(index).start;
        match layers.iter_mut().find(has_room) {
            Some(layer) => layer.push(index),
            None => layers.push(vec![index]),
        }
    }
    layers
}

fn bisect(some: &[usize], passes: &dyn Fn(&[usize]) -> bool, failing: &mut Vec<usize>) {
    match some {
        _ if some.is_empty() || passes(some) => {}
        [one] => failing.push(*one),
        _ => some.chunks(some.len().div_ceil(2)).for_each(|half| bisect(half, passes, failing)),
    }
}

fn apply<'a>(bytes: &[u8], edits: impl Iterator<Item = &'a Edit>) -> Vec<u8> {
    let (mut edited, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for edit in edits {
        edited.extend_from_slice(&bytes[copied..edit.range.start]);
        edited.extend_from_slice(edit.replacement.as_bytes());
        copied = edit.range.end;
    }
    edited.extend_from_slice(&bytes[copied..]);
    edited
}

fn woven<'a>(source: &Source, proposals: impl Iterator<Item = &'a Proposal>) -> Vec<u8> {
    let nothing = Edit::new(0..0, "");
    let mutants = proposals.map(|proposal| Mutant {
        id: MutantId(String::new()),
        number: 0,
        position: Position { line: 0, column: 0 },
        edit: nothing.clone(),
        operator: String::new(),
        function: None,
        switch: proposal.switch.clone(),
    });
    let mutants = mutants.collect();
    let subject =
        Subject { source: source.clone(), mutants, harmless: nothing.clone(), poison: nothing };
    weave(&subject, |_| true).bytes
}
