//! A file as tokens and nested parts: all that comparing two versions needs of a language.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::Source;

/// An item, a statement or a clause. Parts nest or lie apart.
#[derive(Clone, Debug)]
pub struct Part {
    pub range: Range<usize>,
    pub kind: PartKind,
    /// The function or item that it belongs to, as a reader would name it, and as an id would.
    pub function: Option<String>,
    pub item: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// A function, a class or the like, known by [`Part::item`] wherever it moves.
    Item,
    /// A statement that checks something or has an effect.
    Step,
    /// A step that runs the parts inside it under one condition.
    Guard,
    /// A statement that stands in for no other, such as logging.
    Needless,
    Other,
}

/// What a parser knows of a file. All are ranges of its bytes.
#[derive(Default)]
pub struct Sketch {
    /// In order, without comments and white space.
    pub tokens: Vec<Range<usize>>,
    pub parts: Vec<Part>,
    /// Checks that a statement can do without, such as the `&& b` of `a && b`.
    pub options: Vec<Range<usize>>,
    /// The names of local variables, where they are declared and where they are read.
    pub bindings: Vec<Range<usize>>,
    pub reads: Vec<Range<usize>>,
    /// By where a token starts: what the parser took it for, where its text does not say all.
    pub senses: HashMap<usize, u64>,
    /// Where a variable's name is also that of a field or a keyword, so that it cannot be renamed.
    pub puns: HashSet<usize>,
}

pub struct Outline<'a> {
    pub(crate) source: &'a Source,
    /// Without the marks that only part a list.
    pub(crate) tokens: Vec<Range<usize>>,
    /// With them.
    pub(crate) all_tokens: Vec<Range<usize>>,
    pub(crate) senses: HashMap<usize, u64>,
    pub(crate) puns: HashSet<usize>,
    /// The whole file comes first.
    pub(crate) parts: Vec<Part>,
    pub(crate) options: Vec<Range<usize>>,
    pub(crate) bindings: Vec<Range<usize>>,
    pub(crate) reads: Vec<Range<usize>>,
    pub(crate) children: Vec<Vec<usize>>,
}

/// What a part is made of, by its place among the outline's tokens or parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Token(usize),
    Part(usize),
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a Source, sketch: Sketch) -> Self {
        let Sketch { mut tokens, mut parts, options, bindings, reads, senses, puns } = sketch;
        let all_tokens = tokens.clone();
        tokens.retain(|token| !matches!(&source.bytes()[token.clone()], b"," | b";"));
        parts.sort_by_key(|part| (part.range.start, Reverse(part.range.end)));
        let file = Part {
            range: 0..source.bytes().len(),
            kind: PartKind::Item,
            function: None,
            item: String::new(),
        };
        parts.insert(0, file);
        let (mut children, mut around) = (vec![Vec::new(); parts.len()], vec![0]);
        for (index, part) in parts.iter().enumerate().skip(1) {
            while around.pop_if(|outer| parts[*outer].range.end < part.range.end).is_some() {}
            children[around.last().copied().unwrap_or(0)].push(index);
            around.push(index);
        }
        Self { source, tokens, all_tokens, senses, puns, parts, options, bindings, reads, children }
    }

    pub(crate) fn tokens_in(&self, range: &Range<usize>) -> Range<usize> {
        let index = |offset| self.tokens.partition_point(|token| token.start < offset);
        index(range.start)..index(range.end)
    }

    pub(crate) fn words(
        &self,
        range: &Range<usize>,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a, '_> {
        self.tokens[self.tokens_in(range)].iter().map(|token| &self.source.bytes()[token.clone()])
    }

    /// Those of `names` that stand in some of `pieces`.
    pub(crate) fn names_in(
        &self,
        names: &[Range<usize>],
        pieces: &[Range<usize>],
    ) -> HashSet<&'a [u8]> {
        let inside = names.iter().filter(|name| pieces.iter().any(|it| it.contains(&name.start)));
        inside.map(|name| &self.source.bytes()[name.clone()]).collect()
    }

    /// The variables that the item around `offset` has declared by then.
    pub(crate) fn variables_at(&self, offset: usize) -> HashSet<&'a [u8]> {
        let is_around = |it: &&Part| it.kind == PartKind::Item && it.range.contains(&offset);
        let start = self.parts.iter().rfind(is_around).map_or(0, |item| item.range.start);
        self.names_in(&self.bindings, std::slice::from_ref(&(start..offset)))
    }

    /// The variables that `pieces` read, and do not declare.
    pub(crate) fn free_variables(&self, pieces: &[Range<usize>]) -> HashSet<&'a [u8]> {
        &self.names_in(&self.reads, pieces) - &self.names_in(&self.bindings, pieces)
    }

    /// The parts directly inside a part, and the tokens between them.
    pub(crate) fn elements(&self, part: usize) -> Vec<Element> {
        let (mut elements, Range { mut start, end }) = (Vec::new(), self.parts[part].range.clone());
        for child in &self.children[part] {
            let range = &self.parts[*child].range;
            elements.extend(self.tokens_in(&(start..range.start)).map(Element::Token));
            elements.push(Element::Part(*child));
            start = range.end;
        }
        elements.extend(self.tokens_in(&(start..end)).map(Element::Token));
        elements
    }

    pub(crate) fn range(&self, element: Element) -> &Range<usize> {
        match element {
            Element::Token(index) => &self.tokens[index],
            Element::Part(index) => &self.parts[index].range,
        }
    }

    pub(crate) fn kind(&self, element: Element) -> Option<PartKind> {
        if let Element::Part(index) = element { Some(self.parts[index].kind) } else { None }
    }

    /// Equal for elements that read the same, and for items of one name.
    pub(crate) fn key(&self, element: Element) -> u64 {
        let mut hasher = DefaultHasher::new();
        match element {
            Element::Part(index) if self.parts[index].kind == PartKind::Item => {
                self.parts[index].item.hash(&mut hasher);
            }
            _ => self.words(self.range(element)).for_each(|word| word.hash(&mut hasher)),
        }
        hasher.finish()
    }

    /// How often each name and literal stands in a part.
    pub(crate) fn vocabulary(&self, part: usize) -> HashMap<&'a [u8], usize> {
        let mut counts = HashMap::new();
        let words = self.words(&self.parts[part].range);
        for word in words.filter(|word| word.len() > 1 || !word[0].is_ascii_punctuation()) {
            *counts.entry(word).or_default() += 1;
        }
        counts
    }
}
