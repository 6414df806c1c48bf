//! Changes that provably leave the program's meaning as it is. They are proposed as stand-ins, which the
//! other mutants of their code always replace, so that the ids of their twins hold.

use syn::{BinOp, Expr, ExprBinary, ExprIf, Stmt};

use super::{Node, Test};
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent, statement_extent};
use crate::syntax::needless;
use crate::syntax::shapes::{binds, sole_value};
use crate::syntax::text::Bytes;

pub(in crate::syntax) fn is_idle(change: &Change, node: Node, cx: &Context) -> bool {
    match node {
        Node::Condition(_, Test::If(it)) => {
            let otherwise = it.else_branch.as_ref();
            change.point.replacement == "true"
                && otherwise.is_some_and(|it| needless::never_runs(&it.1))
        }
        Node::Expr(Expr::Binary(it)) if change.family == "comparison" => {
            let (old, new) = (cx.text.slice(bytes(&it.op)), &change.point.replacement);
            let is_boundary = old.starts_with(['<', '>']) && old[..1] == new[..1];
            let holds = |branch| is_clamp(it, branch, cx);
            is_boundary
                && (cx
                    .unequal
                    .is_some_and(|known| are_its_sides(it, &known.left, &known.right, cx))
                    || matches!(cx.parent, Some((Expr::If(branch), _)) if holds(branch)))
        }
        _ => false,
    }
}

/// To remove the `return` that is all an `if` does is to make its condition false. Gives the condition.
pub(in crate::syntax) fn same_as_its_condition(
    change: &Change,
    node: Node,
    cx: &Context,
) -> Option<Bytes> {
    let (Node::Leaving(code), Some(guard)) = (node, cx.guard) else { return None };
    let is_all = matches!(&guard.then_branch.stmts[..], [only] if statement_extent(only) == *code)
        && guard.else_branch.is_none()
        && !binds(&guard.cond);
    (is_all && change.family == "control").then(|| extent(&guard.cond))
}

/// The comparison that shows two values to differ, where a branch of this `if` begins.
pub(in crate::syntax) fn unequal_in(expr: &ExprIf, is_first: bool) -> Option<&ExprBinary> {
    let Expr::Binary(test) = &*expr.cond else { return None };
    let (branch, differ) = match (&test.op, is_first, expr.else_branch.as_ref().map(|it| &*it.1)) {
        (BinOp::Ne(_), true, _) => (&expr.then_branch, test),
        (BinOp::Eq(_), false, Some(Expr::Block(it))) => (&it.block, test),
        _ => return None,
    };
    // Nothing can have changed them yet.
    let is_direct = |it: &Expr| match it {
        Expr::Return(it) => matches!(it.expr.as_deref(), Some(Expr::Binary(_))),
        _ => matches!(it, Expr::Binary(_)),
    };
    matches!(&branch.stmts[..], [Stmt::Expr(only, _)] if is_direct(only)).then_some(differ)
}

/// `if a > b { a = b }` and `if a < b { a } else { b }` give the same on either side of their boundary.
fn is_clamp(order: &ExprBinary, branch: &ExprIf, cx: &Context) -> bool {
    let pair = match (&branch.then_branch.stmts[..], branch.else_branch.as_ref().map(|it| &*it.1)) {
        ([Stmt::Expr(Expr::Assign(it), _)], None) => Some((&*it.left, &*it.right)),
        (_, Some(Expr::Block(other))) => {
            sole_value(&branch.then_branch).zip(sole_value(&other.block))
        }
        _ => None,
    };
    pair.is_some_and(|(one, other)| are_its_sides(order, one, other, cx))
}

/// In either order. A call may give another value each time.
fn are_its_sides(order: &ExprBinary, one: &Expr, other: &Expr, cx: &Context) -> bool {
    let text = |it: &Expr| cx.text.normalised(&extent(it));
    let (sides, pair) = ([text(&order.left), text(&order.right)], [text(one), text(other)]);
    pair.iter().all(|it| !it.contains(['(', '!', '{']))
        && (sides == pair || sides.iter().eq(pair.iter().rev()))
}
