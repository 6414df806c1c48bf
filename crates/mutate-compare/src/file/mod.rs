//! An outline as a tree, with the indexes that keep the work on it linear.

mod node;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter;
use std::ops::Range;
use std::sync::OnceLock;

use mutate_core::{Lexicon, Mark, Outline, Part, PartKind, Source, among, fingerprint};

pub(crate) use self::node::{Element, Node, as_use, shared};
use crate::Side;

/// Parts that lie deeper count as tokens of the part around them, which bounds the recursion.
const MOST_DEPTH: usize = 100;

pub(crate) type Bytes = Range<usize>;

pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) text: String,
    pub(crate) lexicon: &'static Lexicon,
    pub(crate) suite: String,
    /// Without labels, and the marks that only part a list.
    pub(crate) tokens: Vec<Token>,
    pub(crate) labels: Vec<Bytes>,
    /// The whole file comes first.
    entries: Vec<Entry>,
    marks: HashMap<Mark, Vec<Bytes>>,
    vocabulary: OnceLock<HashSet<u64>>,
    /// By its digest, where each word of the text starts.
    index: OnceLock<HashMap<u64, Vec<usize>>>,
    pub(crate) origins: OnceLock<HashMap<usize, (Id, usize)>>,
}

pub(crate) struct Token {
    pub(crate) range: Bytes,
    /// A digest of its text, and one of how the parser took it and of the separator after it.
    pub(crate) word: u64,
    pub(crate) sense: u64,
    /// The same for every spelling of it. None if another spelling does without it.
    pub(crate) meaning: Option<u64>,
    /// Set for a variable that the other version of its function does not have.
    pub(crate) is_renamed: OnceLock<()>,
}

struct Entry {
    part: Part,
    parent: usize,
    children: Vec<usize>,
    /// The index after its last descendant.
    after: usize,
    partner: OnceLock<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    pub(crate) side: Side,
    pub(crate) slot: usize,
    pub(crate) index: usize,
}

pub(crate) fn digest(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

pub(crate) fn mix(digests: impl IntoIterator<Item = u64>) -> u64 {
    digests.into_iter().fold(1, |all, it| (all.rotate_left(23) ^ it).wrapping_mul(0x9E37_79B9_7F4B))
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Where `name` stands in `text`, and is no part of a longer word.
pub(crate) fn places(text: &str, name: &str) -> impl Iterator<Item = usize> {
    text.match_indices(name).map(|it| it.0).filter(move |at| {
        !text[..*at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
    })
}

impl File {
    pub(crate) fn new(source: Source, outline: Outline) -> Self {
        let Outline {
            lexicon,
            realm,
            tokens: all,
            mut parts,
            marks: list,
            senses,
            spellings,
            suite,
        } = outline;
        let (text, mut marks) = (source.text(), HashMap::<_, Vec<_>>::new());
        list.into_iter().for_each(|(mark, range)| marks.entry(mark).or_default().push(range));
        marks.values_mut().for_each(|ranges| ranges.sort_by_key(|it| (it.start, it.end)));

        parts.sort_by_key(|part| (part.range.start, Reverse(part.range.end)));
        let whole =
            Part { range: 0..text.len(), kind: PartKind::Container, realm, ..Part::default() };
        let (mut entries, mut around) = (Vec::<Entry>::new(), Vec::<usize>::new());
        for part in iter::once(whole).chain(parts) {
            while around.pop_if(|outer| entries[*outer].part.range.end < part.range.end).is_some() {
            }
            let (index, parent) = (entries.len(), around.last().copied().unwrap_or(0));
            if around.len() < MOST_DEPTH {
                let (children, partner) = Default::default();
                entries.push(Entry { part, parent, children, after: index + 1, partner });
                entries[parent].children.extend((index > 0).then_some(index));
                around.iter().for_each(|outer| entries[*outer].after = index + 1);
                around.push(index);
            }
        }

        let (mut tokens, mut labels) = (Vec::<Token>::new(), Vec::new());
        let mut named = marks.get(&Mark::Label).into_iter().flatten().peekable();
        let word = |at: usize| all.get(at).and_then(|it| text.get(it.clone())).unwrap_or_default();
        for (at, range) in all.iter().cloned().enumerate() {
            while named.next_if(|label| label.end <= range.start).is_some() {}
            match (word(at), word(at + 1)) {
                _ if named.peek().is_some_and(|it| it.start <= range.start) => labels.push(range),
                (",", ")" | "]" | "}") => {}
                (",", _)
                    if named
                        .peek()
                        .zip(all.get(at + 1))
                        .is_some_and(|(label, next)| label.start == next.start) => {}
                (",", _) if spellings.contains_key(&range.start) => {}
                (mark @ ("," | ";"), _) => {
                    let last = tokens.iter_mut().rfind(|it| it.meaning.is_some());
                    last.into_iter().for_each(|it| it.sense ^= digest(mark));
                }
                (word, _) => {
                    let word = digest(&word.replace("\r\n", "\n"));
                    let meaning = spellings
                        .get(&range.start)
                        .map_or(Some(word), |it| (!it.is_empty()).then(|| fingerprint(&[it])));
                    let sense = senses.get(&range.start).copied().unwrap_or_default();
                    tokens.push(Token { word, sense, meaning, is_renamed: OnceLock::new(), range });
                }
            }
        }
        let (vocabulary, index, origins) = Default::default();
        Self {
            source,
            text,
            lexicon,
            suite,
            tokens,
            labels,
            entries,
            marks,
            vocabulary,
            index,
            origins,
        }
    }

    pub(crate) fn slice(&self, range: &Bytes) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    pub(crate) fn tokens_in(&self, range: &Bytes) -> &[Token] {
        let index = |offset| self.tokens.partition_point(|token| token.range.start < offset);
        &self.tokens[index(range.start)..index(range.end.max(range.start))]
    }

    /// The texts of its tokens and labels in `range`.
    pub(crate) fn words(&self, range: &Bytes) -> Vec<&str> {
        let index = |offset| self.labels.partition_point(|it| it.start < offset);
        let mut words = Vec::from_iter(&self.labels[index(range.start)..index(range.end)]);
        words.extend(self.tokens_in(range).iter().map(|it| &it.range));
        words.sort_by_key(|it| it.start);
        words.into_iter().map(|it| self.slice(it)).collect()
    }

    /// Those that start in `range`.
    pub(crate) fn marks(&self, mark: Mark, range: &Bytes) -> &[Bytes] {
        let all = self.marks.get(&mark).map_or(&[][..], Vec::as_slice);
        let index = |offset| all.partition_point(|it| it.start < offset);
        &all[index(range.start)..index(range.end.max(range.start))]
    }

    /// Whether such a mark starts at an offset.
    pub(crate) fn is_marked(&self, mark: Mark, offset: usize) -> bool {
        !self.marks(mark, &(offset..offset + 1)).is_empty()
    }

    /// The texts of the marks of these kinds in `range`.
    pub(crate) fn marked(&self, marks: &[Mark], range: &Bytes) -> HashSet<&str> {
        marks.iter().flat_map(|it| self.marks(*it, range)).map(|it| self.slice(it)).collect()
    }

    /// The names and numbers that tell some code from other code.
    pub(crate) fn names<'t>(&self, tokens: impl IntoIterator<Item = &'t Token>) -> HashSet<&str> {
        let words = tokens.into_iter().map(|it| self.slice(&it.range));
        words.filter(|it| it.chars().all(is_in_word) && !among(it, self.lexicon.common)).collect()
    }

    /// As [`places`] gives them, without a search.
    pub(crate) fn places(&self, name: &str) -> Vec<usize> {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for word in self.text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty()) {
                let at = word.as_ptr().addr() - self.text.as_ptr().addr();
                index.entry(digest(word)).or_default().push(at);
            }
            index
        });
        let Some(first) = name.split(|it| !is_in_word(it)).next().filter(|it| !it.is_empty())
        else {
            return places(&self.text, name).collect();
        };
        let is_whole = |at: &usize| {
            self.text[*at..].strip_prefix(name).is_some_and(|it| !it.starts_with(is_in_word))
        };
        index.get(&digest(first)).into_iter().flatten().copied().filter(is_whole).collect()
    }

    pub(crate) fn has_token(&self, word: &str) -> bool {
        let all = || self.tokens.iter().map(|it| it.word).collect();
        self.vocabulary.get_or_init(all).contains(&digest(word))
    }
}

impl Token {
    /// Equal for tokens that read the same, and for all renamed variables.
    pub(crate) fn key(&self) -> u64 {
        if self.is_renamed.get().is_some() { 0 } else { self.word }
    }
}
