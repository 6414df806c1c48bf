//! `a&.b` -> `a.b`.

use crate::syntax::change::Change;
use crate::syntax::tree::{Expr, range};

/// `nil` has these, and mostly answers as `&.` would.
const ON_NIL: &[&str] =
    &["present?", "presence", "dup", "clone", "freeze", "is_a?", "kind_of?", "respond_to?", "try"];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let call =
        expr.call().filter(|call| call.is_safe_navigation() && !ON_NIL.contains(&expr.method()));
    let token = call.and_then(|call| call.call_operator_loc());
    token.map(|token| expr.edited(range(&token), ".")).into_iter().collect()
}
