//! Finds each form of removal: a step, a guard, an option, or the place that a statement had.

use std::collections::HashSet;

use mutate_core::{Edit, Mark, PartKind};

use super::{Form, Removal};
use crate::file::{Bytes, Element, Node};
use crate::kept::{Placement, placement};
use crate::statements::Vacancy;

impl<'a> Node<'a> {
    /// The variables that its item has declared by this offset.
    pub(crate) fn variables_at(self, offset: usize) -> HashSet<&'a str> {
        let item = self.nearest_item();
        self.file.marked(&[Mark::Binding], &(item.range.start..offset))
    }

    /// The variables that `pieces` read, and do not declare.
    fn free_variables(self, pieces: &[Bytes]) -> HashSet<&'a str> {
        let all = |mark| -> HashSet<_> {
            pieces.iter().flat_map(|it| self.file.marked(&[mark], it)).collect()
        };
        &all(Mark::Read) - &all(Mark::Binding)
    }

    pub(super) fn renamed(self, name: &'a str) -> &'a str {
        let renames = self.view.matching.alignment.renames.get(&self.owner().id);
        renames.and_then(|it| it.get(name)).map_or(name, String::as_str)
    }

    /// Bytes of the base, with the variables and the line ends that `home` has. None unless they
    /// are UTF-8.
    pub(super) fn text_for(self, home: Node<'a>, range: &Bytes) -> Option<String> {
        let (mut text, mut from) = (String::new(), range.start);
        let slice = |range: Bytes| str::from_utf8(&self.file.source.bytes()[range]).ok();
        for token in self.file.tokens_in(range).iter().filter(|it| it.is_renamed.get().is_some()) {
            text.extend([
                slice(from..token.range.start)?,
                self.renamed(self.file.slice(&token.range)),
            ]);
            from = token.range.end;
        }
        Some(
            (text + slice(from..range.end)?)
                .replace("\r\n", "\n")
                .replace('\n', home.file.line_end()),
        )
    }

    /// The statements that read as it does, in the two parts around it that may have several branches.
    fn copies_in_other_branches(self) -> impl Iterator<Item = Self> {
        let around = self.surroundings().take(2).filter(|it| it.kind != PartKind::Guard);
        around.flat_map(Node::statements).filter(move |it| *it != self && it.key() == self.key())
    }

    /// Whether it is a check that can refuse to go on. One `return` is like any other.
    fn refuses(self) -> bool {
        let is_named = !self.file.names(self.tokens().first()).is_empty();
        self.has(Mark::Stop)
            && (self.kind == PartKind::Guard || self.kind == PartKind::Step && is_named)
    }

    /// Whether it has no effect besides. The mark in a name such as `authorize!` is none.
    fn only_refuses(self) -> bool {
        let [effects, stops] =
            [Mark::Effect, Mark::Stop].map(|it| self.file.marks(it, &self.range));
        self.refuses() && effects.iter().all(|it| stops.contains(it))
    }

    /// Whether it does something that a guard or a check could be there to keep it from.
    pub(crate) fn acts(self) -> bool {
        self.has(Mark::Effect)
            || self.subtree().any(|it| {
                it.kind == PartKind::Shown || it.kind == PartKind::Step && !it.has(Mark::Stop)
            })
    }
}

/// A piece that reads a variable which is gone cannot come back.
fn removal<'a>(
    was: Node<'a>,
    home: Node<'a>,
    form: Form,
    pieces: Vec<Bytes>,
    edit: Edit,
) -> Option<Removal<'a>> {
    let (needed, known) = (was.free_variables(&pieces), home.variables_at(edit.range.start));
    // A rule for some functions goes with them.
    let limits = Vec::from_iter(pieces.iter().flat_map(|it| was.file.marked(&[Mark::Only], it)));
    let has_left = |name: &&str| was.owner().defines(name) && !home.root().defines(name);
    if !limits.is_empty() && limits.iter().all(has_left) {
        return None;
    }
    let can_stand = needed.into_iter().all(|name| known.contains(was.renamed(name)));
    can_stand.then_some(Removal { was, home, pieces, edit, form })
}

pub(super) fn steps(was: Node<'_>) -> Option<Removal<'_>> {
    let vacancies = &was.view.matching.alignment.vacancies;
    // A step that has nothing in common with a check or a declaration does not stand in for it.
    let is_replaced = |it: &Vacancy| {
        let is_a_rule = was.has(Mark::Stop) || was.parent().kind == PartKind::Container;
        it.had_a_branch || it.is_replaced && !(is_a_rule && it.is_unrelated)
    };
    let vacancy = vacancies.get(&was.id).filter(|it| was.is_single() && !is_replaced(it))?;
    let matters = match was.kind {
        PartKind::Step => true,
        // What a page shows is not checked by its absence.
        PartKind::Guard => !was.file.lexicon.is_markup || was.has(Mark::Stop),
        PartKind::Inclusion => !is_inert(was),
        PartKind::Access => {
            let mut now = hidden_by(was).filter_map(Node::partner);
            now.any(|it| it.is_public && Some(it.parent()) == was.parent().partner())
        }
        _ => false,
    };
    let matters = matters && !is_hoisted(was);
    let (home, mut pieces) = (was.parent().partner().filter(|_| matters)?, vec![was.range.clone()]);
    let left =
        was.parent().children().skip_while(|it| it.id < vacancy.first).take_while(|it| *it != was);
    for earlier in Vec::from_iter(left.filter(|it| it.is_single())).into_iter().rev() {
        if !earlier.marked(&[Mark::Binding]).is_disjoint(&was.free_variables(&pieces)) {
            pieces.insert(0, earlier.range.clone());
        }
    }
    let texts = pieces.iter().map(|it| was.text_for(home, it)).collect::<Option<Vec<_>>>()?;
    let after = was.file.slice(&(was.range.end..was.file.text.len())).lines().skip(1);
    let blanks = after.take_while(|it| it.trim().is_empty()).count();
    let above = was.parent().children().take_while(|it| *it != was).filter(|it| it.is_item());
    let above = above.filter_map(Node::partner).filter(|it| it.parent() == home).last();
    let from = vacancy.offset.max(above.map_or(0, |it| it.range.end));
    let edit = home.file.insertion(&texts, from, was.file.indent(pieces[0].start), blanks);
    removal(was, home, Form::Steps, pieces, edit)
}

/// Whether its copy in another branch now stands outside the branches, and so runs for this one too.
fn is_hoisted(was: Node<'_>) -> bool {
    let copies = was.copies_in_other_branches().filter_map(Node::partner);
    let mut homes = copies.filter_map(|it| it.parent().partner());
    homes.any(|home| was.parent().ancestry().skip(1).any(|it| it == home))
}

/// Whether an inclusion gave only functions, which its container neither calls nor has from
/// elsewhere. What lies outside the project is taken to be such.
fn is_inert(inclusion: Node<'_>) -> bool {
    let (view, Some(home)) = (inclusion.view, inclusion.owner().partner()) else { return true };
    let is_plain = |member: Node<'_>| match member.kind {
        PartKind::Function => {
            !home.marked(&[Mark::OwnCall]).contains(&*member.name)
                && home.lineage().iter().all(|it| !it.defines(&member.name))
        }
        kind => !matches!(kind, PartKind::Step | PartKind::Guard),
    };
    let included =
        inclusion.marked(&[Mark::Include]).into_iter().flat_map(|it| view.containers(it));
    included.flat_map(Node::lineage).flat_map(Node::members).all(is_plain)
}

/// The functions after a statement that hides them.
fn hidden_by(access: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let later = access.parent().children().filter(move |it| it.id > access.id);
    later.take_while(|it| it.kind != PartKind::Access).filter(|it| it.kind == PartKind::Function)
}

/// A function that was hidden, and now stands above the statement that hid it.
pub(super) fn access(was: Node<'_>) -> Option<Removal<'_>> {
    let is = was
        .partner()
        .filter(|it| was.kind == PartKind::Function && !was.is_public && it.is_public)?;
    let hider = was
        .parent()
        .children()
        .filter(|it| it.kind == PartKind::Access && it.id < was.id)
        .last()?;
    let hider = hider.partner().filter(|it| it.parent() == is.parent() && it.id > is.id)?;
    let edit = is.file.relocation(&is.range, hider.range.end, was)?;
    Some(Removal { was, home: is, pieces: Vec::new(), edit, form: Form::Place })
}

pub(super) fn guard(was: Node<'_>) -> Option<Removal<'_>> {
    let (run, home) =
        (was.view.matching.alignment.unwrapped.get(&was.id)?, was.parent().partner()?);
    let inner = was.children().next()?.range.start..was.children().last()?.range.end;
    let (head, tail) = (was.range.start..inner.start, inner.end..was.range.end);
    let edit = match was.file.tokens_in(&head) {
        [] => {
            let at = home.file.tokens_in(run).last()?.range.end;
            Edit::new(at..at, was.text_for(home, &(tail.start..was.tokens().last()?.range.end))?)
        }
        _ => Edit::new(run.clone(), was.text_for(home, &was.range)?),
    };
    removal(was, home, Form::Condition, vec![head, tail], edit).filter(|_| was.is_single())
}

/// The one option, if any, without which the old part reads as the new one does.
pub(super) fn option(was: Node<'_>) -> Option<Removal<'_>> {
    let is = was.partner().filter(|it| {
        it.tokens().len() < was.tokens().len() || it.own_tokens().len() < was.own_tokens().len()
    })?;
    let (before, after) = (was.elements(), is.elements());
    // The parts inside are compared by themselves. Where the option had words of its own, those
    // after it, such as the statements under a condition, may be more or fewer now.
    let has_lost_words = is.own_tokens().len() < was.own_tokens().len();
    let shape = |elements: &[Element<'_>], may_vary: bool| {
        let mut keys =
            Vec::from_iter(elements.iter().map(|it| it.part().is_none().then(|| it.key())));
        keys.dedup_by(|a, b| may_vary && a.is_none() && b.is_none());
        keys
    };
    let index = |offset| before.partition_point(|it| it.range().start < offset);
    let option = was.file.marks(Mark::Option, &was.range).iter().find(|option| {
        let (head, tail) = (&before[..index(option.start)], &before[index(option.end)..]);
        let fits = |(start, end): (&[Element<'_>], &[Element<'_>])| {
            shape(head, false) == shape(start, false)
                && shape(tail, has_lost_words) == shape(end, has_lost_words)
        };
        head.len() + tail.len() < before.len()
            && after.split_at_checked(head.len()).is_some_and(fits)
    })?;
    // It goes back against the neighbour that it touched.
    let follows = before.iter().any(|it| it.range().end == option.start);
    let at = match (after[..index(option.start)].last(), after.get(index(option.start))) {
        (Some(previous), _) if follows => previous.range().end,
        (_, Some(next)) => next.range().start,
        _ => is.range.end,
    };
    removal(
        was,
        is,
        Form::Condition,
        vec![option.clone()],
        Edit::new(at..at, was.text_for(is, option)?),
    )
}

/// A run of statements that left a guard which stays, or went into one.
pub(super) fn place(was: Node<'_>) -> Option<Removal<'_>> {
    let alignment = &was.view.matching.alignment;
    let vacancy =
        alignment.vacancies.get(&was.id).filter(|_| alignment.moved.contains_key(&was.id))?;
    let crossing =
        |it| alignment.site(it).filter(|site| placement(it, *site) == Placement::Crossed);
    let site = crossing(was)?;
    let siblings = Vec::from_iter(was.parent().children());
    let are_together = |left: &Node<'_>, right: &Node<'_>| {
        let sites = [left, right]
            .map(|it| alignment.site(*it).filter(|_| alignment.moved.contains_key(&it.id)));
        matches!(sites, [Some(left), Some(right)] if left.parent() == right.parent()
            && left.id <= right.id
            && left.file.tokens_in(&(left.range.end..right.range.start)).is_empty())
    };
    let run = siblings.chunk_by(are_together).find(|run| run[0] == was)?;
    // What every branch did is now done once, and what was done once is now done in every branch.
    let is_merged = [was, was.partner()?]
        .into_iter()
        .flat_map(Node::copies_in_other_branches)
        .any(Node::is_single);
    let matters = !vacancy.had_a_branch && run.iter().any(|it| it.acts() || it.refuses());
    let code = site.range.start..alignment.site(run[run.len() - 1])?.range.end;
    let edit =
        site.file.relocation(&code, vacancy.offset, was).filter(|_| matters && !is_merged)?;
    let pieces = run.iter().map(|it| it.range.clone()).collect();
    Some(Removal { was, home: site, pieces, edit, form: Form::Place })
}

/// A check that now comes after what it refused, or an assignment after what read it, or before.
pub(super) fn order<'a>(was: Node<'a>) -> Option<Removal<'a>> {
    let alignment = &was.view.matching.alignment;
    let feeds = |writer: Node<'a>, reader: Node<'a>| {
        let read = &reader.marked(&[Mark::Read]) - &reader.marked(&[Mark::Write, Mark::Binding]);
        !writer.marked(&[Mark::Write]).is_disjoint(&read)
    };
    let depends = |it: &Node<'a>| {
        it.id > was.id && (was.only_refuses() && it.acts() || feeds(was, *it) || feeds(*it, was))
    };
    let later = alignment.crossed(Some(was).filter(|it| alignment.reordered.contains(&it.id))?);
    let ends = |other: Node<'a>| {
        let both = [[was, other].map(Node::partner), [was, other].map(|it| alignment.site(it))];
        both.into_iter().find_map(|[own, other]| {
            own.zip(other).filter(|it| it.0.parent() == it.1.parent() && it.0 != it.1)
        })
    };
    let (is, first) =
        later.into_iter().filter(depends).filter_map(ends).min_by_key(|it| it.1.id)?;
    let edit = is.file.relocation(&is.range, first.range.start, first)?;
    Some(Removal { was, home: is, pieces: vec![was.range.clone()], edit, form: Form::Place })
}
