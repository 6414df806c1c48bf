//! The removals that need no restore: the code was written anew, or names something which is gone.

use std::collections::{HashMap, HashSet};

use mutate_core::{Mark, PartKind, Realm};

use super::{Form, Removal};
use crate::file::{Bytes, Node};
use crate::kept::{Placement, placement};
use crate::{Side, View};

/// Removed code was written anew if changed code holds this much of its names, in per cent: in its
/// item or a function that it calls, and in any other place, where a like statement is another one.
const LEAST_NEARBY: usize = 60;
const LEAST_ELSEWHERE: usize = 75;

impl<'a> Removal<'a> {
    pub(super) fn names(&self) -> HashSet<&'a str> {
        let file = self.was.file;
        file.names(self.pieces.iter().flat_map(|it| file.tokens_in(it)))
    }

    /// Whether it was written anew in its item, in something that the item runs, or in every caller.
    /// What ran as its file was loaded may run as any file is.
    pub(super) fn still_runs(&self) -> bool {
        let item = self.home.nearest_item();
        let is_in = |node: Node<'a>, site| {
            let is_callee = node != item && node.kind == PartKind::Function;
            let least = if is_callee || node == item { LEAST_NEARBY } else { LEAST_ELSEWHERE };
            self.is_among(self.written_in(node, site, item), is_callee, least)
        };
        let is_in_callers = || {
            let callers = item.callers(Side::Head);
            !callers.is_empty() && callers.iter().all(|it| is_in(it.owner(), None))
        };
        let start = self.was.range.start;
        let is_its_own = self.was.file.is_marked(Mark::OwnCall, start);
        let is_loaded = item.is_root() || item.kind == PartKind::Container && !is_its_own;
        let is_anywhere = || {
            let items =
                item.view.edited(Side::Head).flat_map(Node::subtree).filter(|it| it.is_item());
            let items = items.filter(|it| it.realm != Realm::Test);
            self.is_among(
                items.flat_map(|it| self.written_in(it, None, item)).collect(),
                true,
                LEAST_NEARBY,
            )
        };
        item.reach().into_iter().any(|(node, site)| is_in(node, site))
            || item.kind == PartKind::Function && !item.is_public && is_in_callers()
            || is_loaded && !item.file.lexicon.is_markup && is_anywhere()
    }

    /// The names in the changed code of `node`. `site` is the statement of `item` that leads to it.
    fn written_in(
        &self,
        node: Node<'a>,
        site: Option<Node<'a>>,
        item: Node<'a>,
    ) -> HashSet<&'a str> {
        let matching = node.view.matching;
        if !matching.edited[Side::Head as usize].contains(&node.id.slot) {
            return HashSet::new();
        }
        let is_changed = |it: &Node<'a>| {
            it.partner().is_none_or(|was| {
                was != self.was && !was.is_unedited()
                    || self.form == Form::Steps && was.ancestry().any(|it| it == self.was)
                    || matching.alignment.moved.contains_key(&was.id) && it.owner() != item
            })
        };
        let is_placed = |it: &Node<'a>| {
            let site = if node == item { Some(*it) } else { site };
            self.form != Form::Steps
                || site.is_none_or(|site| placement(self.was, site) != Placement::Crossed)
        };
        // A line that logs a check's arguments does not make the check.
        let called = self.was.marked(&[Mark::Call, Mark::OwnCall]);
        let calls_the_same = |it: &Node<'a>| {
            let names = it.file.names(it.tokens());
            called.iter().any(|name| names.contains(name.trim_end_matches(['?', '!'])))
        };
        let logic =
            node.statements().filter(|it| it.kind != PartKind::Needless || calls_the_same(it));
        let changed = [node].into_iter().chain(logic).filter(is_changed).filter(is_placed);
        changed.flat_map(|it| it.file.names(it.own_tokens())).collect()
    }

    /// Whether enough of its names were `found`. Another function has its own for the variables.
    fn is_among(&self, found: HashSet<&'a str>, is_callee: bool, least: usize) -> bool {
        let mut wanted: HashSet<_> =
            self.names().into_iter().map(|it| self.was.renamed(it)).collect();
        let variables = self
            .pieces
            .iter()
            .flat_map(|it| self.was.file.marked(&[Mark::Read, Mark::Binding], it));
        let variables: HashSet<_> = variables.collect();
        if is_callee && !wanted.is_subset(&variables) {
            wanted.retain(|it| !variables.contains(it));
        }
        let count = wanted.intersection(&found).count();
        count > 0 && count * 100 >= wanted.len() * least
    }
}

/// Of the names that would come back, those that went with the change: it removes a definition of
/// one, or else removes it from other code too and leaves it in none.
pub(super) fn gone<'a>(view: View<'a>, removals: &[Removal<'a>]) -> HashSet<&'a str> {
    let removals = || removals.iter().filter(|it| it.form != Form::Place);
    let mut lost: HashMap<_, [isize; 2]> =
        removals().flat_map(Removal::names).map(|it| (it, [0; 2])).collect();
    let mut count = |node: Node<'a>, range: &Bytes, weight: isize| {
        let definitions = node.file.marks(Mark::Definition, range).iter().map(|it| (0, it));
        for (kind, range) in
            definitions.chain(node.file.tokens_in(range).iter().map(|it| (1, &it.range)))
        {
            let name = node.file.slice(range).trim_end_matches(['?', '!', '=']);
            if let Some(counts) =
                lost.get_mut(name).filter(|_| node.around(range.start).realm != Realm::Test)
            {
                counts[kind] += weight;
            }
        }
    };
    view.edited(Side::Base).for_each(|file| count(file, &file.range, 1));
    view.edited(Side::Head).for_each(|file| count(file, &file.range, -1));
    removals().for_each(|it| it.pieces.iter().for_each(|piece| count(it.was, piece, -1)));
    let is_gone = |(name, [definitions, uses]): &(&str, [isize; 2])| {
        *definitions > 0 || *uses > 0 && !view.is_in_product(Side::Head, name)
    };
    lost.retain(|name, _| !name.starts_with(|it: char| it.is_ascii_digit()));
    lost.into_iter().filter(is_gone).map(|it| it.0).collect()
}
