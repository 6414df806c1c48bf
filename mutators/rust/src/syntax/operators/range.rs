//! Ranges: the end moved by one.

use syn::{Expr, ExprRange, Pat, RangeLimits};

use super::Node;
use super::match_arm::{alternatives, fallback, is_table};
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent, rightmost};
use crate::syntax::shapes::{calls, literal, precedence, spelling};

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    match node {
        Node::Expr(Expr::Range(range)) => Some(vec![of_expression(range, cx)?]),
        Node::Arm(arm, later) => fallback(arm, later, cx).map(|_| of_pattern(&arm.pat)),
        Node::Pattern(pattern) => Some(of_pattern(pattern)),
        _ => None,
    }
}

fn of_expression(range: &ExprRange, cx: &Context) -> Option<Change> {
    let end = range.end.as_deref()?;
    // `..` and `..=` make different types, which only some uses take alike.
    let takes_either = cx.ancestors().next().is_some_and(|parent| match parent {
        Expr::ForLoop(_) | Expr::Index(_) => true,
        Expr::MethodCall(call) => {
            extent(&call.receiver).contains(&bytes(&range.limits).start)
                || calls(
                    parent,
                    "get get_mut drain splice range gen_range random_range copy_within",
                )
        }
        _ => false,
    });
    if takes_either {
        return Some(other_limits(range));
    }
    // A literal end is moved as a constant.
    let binds_loosely =
        matches!(end, Expr::Binary(it) if precedence(&spelling(&it.op)) < precedence("+"));
    if literal(rightmost(end)).is_some() || binds_loosely {
        return None;
    }
    let step = if matches!(range.limits, RangeLimits::Closed(_)) { " - 1" } else { " + 1" };
    let limits = bytes(&range.limits);
    Some(
        Change::new("range", limits.clone(), cx.text.slice(limits))
            .and_insert(extent(end).end, step),
    )
}

fn other_limits(range: &ExprRange) -> Change {
    let new = if matches!(range.limits, RangeLimits::Closed(_)) { ".." } else { "..=" };
    Change::new("range", bytes(&range.limits), new).shaped(Shape::Scope)
}

fn of_pattern(pattern: &Pat) -> Vec<Change> {
    let bounded = |alternative: &Pat| match alternative {
        Pat::Range(range) if range.end.is_some() => Some(other_limits(range)),
        _ => None,
    };
    let all = Some(alternatives(pattern)).filter(|all| !is_table(all));
    all.into_iter().flatten().filter_map(bounded).collect()
}
