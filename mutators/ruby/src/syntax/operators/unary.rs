//! `!a` -> `a`, and likewise `not`, `-` and `~`.

use std::ops::Range;

use crate::syntax::change::Change;
use crate::syntax::tree::{Expr, range};

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    // Of `!!a`, one `!` is enough.
    let token =
        operator(expr).filter(|_| expr.method() != "+@" && expr.parent().method() != expr.method());
    let removal = token.map(|token| {
        let rest = expr.tree.bytes[token.end..].iter().take_while(|byte| **byte == b' ');
        expr.edited(token.start..token.end + rest.count(), "")
    });
    // On a string, `-` only freezes it.
    removal.into_iter().filter(|_| !expr.receiver().is_some_and(Expr::is_text)).collect()
}

pub(super) fn operator(expr: Expr<'_>) -> Option<Range<usize>> {
    let call = expr.call().filter(|call| call.call_operator_loc().is_none())?;
    matches!(expr.method(), "!" | "-@" | "+@" | "~").then_some(range(&call.message_loc()?))
}
