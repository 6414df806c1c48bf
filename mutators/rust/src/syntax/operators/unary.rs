//! `!` and `-`, removed.

use syn::{Expr, UnOp};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, leftmost};
use crate::syntax::shapes::{calls, number};

pub(super) fn changes(node: Node, _: &Context) -> Option<Vec<Change>> {
    let Node::Expr(Expr::Unary(expr)) = node else { return None };
    let matters = match expr.op {
        UnOp::Not(_) => !calls(&expr.expr, "cfg"),
        UnOp::Neg(_) => number(&expr.expr) != Some(0.0),
        _ => false,
    };
    let change = matters.then(|| Change::new("unary", bytes(&expr.op), ""))?;
    // At the start of a statement, a block would end it.
    use Expr::{Block, Const, If, Loop, Match, Unsafe};
    Some(vec![match leftmost(&expr.expr) {
        Block(_) | Const(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) => {
            change.parenthesising(&expr.expr)
        }
        _ => change,
    }])
}
