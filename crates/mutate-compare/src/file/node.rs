//! One part of a file, with the ways to its neighbours, its tokens and its partner.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::ops::Deref;

use mutate_core::{Mark, Part, PartKind};

use super::{Bytes, Entry, File, Id, Token, digest, mix};
use crate::View;

/// One part of one side.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(crate) view: View<'a>,
    pub(crate) file: &'a File,
    pub(crate) id: Id,
}

/// What a part is made of.
#[derive(Clone, Copy)]
pub(crate) enum Element<'a> {
    Token(&'a Token),
    Part(Node<'a>),
}

impl<'a> Element<'a> {
    pub(crate) fn part(self) -> Option<Node<'a>> {
        if let Self::Part(node) = self { Some(node) } else { None }
    }

    pub(crate) fn range(self) -> &'a Bytes {
        match self {
            Self::Token(token) => &token.range,
            Self::Part(node) => &node.entry().part.range,
        }
    }

    /// Equal for elements that read the same, and for items of one name.
    pub(crate) fn key(self) -> u64 {
        match self {
            Self::Token(token) => token.key(),
            Self::Part(node) if node.is_item() => digest(&node.item),
            Self::Part(node) => node.key(),
        }
    }
}

impl Deref for Node<'_> {
    type Target = Part;

    fn deref(&self) -> &Part {
        &self.entry().part
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.file.entries[self.id.index]
    }

    fn at(self, index: usize) -> Self {
        Self { id: Id { index, ..self.id }, ..self }
    }

    pub(crate) fn root(self) -> Self {
        self.at(0)
    }

    pub(crate) fn is_root(self) -> bool {
        self.id.index == 0
    }

    /// The root is its own parent.
    pub(crate) fn parent(self) -> Self {
        self.at(self.entry().parent)
    }

    /// Itself, then each part around it.
    pub(crate) fn ancestry(self) -> impl Iterator<Item = Self> + Clone {
        iter::successors(Some(self), |it| (!it.is_root()).then(|| it.parent()))
    }

    /// The statements around it, from the nearest.
    pub(crate) fn surroundings(self) -> impl Iterator<Item = Self> {
        self.ancestry().skip(1).take_while(|it| !it.is_item())
    }

    /// The nearest item around it.
    pub(crate) fn owner(self) -> Self {
        self.parent().ancestry().find(|it| it.is_item()).unwrap_or(self)
    }

    /// Itself if it is an item, and else its owner.
    pub(crate) fn nearest_item(self) -> Self {
        if self.is_item() { self } else { self.owner() }
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.entry().children.iter().map(move |index| self.at(*index))
    }

    /// Itself, then each part inside it.
    pub(crate) fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id.index..self.entry().after).map(move |index| self.at(index))
    }

    /// The parts inside it, as far as the outermost items and no further.
    pub(crate) fn members(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.entry().after).then(|| self.at(index));
        iter::successors(within(self.id.index + 1), move |it| {
            within(if it.is_item() { it.entry().after } else { it.id.index + 1 })
        })
    }

    pub(crate) fn statements(self) -> impl Iterator<Item = Self> {
        self.members().filter(|it| !it.is_item())
    }

    /// The innermost part of its file that holds an offset.
    pub(crate) fn around(self, offset: usize) -> Self {
        let next = self.file.entries.partition_point(|it| it.part.range.start <= offset);
        self.at(next - 1).ancestry().find(|it| offset < it.range.end).unwrap_or(self.root())
    }

    pub(crate) fn is_item(self) -> bool {
        self.is_test() || matches!(self.kind, PartKind::Container | PartKind::Function)
    }

    pub(crate) fn is_test(self) -> bool {
        matches!(self.kind, PartKind::Test | PartKind::Example)
    }

    pub(crate) fn holds_tests(self) -> bool {
        self.subtree().any(Self::is_test)
    }

    pub(crate) fn defines(self, name: &str) -> bool {
        self.subtree().any(|it| it.kind == PartKind::Function && it.name == name)
    }

    /// The same part on the other side.
    pub(crate) fn partner(self) -> Option<Self> {
        self.view.node(*self.entry().partner.get()?)
    }

    pub(crate) fn is_single(self) -> bool {
        self.entry().partner.get().is_none()
    }

    /// False if either has a partner already.
    pub(crate) fn pair(self, other: Self) -> bool {
        self.is_single()
            && other.is_single()
            && self.entry().partner.set(other.id).and(other.entry().partner.set(self.id)).is_ok()
    }

    pub(crate) fn tokens(self) -> &'a [Token] {
        self.file.tokens_in(&self.range)
    }

    /// The parts directly inside it, and the tokens between them.
    pub(crate) fn elements(self) -> Vec<Element<'a>> {
        let tokens = |range| self.file.tokens_in(&range).iter().map(Element::Token);
        let (mut elements, mut start) = (Vec::new(), self.range.start);
        for child in self.children() {
            elements.extend(tokens(start..child.range.start).chain([Element::Part(child)]));
            start = child.range.end;
        }
        elements.extend(tokens(start..self.range.end));
        elements
    }

    /// Those outside the parts in it.
    pub(crate) fn own_tokens(self) -> Vec<&'a Token> {
        let token = |it| if let Element::Token(token) = it { Some(token) } else { None };
        self.elements().into_iter().filter_map(token).collect()
    }

    pub(crate) fn key(self) -> u64 {
        mix(self.tokens().iter().map(Token::key))
    }

    pub(crate) fn own_key(self) -> u64 {
        mix(self.own_tokens().into_iter().map(Token::key))
    }

    /// As [`Node::key`], with the names of all variables.
    pub(crate) fn digest(self) -> u64 {
        mix(self.tokens().iter().map(|it| it.word))
    }

    pub(crate) fn has(self, mark: Mark) -> bool {
        !self.file.marks(mark, &self.range).is_empty()
    }

    pub(crate) fn marked(self, marks: &[Mark]) -> HashSet<&'a str> {
        self.file.marked(marks, &self.range)
    }

    /// The marks in it that lie in no item inside it.
    pub(crate) fn own_marks(self, mark: Mark) -> impl Iterator<Item = &'a Bytes> {
        self.file.marks(mark, &self.range).iter().filter(move |it| {
            self.around(it.start).ancestry().take_while(|it| *it != self).all(|it| !it.is_item())
        })
    }

    /// The innermost part around each place where its file's code holds `name`, with the offset.
    pub(crate) fn mentions(self, name: &str) -> Vec<(Self, usize)> {
        let is_code = |at: &usize| {
            let next = self.file.tokens.partition_point(|it| it.range.end <= *at);
            self.file.tokens.get(next).is_some_and(|it| it.range.start <= *at)
                || self.file.is_marked(Mark::Definition, *at)
        };
        self.file.places(name).into_iter().filter(is_code).map(|at| (self.around(at), at)).collect()
    }

    /// How often each name and literal stands in it.
    pub(crate) fn vocabulary(self) -> HashMap<u64, usize> {
        let is_mark = |it: &Token| matches!(self.file.slice(&it.range).as_bytes(), [it] if it.is_ascii_punctuation());
        let mut counts = HashMap::new();
        for token in self.tokens().iter().filter(|it| !is_mark(it)) {
            *counts.entry(token.key()).or_default() += 1;
        }
        counts
    }
}

/// How much two vocabularies have in common, in per cent.
pub(crate) fn shared(one: &HashMap<u64, usize>, other: &HashMap<u64, usize>) -> usize {
    let common = one.iter().map(|(word, n)| other.get(word).map_or(0, |m| *m.min(n)));
    200 * common.sum::<usize>() / one.values().chain(other.values()).sum::<usize>().max(1)
}

/// The part around a mention, unless the name is being defined there.
pub(crate) fn as_use((node, offset): (Node<'_>, usize)) -> Option<Node<'_>> {
    (!node.file.is_marked(Mark::Definition, offset)).then_some(node)
}
