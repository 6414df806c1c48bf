//! Swaps one binary operator for another, with the parentheses that keep every operand in its place.

use syn::{Expr, ExprBinary};

use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, rightmost};
use crate::syntax::shapes::{precedence, spelling};

pub(super) fn swap(
    family: &'static str,
    whole: &Expr,
    expr: &ExprBinary,
    new: &str,
    cx: &Context,
) -> Change {
    let level = precedence(new);
    let level_of = |operand: &Expr| match operand {
        Expr::Binary(it) => precedence(&spelling(&it.op)),
        _ => usize::MAX,
    };
    let mut change = Change::new(family, bytes(&expr.op), new);
    // After `as usize`, a `<` would open generic arguments.
    let opens_generics =
        matches!(new, "<" | "<<") && matches!(rightmost(&expr.left), Expr::Cast(_));
    if opens_generics || level_of(&expr.left) < level {
        change = change.parenthesising(&expr.left);
    }
    if level > 0 && level_of(&expr.right) <= level {
        change = change.parenthesising(&expr.right);
    }
    if let Some((parent @ Expr::Binary(outer), _)) = cx.parent {
        let on_the_right = std::ptr::eq(&*outer.right, whole);
        if level_of(parent) > level || (on_the_right && level > 0 && level_of(parent) == level) {
            change = change.parenthesising(whole);
        }
    }
    change
}
