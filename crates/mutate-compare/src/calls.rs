//! Which items run which, told from the names in their calls.

use std::collections::HashSet;

use camino::Utf8Path;
use mutate_core::{Mark, PartKind, Realm, words};

use crate::file::{Bytes, Id, Node, as_use};
use crate::{Side, View};

/// How many items one search through the calls may visit.
const MOST_VISITED: usize = 200;

impl<'a> Node<'a> {
    /// The items of the edited files that this item of the head calls or includes, each with the
    /// part that names it.
    pub(crate) fn callees(self) -> Vec<(Node<'a>, Node<'a>)> {
        let mut found = Vec::new();
        for mark in [Mark::Call, Mark::OwnCall, Mark::TypeCall, Mark::Include] {
            for call in self.own_marks(mark) {
                let targets = self.targets(mark, call).into_iter().filter(|it| *it != self);
                found.extend(targets.map(|it| (it, self.around(call.start))));
            }
        }
        found
    }

    fn targets(self, mark: Mark, call: &Bytes) -> Vec<Node<'a>> {
        let text = self.file.slice(call);
        let name = if mark == Mark::TypeCall { text.rsplit([':', '.']).next() } else { Some(text) };
        if mark == Mark::Include {
            return self.view.containers(text);
        }
        let named = name.and_then(|it| self.view.matching.named.get(it)).into_iter().flatten();
        let named = named.filter_map(|it| self.view.node(*it)).filter(|it| {
            it.kind == PartKind::Function
                && (it.realm == Realm::Test) == (self.realm == Realm::Test)
        });
        let home = self.ancestry().find(|it| it.kind == PartKind::Container);
        let (near, far): (Vec<_>, Vec<_>) = named.take(MOST_VISITED).partition(|it| match mark {
            Mark::TypeCall => it.ancestry().any(|it| Some(it.name.as_str()) == words(text).next()),
            _ => mark == Mark::OwnCall && home == Some(it.owner()),
        });
        if near.is_empty() && mark != Mark::TypeCall { far } else { near }
    }

    /// All that runs when this item of the head does, each with the statement of the item that
    /// leads there. The statements of its container that apply to it are among them.
    pub(crate) fn reach(self) -> Vec<(Node<'a>, Option<Node<'a>>)> {
        let (mut reached, mut seen, mut next) = (vec![(self, None)], HashSet::from([self.id]), 0);
        let mut is_framed = self.kind != PartKind::Function || self.owner().is_root();
        while let Some((node, site)) = reached.get(next).copied().filter(|_| next < MOST_VISITED) {
            let callees = node.callees().into_iter();
            let mut more = Vec::from_iter(
                callees.map(|(it, call)| (it, site.or((next == 0).then_some(call)))),
            );
            if !std::mem::replace(&mut is_framed, true) {
                let applies = |it: &Node<'a>| {
                    let [only, except] = [Mark::Only, Mark::Except].map(|mark| it.marked(&[mark]));
                    (only.is_empty() || only.contains(&*self.name)) && !except.contains(&*self.name)
                };
                let owner = self.owner();
                let frame = owner.children().filter(|it| !it.is_item()).filter(applies);
                let parents =
                    owner.own_marks(Mark::Include).flat_map(|it| owner.targets(Mark::Include, it));
                more.extend(frame.chain(parents).map(|it| (it, None)));
            }
            reached.extend(more.into_iter().filter(|it| seen.insert(it.0.id)));
            next += 1;
        }
        reached
    }
}

impl<'a> View<'a> {
    /// The head's containers of this name, in the edited files and in those named after it.
    pub(crate) fn containers(self, name: &str) -> Vec<Node<'a>> {
        let is_namesake = |path: &Utf8Path| {
            let letters = path.file_stem().unwrap_or_default().chars().filter(|it| *it != '_');
            letters.eq(name.chars().flat_map(char::to_lowercase))
        };
        let paths = self.project.paths(Side::Head).iter().enumerate();
        let files =
            self.load(Side::Head, paths.filter(|it| is_namesake(it.1)).map(|it| it.0).collect());
        let edited = self.matching.named.get(name).into_iter().flatten();
        let all =
            edited.filter_map(|it| self.node(*it)).chain(files.into_iter().flat_map(Node::subtree));
        let mut seen = HashSet::new();
        all.filter(|it| it.kind == PartKind::Container && it.name == name && seen.insert(it.id))
            .collect()
    }

    /// Whether the change takes the last caller from the function at this offset of the head, and
    /// nothing outside the project can call it.
    pub fn is_orphaned(self, path: &Utf8Path, offset: usize) -> bool {
        let file = self.load(Side::Head, Vec::from_iter(self.slot(Side::Head, path))).pop();
        let function = file.and_then(|it| function_around(it.around(offset)));
        function.is_some_and(|it| it.is_orphaned(&mut Vec::new()))
    }
}

fn function_around(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestry().find(|it| it.kind == PartKind::Function)
}

impl<'a> Node<'a> {
    /// The parts of one side's product that use this function's name, outside its namesakes.
    pub(crate) fn callers(self, side: Side) -> Vec<Node<'a>> {
        let mentions = self.view.mentions(side, Realm::Product, &self.name).into_iter();
        let is_own = |it: &Node<'a>| function_around(*it).is_some_and(|it| it.item == self.item);
        mentions.filter_map(as_use).filter(|it| !is_own(it)).collect()
    }

    /// `asked` are the functions whose answer waits for this one.
    fn is_orphaned(self, asked: &mut Vec<Id>) -> bool {
        if self.is_public
            || self.name.is_empty()
            || asked.contains(&self.id)
            || asked.len() > MOST_VISITED
        {
            return false;
        }
        asked.push(self.id);
        let mut callers: Vec<_> =
            self.callers(Side::Head).into_iter().map(function_around).collect();
        callers.dedup();
        match callers[..] {
            [] => !self.callers(Side::Base).is_empty(),
            _ => callers.into_iter().all(|it| it.is_some_and(|it| it.is_orphaned(asked))),
        }
    }
}
