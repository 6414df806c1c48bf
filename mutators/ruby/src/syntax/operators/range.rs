//! `a..b` -> `a...b`.

use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, range};

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some(node) = expr.node().as_range_node() else { return Vec::new() };
    let end = node.right().and_then(|end| expr.child(&end));
    let bounded = end.filter(|end| !is!(end, NilNode) && end.constant() != "INFINITY");
    let other = if node.is_exclude_end() { ".." } else { "..." };
    bounded.map(|_| expr.edited(range(&node.operator_loc()), other)).into_iter().collect()
}
