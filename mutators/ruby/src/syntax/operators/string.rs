//! A string for an empty one, and a constant's regexp for one that never matches.

use super::constant::{is_name, stands_alone};
use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let other = match expr.node().as_string_node() {
        Some(string) if string.unescaped().is_empty() => "\"mutated\"",
        _ if expr.is_text() => "\"\"",
        _ if is!(expr, RegularExpressionNode | InterpolatedRegularExpressionNode)
            && is_constant(expr) =>
        {
            "/(?!)/"
        }
        _ => return Vec::new(),
    };
    if stands_alone(expr) && !is_name(expr) { vec![expr.replaced(other)] } else { Vec::new() }
}

/// Elsewhere, the condition or the call that holds a regexp has mutants of its own.
fn is_constant(expr: Expr<'_>) -> bool {
    is!(expr.with_freeze().parent(), ConstantWriteNode)
}
