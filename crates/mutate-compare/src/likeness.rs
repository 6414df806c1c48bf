//! Knows a piece of code again wherever it went, in any layout, spelling and naming.

use std::collections::HashSet;

use camino::Utf8Path;
use mutate_core::Mark;

use crate::file::{Bytes, Node, Token, digest, mix};
use crate::{Side, View};

/// Fewer tokens than this say little without their neighbours.
const LEAST_TOKENS: usize = 3;

/// What a piece of code takes its meaning from.
#[derive(Clone, Copy)]
pub enum Surroundings<'a> {
    /// This expression around it.
    Expression(&'a Bytes),
    /// This condition, and the word before it, such as `if` or `unless`.
    Condition(&'a Bytes),
    /// The start of its statement, like an entry of a list, which means the same beside any other.
    Statement,
}

/// The innermost statement around some bytes of the head.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Statement {
    start: usize,
    /// It reads as one that the change took away, and stands in a new function or in markup.
    pub is_carried_over: bool,
}

impl View<'_> {
    /// A digest that is equal for code that reads the same in the same surroundings, on either side.
    pub fn likeness(
        self,
        side: Side,
        path: &Utf8Path,
        code: &Bytes,
        around: Surroundings<'_>,
    ) -> Option<u64> {
        let whole = match around {
            Surroundings::Expression(it) | Surroundings::Condition(it) => {
                it.start.min(code.start)..it.end.max(code.end)
            }
            Surroundings::Statement => code.clone(),
        };
        let innermost = self.root(side, path)?.around(whole.start);
        let part = innermost.ancestry().find(|it| whole.end <= it.range.end)?;
        let tokens = part.tokens();
        let places = |range: &Bytes| {
            let first = tokens.partition_point(|it| it.range.end <= range.start);
            first..tokens.partition_point(|it| it.range.start < range.end).max(first)
        };
        let meanings =
            |tokens| Vec::from_iter(<[Token]>::iter(tokens).filter_map(|it| part.meaning(it)));
        let (code, whole) = (places(code), places(&whole));
        let own = [whole.start..code.start, code.clone(), code.end..whole.end]
            .map(|it| meanings(&tokens[it.start.min(it.end)..it.end]));
        let before = tokens[..whole.start].iter().filter_map(|it| part.meaning(it));
        let after = tokens[whole.end..].iter().filter_map(|it| part.meaning(it));
        let beside = match around {
            Surroundings::Statement => mix(before.take(LEAST_TOKENS)),
            _ if own.iter().map(Vec::len).sum::<usize>() < LEAST_TOKENS => {
                mix(before.rev().take(2).chain(after.take(1)))
            }
            Surroundings::Condition(_) => mix(before.rev().take(1)),
            Surroundings::Expression(_) => 0,
        };
        Some(mix(own.into_iter().map(mix).chain([beside])))
    }

    pub fn statement_at(self, path: &Utf8Path, offset: usize) -> Option<Statement> {
        let is = self.root(Side::Head, path)?.around(offset);
        let has_left = || {
            let all =
                || self.edited(Side::Base).flat_map(Node::subtree).filter(|it| it.is_single());
            let departed = self
                .matching
                .departed
                .get_or_init(|| HashSet::from_iter(all().map(Node::own_meaning)));
            departed.contains(&is.own_meaning())
        };
        // What ended a function would now end only its helper.
        let is_carried_over = (is.file.lexicon.is_markup
            || is.nearest_item().is_single() && !is.has(Mark::Stop))
            && (is.partner().is_some_and(Node::is_unedited) || has_left());
        Some(Statement { start: is.range.start, is_carried_over })
    }
}

impl Node<'_> {
    /// Of a token in its file, under the names that the head has.
    fn meaning(self, token: &Token) -> Option<u64> {
        let renamed = self
            .view
            .new_name(self.file.slice(&token.range))
            .filter(|_| self.id.side == Side::Base);
        token.is_renamed.get().map(|()| token.key()).or(renamed.map(digest)).or(token.meaning)
    }

    fn own_meaning(self) -> u64 {
        mix(self.own_tokens().into_iter().filter_map(|it| self.meaning(it)))
    }
}
