//! Comparisons: the boundary moved, and the answer negated.

use mutate_core::Edit;
use syn::{Expr, ExprBinary};

use super::Node;
use super::swap::swap;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{calls, holds_a_number, is_assignment, operands};
use crate::syntax::switch::PROBE;

/// The orderings of the operands for which a mutant differs, as the runtime numbers them.
const WHEN_EQUAL: u8 = 2;
const ALWAYS: u8 = 7;

const CLOCKS: &str = "now elapsed";

const SWAPS: &[(&str, &str, u8)] = &[
    ("<", "<=", WHEN_EQUAL),
    ("<", ">=", ALWAYS),
    ("<=", "<", WHEN_EQUAL),
    ("<=", ">", ALWAYS),
    (">", ">=", WHEN_EQUAL),
    (">", "<=", ALWAYS),
    (">=", ">", WHEN_EQUAL),
    (">=", "<", ALWAYS),
    ("==", "!=", ALWAYS),
    ("!=", "==", ALWAYS),
];

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::Binary(expr)) = node else { return None };
    let written = cx.text.slice(bytes(&expr.op));
    let change = |&(_, new, differs): &(&str, &str, u8)| {
        let change = swap("comparison", whole, expr, new, cx);
        match is_plain(&expr.left) && is_plain(&expr.right) {
            true => change.shaped(Shape::Observed(observing(expr, new, differs))),
            false => change,
        }
    };
    // A constant has one value to get right, and no test can meet a clock at its boundary.
    let fixed = cx.mode == Mode::CompileTime;
    let timed = calls(&expr.left, CLOCKS) || calls(&expr.right, CLOCKS);
    let swaps =
        SWAPS.iter().filter(|row| row.0 == written && (row.2 == ALWAYS || !(fixed || timed)));
    (!(fixed && holds_a_number(whole))).then(|| swaps.map(change).collect())
}

/// Evaluates each operand once, and lets the comparison give a literal its type.
fn observing(expr: &ExprBinary, new: &str, differs: u8) -> Vec<Edit> {
    let (start, end) = (extent(&expr.left).start, extent(&expr.right).end);
    let arm = format!("(__l, __r) => {{ {PROBE}(__l, __r, {differs}); *__l {new} *__r }}");
    vec![
        Edit::new(start..start, "(match (&("),
        Edit::new(bytes(&expr.op), "), &("),
        Edit::new(end..end, format!(")) {{ {arm} }})")),
    ]
}

/// Reading it changes nothing, and its type does not come from the other side.
fn is_plain(operand: &Expr) -> bool {
    use Expr::{Binary, Cast, Field, Index, Lit, MethodCall, Paren, Path, Unary};
    let plain = match operand {
        Lit(_) | Path(_) | Field(_) | Index(_) | Paren(_) | Unary(_) | Cast(_) => true,
        Binary(_) => !is_assignment(operand),
        MethodCall(_) => calls(operand, "len abs"),
        _ => false,
    };
    plain && operands(operand).into_iter().all(is_plain)
}
