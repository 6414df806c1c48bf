//! The checks that a statement can do without.

use std::ops::Range;

use crate::syntax::operators::{is_refining, is_removable_option};
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;

/// Each of their keys narrows what is found.
const LOOKUPS: &[&str] = &["where", "find_by", "find_by!", "exists?"];

/// The checks that `expr` adds to its statement, each with the mark or the space before it.
pub(super) fn of(expr: Expr<'_>, logic: bool) -> Vec<Range<usize>> {
    let parent = expr.parent();
    let Range { start, end } = expr.range();
    let is_a_constants = is!(parent.with_freeze().parent(), ConstantWriteNode)
        && is!(expr, StringNode | SymbolNode | IntegerNode);
    let is_an_options = parent.argument_of().is_some_and(Expr::is_declaration)
        && matches!(parent.parent().option(), "only" | "except" | "on" | "scope");
    let is_listed = is!(parent, ArrayNode) && (is_a_constants || is_an_options)
        || is!(expr, SymbolNode) && is!(parent, CallNode) && parent.method() == "permit";
    let is_key = is!(expr, AssocNode)
        && expr.argument_of().is_some_and(|call| LOOKUPS.contains(&call.method()));
    let is_name = is!(expr, SymbolNode)
        && parent.is_declaration()
        && parent.method().starts_with("validates");
    if expr.option() == "constraints"
        || logic
            && (is!(parent, AndNode | OrNode) && !is!(expr, NilNode)
                || is_listed
                || is_key
                || is_name
                || is_removable_option(expr))
    {
        let list = if is!(parent, KeywordHashNode) {
            parent.parent().arguments().chain(parent.children()).collect()
        } else {
            parent.children().collect::<Vec<_>>()
        };
        let before = list.iter().map(|it| it.range().end).filter(|it| *it <= start).max();
        let after = list.iter().map(|it| it.range().start).filter(|it| *it >= end).min();
        return before.map(|it| it..end).or(after.map(|it| start..it)).into_iter().collect();
    }
    let receiver = expr.receiver().filter(|_| logic && is_refining(expr));
    receiver.map(|it| it.range().end..end).into_iter().collect()
}
