//! Cuts a project's files into the pieces that a test can use, for the memory of what tests use.

use std::collections::HashMap;
use std::ops::Range;

use mutate_core::{PartKind, Source, fingerprint, words};
use mutate_external::protocol::OwnMethods;
use mutate_memory::{Kind, Piece};

use super::dialect::Dialect;
use super::outline::{defined_name, is_access, test_item};
use super::parse::{Parser, end_of_code, on_deep_stack};
use super::shapes::is;
use super::tree::{Expr, Tree};
use super::{names, skips, tokens};

/// None if the file does not parse.
pub(crate) fn of(source: &Source, holds_tests: bool) -> Option<Vec<Piece>> {
    on_deep_stack(|| {
        let (parser, own) = (Parser::accepting(source).ok()?, OwnMethods::default());
        let parsed = parser.parse(source.bytes());
        let tree = Tree::new(&parsed, Dialect::Plain, &own).ok()?;
        let end = end_of_code(&parsed);
        // The magic comment and the data at the end can change what any piece does.
        let freezes =
            |it: &Range<usize>| tree.bytes[it.clone()].ends_with(b"frozen_string_literal: true");
        let seed = fingerprint(&[&[tree.comments.iter().any(freezes).into()], &tree.bytes[end..]]);
        let (tokens, pieces, namesakes) = (tokens::of(&tree, end), Vec::new(), HashMap::new());
        let mut cutter = Cutter { source, holds_tests, tokens, pieces, namesakes };
        cutter.body(tree.root(), seed, &[]);
        Some(cutter.pieces)
    })
}

struct Cutter<'a> {
    source: &'a Source,
    holds_tests: bool,
    tokens: Vec<Range<usize>>,
    pieces: Vec<Piece>,
    namesakes: HashMap<String, u32>,
}

impl<'a> Cutter<'a> {
    /// `seed` stands for the code around it, and `groups` name the groups of tests that it is in.
    fn body(&mut self, holder: Expr<'_>, mut seed: u64, groups: &[String]) {
        let mut last_declaration = 0;
        for statement in holder.children().filter(|it| it.place().is_some()) {
            let item = test_item(statement).filter(|_| self.holds_tests);
            let def = statement.subtree().take(2).find(|it| is!(it, DefNode));
            let block = statement.children().find(|it| is!(it, BlockNode));
            if is!(statement, ClassNode | ModuleNode | SingletonClassNode) {
                self.class(statement, seed, groups);
            } else if let Some(block) = block.filter(|_| item == Some(PartKind::Container)) {
                let head = statement.range().start..block.range().start;
                let seed = self.piece(Kind::Block, &[head], seed).digest;
                self.body(block, seed, &[groups, &[format!("group{seed:x}")]].concat());
            } else if item == Some(PartKind::Test) {
                let test = self.running(Kind::Block, statement, seed, groups);
                self.pieces.push(test);
            } else if let Some(def) = def {
                self.function(statement, def, seed, groups);
            } else if is_access(statement) || statement.text() == b"public" {
                seed = fingerprint(&[&seed.to_le_bytes(), statement.text()]);
            } else if !(self.holds_tests && skips::LOADING.contains(&statement.method())) {
                // Callbacks and validations run in the order of their declarations.
                let is_ordered = !is!(statement, ConstantWriteNode) && !self.holds_tests;
                let order = if is_ordered { last_declaration } else { 0 };
                let digest = self.declaration(statement, seed ^ order, groups);
                last_declaration = if is_ordered { digest } else { last_declaration };
            }
        }
    }

    /// Only a class with a parent says something of its own. Any other may be just a namespace.
    fn class(&mut self, class: Expr<'_>, seed: u64, groups: &[String]) {
        if let Some(parent) = class.superclass() {
            let range = class.range().start..parent.range().end;
            let mut head = self.piece(Kind::Declaration, &[range], seed);
            head.owner = names::of(parent);
            let head = head.mentioning(self.texts(&[parent.range()]));
            self.pieces.push(head.defining(self.holds_tests.then(|| self.source.path.to_string())));
        }
        self.body(class, seed, groups);
    }

    /// `statement` is `def`, or a call such as `private` around it.
    fn function(&mut self, statement: Expr<'_>, def: Expr<'_>, seed: u64, groups: &[String]) {
        let is_test = self.holds_tests && def.method().starts_with("test");
        let mut piece = self.running(
            if is_test { Kind::Block } else { Kind::Function },
            statement,
            seed,
            groups,
        );
        if !is_test {
            piece.owner = names::of(def);
            let name = format!("{:?} {groups:?} {}", piece.owner, names::own(def));
            let count = self.namesakes.entry(name.clone()).and_modify(|it| *it += 1).or_default();
            piece.key = fingerprint(&[name.as_bytes(), &count.to_le_bytes()]);
            piece.defines.push(def.method().to_owned());
        }
        self.pieces.push(piece);
    }

    /// A statement that runs as its file is loaded, and the blocks in it, which may run later.
    fn declaration(&mut self, statement: Expr<'_>, seed: u64, groups: &[String]) -> u64 {
        let constant = defined_name(statement).map(|it| self.texts(&[it]).concat());
        let changes_another = statement.receiver().is_some_and(|it| !it.constant().is_empty());
        let (defines, owner) = match (constant, groups.last(), names::of(statement)) {
            (Some(constant), ..) => (vec![constant], None),
            _ if changes_another => (Vec::new(), None),
            (_, Some(group), _) => (vec![group.clone()], None),
            (_, _, owner) => {
                let file =
                    owner.iter().filter(|_| self.holds_tests).map(|_| self.source.path.to_string());
                (file.collect(), owner)
            }
        };
        let kind =
            if defines.is_empty() && owner.is_none() { Kind::Script } else { Kind::Declaration };
        let blocks = statement.subtree().filter(|it| is!(it, BlockNode | LambdaNode | DefNode));
        let blocks = Vec::from_iter(blocks.map(Expr::range));
        let ranges = extent(statement);
        let runs_now = |token: &&Range<usize>| {
            kind == Kind::Script || !blocks.iter().any(|it| it.contains(&token.start))
        };
        // A class that a string names, as in `class_name: "User"`, is not looked at yet.
        let is_class_name =
            |text: &String| text.starts_with(['"', '\'']) && words(text).all(is_camel_case);
        let texts = self.tokens_in(&ranges).filter(runs_now).map(|it| self.text(it));
        let whole =
            self.piece(kind, &ranges, seed).mentioning(texts.filter(|it| !is_class_name(it)));
        let later =
            (!blocks.is_empty()).then(|| self.running(Kind::Block, statement, !seed, groups));
        for mut piece in [whole].into_iter().chain(later) {
            (piece.defines, piece.owner) = (defines.clone(), owner.clone());
            self.pieces.push(piece);
        }
        fingerprint(&[statement.text()])
    }

    /// A piece that a test can run. Whoever does has used its class and its groups too.
    fn running(&self, kind: Kind, statement: Expr<'_>, seed: u64, groups: &[String]) -> Piece {
        let (ranges, owner) = (extent(statement), names::of(statement).unwrap_or_default());
        let piece = self.piece(kind, &ranges, seed).mentioning(self.texts(&ranges));
        piece.mentioning(groups).mentioning(owner.rsplit("::").next())
    }

    fn piece(&self, kind: Kind, ranges: &[Range<usize>], seed: u64) -> Piece {
        let tokens = self.tokens_in(ranges).map(|it| &self.source.bytes()[it.clone()]);
        let end = ranges.iter().map(|it| it.end).max().unwrap_or_default();
        Piece::new(
            kind,
            self.source.lines_of(&(ranges[0].start..end)),
            seed,
            &Vec::from_iter(tokens),
        )
    }

    fn tokens_in<'s>(
        &'s self,
        ranges: &'s [Range<usize>],
    ) -> impl Iterator<Item = &'s Range<usize>> {
        let place = |offset| self.tokens.partition_point(|token| token.start < offset);
        ranges.iter().flat_map(move |it| &self.tokens[place(it.start)..place(it.end)])
    }

    fn text(&self, range: &Range<usize>) -> String {
        String::from_utf8_lossy(&self.source.bytes()[range.clone()]).into_owned()
    }

    fn texts(&self, ranges: &[Range<usize>]) -> Vec<String> {
        self.tokens_in(ranges).map(|it| self.text(it)).collect()
    }
}

/// A statement's own bytes, and the text of the heredocs that follow it.
fn extent(statement: Expr<'_>) -> Vec<Range<usize>> {
    let own = statement.range();
    let bodies = statement.tree.heredocs_opened_in(&own).iter().map(|it| it.body.clone());
    [own.clone()].into_iter().chain(bodies.filter(|it| it.start >= own.end)).collect()
}

fn is_camel_case(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
