//! A call dropped from a chain, where the rest still makes sense without it.

use syn::Expr;

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{among, calls};

/// Adapters that leave the items' type alone, with how many arguments each takes.
const ADAPTERS: &[(&str, usize)] =
    &[("rev", 0), ("skip", 1), ("take", 1), ("step_by", 1), ("chain", 1)];
/// Methods that give back a value like their receiver.
const ADJUSTERS: &str = "trim abs round clamp";
/// Methods after which nothing remains of an iterator's type.
const CONSUMERS: &str = "collect count sum product fold try_fold for_each try_for_each any all find \
    find_map position next nth last min max min_by max_by min_by_key max_by_key unzip extend";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::MethodCall(call)) = node else { return None };
    let name = call.method.to_string();
    let in_a_chain = matches!(cx.parent, Some((Expr::MethodCall(next), _)) if std::ptr::eq(&*next.receiver, whole));
    let droppable = match name.as_str() {
        // Without it, a `String` would stand where a `&str` did.
        "trim" => in_a_chain,
        _ if among(&name, ADJUSTERS) => true,
        _ => ADAPTERS.contains(&(&name, call.args.len())) && is_consumed(cx),
    };
    let dropped = bytes(&call.dot_token).start..extent(whole).end;
    droppable.then(|| vec![Change::new("chain", dropped, "").shaped(Shape::Scope)])
}

fn is_consumed(cx: &Context) -> bool {
    let mut later =
        cx.ancestors().take_while(|it| matches!(it, Expr::MethodCall(_) | Expr::ForLoop(_)));
    later.any(|it| matches!(it, Expr::ForLoop(_)) || calls(it, CONSUMERS))
}
