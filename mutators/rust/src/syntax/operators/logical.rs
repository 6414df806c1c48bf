//! `&&` and `||`, each made the other.

use syn::{BinOp, Expr};

use super::Node;
use super::swap::{ends_a_long_chain, swap};
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::extent;
use crate::syntax::shapes::{calls, is_lazy};

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole) = node else { return None };
    let mut changes = Vec::new();
    if let Expr::Binary(expr) = whole
        && is_lazy(&expr.op)
        && !ends_a_long_chain(expr, cx)
        && !calls(&expr.left, "cfg")
        && !calls(&expr.right, "cfg")
    {
        let new = if matches!(expr.op, BinOp::And(_)) { "||" } else { "&&" };
        changes.push(swap("logical", whole, expr, new, cx));
    }
    // A swap would repeat all that comes before it, so far along a chain each term is dropped.
    if let Some((Expr::Binary(chain), _)) = cx.parent
        && is_lazy(&chain.op)
        && std::ptr::eq(&*chain.right, whole)
        && ends_a_long_chain(chain, cx)
    {
        let neutral = matches!(chain.op, BinOp::And(_));
        changes.push(Change::new("logical", extent(whole), neutral.to_string()));
    }
    Some(changes)
}
