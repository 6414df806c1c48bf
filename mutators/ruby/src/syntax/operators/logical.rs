//! `a && b` -> `a || b`.

use super::{lookup, regrouping};
use crate::syntax::change::Change;
use crate::syntax::tree::{Expr, range};

const SWAPS: &[(&str, &str)] = &[("&&", "||"), ("||", "&&"), ("and", "or"), ("or", "and")];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let and = expr.node().as_and_node().map(|and| and.operator_loc());
    let token = and.or_else(|| expr.node().as_or_node().map(|or| or.operator_loc()));
    let change = token.and_then(|t| Some(expr.edited(range(&t), lookup(SWAPS, t.as_slice())?)));
    change.into_iter().map(regrouping).collect()
}
