//! The edits that put back what a change removed, or the guard or the order that it took a
//! statement out of. There is none for code that still runs where it ran, or that names something
//! which is gone.

use std::collections::{HashMap, HashSet};

use camino::Utf8PathBuf;
use mutate_core::{Edit, Identity, Mark, PartKind, Proposal, RESTORE, Realm, Restore};

use crate::file::{Bytes, Element, Node};
use crate::kept::{Placement, placement};
use crate::statements::Vacancy;
use crate::{Side, View};

/// Removed code was written anew if changed code holds this much of its names, in per cent: in its
/// item or a function that it calls, and in any other place, where a like statement is another one.
const LEAST_NEARBY: usize = 60;
const LEAST_ELSEWHERE: usize = 75;

/// What one restore puts back.
struct Removal<'a> {
    /// The part of the base that was removed, moved or cut, and the part of the head that it is for.
    was: Node<'a>,
    home: Node<'a>,
    /// The bytes of the base that come back.
    pieces: Vec<Bytes>,
    edit: Edit,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A step, after the declarations that were removed with it and that it needs.
    Steps,
    /// A guard's condition around statements that now run without one, or one of a part's options.
    Condition,
    /// A statement goes back to where it stood.
    Place,
}

impl View<'_> {
    /// By the files of the head.
    pub fn restores(self) -> HashMap<Utf8PathBuf, Vec<Restore>> {
        let parts =
            self.edited(Side::Base).flat_map(Node::subtree).filter(|it| it.realm == Realm::Product);
        let each = parts
            .flat_map(|it| [steps(it), guard(it), option(it), place(it), order(it), access(it)]);
        let mut removals = Vec::from_iter(each.flatten().filter(|it| it.home.realm != Realm::Test));
        let gone = gone(self, &removals);
        removals.retain(|it| {
            it.form == Form::Place || it.names().is_disjoint(&gone) && !it.still_runs()
        });
        let mut restores = HashMap::<_, Vec<_>>::new();
        for removal in removals {
            restores
                .entry(removal.home.file.source.path.clone())
                .or_default()
                .push(removal.restore());
        }
        restores
    }
}

impl<'a> Node<'a> {
    /// The variables that its item has declared by this offset.
    pub(crate) fn variables_at(self, offset: usize) -> HashSet<&'a str> {
        let item = if self.is_item() { self } else { self.owner() };
        self.file.marked(&[Mark::Binding], &(item.range.start..offset))
    }

    /// The variables that `pieces` read, and do not declare.
    fn free_variables(self, pieces: &[Bytes]) -> HashSet<&'a str> {
        let all = |mark| -> HashSet<_> {
            pieces.iter().flat_map(|it| self.file.marked(&[mark], it)).collect()
        };
        &all(Mark::Read) - &all(Mark::Binding)
    }

    fn renamed(self, name: &'a str) -> &'a str {
        let renames = self.view.matching.alignment.renames.get(&self.owner().id);
        renames.and_then(|it| it.get(name)).map_or(name, String::as_str)
    }

    /// Bytes of the base, with the variables and the line ends that `home` has. None unless they
    /// are UTF-8.
    fn text_for(self, home: Node<'a>, range: &Bytes) -> Option<String> {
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

    /// Whether it is a check that can refuse to go on. One `return` is like any other.
    fn refuses(self) -> bool {
        let is_named = !self.file.names(self.tokens().first()).is_empty();
        self.has(Mark::Stop)
            && (self.kind == PartKind::Guard || self.kind == PartKind::Step && is_named)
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

fn steps(was: Node<'_>) -> Option<Removal<'_>> {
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
fn access(was: Node<'_>) -> Option<Removal<'_>> {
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

fn guard(was: Node<'_>) -> Option<Removal<'_>> {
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
fn option(was: Node<'_>) -> Option<Removal<'_>> {
    let is = was.partner().filter(|it| {
        it.tokens().len() < was.tokens().len() || it.own_tokens().len() < was.own_tokens().len()
    })?;
    let (before, after) = (was.elements(), is.elements());
    // The parts inside are compared by themselves.
    let own = |it: &Element<'_>| it.part().is_none().then(|| it.key());
    let index = |offset| before.partition_point(|it| it.range().start < offset);
    let option = was.file.marks(Mark::Option, &was.range).iter().find(|option| {
        let (head, tail) = (&before[..index(option.start)], &before[index(option.end)..]);
        after.len() < before.len()
            && head.len() + tail.len() == after.len()
            && head.iter().chain(tail).map(own).eq(after.iter().map(own))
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
fn place(was: Node<'_>) -> Option<Removal<'_>> {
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
    let is_merged = [was, was.partner()?].into_iter().any(|one| {
        let copies = one
            .surroundings()
            .take(2)
            .filter(|it| it.kind != PartKind::Guard)
            .flat_map(Node::statements);
        copies.filter(|it| it.is_single()).any(|it| it.key() == one.key())
    });
    let matters = !vacancy.had_a_branch && run.iter().any(|it| it.acts() || it.refuses());
    let code = site.range.start..alignment.site(run[run.len() - 1])?.range.end;
    let edit =
        site.file.relocation(&code, vacancy.offset, was).filter(|_| matters && !is_merged)?;
    let pieces = run.iter().map(|it| it.range.clone()).collect();
    Some(Removal { was, home: site, pieces, edit, form: Form::Place })
}

/// A check that now comes after what it refused, or an assignment after what read it, or before.
fn order<'a>(was: Node<'a>) -> Option<Removal<'a>> {
    let alignment = &was.view.matching.alignment;
    let feeds = |writer: Node<'a>, reader: Node<'a>| {
        let read = &reader.marked(&[Mark::Read]) - &reader.marked(&[Mark::Write, Mark::Binding]);
        !writer.marked(&[Mark::Write]).is_disjoint(&read)
    };
    let depends = |it: &Node<'a>| {
        it.id > was.id
            && (was.refuses() && !was.has(Mark::Effect) && it.acts()
                || feeds(was, *it)
                || feeds(*it, was))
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

impl<'a> Removal<'a> {
    fn names(&self) -> HashSet<&'a str> {
        let file = self.was.file;
        file.names(self.pieces.iter().flat_map(|it| file.tokens_in(it)))
    }

    /// Whether it was written anew in its item, in something that the item runs, or in every caller.
    /// What ran as its file was loaded may run as any file is.
    fn still_runs(&self) -> bool {
        let item = if self.home.is_item() { self.home } else { self.home.owner() };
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
        let is_its_own = !self.was.file.marks(Mark::OwnCall, &(start..start + 1)).is_empty();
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
        let changed =
            [node].into_iter().chain(node.statements()).filter(is_changed).filter(is_placed);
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

    /// Users store ids, so the identity is a released format.
    fn restore(self) -> Restore {
        let Self { was, home, pieces, edit, form } = self;
        let words = Vec::from_iter(pieces.iter().flat_map(|it| was.file.words(it))).join(" ");
        let lead = if form == Form::Place { "the place of " } else { "" };
        let change = format!("{RESTORE} {lead}{}", words.replace('\r', ""));
        let statement =
            (form == Form::Steps && pieces.len() == 1).then(|| was.text_for(home, &pieces[0]));
        let proposal = Proposal {
            at: edit.range.start,
            edit,
            operator: RESTORE.to_owned(),
            function: was.function.clone(),
            identity: Identity { item: was.item.clone(), change, statement: String::new() },
            switch: None,
        };
        Restore {
            proposal,
            statement: statement.flatten(),
            is_declaration: was.parent().kind == PartKind::Container,
        }
    }
}

/// Of the names that would come back, those that went with the change: it removes a definition of
/// one, or else removes it from other code too and leaves it in none.
fn gone<'a>(view: View<'a>, removals: &[Removal<'a>]) -> HashSet<&'a str> {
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
