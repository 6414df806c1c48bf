//! What happens when a value is absent or out of range: a panic takes the place of the handling,
//! so only a test that goes there, and expects an answer, detects it.

use syn::Expr;

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::needless;
use crate::syntax::shapes::{among, callee, calls, literal, unparenthesised};

const FAMILY: &str = "fallback";

/// Calls that fail for some input, and never for the state of the machine.
const CHECKED: &str = "get get_mut first last pop strip_prefix strip_suffix split_once rsplit_once \
    split_first split_last find rfind position parse from_str from_str_radix from_utf8 from_u32 \
    to_digit try_from try_into";
/// They only change how a failure is given.
const CONVERSIONS: &str = "ok ok_or ok_or_else map_err context with_context copied cloned";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let change = match node {
        Node::Expr(Expr::Try(it)) => {
            let checked = checked(&it.expr)?;
            let rest = extent(checked).end..bytes(&it.question_token).end;
            Change::new(FAMILY, rest, ".unwrap()")
        }
        Node::Expr(whole @ Expr::MethodCall(call)) => {
            let link = bytes(&call.method).start..extent(whole).end;
            match call.method.to_string().as_str() {
                "unwrap_or" if call.args.iter().all(|it| literal(it).is_none()) => {
                    Change::new(FAMILY, link, "unwrap()")
                }
                "unwrap_or_default" => Change::new(FAMILY, link, "unwrap()"),
                "saturating_sub" => Change::new(FAMILY, bytes(&call.method), "wrapping_sub"),
                _ => return None,
            }
        }
        Node::Otherwise(block) if !needless::never_runs(block) => {
            let gives_up =
                cx.text.words(&extent(block)).any(|word| among(word, "panic todo unimplemented"));
            (!gives_up).then(|| {
                Change::new(FAMILY, extent(block), "{ panic!() }").labelled("else panics")
            })?
        }
        _ => return None,
    };
    Some(vec![change])
}

fn checked(expr: &Expr) -> Option<&Expr> {
    match unparenthesised(expr) {
        Expr::MethodCall(it) if calls(expr, CONVERSIONS) => checked(&it.receiver),
        _ => {
            callee(expr).filter(|it| among(it, CHECKED) || it.starts_with("checked_")).map(|_| expr)
        }
    }
}
