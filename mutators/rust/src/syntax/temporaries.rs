//! Whether an `if` may stand around an expression. An arm drops its temporaries at its own end, is
//! never promoted to a constant, and does not pass on every hint about its type.

use syn::{Expr, UnOp};

use super::context::Context;
use super::shapes::{
    calls, is_built_from_operands, is_constant, is_lazy, operands, unparenthesised,
};

/// Methods whose result owns nothing, so that nobody can tell when it is dropped.
const VIEWS: &str = "iter iter_mut chars char_indices bytes lines keys values rev enumerate len \
    count abs trim trim_start trim_end as_str as_bytes as_slice as_ref";

pub(super) fn can_stand_in_an_if(expr: &Expr, cx: &Context) -> bool {
    !leaves_temporaries(expr) && !takes_a_hint(expr, cx) && !may_be_promoted(expr, cx)
}

/// In `0xFFFF_FFFF as u64` the cast types the literal. Under `&`, an `if` would have to have the
/// type that the reference is coerced to.
fn takes_a_hint(expr: &Expr, cx: &Context) -> bool {
    let mut ancestors = cx.ancestors().skip_while(|it| matches!(it, Expr::Unary(_)));
    match ancestors.next() {
        Some(Expr::Cast(_)) => is_constant(expr),
        Some(Expr::Reference(_)) => true,
        _ => false,
    }
}

/// `&[1, 2]` and `[1, 2].iter()` borrow a constant, which lives for ever.
fn may_be_promoted(expr: &Expr, cx: &Context) -> bool {
    if !is_constant(expr) {
        return false;
    }
    let mut borrowed = expr;
    for ancestor in cx.ancestors() {
        let base = match ancestor {
            Expr::Reference(it) => &it.expr,
            Expr::MethodCall(it) => &it.receiver,
            Expr::Index(it) => &it.expr,
            _ if is_built_from_operands(ancestor) => {
                borrowed = ancestor;
                continue;
            }
            _ => return false,
        };
        let scalar = matches!(ancestor, Expr::MethodCall(_)) && matches!(borrowed, Expr::Lit(_));
        return std::ptr::eq(unparenthesised(base), borrowed) && !scalar && is_constant(borrowed);
    }
    false
}

/// Whether `expr` may leave a temporary that its statement would keep to the end.
fn leaves_temporaries(expr: &Expr) -> bool {
    let borrowed = match expr {
        Expr::Closure(_) | Expr::Async(_) => return false,
        Expr::Binary(it) if is_lazy(&it.op) => return false,
        Expr::Block(_) | Expr::If(_) | Expr::Macro(_) | Expr::Match(_) | Expr::Unsafe(_) => {
            return true;
        }
        Expr::Field(it) => Some(&it.base),
        Expr::Index(it) => Some(&it.expr),
        Expr::MethodCall(it) => Some(&it.receiver),
        Expr::Reference(it) => Some(&it.expr),
        Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => Some(&it.expr),
        _ => None,
    };
    borrowed.is_some_and(|it| needs_a_temporary(it))
        || operands(expr).into_iter().any(leaves_temporaries)
}

fn needs_a_temporary(borrowed: &Expr) -> bool {
    match unparenthesised(borrowed) {
        Expr::Lit(_) | Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => false,
        Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)),
        other => !(matches!(other, Expr::MethodCall(_)) && calls(other, VIEWS)),
    }
}
