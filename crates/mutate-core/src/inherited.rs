//! Finds the lines whose logic is provably the base's: laid out anew, with a variable renamed
//! throughout its function, put under a new condition, or in an item that moved. In any doubt, a
//! line is not among them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::{Fingerprint, Outline, PartKind, Skip, SkipKind};

/// Words that only say who may use an item.
const VISIBILITY: [&[u8]; 3] = [b"pub", b"crate", b"super"];

/// A condition that holds one of these may have no mutants.
const FIXED: &str =
    "true false nil cfg defined __FILE__ RUBY_VERSION RUBY_ENGINE RUBY_PLATFORM Gem RbConfig";

pub fn inherited(old: &Outline<'_>, new: &Outline<'_>) -> Skip {
    let mut kept = HashSet::new();
    compare_items(old, new, (0, 0), &mut kept);
    let lines = |wanted: bool| -> BTreeSet<u32> {
        let tokens = new.tokens.iter().filter(|token| kept.contains(&token.start) == wanted);
        tokens.flat_map(|token| new.source.lines_of(token)).collect()
    };
    Skip {
        lines: &lines(true) - &lines(false),
        why: Skip::INHERITED.to_owned(),
        kind: SkipKind::Inherited,
    }
}

/// Adds to `kept` the start of each token of the new item that the old one had.
fn compare_items(
    old: &Outline<'_>,
    new: &Outline<'_>,
    (was, is): (usize, usize),
    kept: &mut HashSet<usize>,
) {
    let (before, after) = (Side::new(old, was, new, is), Side::new(new, is, old, was));
    let mut pairs = Vec::new();
    align(&before, &after, (was, is), &mut pairs);
    let tokens =
        |(was, is): (usize, usize)| old.own_tokens(was).into_iter().zip(new.own_tokens(is));
    // Only its declaration shows what a variable was called.
    let mut renamed = HashMap::new();
    for (from, to) in pairs.iter().copied().flat_map(tokens) {
        if after.is_masked(&to)
            && new.bindings.contains(&to)
            && !renamed.values().any(|it| *it == old.text(&from))
        {
            renamed.entry(new.text(&to)).or_insert(old.text(&from));
        }
    }
    let agrees = |(from, to): (Range<usize>, Range<usize>)| {
        !after.is_masked(&to) || renamed.get(new.text(&to)) == Some(&old.text(&from))
    };
    for pair in pairs.into_iter().filter(|pair| tokens(*pair).all(agrees)) {
        kept.extend(tokens(pair).map(|(_, to)| to.start));
    }

    let mut earlier = HashMap::<_, Vec<_>>::new();
    for item in old.items_in(was).into_iter().rev() {
        earlier.entry(&old.parts[item].item).or_default().push(item);
    }
    for item in new.items_in(is) {
        if let Some(namesake) = earlier.get_mut(&new.parts[item].item).and_then(Vec::pop) {
            compare_items(old, new, (namesake, item), kept);
        }
    }
}

/// Collects the pairs of parts that read the same, apart from the parts inside them.
fn align(
    before: &Side<'_>,
    after: &Side<'_>,
    parts: (usize, usize),
    pairs: &mut Vec<(usize, usize)>,
) {
    let (was, is) = parts;
    if before.key(was, false) == after.key(is, false) {
        pairs.push(parts);
    }
    let (old, new) = (before.steps(was), after.steps(is));
    for step in capture_diff_slices(Algorithm::Myers, &before.keys(&old), &after.keys(&new)) {
        let (tag, from, to) = step.as_tag_tuple();
        let (lost, new) = (&old[from], &new[to]);
        let mut old = lost;
        for (place, is) in new.iter().enumerate() {
            // A statement that was edited inside is known by its own words, or by its place.
            let same = old.iter().position(|was| before.key(*was, false) == after.key(*is, false));
            let only = (tag == DiffTag::Replace && old.len() == new.len() - place).then_some(0);
            if let Some(found) = same.or(only) {
                if before.branch(parts.0, old[found]) == after.branch(parts.1, *is) {
                    align(before, after, (old[found], *is), pairs);
                }
                old = &old[found + 1..];
            }
        }
        if tag == DiffTag::Replace {
            align_guarded(before, after, (lost, new), pairs);
        }
    }
}

/// Pairs the statements that now stand whole under a new condition. Its mutants speak for the change,
/// and their kills would outvote those.
fn align_guarded(
    before: &Side<'_>,
    after: &Side<'_>,
    (lost, gained): (&[usize], &[usize]),
    pairs: &mut Vec<(usize, usize)>,
) {
    let is_unpaired = |is: &usize| pairs.iter().all(|pair| pair.1 != *is);
    let is_new =
        |is: &usize| lost.iter().all(|was| before.key(*was, false) != after.key(*is, false));
    let guards = gained.iter().copied().filter(|is| after.is_a_condition(*is) && is_new(is));
    let new = Vec::from_iter(guards.flat_map(|guard| after.steps(guard)).filter(is_unpaired));
    let old =
        Vec::from_iter(lost.iter().copied().filter(|was| pairs.iter().all(|it| it.0 != *was)));
    for step in capture_diff_slices(Algorithm::Myers, &before.keys(&old), &after.keys(&new)) {
        if let (DiffTag::Equal, from, to) = step.as_tag_tuple() {
            from.zip(to).for_each(|(was, is)| align(before, after, (old[was], new[is]), pairs));
        }
    }
}

/// One version of an item.
struct Side<'a> {
    outline: &'a Outline<'a>,
    /// Where it names a variable that the other version does not have, under any meaning.
    masked: HashSet<usize>,
}

impl<'a> Side<'a> {
    fn new(outline: &'a Outline<'a>, item: usize, other: &Outline<'_>, namesake: usize) -> Self {
        let range = &outline.parts[item].range;
        let mut masked = HashSet::new();
        if outline.items_in(item).is_empty() {
            let variables = |outline: &Outline<'_>, range: &Range<usize>| -> Vec<Range<usize>> {
                outline
                    .bindings
                    .iter()
                    .chain(&outline.reads)
                    .filter(|it| range.contains(&it.start))
                    .cloned()
                    .collect()
            };
            let theirs: HashSet<_> = variables(other, &other.parts[namesake].range)
                .iter()
                .map(|it| other.text(it))
                .collect();
            let declared = outline.names_in(&outline.bindings, std::slice::from_ref(range));
            let is_its_own = |it: &Range<usize>| {
                let name = outline.text(it);
                declared.contains(name)
                    && !theirs.contains(name)
                    && !name[0].is_ascii_uppercase()
                    && !outline.puns.contains(&it.start)
            };
            masked.extend(
                variables(outline, range).into_iter().filter(is_its_own).map(|it| it.start),
            );
        }
        Self { outline, masked }
    }

    fn is_masked(&self, token: &Range<usize>) -> bool {
        self.masked.contains(&token.start)
    }

    fn steps(&self, part: usize) -> Vec<usize> {
        let inside = self.outline.children[part].iter().copied();
        inside.filter(|it| self.outline.parts[*it].kind != PartKind::Item).collect()
    }

    /// Tells the branches of a part from each other, by how many of its own tokens follow.
    fn branch(&self, part: usize, step: usize) -> usize {
        let start = self.outline.parts[step].range.start;
        self.outline.own_tokens(part).iter().filter(|token| token.start > start).count()
    }

    /// An `if` that gives no variable a new meaning, and that the tests can take either way.
    fn is_a_condition(&self, part: usize) -> bool {
        let (outline, tokens) = (self.outline, self.outline.own_tokens(part));
        let is_plain = |token: &Range<usize>| {
            !outline.bindings.contains(token)
                && FIXED.split(' ').all(|word| word.as_bytes() != outline.text(token))
        };
        tokens.first().is_some_and(|it| matches!(outline.text(it), b"if" | b"unless"))
            && tokens.iter().all(is_plain)
    }

    fn keys(&self, steps: &[usize]) -> Vec<u64> {
        steps.iter().map(|step| self.key(*step, true)).collect()
    }

    /// A digest of a part's own tokens, and with `whole` of the statements in it.
    fn key(&self, part: usize, whole: bool) -> u64 {
        let mut hasher = DefaultHasher::new();
        for token in self.outline.own_tokens(part) {
            let text = (!self.is_masked(&token)).then(|| self.outline.text(&token));
            (text, self.outline.senses.get(&token.start)).hash(&mut hasher);
        }
        for step in self.steps(part).into_iter().filter(|_| whole) {
            (self.branch(part, step), self.key(step, true)).hash(&mut hasher);
        }
        hasher.finish()
    }
}

impl<'a> Outline<'a> {
    /// Of each item that holds statements, and no other item.
    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        let is_function = |index: &usize| {
            self.parts[*index].kind == PartKind::Item
                && !self.children[*index].is_empty()
                && self.items_in(*index).is_empty()
        };
        let fingerprint = |index: usize| {
            let part = &self.parts[index];
            let mut hasher = blake3::Hasher::new();
            let words: Vec<_> =
                self.significant(&part.range).map(|token| self.text(&token)).collect();
            let head = words.iter().position(|word| *word == b"fn").unwrap_or(0);
            let is_access =
                |word: &&[u8]| VISIBILITY.contains(word) || matches!(*word, b"(" | b")");
            for word in words[..head]
                .iter()
                .copied()
                .filter(|word| !is_access(word))
                .chain(words[head..].iter().copied())
            {
                hasher.update(word).update(b" ");
            }
            let lines = self.source.lines_of(&part.range);
            let digest = hasher.update(part.item.as_bytes()).finalize().to_hex()[..32].to_owned();
            Fingerprint { first: *lines.start(), last: *lines.end(), digest }
        };
        (1..self.parts.len()).filter(is_function).map(fingerprint).collect()
    }

    fn text(&self, range: &Range<usize>) -> &'a [u8] {
        &self.source.bytes()[range.clone()]
    }

    /// Without a comma that ends a list.
    fn significant(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let index = |offset| self.all_tokens.partition_point(|token| token.start < offset);
        let ends_a_list = |at: &usize| {
            let next = self.all_tokens.get(at + 1).map(|next| self.text(next));
            self.text(&self.all_tokens[*at]) == b"," && matches!(next, Some(b")" | b"]" | b"}"))
        };
        (index(range.start)..index(range.end))
            .filter(move |at| !ends_a_list(at))
            .map(|at| self.all_tokens[at].clone())
    }

    fn own_tokens(&self, part: usize) -> Vec<Range<usize>> {
        let (mut tokens, Range { mut start, end }) = (Vec::new(), self.parts[part].range.clone());
        for child in self.children[part].iter().map(|child| &self.parts[*child].range) {
            tokens.extend(self.significant(&(start..child.start)));
            start = child.end;
        }
        tokens.extend(self.significant(&(start..end)));
        tokens
    }

    /// The outermost items inside a part.
    fn items_in(&self, part: usize) -> Vec<usize> {
        let each = self.children[part].iter().flat_map(|child| match self.parts[*child].kind {
            PartKind::Item => vec![*child],
            _ => self.items_in(*child),
        });
        each.collect()
    }
}
