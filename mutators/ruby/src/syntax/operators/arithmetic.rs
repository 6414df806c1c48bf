//! `a + b` -> `a - b`.

use super::{regrouping, swaps};
use crate::syntax::change::Change;
use crate::syntax::tree::Expr;

pub(super) const SWAPS: &[(&str, &str)] =
    &[("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "/"), ("**", "*")];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some(binary) = expr.binary() else { return Vec::new() };
    match (binary.operator, binary.right.text()) {
        ("+" | "-", b"0") | ("*" | "/" | "**", b"1") => Vec::new(),
        // A string has no `-` or `/`, so any test that reached the mutant would kill it.
        _ if binary.left.is_text() || binary.right.is_text() => Vec::new(),
        ("**", _) => swaps(expr, SWAPS).into_iter().map(regrouping).collect(),
        _ => swaps(expr, SWAPS),
    }
}
