//! What the change kept: where it stood at the base, and the lines whose logic is provably the
//! base's. In any doubt, a line is not among those.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Mark, PartKind, Realm};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::file::{Bytes, Id, Node, Token, shared};
use crate::{Side, View};

/// In per cent. A statement that shares less with the base's is written anew, whatever words recur.
const LEAST_LIKENESS: usize = 60;

/// How the conditions around a statement have changed, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Placement {
    /// They are the same, but for new ones. The mutants of those speak for the change.
    Same,
    Unknown,
    /// It left a guard that stays, or went into one.
    Crossed,
}

/// `site` is the statement of the head that runs `was`.
pub(crate) fn placement<'a>(was: Node<'a>, site: Node<'a>) -> Placement {
    let mut now = Vec::from_iter(site.surroundings());
    let mut worst = Placement::Same;
    for old in was.surroundings() {
        let place = now.iter().position(|it| it.partner() == Some(old));
        worst = worst.max(match place.map(|at| now.remove(at)) {
            Some(new) if is_in_same_branch((old, was), (new, site)) => Placement::Same,
            _ if stays(old) => Placement::Crossed,
            _ => Placement::Unknown,
        });
    }
    let entered = now.into_iter().map(|new| match new.partner() {
        None if is_plain_condition(new) => Placement::Same,
        Some(old) if stays(old) => Placement::Crossed,
        _ => Placement::Unknown,
    });
    entered.fold(worst, Placement::max)
}

fn is_plain_condition(node: Node<'_>) -> bool {
    node.file.marks(Mark::Condition, &node.range).iter().any(|it| node.around(it.start) == node)
}

/// Whether a part of the base still decides on the same condition. One that ends its function may
/// lose or gain a branch, and mean the same.
fn stays(old: Node<'_>) -> bool {
    let head = |it: Node<'_>| {
        Vec::from_iter(
            it.elements().into_iter().map_while(|it| it.part().is_none().then(|| it.key())),
        )
    };
    old.is_conditional
        && old.partner().is_some_and(|new| {
            let ends = old.has(Mark::Stop) || new.has(Mark::Stop);
            old.own_key() == new.own_key()
                || !ends && !head(old).is_empty() && head(old) == head(new)
        })
}

/// Each side is a part, and a statement in it. A branch is known by the part's tokens on one side.
fn is_in_same_branch<'a>(old: (Node<'a>, Node<'a>), new: (Node<'a>, Node<'a>)) -> bool {
    let [old, new] = [old, new].map(|(outer, inner)| {
        let mut tokens = outer.own_tokens();
        tokens.retain(|it| it.meaning.is_some());
        let (before, after) =
            tokens.split_at(tokens.partition_point(|it| it.range.start < inner.range.start));
        (Vec::from_iter(before.iter().map(|it| it.key())), after.len())
    });
    old.0 == new.0 || old.1 == new.1
}

impl<'a> Node<'a> {
    /// Whether this part of the base reads as its partner does, apart from the parts inside it.
    pub(crate) fn is_unedited(self) -> bool {
        let Some(is) = self.partner() else { return false };
        let function = self.nearest_item();
        let renames = self.view.matching.alignment.renames.get(&function.id);
        let stays = function.partner() == Some(is.nearest_item());
        let agree = |(from, to): (&&Token, &&Token)| {
            let renamed =
                renames.filter(|_| stays).and_then(|it| it.get(self.file.slice(&from.range)));
            from.sense == to.sense
                && match to.is_renamed.get() {
                    Some(()) => renamed.is_some_and(|it| it == is.file.slice(&to.range)),
                    None => {
                        from.meaning == to.meaning
                            || self
                                .view
                                .is_renamed(self.file.slice(&from.range), is.file.slice(&to.range))
                    }
                }
        };
        let [mut old, mut new] = [self, is].map(Node::own_tokens);
        [&mut old, &mut new].into_iter().for_each(|all| all.retain(|it| it.meaning.is_some()));
        old.len() == new.len() && old.iter().zip(&new).all(agree)
    }

    /// Whether this statement of the base stands in the same branch of the part around it.
    pub(crate) fn keeps_its_branch(self) -> bool {
        let is_same = |is: Node<'a>| {
            let outer = is.ancestry().skip(1).find(|it| it.partner() == Some(self.parent()));
            outer.is_none_or(|outer| is_in_same_branch((self.parent(), self), (outer, is)))
        };
        self.parent().kind == PartKind::Container || self.partner().is_some_and(is_same)
    }

    /// Whether a function has only another name.
    fn is_renamed_to(self, is: Self) -> bool {
        let view = self.view;
        self.kind == PartKind::Function
            && view.is_now_called(&self.name, &is.name)
            && (self.owner().item == is.owner().item || self.owner().runs_as_before())
    }

    /// Whether this part of the base still runs where it ran.
    fn runs_as_before(self) -> bool {
        let (alignment, Some(is)) = (&self.view.matching.alignment, self.partner()) else {
            return false;
        };
        if self.is_item() {
            let includes = |it: Node<'a>| it.reach().iter().any(|it| it.0 == is.owner());
            return self.item == is.item
                || self.is_renamed_to(is)
                || self.name == is.name && self.owner().partner().is_some_and(includes);
        }
        let Some(site) = alignment.site(self) else { return false };
        let mut line = self.ancestry().take_while(|it| !it.is_item());
        let is_placed = match site == is {
            true => placement(self, is) == Placement::Same && self.keeps_its_branch(),
            // What ended the function would now end only its helper.
            false => {
                line.clone().find(|it| alignment.moved.contains_key(&it.id)).is_some_and(|top| {
                    !top.has(Mark::Stop)
                        && placement(top, site) == Placement::Same
                        && top.partner().is_some_and(|it| it.parent().is_item())
                })
            }
        };
        is_placed
            && line.all(|it| !alignment.reordered.contains(&it.id))
            && self.owner().runs_as_before()
    }
}

impl View<'_> {
    /// The lines of a file of the head whose logic is the base's: laid out anew, with a variable
    /// renamed throughout, put under a new condition, or moved.
    pub fn kept_lines(self, path: &Utf8Path) -> BTreeSet<u32> {
        let root = self.root(Side::Head, path).filter(|it| !it.file.lexicon.is_markup);
        let Some(root) = root else { return BTreeSet::new() };
        let is_kept = |is: &Node<'_>| {
            is.partner().is_some_and(|was| {
                was.realm == Realm::Product && was.is_unedited() && was.runs_as_before()
            }) && is.realm != Realm::Test
                && is.kind != PartKind::Import
        };
        let kept: HashSet<_> = root.subtree().filter(is_kept).map(|it| it.id).collect();
        let mut lines = [BTreeSet::new(), BTreeSet::new()];
        for token in root.tokens().iter().map(|it| &it.range).chain(&root.file.labels) {
            let is_kept = kept.contains(&root.around(token.start).id);
            lines[usize::from(is_kept)].extend(root.file.source.lines_of(token));
        }
        &lines[1] - &lines[0]
    }

    /// Whether these bytes of the head read as they did, in a statement that runs where it ran.
    /// With `and_neighbours`, so must the token on each side.
    pub fn is_untouched(self, path: &Utf8Path, range: &Bytes, and_neighbours: bool) -> bool {
        let untouched = || {
            let root = self.root(Side::Head, path).filter(|it| !it.file.lexicon.is_markup)?;
            let is = root.around(range.start);
            let was =
                is.partner().filter(|it| it.realm == Realm::Product && it.runs_as_before())?;
            let (old_path, old_range) = self.origin(path, range)?;
            let words = |node: Node<'_>, range: &Bytes| {
                let (tokens, more) = (node.tokens(), usize::from(and_neighbours));
                let [first, end] = [range.start, range.end]
                    .map(|at| tokens.partition_point(|it| it.range.start < at));
                let tokens = &tokens[first.saturating_sub(more)..(end + more).min(tokens.len())];
                Vec::from_iter(tokens.iter().map(|it| it.word))
            };
            let is_alike = shared(&was.vocabulary(), &is.vocabulary()) >= LEAST_LIKENESS;
            let is_inside = range.end <= is.range.end && old_path == was.file.source.path;
            let now = words(is, range);
            Some(is_alike && is_inside && !now.is_empty() && now == words(was, &old_range))
        };
        untouched() == Some(true)
    }

    /// Where these bytes of an edited file stood at the base. An end that lies between two tokens
    /// stays against the one that it touches.
    pub fn origin(self, path: &Utf8Path, range: &Bytes) -> Option<(Utf8PathBuf, Bytes)> {
        let root = self.root(Side::Head, path)?;
        let (tokens, origins) =
            (&root.file.tokens, root.file.origins.get_or_init(|| origins(root)));
        let place = |offset: usize, is_end: bool| {
            let next = tokens.partition_point(|it| it.range.end + usize::from(is_end) <= offset);
            let inside = tokens.get(next).filter(|it| it.range.start <= offset);
            let token = inside.or(tokens[..next].last()).or(tokens.first())?;
            let (slot, start) = *origins.get(&token.range.start)?;
            let file = self.node(slot)?.file;
            let old = &file.tokens_in(&(start..start + 1)).first()?.range;
            let offset = match offset.checked_sub(token.range.end) {
                Some(past) => old.end + past,
                None => (old.start + offset).saturating_sub(token.range.start).min(old.end),
            };
            Some((&file.source.path, offset))
        };
        let start = place(range.start, false).or_else(|| place(range.start, true))?;
        let end = if range.is_empty() { start } else { place(range.end, true)? };
        (start.0 == end.0 && start.1 <= end.1).then(|| (start.0.clone(), start.1..end.1))
    }
}

/// By where each token of a file of the head starts: its part at the base, and where it started.
fn origins(root: Node<'_>) -> HashMap<usize, (Id, usize)> {
    let mut origins = HashMap::new();
    for (is, was) in root.subtree().filter_map(|it| Some((it, it.partner()?))) {
        let (old, new) = (was.own_tokens(), is.own_tokens());
        let is_copy = is.digest() == was.digest();
        let key = |it: &&Token| if is_copy { it.word } else { it.key() };
        let [before, after] = [&old, &new].map(|it| Vec::from_iter(it.iter().map(key)));
        for step in capture_diff_slices(Algorithm::Myers, &before, &after) {
            if let (DiffTag::Equal, from, to) = step.as_tag_tuple() {
                origins.extend(
                    to.zip(from)
                        .map(|(to, from)| (new[to].range.start, (was.id, old[from].range.start))),
                );
            }
        }
    }
    origins
}
