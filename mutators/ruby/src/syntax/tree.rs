//! Prism's tree, laid out flat in source order, with a way up from each node.
//!
//! Nodes that only group others are left out: the statements of a body or of an `else`, and the
//! arguments of a call, are children of the construct that has them.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{iter, mem};

use mutate_external::protocol::OwnMethods;
use ruby_prism::{Location, Node, ParseResult, Visit};

use super::dialect::Dialect;

/// Each term of `a + b + c` is a level, as is each call of a chain.
pub(super) const MOST_DEPTH: usize = 4000;

pub(super) struct Tree<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) dialect: Dialect,
    pub(super) own: &'a OwnMethods,
    entries: Vec<Entry<'a>>,
    /// In order of position.
    pub(super) comments: Vec<Range<usize>>,
    /// In order of where they open.
    heredocs: Vec<Heredoc>,
}

pub(super) struct Heredoc {
    pub(super) opener: usize,
    /// Whole lines, with the terminator's.
    pub(super) body: Range<usize>,
}

struct Entry<'a> {
    node: Node<'a>,
    range: Range<usize>,
    parent: Option<usize>,
    /// The index after its last descendant.
    after: usize,
    place: Option<Place>,
    scope: usize,
    statement: usize,
}

/// Where a statement stands in its body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) first: bool,
    /// Its value is the body's.
    pub(super) last: bool,
}

/// The offset of a node past [`MOST_DEPTH`].
pub(super) struct TooDeep(pub(super) usize);

impl<'a> Tree<'a> {
    pub(super) fn new(
        parsed: &'a ParseResult<'a>,
        dialect: Dialect,
        own: &'a OwnMethods,
    ) -> Result<Self, TooDeep> {
        let mut builder = Builder::default();
        // A visitor has no way to stop but to unwind.
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| builder.visit(&parsed.node()))) {
            return Err(*payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        let comments = parsed.comments().map(|comment| range(&comment.location()));
        let mut comments: Vec<_> = comments.collect();
        comments.sort_by_key(|comment| comment.start);
        let mut heredocs: Vec<_> =
            builder.entries.iter().filter_map(|e| heredoc(parsed.source(), &e.node)).collect();
        heredocs.sort_by_key(|heredoc| heredoc.opener);
        Ok(Self {
            bytes: parsed.source(),
            dialect,
            own,
            entries: builder.entries,
            comments,
            heredocs,
        })
    }

    pub(super) fn root(&'a self) -> Expr<'a> {
        Expr { tree: self, index: 0 }
    }

    pub(super) fn heredocs_opened_in(&self, range: &Range<usize>) -> &[Heredoc] {
        let index = |offset| self.heredocs.partition_point(|heredoc| heredoc.opener < offset);
        &self.heredocs[index(range.start)..index(range.end)]
    }

    /// Whether `range` holds the body of a heredoc that opens before it.
    pub(super) fn holds_stray_body(&self, range: &Range<usize>) -> bool {
        let earlier = self.heredocs_opened_in(&(0..range.start));
        earlier.last().is_some_and(|heredoc| {
            range.start < heredoc.body.start && heredoc.body.start < range.end
        })
    }

    pub(super) fn comment_at(&self, offset: usize) -> Option<&Range<usize>> {
        let found = self.comments.binary_search_by_key(&offset, |comment| comment.start);
        found.ok().map(|index| &self.comments[index])
    }
}

pub(super) fn range(location: &Location<'_>) -> Range<usize> {
    location.start() as usize..location.end() as usize
}

fn heredoc(bytes: &[u8], node: &Node<'_>) -> Option<Heredoc> {
    let first_part = |parts: ruby_prism::NodeList<'_>| parts.first().map(|p| p.location().start());
    let (content, closing) = if let Some(string) = node.as_string_node() {
        (Some(string.content_loc().start()), string.closing_loc()?)
    } else if let Some(string) = node.as_interpolated_string_node() {
        (first_part(string.parts()), string.closing_loc()?)
    } else if let Some(command) = node.as_x_string_node() {
        (Some(command.content_loc().start()), command.closing_loc())
    } else {
        let command = node.as_interpolated_x_string_node()?;
        (first_part(command.parts()), command.closing_loc())
    };
    let opener = Some(range(&node.location())).filter(|at| at.end <= closing.start() as usize)?;
    // The first part of a `<<~` heredoc may start after its indentation.
    let above = &bytes[..content.unwrap_or(closing.start()) as usize];
    let start = above.iter().rposition(|byte| *byte == b'\n')? + 1;
    Some(Heredoc { opener: opener.start, body: start..closing.end() as usize })
}

/// One node of a [`Tree`].
#[derive(Clone, Copy)]
pub(super) struct Expr<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) index: usize,
}

impl<'a> Expr<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub(super) fn node(self) -> &'a Node<'a> {
        &self.entry().node
    }

    /// For a heredoc, its opener alone.
    pub(super) fn range(self) -> Range<usize> {
        self.entry().range.clone()
    }

    pub(super) fn text(self) -> &'a [u8] {
        &self.tree.bytes[self.range()]
    }

    /// The root is its own parent.
    pub(super) fn parent(self) -> Self {
        self.at(self.entry().parent.unwrap_or(0))
    }

    /// Itself, then each node around it.
    pub(super) fn ancestry(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |expr| Some(expr.at(expr.entry().parent?)))
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.entry().after).then(|| self.at(index));
        iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    /// Itself, then each node inside it.
    pub(super) fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after).map(move |index| self.at(index))
    }

    pub(super) fn is(self, node: &Node<'_>) -> bool {
        self.range() == range(&node.location())
            && mem::discriminant(self.node()) == mem::discriminant(node)
    }

    pub(super) fn child(self, node: &Node<'_>) -> Option<Self> {
        self.children().find(|child| child.is(node))
    }

    /// None unless it is a statement.
    pub(super) fn place(self) -> Option<Place> {
        self.entry().place
    }

    /// The nearest block, method, class or file around it.
    pub(super) fn scope(self) -> Self {
        self.at(self.entry().scope)
    }

    /// Each scope around it, from the nearest, without the file.
    pub(super) fn scopes(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self.scope()), |s| Some(s.scope())).take_while(|s| s.index != 0)
    }

    /// The innermost statement that holds it, looking through brackets and interpolation.
    pub(super) fn statement(self) -> Self {
        self.at(self.entry().statement)
    }
}

#[derive(Default)]
struct Builder<'a> {
    entries: Vec<Entry<'a>>,
    /// For each node being visited, the entry that its children belong to.
    open: Vec<usize>,
    next_place: Option<Place>,
}

impl<'a> Builder<'a> {
    fn enter(&mut self, node: Node<'a>) {
        let (index, parent) = (self.entries.len(), self.open.last().copied());
        if matches!(node, Node::StatementsNode { .. } | Node::ElseNode { .. }) {
            return self.open.push(parent.unwrap_or(0));
        }
        let range = range(&node.location());
        if self.open.len() > MOST_DEPTH {
            resume_unwind(Box::new(TooDeep(range.start)));
        }
        let place = self.next_place.take();
        let (scope, statement) = parent.map_or((0, 0), |parent| {
            let above = &self.entries[parent];
            let inline = matches!(
                above.node,
                Node::ParenthesesNode { .. } | Node::EmbeddedStatementsNode { .. }
            );
            let scope = if opens_scope(&above.node) { parent } else { above.scope };
            (scope, if place.is_some() && !inline { index } else { above.statement })
        });
        self.entries.push(Entry { node, range, parent, after: index, place, scope, statement });
        self.open.push(index);
    }

    fn leave(&mut self) {
        let index = self.open.pop().expect("each node that is left was entered");
        self.entries[index].after = self.entries.len();
    }

    fn body(&mut self, body: &ruby_prism::StatementsNode<'a>, gives_value: bool) {
        let statements = body.body();
        for (index, statement) in statements.iter().enumerate() {
            let last = gives_value && index + 1 == statements.len();
            self.next_place = Some(Place { first: index == 0, last });
            self.visit(&statement);
        }
    }
}

fn opens_scope(node: &Node<'_>) -> bool {
    matches!(
        node,
        Node::BlockNode { .. }
            | Node::LambdaNode { .. }
            | Node::DefNode { .. }
            | Node::ClassNode { .. }
            | Node::ModuleNode { .. }
            | Node::SingletonClassNode { .. }
    )
}

impl<'a> Visit<'a> for Builder<'a> {
    fn visit_branch_node_enter(&mut self, node: Node<'a>) {
        self.enter(node);
    }

    fn visit_branch_node_leave(&mut self) {
        self.leave();
    }

    fn visit_leaf_node_enter(&mut self, node: Node<'a>) {
        self.enter(node);
    }

    fn visit_leaf_node_leave(&mut self) {
        self.leave();
    }

    fn visit_statements_node(&mut self, node: &ruby_prism::StatementsNode<'a>) {
        self.body(node, true);
    }

    fn visit_ensure_node(&mut self, node: &ruby_prism::EnsureNode<'a>) {
        node.statements().inspect(|body| self.body(body, false));
    }

    // Prism announces no child whose type is fixed, and these two declare locals.

    fn visit_forwarding_super_node(&mut self, node: &ruby_prism::ForwardingSuperNode<'a>) {
        node.block().inspect(|block| self.visit(&block.as_node()));
    }

    fn visit_capture_pattern_node(&mut self, node: &ruby_prism::CapturePatternNode<'a>) {
        self.visit(&node.value());
        self.visit(&node.target().as_node());
    }
}
