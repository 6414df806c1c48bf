//! Edits to test code that leave every old check as it was.

use std::collections::HashSet;

use mutate_core::{Mark, Realm};

use crate::file::Node;
use crate::items::MOST_PAIRS;

/// Whether `is` reads as `was` does, once some of its entries are left out.
pub(crate) fn only_inserts(was: Node<'_>, is: Node<'_>) -> bool {
    let (old, new) = (was.own_tokens(), is.own_tokens());
    let (mut open, mut seen) = (vec![(0, 0)], HashSet::new());
    while let Some((left, right)) = open.pop().filter(|_| seen.len() < 100 * MOST_PAIRS) {
        let Some(token) = new.get(right) else {
            if left == old.len() {
                return old.len() < new.len();
            }
            continue;
        };
        if new.len() - right >= old.len() - left && seen.insert((left, right)) {
            let entries = is.file.marks(Mark::Entry, &token.range).iter();
            open.extend(
                entries.map(|entry| (left, new.partition_point(|it| it.range.start < entry.end))),
            );
            open.extend(
                old.get(left).filter(|it| it.key() == token.key()).map(|_| (left + 1, right + 1)),
            );
        }
    }
    false
}

/// Whether an old statement after `is` reads a variable, before one gives it a value of its own.
pub(crate) fn is_read_after(is: Node<'_>, name: &str) -> bool {
    let reads = |it: Node<'_>| {
        let mut old = it.subtree().filter_map(Node::partner);
        old.any(|it| it.marked(&[Mark::Read, Mark::Bare]).contains(name))
    };
    let assigns = |it: Node<'_>| {
        let words = it.tokens().iter().map(|token| it.file.slice(&token.range));
        let mut words = words.skip_while(|word| *word == "let");
        !it.is_single()
            && !it.is_conditional
            && words.next() == Some(name)
            && words.next() == Some("=")
    };
    let mut later = is.parent().children().filter(|it| it.id > is.id);
    later.find(|it| reads(*it) || assigns(*it)).is_some_and(reads)
}

/// Whether a function is one that `home` had, which is now compiled for the tests alone.
pub(crate) fn was_product(is: Node<'_>, home: Node<'_>) -> bool {
    let words = |it: Node<'_>| Vec::from_iter(it.tokens().iter().map(|token| token.word));
    home.members().any(|was| {
        was.realm == Realm::Product && was.name == is.name && words(is).ends_with(&words(was))
    })
}
