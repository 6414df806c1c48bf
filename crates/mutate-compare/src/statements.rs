//! Pairs the statements of each pair of items: in order, then those that moved within the item, and
//! then those that went into a new function which it calls.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use mutate_core::{Mark, PartKind};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::file::{Bytes, Element, Id, Node};
use crate::items::{LEAST_SHARED, likenesses};
use crate::{Side, View};

/// A statement that was edited as it moved keeps this much of its words, in per cent.
const LEAST_KEPT: usize = 75;

/// All by the parts of the base.
#[derive(Default)]
pub(crate) struct Alignment {
    /// Where a statement would stand in the head, if it is no longer there.
    pub(crate) vacancies: HashMap<Id, Vacancy>,
    /// The guards whose statements now stand without them, with the bytes of those.
    pub(crate) unwrapped: HashMap<Id, Bytes>,
    /// The statements that were found elsewhere, with the statement of the same item that runs each.
    pub(crate) moved: HashMap<Id, Id>,
    /// The statements that changed places with one that they can affect.
    pub(crate) reordered: HashSet<Id>,
    /// For each function, the new names of its variables.
    pub(crate) renames: HashMap<Id, HashMap<String, String>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    pub(crate) offset: usize,
    /// The first of the statements that left together.
    pub(crate) first: Id,
    /// Other code took their place, and whether that is only steps or declarations which call other things.
    pub(crate) is_replaced: bool,
    pub(crate) is_unrelated: bool,
    /// A token of the part around them, such as an `else`, went with them.
    pub(crate) had_a_branch: bool,
}

pub(crate) fn align(view: View<'_>) -> Alignment {
    let mut alignment = Alignment::default();
    for was in view.edited(Side::Base).flat_map(Node::subtree).filter(|it| it.is_item()) {
        if let Some(is) = was.partner() {
            alignment.item(was, is);
        }
    }
    alignment
}

impl Alignment {
    fn item<'a>(&mut self, was: Node<'a>, is: Node<'a>) {
        let mut extracted = HashMap::<_, Vec<_>>::new();
        if was.key() != is.key() {
            let helpers = is.callees().into_iter().filter(|it| it.0.is_single());
            for (helper, site) in helpers.filter(|it| it.0.kind == PartKind::Function) {
                for it in helper.statements() {
                    extracted.entry(it.digest()).or_default().push((it, site));
                }
            }
        }
        let mut lists = Lists { alignment: self, extracted: &extracted, moving: HashSet::new() };
        lists.align(was, is);

        let singles = |item: Node<'a>| item.statements().filter(|it| it.is_single());
        let mut arrived = HashMap::<_, Vec<_>>::new();
        singles(is).for_each(|it| arrived.entry(it.key()).or_default().push((it, it)));
        for lost in singles(was) {
            let places = arrived.get(&lost.key()).into_iter().chain(extracted.get(&lost.digest()));
            if let Some((found, site)) = places.flatten().find(|it| it.0.is_single()) {
                lists.follow(lost, *found, *site);
            }
        }
        let (old, new) = (Vec::from_iter(singles(was)), Vec::from_iter(singles(is)));
        for (shared, lost, found) in likenesses(&old, &new) {
            let names = |it: Node<'a>| it.file.names(it.tokens());
            if shared >= LEAST_KEPT
                && lost.kind == found.kind
                && (lost.kind == PartKind::Shown || names(lost).is_subset(&names(found)))
            {
                lists.follow(lost, found, found);
            }
        }
        self.note_renames(was);
        for mover in was.statements().filter(|it| self.moved.contains_key(&it.id)) {
            let crossed = self.crossed(mover).into_iter().filter(|it| can_affect(mover, *it));
            self.reordered.extend(crossed.flat_map(|it| [it.id, mover.id]));
        }
    }

    /// Only its declaration shows what a variable is called now.
    fn note_renames(&mut self, was: Node<'_>) {
        let mut names = HashMap::<String, String>::new();
        let has_any = was.tokens().iter().any(|it| it.is_renamed.get().is_some());
        for old in [was].into_iter().chain(was.statements()).filter(|_| has_any) {
            let Some(new) = old.partner().filter(|it| it.own_key() == old.own_key()) else {
                continue;
            };
            for (from, to) in old.own_tokens().into_iter().zip(new.own_tokens()) {
                let (before, now) = (old.file.slice(&from.range), new.file.slice(&to.range));
                if to.is_renamed.get().is_some()
                    && !new.file.marks(Mark::Binding, &to.range).is_empty()
                    && !names.values().any(|it| it == now)
                {
                    names.entry(before.to_owned()).or_insert(now.to_owned());
                }
            }
        }
        self.renames.insert(was.id, names);
    }

    /// The statement that runs a statement of the base now, in the same item.
    pub(crate) fn site<'a>(&self, was: Node<'a>) -> Option<Node<'a>> {
        let is = was.partner()?;
        match was.owner().partner() == Some(is.owner()) {
            true => Some(is),
            false => was.view.node(*was.ancestry().find_map(|it| self.moved.get(&it.id))?),
        }
    }

    /// The statements that came before `mover` and now come after it, or the other way round.
    pub(crate) fn crossed<'a>(&self, mover: Node<'a>) -> Vec<Node<'a>> {
        let place = |it: Node<'a>| Some((self.site(it)?.range.start, it.partner()?.range.start));
        let (line, own) = (Vec::from_iter(mover.ancestry()), place(mover));
        let holds_it = |it: Node<'a>| {
            self.site(mover)
                .is_some_and(|site| site.ancestry().any(|own| own.partner() == Some(it)))
        };
        let lists = mover.surroundings().chain([mover.owner()]);
        let others =
            lists.flat_map(Node::children).filter(|it| !it.is_item() && !line.contains(it));
        let has_crossed = |it: &Node<'a>| {
            place(*it).is_some_and(|now| (it.range.start < mover.range.start) != (Some(now) < own))
        };
        others.filter(has_crossed).filter(|it| !holds_it(*it)).collect()
    }
}

/// Whether the order of two statements may matter.
fn can_affect(one: Node<'_>, other: Node<'_>) -> bool {
    const NAMES: [Mark; 5] = [Mark::Binding, Mark::Read, Mark::Bare, Mark::Call, Mark::OwnCall];
    let acts =
        |it: Node<'_>| it.kind != PartKind::Other || it.has(Mark::Stop) || it.has(Mark::Effect);
    [one, other].iter().all(|it| it.kind != PartKind::Needless)
        && (acts(one) || acts(other) || !one.marked(&NAMES).is_disjoint(&other.marked(&NAMES)))
}

/// The work on one pair of items.
struct Lists<'l, 'a> {
    alignment: &'l mut Alignment,
    /// By their digests, the statements of the new functions that the item calls, with the calls.
    extracted: &'l HashMap<u64, Vec<(Node<'a>, Node<'a>)>>,
    /// The keys of the statements that only changed their place in a list.
    moving: HashSet<u64>,
}

impl<'a> Lists<'_, 'a> {
    fn follow(&mut self, was: Node<'a>, is: Node<'a>, site: Node<'a>) {
        if was.pair(is) {
            self.alignment.moved.insert(was.id, site.id);
            self.align(was, is);
        }
    }

    fn join(&mut self, was: Node<'a>, is: Node<'a>) {
        if !was.is_item() && was.pair(is) {
            self.align(was, is);
        }
    }

    /// The two are one part, before and after the change.
    fn align(&mut self, was: Node<'a>, is: Node<'a>) {
        if was.digest() == is.digest() && was.children().count() == is.children().count() {
            return was.children().zip(is.children()).for_each(|(was, is)| self.join(was, is));
        }
        // Items have found each other, in whatever order they stand.
        let [before, after] = [(was, is), (is, was)].map(|(own, other)| {
            let stays =
                |it: Node<'a>| it.is_item() && it.partner().is_some_and(|it| it.parent() == other);
            Vec::from_iter(own.elements().into_iter().filter(|it| !it.part().is_some_and(stays)))
        });
        let [old, new] = [&before, &after].map(|it| Vec::from_iter(it.iter().map(|it| it.key())));
        let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
        let (equal, gaps): (Vec<_>, Vec<_>) =
            steps.iter().map(|it| it.as_tag_tuple()).partition(|it| it.0 == DiffTag::Equal);
        for (left, right) in equal.into_iter().flat_map(|(_, left, right)| left.zip(right)) {
            if let Some((was, is)) = before[left].part().zip(after[right].part()) {
                self.join(was, is);
            }
        }
        let lost: HashSet<_> = gaps.iter().flat_map(|it| &old[it.1.clone()]).collect();
        self.moving
            .extend(gaps.iter().flat_map(|it| &new[it.2.clone()]).filter(|it| lost.contains(it)));
        for (_, lost, gained) in gaps {
            let from = after[..gained.start].last().map_or(is.range.start, |it| it.range().end);
            self.gap(&before[lost], &after[gained], from);
        }
    }

    /// `lost` gave way to `gained`, which starts at or after the offset `from`.
    fn gap(&mut self, lost: &[Element<'a>], gained: &[Element<'a>], from: usize) {
        if let Some((left, right)) =
            self.unwrapped(lost, gained).or_else(|| self.edited(lost, gained))
        {
            self.gap(&lost[..left], &gained[..right.start], from);
            let from = gained[right.end - 1].range().end;
            return self.gap(&lost[left + 1..], &gained[right.end..], from);
        }
        let replaces = |it: &Element<'a>| {
            !it.part().is_some_and(|it| {
                it.is_item() || it.kind == PartKind::Needless || self.moving.contains(&it.key())
            })
        };
        let is_replaced = gained.iter().any(replaces);
        let had_a_branch = lost.iter().any(|it| it.part().is_none());
        let mut parts = lost.iter().filter_map(|it| it.part()).map(|it| it.id).peekable();
        if let Some(first) = parts.peek().copied() {
            let called = |elements: &[Element<'a>]| -> HashSet<_> {
                let parts = elements.iter().filter_map(|it| it.part());
                parts
                    .flat_map(|it| it.marked(&[Mark::Call, Mark::OwnCall, Mark::TypeCall]))
                    .collect()
            };
            let is_a_step = |it: &Element<'a>| {
                it.part().is_some_and(|it| {
                    it.parent().kind == PartKind::Container
                        || it.kind == PartKind::Step
                            && !it.has(Mark::Stop)
                            && it.parent().children().last() != Some(it)
                })
            };
            let is_unrelated = gained.iter().filter(|it| replaces(it)).all(is_a_step)
                && called(lost).is_disjoint(&called(gained));
            let vacancy = Vacancy { offset: from, first, is_replaced, is_unrelated, had_a_branch };
            self.alignment.vacancies.extend(parts.map(|it| (it, vacancy)));
        }
    }

    /// The places of the two statements that are most alike, once they have been paired.
    fn edited(
        &mut self,
        lost: &[Element<'a>],
        gained: &[Element<'a>],
    ) -> Option<(usize, Range<usize>)> {
        let [old, new] = [lost, gained].map(|elements| {
            let parts = elements.iter().filter_map(|it| it.part()).filter(|it| !it.is_item());
            let has_left = |it: &Node<'a>| {
                it.id.side == Side::Base && self.extracted.contains_key(&it.digest())
            };
            Vec::from_iter(parts.filter(|it| !self.moving.contains(&it.key()) && !has_left(it)))
        });
        let holds = |outer: Node<'a>, inner: Node<'a>| {
            let mut sized =
                outer.statements().filter(|it| it.tokens().len() == inner.tokens().len());
            sized.any(|it| it.key() == inner.key())
        };
        let rank = |(shared, was, is): (usize, Node<'a>, Node<'a>)| {
            let stays = was.children().chain(is.children()).next().is_some()
                && was.own_key() == is.own_key();
            // One part for another is an edit, however little they share.
            let alone = lost.len() == 1 && gained.len() == 1 && shared > 0;
            let fits =
                stays || (shared >= LEAST_SHARED || alone) && !holds(was, is) && !holds(is, was);
            fits.then_some(((stays, shared), was, is))
        };
        let (_, was, is) =
            likenesses(&old, &new).into_iter().filter_map(rank).max_by_key(|it| it.0)?;
        if is.kind == PartKind::Needless && was.kind != PartKind::Needless {
            return None;
        }
        self.join(was, is);
        let place = |list: &[Element<'a>], node| list.iter().position(|it| it.part() == Some(node));
        Some((place(lost, was)?, place(gained, is).map(|at| at..at + 1)?))
    }

    /// The places of a guard, and of its statements where they now stand without it.
    fn unwrapped(
        &mut self,
        lost: &[Element<'a>],
        gained: &[Element<'a>],
    ) -> Option<(usize, Range<usize>)> {
        let keys = Vec::from_iter(gained.iter().map(|it| it.key()));
        let (left, guard, right) = lost.iter().enumerate().find_map(|(left, element)| {
            let guard = element.part().filter(|it| it.kind == PartKind::Guard)?;
            let inner = Vec::from_iter(guard.children().map(|it| Element::Part(it).key()));
            let start = keys.windows(inner.len().max(1)).position(|run| run == inner)?;
            let stays =
                gained.iter().filter_map(|it| it.part()).any(|it| it.own_key() == guard.own_key());
            (!stays).then_some((left, guard, start..start + inner.len()))
        })?;
        let run = &gained[right.clone()];
        guard
            .children()
            .zip(run.iter().filter_map(|it| it.part()))
            .for_each(|(was, is)| self.join(was, is));
        self.alignment
            .unwrapped
            .insert(guard.id, run[0].range().start..run[run.len() - 1].range().end);
        Some((left, right))
    }
}
