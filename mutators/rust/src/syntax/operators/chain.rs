//! A call dropped from a chain, where the rest still makes sense without it.

use syn::Expr;

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{among, calls, is_constant, unbraced};

/// Adapters that leave the items' type alone, with how many arguments each takes.
const ADAPTERS: &[(&str, usize)] =
    &[("rev", 0), ("skip", 1), ("take", 1), ("step_by", 1), ("chain", 1)];
/// Methods that give back a value like their receiver.
const ADJUSTERS: &str = "abs round clamp";
/// The same, when they take one argument.
const LIMITS: &str = "min max or";
/// They give a part of a string, and a changed copy of one.
const TRIMMERS: &str = "trim trim_start trim_end trim_matches trim_start_matches trim_end_matches";
const REWRITERS: &str = "to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase";
/// Methods after which nothing remains of an iterator's type.
const CONSUMERS: &str = "collect count sum product fold try_fold for_each try_for_each any all find \
    find_map position next nth last min max min_by max_by min_by_key max_by_key unzip extend";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::MethodCall(call)) = node else { return None };
    let name = call.method.to_string();
    let in_a_chain = in_a_chain(whole, cx);
    let link = bytes(&call.dot_token).start..extent(whole).end;
    let replaced = |by| Change::new("chain", link.clone(), by);
    let change = match (name.as_str(), call.args.len()) {
        // Without it, a `String` would stand where a `&str` did.
        _ if among(&name, TRIMMERS) && !in_a_chain => {
            replaced("[..]").and_insert(extent(whole).start, "&")
        }
        _ if among(&name, TRIMMERS) || among(&name, ADJUSTERS) => replaced("").shaped(Shape::Scope),
        (_, 1) if among(&name, LIMITS) && !is_constant(&call.receiver) => replaced(""),
        // The case of a `char` is an iterator.
        (_, 0) if among(&name, REWRITERS) && !is_consumed(cx) => replaced(".to_owned()"),
        ("replace", 2) => replaced(".to_owned()"),
        // A short predicate is forced instead.
        ("filter", 1) if !is_forced(&call.args[0]) => replaced("").shaped(Shape::Scope),
        adapter if ADAPTERS.contains(&adapter) && is_consumed(cx) => {
            replaced("").shaped(Shape::Scope)
        }
        _ => return None,
    };
    Some(vec![change])
}

fn is_forced(predicate: &Expr) -> bool {
    matches!(predicate, Expr::Closure(it) if !matches!(unbraced(&it.body), Expr::Block(_) | Expr::If(_) | Expr::Match(_)))
}

pub(super) fn in_a_chain(call: &Expr, cx: &Context) -> bool {
    matches!(cx.parent, Some((Expr::MethodCall(next), _)) if std::ptr::eq(&*next.receiver, call))
}

pub(super) fn is_consumed(cx: &Context) -> bool {
    let mut later =
        cx.ancestors().take_while(|it| matches!(it, Expr::MethodCall(_) | Expr::ForLoop(_)));
    later.any(|it| matches!(it, Expr::ForLoop(_)) || calls(it, CONSUMERS))
}
