//! `&&` and `||`, each made the other.

use syn::{BinOp, Expr};

use super::Node;
use super::swap::swap;
use super::term::is_far_along;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::shapes::calls;

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::Binary(expr)) = node else { return None };
    let new = match expr.op {
        BinOp::And(_) => "||",
        BinOp::Or(_) => "&&",
        _ => return None,
    };
    let fixed = calls(&expr.left, "cfg") || calls(&expr.right, "cfg");
    (!fixed && !is_far_along(expr, cx)).then(|| vec![swap("logical", whole, expr, new, cx)])
}
