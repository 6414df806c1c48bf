//! `a < b` -> `a <= b` and `a >= b`; `a <=> b` -> `b <=> a`.

use super::swaps;
use crate::syntax::change::Change;
use crate::syntax::tree::Expr;

pub(super) const SWAPS: &[(&str, &str)] = &[
    ("<", "<="),
    ("<", ">="),
    ("<=", "<"),
    ("<=", ">"),
    (">", ">="),
    (">", "<="),
    (">=", ">"),
    (">=", "<"),
    ("==", "!="),
    ("!=", "=="),
    ("=~", "!~"),
    ("!~", "=~"),
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    swaps(expr, SWAPS).into_iter().chain(reversed(expr)).collect()
}

fn reversed(expr: Expr<'_>) -> Option<Change<'_>> {
    let binary = expr.binary().filter(|binary| binary.operator == "<=>")?;
    if !expr.tree.heredocs_opened_in(&expr.range()).is_empty() {
        return None;
    }
    let swapped = [binary.right.text(), b" <=> ", binary.left.text()].concat();
    let change = expr.replaced(String::from_utf8(swapped).ok()?);
    let (at, label) = (binary.token.start, "reversed".to_owned());
    Some(Change { at, label, dropped: binary.token, ..change })
}
