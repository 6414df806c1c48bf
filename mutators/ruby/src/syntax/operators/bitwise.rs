//! `a & b` -> `a | b`.

use super::{regrouping, swaps};
use crate::syntax::change::Change;
use crate::syntax::tree::Expr;

pub(super) const SWAPS: &[(&str, &str)] = &[("&", "|"), ("|", "&"), ("^", "&")];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    swaps(expr, SWAPS).into_iter().map(regrouping).collect()
}
