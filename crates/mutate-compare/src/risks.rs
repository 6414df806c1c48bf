//! The edits to test code by which some of the base's tests may notice less.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Effect, Mark, PartKind, Realm};

use crate::audience::Audience;
use crate::file::{Id, Node, places};
use crate::harmless::{is_read_after, only_inserts, was_product};
use crate::{Side, View};

/// One edit by which some of the base's tests may notice less.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Risk {
    /// The edited file, by its path at the base, or now if it is new.
    pub cause: Utf8PathBuf,
    /// The edited place in it at the base.
    pub lines: RangeInclusive<u32>,
    pub effect: Effect,
    /// The base's tests that start on these lines. If there are none, any test may be affected.
    pub tests: Vec<(Utf8PathBuf, RangeInclusive<u32>)>,
    /// Where any test may be affected: the folder that holds them all.
    pub folder: Utf8PathBuf,
    /// Whether doctests may be among them.
    pub doctests: bool,
}

impl Risk {
    /// Of a whole file, to any test.
    pub fn to_all(cause: &Utf8Path, effect: Effect) -> Self {
        Self {
            cause: cause.to_owned(),
            lines: 0..=u32::MAX,
            effect,
            tests: Vec::new(),
            folder: Utf8PathBuf::new(),
            doctests: true,
        }
    }

    /// None if it is for no test.
    fn to(self, audience: &Audience<'_>) -> Option<Self> {
        let parts = audience.parts.iter().filter(|it| !audience.is_everyone && it.holds_tests());
        let mut tests =
            Vec::from_iter(parts.map(|it| (it.file.source.path.clone(), lines_of(*it))));
        tests.extend(audience.hosts.iter().filter(|_| !audience.is_everyone).map(|host| {
            let first = *lines_of(*host).start();
            (host.file.source.path.clone(), first..=first)
        }));
        tests.sort_by_key(|(path, lines)| (path.clone(), *lines.start(), *lines.end()));
        tests.dedup();
        let doctests = audience.parts.iter().any(|it| it.kind == PartKind::Example);
        (audience.is_everyone || !tests.is_empty()).then_some(Self { tests, doctests, ..self })
    }
}

/// A runner may give an example the line before it.
fn lines_of(node: Node<'_>) -> RangeInclusive<u32> {
    let (first, last) = node.file.source.lines_of(&node.range).into_inner();
    first - u32::from(node.kind == PartKind::Example)..=last
}

fn test_at(file: Node<'_>, line: u32) -> Option<Node<'_>> {
    file.subtree().find(|it| it.is_test() && lines_of(*it).contains(&line))
}

impl View<'_> {
    /// Empty if the change only adds tests and checks, or lays out, moves and renames tests.
    pub fn risks(self) -> Vec<Risk> {
        let mut search = Search {
            view: self,
            risks: Vec::new(),
            noted: HashSet::new(),
            settings: HashMap::new(),
        };
        let of_tests =
            |side| self.edited(side).flat_map(Node::subtree).filter(|it| it.realm == Realm::Test);
        of_tests(Side::Base).for_each(|was| search.old(was));
        for is in of_tests(Side::Head).filter(|it| it.is_single() && !it.is_root()) {
            let parent = is.parent();
            if !parent.is_single() || parent.is_root() {
                search.added(is, parent.partner());
            }
        }
        let focuses =
            |side| self.edited(side).map(|it| it.file.marks(Mark::Focus, &it.range).len());
        if focuses(Side::Head).sum::<usize>() > focuses(Side::Base).sum() {
            let files = self.edited(Side::Head).filter(|it| it.has(Mark::Focus));
            search
                .risks
                .extend(files.map(|it| Risk::to_all(&it.file.source.path, Effect::Selects)));
        }
        search.risks
    }

    /// Whether the change adds or edits the test on this line of a file of the head. None if no
    /// test is known there.
    pub fn edits_test(self, path: &Utf8Path, line: u32) -> Option<bool> {
        let test = test_at(self.root(Side::Head, path)?, line)?;
        Some(test.partner().is_none_or(|was| was.key() != test.key()))
    }

    /// The file and the lines that the test on this line of a file of the base has now.
    pub fn place_of_test(
        self,
        path: &Utf8Path,
        line: u32,
    ) -> Option<(Utf8PathBuf, RangeInclusive<u32>)> {
        let now = test_at(self.root(Side::Base, path)?, line)?.partner()?;
        Some((now.file.source.path.clone(), lines_of(now)))
    }

    /// Of an edit to a file of data, for the tests that hold the first of `names` that any does.
    pub fn risk_to_readers(self, path: &Utf8Path, effect: Effect, names: &[&str]) -> Option<Risk> {
        let readers = names.iter().map(|name| self.users(name)).find(|it| !it.is_empty())?;
        Risk::to_all(path, effect).to(&Audience::of(readers))
    }
}

struct Search<'a> {
    view: View<'a>,
    risks: Vec<Risk>,
    /// An item needs one risk of a kind, however many of its statements are edited.
    noted: HashSet<(Id, bool)>,
    /// Whether the tests of one container find the same in another.
    settings: HashMap<(Id, Id), bool>,
}

impl<'a> Search<'a> {
    /// `cause` is a part of the base, if the edit has a place there.
    fn note(&mut self, cause: Node<'a>, effect: Effect, audience: impl FnOnce() -> Audience<'a>) {
        let item = cause.nearest_item();
        if effect == Effect::Selects || self.noted.insert((item.id, effect == Effect::Inserts)) {
            let risk =
                Risk { lines: lines_of(item), ..Risk::to_all(&cause.file.source.path, effect) };
            self.risks.extend(risk.to(&audience()));
        }
    }

    fn edit(&mut self, was: Node<'a>, effect: Effect) {
        match was.kind {
            PartKind::Import => self.note(was, Effect::Selects, Audience::everyone),
            _ => self.note(was, effect, || Audience::of([was])),
        }
    }

    fn old(&mut self, was: Node<'a>) {
        if was.kind == PartKind::Needless && !was.name.is_empty() {
            let now = was.owner().partner().into_iter().flat_map(Node::statements);
            let namesakes = Vec::from_iter(now.filter(|it| it.name == was.name));
            if !namesakes.is_empty() && namesakes.iter().all(|it| it.item != was.item) {
                self.edit(was, Effect::Inserts);
            }
        }
        let Some(is) = was.partner() else { return self.lost(was) };
        let stays = was.parent().partner() == Some(is.parent());
        let has_moved = !stays || self.view.matching.alignment.moved.contains_key(&was.id);
        if was.is_root() && was.holds_tests() && was.file.suite != is.file.suite {
            self.edit(was, Effect::Replaces);
        }
        match was.kind {
            PartKind::Needless if is.kind == was.kind => return self.added(is, Some(was.parent())),
            PartKind::Import if was.is_unedited() => return,
            _ if is.realm != Realm::Test || was.is_test() != is.is_test() => {
                self.edit(was, Effect::Replaces)
            }
            PartKind::Function if was.name.is_empty() != is.name.is_empty() => {
                self.edit(was, Effect::Replaces)
            }
            _ if !was.is_item() && (has_moved || !was.keeps_its_branch()) => {
                self.edit(was, Effect::Replaces)
            }
            _ if was.is_item() && !stays && !self.finds_the_same(was, is) => {
                self.edit(was, Effect::Replaces)
            }
            _ if was.is_unedited() => {}
            _ if only_inserts(was, is) => self.edit(was, Effect::Inserts),
            _ => self.edit(was, Effect::Replaces),
        }
        if was.is_item() && was.kind != PartKind::Container && (was.name != is.name || !stays) {
            self.hides(is, is.owner().partner());
        }
    }

    fn lost(&mut self, was: Node<'a>) {
        let is_named_here = || {
            let home = was.root().partner().filter(|_| !was.is_public && !was.name.is_empty());
            home.is_none_or(|it| !it.mentions(&was.name).is_empty())
        };
        let matters = match was.kind {
            PartKind::Test | PartKind::Example => true,
            PartKind::Needless | PartKind::Container => false,
            // The function speaks for its statements.
            _ if was.owner().is_single() && was.owner().kind != PartKind::Container => false,
            // The tests that it served are gone too, or are held against their new setting.
            _ if was.owner().is_single() && was.owner().holds_tests() => false,
            PartKind::Import => !self
                .view
                .edited(Side::Head)
                .flat_map(Node::statements)
                .any(|it| it.key() == was.key()),
            PartKind::Function => is_named_here() || was.holds_tests(),
            _ => true,
        };
        if matters {
            self.edit(was, Effect::Replaces);
        }
    }

    /// `home` is the part of the base that it is added to, unless it stands in a new one.
    fn added(&mut self, is: Node<'a>, home: Option<Node<'a>>) {
        let reopens = is.file.lexicon.reopens;
        let is_in_a_body = is
            .ancestry()
            .skip(1)
            .find(|it| it.is_item())
            .is_some_and(|it| it.kind != PartKind::Container);
        let is_harmless = match is.kind {
            PartKind::Function if home.is_some_and(|home| was_product(is, home)) => true,
            _ if home.is_none() && !reopens || self.hides(is, home) => true,
            PartKind::Container if reopens && is.is_public => return self.reopened(is),
            PartKind::Function => !is.name.is_empty(),
            PartKind::Check => !is.has(Mark::Stop),
            PartKind::Container | PartKind::Test | PartKind::Example | PartKind::Needless => true,
            PartKind::Import | PartKind::Access => true,
            _ if is_in_a_body => is.has(Mark::Binding) && !is.acts() && !is.has(Mark::Stop),
            _ if is.members().any(|it| it.is_item() && it.holds_tests()) => {
                return is
                    .children()
                    .filter(|it| it.is_single())
                    .for_each(|it| self.added(it, home));
            }
            _ => self.declares_tests(is),
        };
        if !is_harmless {
            let effect = if is.has(Mark::Stop) { Effect::Replaces } else { Effect::Inserts };
            match home {
                Some(home) => self.note(home, effect, || Audience::of([home])),
                None => self.note(is.root(), effect, Audience::everyone),
            }
        }
    }

    /// A new container adds to any of its name that there was, in the tests or outside them.
    fn reopened(&mut self, is: Node<'a>) {
        let namesakes = self.view.groups(&is.name);
        let home = namesakes.iter().copied().find(|it| it.item == is.item);
        let is_known = || {
            self.view.is_in_product(Side::Head, &is.name)
                || namesakes.is_empty() && !self.view.users(&is.name).is_empty()
        };
        if home.is_some()
            || !is.members().any(Node::is_test)
                && is.owner().kind == PartKind::Container
                && is_known()
        {
            is.children().filter(|it| it.is_single()).for_each(|it| self.added(it, home));
        }
    }

    /// Whether a statement calls a helper that writes tests.
    fn declares_tests(&self, is: Node<'a>) -> bool {
        let call =
            is.file.marks(Mark::OwnCall, &is.range).first().filter(|it| it.start == is.range.start);
        call.is_some_and(|call| {
            let name = is.file.slice(call);
            let mut mentions = self.view.mentions(Side::Head, Realm::Test, name).into_iter();
            mentions
                .any(|(it, _)| it.kind == PartKind::Function && it.name == name && it.holds_tests())
        })
    }

    /// Notes the risk if a part that is new in `home` takes a name which the base's tests used.
    fn hides(&mut self, is: Node<'a>, home: Option<Node<'a>>) -> bool {
        let defined = match is.kind {
            PartKind::Container => HashSet::new(),
            _ if is.is_item() => {
                is.own_marks(Mark::Definition).take(1).map(|it| is.file.slice(it)).collect()
            }
            _ => is.marked(&[Mark::Definition]),
        };
        let defined = Vec::from_iter(defined.into_iter().filter(|it| {
            is.kind != PartKind::Needless
                || !home.is_some_and(|home| home.marked(&[Mark::Definition]).contains(it))
        }));
        let is_use = |(node, at): &(Node<'a>, usize)| {
            [Mark::Bare, Mark::OwnCall].iter().any(|it| node.file.is_marked(*it, *at))
        };
        let mut hidden = Vec::new();
        for name in defined {
            let lineage = home.map(Node::nearest_item).map(Node::lineage);
            match lineage {
                Some(lineage) if is.is_test() => {
                    let members = lineage.into_iter().flat_map(Node::members);
                    hidden.extend(members.filter(|it| {
                        it.is_test() && it.name == is.name && it.partner() != Some(is)
                    }));
                }
                Some(lineage)
                    if lineage[0].root().holds_tests()
                        && !(is.is_public && is.file.lexicon.reopens) =>
                {
                    let mut mentions = lineage.iter().flat_map(|it| it.mentions(name));
                    let was_there = is.is_item()
                        && is.partner().is_some_and(|it| {
                            it.name == is.name && it.id.slot == lineage[0].id.slot
                        });
                    hidden.extend(
                        (!was_there && mentions.any(|it| is_use(&it))).then_some(lineage[0]),
                    );
                }
                _ if is.kind == PartKind::Function && is.file.lexicon.reopens && is.is_single() => {
                    let mentions = self.view.mentions(Side::Base, Realm::Test, name).into_iter();
                    let has_its_own =
                        |it: &Node<'a>| it.root().holds_tests() && it.root().defines(name);
                    hidden.extend(
                        mentions.filter(is_use).map(|it| it.0).filter(|it| !has_its_own(it)),
                    );
                }
                _ => {}
            }
        }
        // A variable that is given another value may no longer be what a check was about.
        if let Some(home) = home.filter(|_| !is.is_item() && is.owner().kind != PartKind::Container)
        {
            let own = [Mark::Binding, Mark::Write]
                .into_iter()
                .flat_map(|it| is.file.marks(it, &is.range));
            let own = own.filter(|it| is.around(it.start) == is && is.kind != PartKind::Check);
            hidden.extend(
                own.into_iter().any(|it| is_read_after(is, is.file.slice(it))).then_some(home),
            );
        }
        if let Some(first) = hidden.first().copied() {
            self.note(first, Effect::Replaces, || Audience::of(hidden.iter().copied()));
        }
        !hidden.is_empty()
    }

    /// Whether an item that moved to another container or file is collected and set up as it was.
    fn finds_the_same(&mut self, was: Node<'a>, is: Node<'a>) -> bool {
        if !was.holds_tests() || was.kind == PartKind::Example {
            return !was.name.is_empty()
                || was.kind == PartKind::Example
                || was.owner().is_single();
        }
        *self.settings.entry((was.parent().id, is.parent().id)).or_insert_with(|| {
            let (old, new) = (setting(was), setting(is));
            // A helper that the other file never names is nothing to its tests.
            let is_within =
                |own: &HashMap<u64, Node<'a>>, others: &HashMap<u64, Node<'a>>, other: Node<'a>| {
                    own.iter().filter(|it| !others.contains_key(it.0)).all(|(_, it)| {
                        let is_named = || places(&other.file.text, &it.name).next().is_some();
                        it.is_item() && !it.holds_tests() && !it.name.is_empty() && !is_named()
                    })
                };
            was.file.suite == is.file.suite
                && is_within(&old, &new, is)
                && is_within(&new, &old, was)
        })
    }
}

/// By their digests, the heads of the parts around a test, and the hooks and helpers in those.
fn setting(test: Node<'_>) -> HashMap<u64, Node<'_>> {
    let around = || test.ancestry().skip(1).filter(|it| it.realm == Realm::Test);
    let is_setup = |it: &Node<'_>| {
        !matches!(it.kind, PartKind::Needless | PartKind::Import | PartKind::Access)
            && (!it.holds_tests() || it.kind == PartKind::Function)
    };
    let heads = around().filter(|it| !it.own_tokens().is_empty()).map(|it| (it.own_key(), it));
    let digest = |it: Node<'_>| it.digest() ^ crate::file::digest(&it.name);
    heads
        .chain(around().flat_map(Node::children).filter(is_setup).map(|it| (digest(it), it)))
        .collect()
}
