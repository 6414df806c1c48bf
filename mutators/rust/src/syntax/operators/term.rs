//! Far along a very long chain of operators, a term changes and its operator stays.
//!
//! A swap's switch repeats all that comes before it, and nests inside the next one's: a thousand
//! of them would be quadratic in size, and deeper than the compiler's stack.

use syn::{BinOp, Expr, ExprBinary};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{is_assignment, is_comparison, literal};

/// How many tokens of a chain have their operators swapped.
const SWAPPED_TOKENS: usize = 200;

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let (Node::Expr(term), Some((whole @ Expr::Binary(chain), _))) = (node, cx.parent) else {
        return None;
    };
    let is_term =
        std::ptr::eq(&*chain.right, term) && !is_assignment(whole) && !is_comparison(&chain.op);
    if !is_term || literal(term).is_some() || !is_far_along(chain, cx) {
        return None;
    }
    let term = extent(term);
    let with_itself = |family, operator| {
        let again = format!(" {operator} {})", cx.text.one_line(&term, &[]));
        Change::new(family, term.start..term.start, "(").and_insert(term.end, &again)
    };
    Some(vec![match chain.op {
        BinOp::And(_) => Change::new("logical", term.clone(), "true"),
        BinOp::Or(_) => Change::new("logical", term.clone(), "false"),
        BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => with_itself("bitwise", "^"),
        _ => with_itself("arithmetic", "+"),
    }])
}

pub(super) fn is_far_along(expr: &ExprBinary, cx: &Context) -> bool {
    let before = || extent(&expr.left).start..bytes(&expr.op).start;
    matches!(*expr.left, Expr::Binary(_)) && cx.text.words(&before()).len() > SWAPPED_TOKENS
}
