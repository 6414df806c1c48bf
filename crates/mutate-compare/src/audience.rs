//! Which of the base's tests a piece of test code can matter to. In any doubt, a test is among them:
//! that costs time, and no verdict.

use std::collections::HashSet;

use mutate_core::{Mark, PartKind, Realm};

use crate::file::{Id, Node, as_use};
use crate::{Side, View};

/// Parts of the base, which stand for the tests in them.
#[derive(Default)]
pub(crate) struct Audience<'a> {
    pub(crate) parts: Vec<Node<'a>>,
    /// Containers that inherit or include one of those tests. Their other tests are not among them.
    pub(crate) hosts: Vec<Node<'a>>,
    /// Any test may be among them.
    pub(crate) is_everyone: bool,
    seen: HashSet<Id>,
}

impl<'a> Audience<'a> {
    pub(crate) fn of(nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut audience = Self::default();
        nodes.into_iter().for_each(|node| audience.add(node));
        audience
    }

    pub(crate) fn everyone() -> Self {
        Self { is_everyone: true, ..Self::default() }
    }

    fn add(&mut self, node: Node<'a>) {
        let item = node.nearest_item();
        if self.is_everyone || !self.seen.insert(item.id) {
            return;
        }
        let has_tests = item.root().holds_tests();
        match item.kind {
            PartKind::Test | PartKind::Example => {
                self.parts.push(item);
                // A runner may place it in the macro that writes it.
                for name in item.marked(&[Mark::Include]) {
                    let mentions = item.view.mentions(Side::Base, Realm::Test, name).into_iter();
                    self.parts.extend(mentions.map(|it| it.0).filter(|it| it.name == name));
                }
                // It also runs wherever a macro writes it, or its container is included.
                match item.ancestry().skip(1).find(|it| it.kind == PartKind::Function) {
                    Some(writer) if writer.realm == Realm::Test => self.add(writer),
                    _ => self.add_hosts(item.owner()),
                }
            }
            PartKind::Function if !item.name.is_empty() => {
                let is_local = has_tests && !item.is_public;
                let mut users = if is_local { Vec::new() } else { item.view.users(&item.name) };
                // A function that nothing names is called in some other way.
                self.is_everyone |= !has_tests && users.is_empty();
                users.retain(|it| it.id.slot == item.id.slot || !it.root().defines(&item.name));
                let group = item.ancestry().skip(1).find(|it| it.is_item() && it.holds_tests());
                let own = group.or(Some(item.owner()).filter(|_| is_local));
                let own = own.map(|group| group.uses_alone(&item.name).unwrap_or(vec![group]));
                users.into_iter().chain(own.into_iter().flatten()).for_each(|it| self.add(it));
            }
            _ if item.holds_tests() || has_tests && item.has(Mark::Include) => {
                self.parts.extend(item.lineage());
                item.subtree().for_each(|it| self.add_includers(it));
                self.parts.extend((!item.holds_tests()).then(|| item.root()));
            }
            _ if has_tests => {
                self.add_includers(item);
                self.add(item.owner());
            }
            _ => {
                let includers = item.ancestry().flat_map(Node::includers).collect::<Vec<_>>();
                self.is_everyone |= includers.is_empty();
                includers.into_iter().for_each(|it| self.add(it));
            }
        }
    }

    /// A runner gives an inherited test the place where it is written, or else its host's file and no line.
    fn add_hosts(&mut self, container: Node<'a>) {
        for host in container.includers().into_iter().map(Node::nearest_item) {
            if host.kind != PartKind::Container || !host.root().holds_tests() {
                self.add(host);
            } else if !self.hosts.contains(&host) {
                self.hosts.push(host);
                self.add_hosts(host);
            }
        }
    }

    fn add_includers(&mut self, item: Node<'a>) {
        item.includers().into_iter().for_each(|it| self.add(it));
    }
}

impl<'a> View<'a> {
    /// The parts of the base's tests that hold `name`, where it is neither being defined nor a variable's.
    pub(crate) fn users(self, name: &str) -> Vec<Node<'a>> {
        let mentions = self.mentions(Side::Base, Realm::Test, name).into_iter();
        let is_a_variable = |(node, at): &(Node<'_>, usize)| {
            [Mark::Binding, Mark::Read].iter().any(|it| node.file.is_marked(*it, *at))
                && node.nearest_item().marked(&[Mark::Binding]).contains(name)
        };
        let uses = mentions.filter(|it| !is_a_variable(it)).filter_map(as_use);
        uses.filter(|it| it.kind != PartKind::Needless).collect()
    }

    /// The containers of this name among the base's tests.
    pub(crate) fn groups(self, name: &str) -> Vec<Node<'a>> {
        let mentions = self.mentions(Side::Base, Realm::Test, name).into_iter().map(|it| it.0);
        mentions.filter(|it| it.kind == PartKind::Container && it.name == name).collect()
    }
}

impl<'a> Node<'a> {
    /// The parts of this group that use one of its helpers. None if none does, or if code outside
    /// the group may call the helper for the group's tests.
    fn uses_alone(self, name: &str) -> Option<Vec<Node<'a>>> {
        let mut files = Vec::from_iter(self.lineage().into_iter().map(Node::root));
        files.dedup();
        let uses = files.into_iter().flat_map(|it| it.mentions(name)).filter_map(as_use);
        let (inside, outside): (Vec<_>, Vec<_>) =
            uses.partition(|it| it.ancestry().any(|it| it == self));
        let is_apart = |it: &Node<'a>| {
            it.id.slot == self.id.slot
                && it.ancestry().any(Node::is_test)
                && it.ancestry().all(|it| !it.is_public || it.is_test())
        };
        let is_closed =
            outside.iter().all(is_apart) && self.subtree().all(|it| it.includers().is_empty());
        (is_closed && !inside.is_empty()).then_some(inside)
    }

    /// The parts of the base's tests that include this container, or inherit from it.
    fn includers(self) -> Vec<Node<'a>> {
        if self.kind != PartKind::Container || !self.is_public {
            return Vec::new();
        }
        let mentions = self.view.mentions(Side::Base, Realm::Test, &self.name).into_iter();
        mentions
            .filter(|(node, at)| node.file.is_marked(Mark::Include, *at))
            .map(|it| it.0)
            .collect()
    }

    /// This part of the base's tests or of the head, and the containers that it includes or inherits from.
    pub(crate) fn lineage(self) -> Vec<Node<'a>> {
        let (mut all, mut names, mut next) = (vec![self], HashSet::new(), 0);
        while let Some(node) = all.get(next).copied() {
            let new = node.marked(&[Mark::Include]).into_iter().filter(|it| names.insert(*it));
            all.extend(new.flat_map(|name| match self.id.side {
                Side::Base => self.view.groups(name),
                Side::Head => self.view.containers(name),
            }));
            next += 1;
        }
        all
    }
}
