//! Arithmetic, bitwise and shift operators, and the assignments that are made of them.

use syn::{Expr, ExprBinary, Lit};

use super::Node;
use super::swap::swap;
use super::term::is_far_along;
use crate::syntax::change::Change;
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::bytes;
use crate::syntax::shapes::{calls, holds_a_number, literal, number};

/// The operator, its mutant, its family, and a right operand for which the two are the same.
const SWAPS: &[(&str, &str, &str, Option<f64>)] = &[
    ("+", "-", "arithmetic", Some(0.0)),
    ("-", "+", "arithmetic", Some(0.0)),
    ("*", "/", "arithmetic", Some(1.0)),
    ("/", "*", "arithmetic", Some(1.0)),
    ("%", "/", "arithmetic", None),
    ("&", "|", "bitwise", None),
    ("|", "&", "bitwise", None),
    ("^", "&", "bitwise", None),
    ("<<", ">>", "shift", Some(0.0)),
    (">>", "<<", "shift", Some(0.0)),
];

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::Binary(expr)) = node else { return None };
    let written = cx.text.slice(bytes(&expr.op));
    let assigned = written.strip_suffix('=');
    let (_, new, family, neutral) =
        SWAPS.iter().find(|row| row.0 == assigned.unwrap_or(written))?;
    // A constant's arithmetic has one value to get right, and a changed literal checks that.
    let checked = cx.mode == Mode::CompileTime && holds_a_number(whole);
    if checked || joins_strings(expr) || (neutral.is_some() && number(&expr.right) == *neutral) {
        return None;
    }
    Some(vec![match assigned {
        Some(_) => swap("assignment", whole, expr, &format!("{new}="), cx),
        None if is_far_along(expr, cx) => return None,
        None => swap(family, whole, expr, new, cx),
    }])
}

fn joins_strings(expr: &ExprBinary) -> bool {
    let is_text = |operand: &Expr| {
        let operand = if let Expr::Reference(it) = operand { &it.expr } else { operand };
        matches!(literal(operand), Some(Lit::Str(_)))
            || calls(operand, "to_string as_str format join")
    };
    is_text(&expr.left) || is_text(&expr.right)
}
