//! A word that the change edited, as the base had it.

use mutate_core::{REVERT, Reversal};
use syn::{Expr, Pat};

use super::Node;
use super::match_arm::fallback;
use super::swap::swap;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::is_assignment;

/// A constant's next value already asks for a test of it.
pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let reversals = (cx.mode != Mode::CompileTime).then_some(cx.reversals)?;
    Some(reversals.iter().filter_map(|it| change(node, it, cx)).collect())
}

fn change(node: Node, Reversal { range, was }: &Reversal, cx: &Context) -> Option<Change> {
    let plain = Change::new(REVERT, range.clone(), was);
    let holds = |pattern: &Pat| match pattern {
        Pat::Guard(it) => bytes(&it.pat).contains(&range.start),
        _ => bytes(pattern).contains(&range.start),
    };
    Some(match node {
        Node::Expr(it @ Expr::Lit(_)) if extent(it) == *range => plain,
        Node::Expr(it @ Expr::Path(_)) if extent(it) == *range => plain.shaped(Shape::Scope),
        Node::Expr(it @ Expr::Binary(binary)) if bytes(&binary.op) == *range => {
            if is_assignment(it) { plain } else { swap(REVERT, it, binary, was, cx) }
        }
        Node::Expr(Expr::Assign(it)) if bytes(&it.eq_token) == *range => plain,
        Node::Expr(Expr::MethodCall(it)) if bytes(&it.method) == *range => {
            plain.shaped(Shape::Scope)
        }
        Node::Arm(arm, later) if holds(&arm.pat) && fallback(arm, later, cx).is_some() => {
            plain.shaped(Shape::Scope)
        }
        Node::Pattern(pattern) if holds(pattern) => plain.shaped(Shape::Scope),
        _ => return None,
    })
}
