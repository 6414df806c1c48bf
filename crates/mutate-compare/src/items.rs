//! Pairs the items of the base with those of the change: in place, and then wherever they went.

use std::cmp::Reverse;
use std::collections::HashMap;

use mutate_core::{Mark, PartKind, Realm};

use crate::file::{Node, digest, mix, shared};
use crate::{Side, View};

/// Two parts that share this much of their words, in per cent, are one part that was edited.
pub(crate) const LEAST_SHARED: usize = 50;
/// Past this many pairs, a run of edited parts is taken for a rewrite.
pub(crate) const MOST_PAIRS: usize = 10_000;

/// `files` are the two versions of each edited file.
pub(crate) fn pair<'a>(view: View<'a>, files: impl Iterator<Item = (Node<'a>, Node<'a>)>) {
    files.for_each(|(was, is)| join(was, is));
    let singles = |side| {
        let items = view.edited(side).flat_map(|file| file.subtree().skip(1));
        Vec::from_iter(items.filter(|it| it.is_item() && it.is_single()))
    };
    let (old, new) = (singles(Side::Base), singles(Side::Head));
    by_key(&old, &new, |it| mix([digest(&it.item), it.digest()]));
    by_key(&old, &new, Node::digest);
    by_likeness(&old, &new, |it| Some(digest(&it.item)));
    by_likeness(&old, &new, |it| {
        let owner = if it.id.side == Side::Base { it.owner() } else { it.owner().partner()? };
        Some(mix([owner.id.slot as u64, owner.id.index as u64]))
    });
}

fn join(was: Node<'_>, is: Node<'_>) {
    if !was.pair(is) {
        return;
    }
    let [old, new] = [was, is].map(|it| Vec::from_iter(it.members().filter(|it| it.is_item())));
    by_key(&old, &new, |it| mix([digest(&it.item), it.digest()]));
    by_key(&old, &new, |it| digest(&it.item));
    if was.item != is.item {
        by_key(&old, &new, |it| digest(&it.name));
    }
    if old.is_empty() && new.is_empty() {
        mark_renamed(was, is);
        mark_renamed(is, was);
    }
}

/// The items that have no partner yet, in groups of one kind and key.
fn groups<'a>(
    sides: [&[Node<'a>]; 2],
    key: impl Fn(Node<'a>) -> Option<u64>,
) -> Vec<[Vec<Node<'a>>; 2]> {
    let (mut groups, mut places) = (Vec::<[Vec<_>; 2]>::new(), HashMap::new());
    for item in sides.into_iter().flatten().filter(|it| it.is_single()) {
        let Some(key) = key(*item) else { continue };
        let kind = (item.kind == PartKind::Container, item.realm == Realm::Test);
        let place = *places.entry((key, kind)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Default::default);
        groups[place][item.id.side as usize].push(*item);
    }
    groups
}

fn by_key<'a>(old: &[Node<'a>], new: &[Node<'a>], key: impl Fn(Node<'a>) -> u64) {
    for [old, new] in groups([old, new], |it| Some(key(it))) {
        let mut new = new.into_iter().filter(|it| it.is_single());
        for was in old.into_iter().filter(|it| it.is_single()) {
            new.next().into_iter().for_each(|is| join(was, is));
        }
    }
}

fn by_likeness<'a>(old: &[Node<'a>], new: &[Node<'a>], key: impl Fn(Node<'a>) -> Option<u64>) {
    for [old, new] in groups([old, new], key) {
        let mut pairs = likenesses(&old, &new);
        pairs.sort_by_key(|pair| Reverse(pair.0));
        pairs.into_iter().filter(|it| it.0 >= LEAST_SHARED).for_each(|(_, was, is)| join(was, is));
    }
}

/// How much each of `old` shares with each of `new`.
pub(crate) fn likenesses<'a>(
    old: &[Node<'a>],
    new: &[Node<'a>],
) -> Vec<(usize, Node<'a>, Node<'a>)> {
    if !(1..=MOST_PAIRS).contains(&(old.len() * new.len())) {
        return Vec::new();
    }
    let new = Vec::from_iter(new.iter().map(|is| (*is, is.vocabulary())));
    let with_each = |was: &Node<'a>| {
        let words = was.vocabulary();
        Vec::from_iter(new.iter().map(|(is, theirs)| (shared(&words, theirs), *was, *is)))
    };
    old.iter().flat_map(with_each).collect()
}

/// Marks the variables of a function whose names its other version does not have, under any
/// meaning that a variable could hide.
fn mark_renamed(function: Node<'_>, other: Node<'_>) {
    let (file, declared) = (function.file, function.marked(&[Mark::Binding]));
    let theirs = other.marked(&[Mark::Binding, Mark::Read, Mark::Bare]);
    for range in [Mark::Binding, Mark::Read].iter().flat_map(|it| file.marks(*it, &function.range))
    {
        let name = file.slice(range);
        if declared.contains(name)
            && !theirs.contains(name)
            && !name.starts_with(char::is_uppercase)
            && file.marks(Mark::Shorthand, range).is_empty()
        {
            file.tokens_in(range).iter().for_each(|token| _ = token.is_renamed.set(()));
        }
    }
}
