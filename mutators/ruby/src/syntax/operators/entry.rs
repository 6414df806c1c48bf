//! One entry dropped: a keyword argument, a key of a query or of a hash that is handed on, and a
//! class of a `rescue`.

use std::iter;

use super::argument::definition;
use super::declaration::each_left_out;
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;
use crate::syntax::vocabulary::{LOOKS, WORDING_OPTIONS};

/// Their keywords fill in a message, which raises without them.
const FILLING: &[&str] = &["t", "translate", "l", "format", "sprintf", "%"];
/// Their first key says what to do, and they raise without it.
const LED_BY_A_KEY: &[&str] = &["render", "redirect_back"];
/// Each key narrows what they find, or is written.
const KEYED: &[&str] = &[
    "where",
    "not",
    "find_by",
    "exists",
    "update",
    "update_all",
    "update_columns",
    "find_or_create_by",
];
pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    if is!(expr, BeginNode) {
        return rescued(expr);
    }
    if !is!(expr, KeywordHashNode | HashNode) {
        return Vec::new();
    }
    let call = expr.argument_of();
    let is_handed_on = match call {
        Some(call) => !call.is_declaration() && !FILLING.contains(&call.method()),
        None => expr
            .ancestry()
            .find(|it| !is!(it.parent(), AssocNode | HashNode))
            .is_some_and(|it| matches!(it.fate(), Fate::Returned | Fate::Yielded)),
    };
    if !is_handed_on {
        return Vec::new();
    }
    let before = call.filter(|_| is!(expr, KeywordHashNode)).into_iter().flat_map(Expr::arguments);
    let members: Vec<_> =
        before.take_while(|it| it.index != expr.index).chain(expr.children()).collect();
    let is_keyed =
        call.is_some_and(|call| KEYED.contains(&call.method().trim_end_matches(['!', '?'])));
    let is_needed = |entry: Expr<'_>| {
        let Some(call) = call.filter(|_| is!(expr, KeywordHashNode)) else {
            return members.len() == 1;
        };
        let leads = entry.index == members[0].index;
        leads && (members.len() == 1 || LED_BY_A_KEY.contains(&call.method()))
            || is_required(call, entry.option())
    };
    each_left_out(&members, |it| {
        it.parent().index == expr.index
            && (is_keyed && is!(it, AssocNode) || is_worth_dropping(it))
            && !is_needed(it)
    })
}

/// A flag or a number has a mutant that asks for the same test, and `nil` is mostly the default.
fn is_worth_dropping(entry: Expr<'_>) -> bool {
    let is_plain = entry.children().last().is_some_and(|it| {
        is!(it, TrueNode | FalseNode | NilNode | IntegerNode | FloatNode) || it.is_text()
    });
    let is_looks = entry.tree.dialect.is_template() && LOOKS.contains(&entry.option());
    is!(entry, AssocNode) && !is_plain && !is_looks && !WORDING_OPTIONS.contains(&entry.option())
}

fn is_required(call: Expr<'_>, keyword: &str) -> bool {
    let names = |it: Expr<'_>| {
        it.node()
            .as_required_keyword_parameter_node()
            .is_some_and(|it| it.name().as_slice() == keyword.as_bytes())
    };
    definition(call).is_some_and(|def| def.subtree().any(names))
}

fn rescued(begin: Expr<'_>) -> Vec<Change<'_>> {
    let first = begin.node().as_begin_node().and_then(|it| it.rescue_clause());
    let clauses = iter::successors(first, |clause| clause.subsequent());
    let changes = clauses.flat_map(|clause| {
        let classes: Vec<_> =
            clause.exceptions().iter().filter_map(|it| begin.child(&it)).collect();
        match classes[..] {
            [only] if is!(only, SplatNode) => Vec::new(),
            [only] => vec![only.replaced("Class.new(Exception)")],
            _ => each_left_out(&classes, |it| !is!(it, SplatNode)),
        }
    });
    changes.collect()
}
