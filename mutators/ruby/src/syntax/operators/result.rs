//! Replaces the result of a method, a block or a branch: by `nil`, or a predicate's by each boolean.

use super::statement;
use super::statement::has_own_mutants;
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let is_returned = is!(expr.parent(), ReturnNode) && !is!(expr, SplatNode | KeywordHashNode);
    let is_last = expr.place().is_some()
        && !is!(expr.parent(), ParenthesesNode | EmbeddedStatementsNode)
        && !expr.parent().is_inline_branch();
    if !(is_returned || is_last) || has_own_mutants(expr) || !statement::can_go(expr) {
        return Vec::new();
    }
    let values: &[&str] = match expr.fate() {
        Fate::Returned if expr.def().is_some_and(|def| def.method().ends_with('?')) => {
            &["true", "false"]
        }
        _ if is_reckoned(expr) => &[],
        Fate::Returned | Fate::Yielded | Fate::Used => &["nil"],
        Fate::Discarded | Fate::Ending => &[],
    };
    values.iter().map(|value| expr.replaced(*value)).collect()
}

/// Arithmetic with a number in it. A test that notices another number there notices `nil` too.
fn is_reckoned(expr: Expr<'_>) -> bool {
    expr.binary().is_some_and(|it| {
        ["+", "-", "*", "/", "%", "**"].contains(&it.operator)
            && [it.left, it.right].into_iter().any(|side| is!(side, IntegerNode | FloatNode))
    })
}
