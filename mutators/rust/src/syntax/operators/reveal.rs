//! A `Debug` shows a field in place of the text that stands for it.

use syn::{Expr, Lit};

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::extent;
use crate::syntax::shapes::{calls, literal};

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(call) = node else { return None };
    let (name, shown) = masked_field(call, cx)?;
    Some(vec![Change::new("string", extent(shown), format!("self.{name}")).shaped(Shape::Scope)])
}

/// The name and the stand-in of `.field("name", &"***")`.
pub(in crate::syntax) fn masked_field<'a>(
    call: &'a Expr,
    cx: &Context,
) -> Option<(String, &'a Expr)> {
    let Expr::MethodCall(call) = call else { return None };
    let (Some(Lit::Str(name)), Expr::Reference(shown)) =
        (literal(call.args.first()?), call.args.get(1)?)
    else {
        return None;
    };
    let is_fixed = literal(&shown.expr).is_some()
        || calls(&shown.expr, "format_args") && !cx.text.slice(extent(&shown.expr)).contains('{');
    let is_field = cx.fields.get(cx.owner.self_type.as_ref()?)?.contains(&name.value());
    (call.method == "field" && is_fixed && is_field).then(|| (name.value(), &*shown.expr))
}
