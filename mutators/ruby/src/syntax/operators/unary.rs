//! `!a` -> `a`, and likewise `not`, `-` and `~`.

use std::ops::Range;

use super::regrouping;
use crate::syntax::change::Change;
use crate::syntax::tree::{Expr, range};

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some((token, operand)) = operator(expr).zip(expr.receiver()) else { return Vec::new() };
    // Of `!!a`, one `!` is enough. On a string, `-` only freezes it.
    if expr.method() == "+@" || expr.parent().method() == expr.method() || operand.is_text() {
        return Vec::new();
    }
    let spaces = expr.tree.bytes[token.end..].iter().take_while(|byte| **byte == b' ');
    let change = expr.edited(token.start..token.end + spaces.count(), "");
    vec![if operand.method() == "**" { regrouping(change) } else { change }]
}

pub(super) fn operator(expr: Expr<'_>) -> Option<Range<usize>> {
    let call = expr.call().filter(|call| call.call_operator_loc().is_none())?;
    matches!(expr.method(), "!" | "-@" | "+@" | "~").then_some(range(&call.message_loc()?))
}
