//! `a < b` -> `a <= b` and `a >= b`; `a <=> b` -> `b <=> a`.

use super::swaps;
use crate::syntax::change::{Change, Form};
use crate::syntax::shapes::is;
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
    let swapped = swaps(expr, SWAPS).into_iter().filter_map(|change| {
        let is_boundary =
            change.label.starts_with(['<', '>']) && change.label[..1] == expr.method()[..1];
        let form = if is_boundary { Form::Boundary } else { Form::Value };
        (!is_boundary || !is_clamp(expr)).then_some(Change { form, ..change })
    });
    swapped.chain(reversed(expr)).collect()
}

/// `a = b if a < b` and `a < b ? a : b` give the same on either side of their boundary.
pub(super) fn is_clamp(expr: Expr<'_>) -> bool {
    let is_last_term = is!(expr.parent(), AndNode) && expr.range().end == expr.parent().range().end;
    let condition = if is_last_term { expr.parent() } else { expr };
    let branch = condition.parent();
    let is_condition = is!(branch, IfNode | UnlessNode) && condition.place().is_none();
    let Some(order) = expr.binary().filter(|b| is_condition && b.operator.starts_with(['<', '>']))
    else {
        return false;
    };
    let (a, b) = (order.left.text(), order.right.text());
    let are_operands = |x: &[u8], y: &[u8]| (x, y) == (a, b) || (x, y) == (b, a);
    match branch.children().skip(1).collect::<Vec<_>>()[..] {
        [then, otherwise] if !is_last_term => are_operands(then.text(), otherwise.text()),
        [write] if is!(write, LocalVariableWriteNode | InstanceVariableWriteNode) => {
            let target = write.text().split(|byte| *byte == b'=').next().unwrap_or_default();
            write.children().any(|value| are_operands(target.trim_ascii(), value.text()))
        }
        _ => false,
    }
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
