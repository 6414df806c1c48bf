//! Each term of `a && b` or `a || b`, made to decide nothing. A test of either term detects the
//! swapped operator, and only a test of this term detects this.

use syn::{BinOp, Expr};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::extent;
use crate::syntax::shapes::{calls, is_lazy, literal, unparenthesised};

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let (Node::Expr(term), Some((Expr::Binary(chain), _))) = (node, cx.parent) else { return None };
    let neutral = match chain.op {
        BinOp::And(_) => "true",
        BinOp::Or(_) => "false",
        _ => return None,
    };
    let has_terms = matches!(unparenthesised(term), Expr::Binary(it) if is_lazy(&it.op));
    let is_fixed =
        cx.mode == Mode::CompileTime || literal(term).is_some() || calls(term, "cfg ptr_eq");
    (!has_terms && !is_fixed).then(|| vec![Change::new("operand", extent(term), neutral)])
}
