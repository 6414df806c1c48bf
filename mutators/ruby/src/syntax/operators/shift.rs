//! `a << 2` -> `a >> 2`.

use super::swaps;
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

pub(super) const SWAPS: &[(&str, &str)] = &[("<<", ">>"), (">>", "<<")];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    // Most `<<` append. One that has a number on a side, and whose value is wanted, shifts.
    let shifts = expr.binary().is_some_and(|binary| {
        binary.operator == ">>"
            || (is!(binary.left, IntegerNode) || is!(binary.right, IntegerNode))
                && !matches!(expr.fate(), Fate::Discarded | Fate::Ending)
    });
    if shifts { swaps(expr, SWAPS) } else { Vec::new() }
}
