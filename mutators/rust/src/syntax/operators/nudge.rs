//! A well-known method's result made wrong and left usable. These are for a line that has no other
//! mutant: their types are known by a name alone.

use syn::Expr;

use super::Node;
use super::chain::{in_a_chain, is_consumed};
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{among, calls, is_place};

pub(in crate::syntax) const NUDGE: &str = "nudge";

/// Methods, how many arguments they take, and what follows a call to make its result wrong.
const SKEWS: &[(&str, usize, &str)] = &[
    ("ok err first last pop pop_front pop_back next next_back take", 0, ".filter(|_| false)"),
    (
        "get get_mut find find_map position strip_prefix strip_suffix split_once",
        1,
        ".filter(|_| false)",
    ),
    ("len count", 0, ".wrapping_add(1)"),
];
const QUESTIONS: &str = "is_empty contains contains_key";
const ITERATORS: &str =
    "iter iter_mut into_iter chars char_indices bytes lines keys values split_whitespace";
/// Steps of well-known builders.
const SETTERS: &str =
    "header status method uri arg args env current_dir read write create append truncate";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Expr(whole @ Expr::MethodCall(call)) = node else { return None };
    let (name, count, all) = (call.method.to_string(), call.args.len(), extent(whole));
    let must_succeed = cx.ancestors().next().is_some_and(|next| calls(next, "unwrap expect"));
    let is_dropped = cx.parent.is_none()
        && cx.text.source()[all.end..].starts_with(';')
        && cx.statement.start == all.start;
    if cx.mode == Mode::CompileTime
        || must_succeed
        || is_dropped
        || cx.own.has_function(&name) && name != "len"
    {
        return None;
    }
    let followed = |more| Change::new(NUDGE, all.end..all.end, more);
    let change = match SKEWS.iter().find(|(names, takes, _)| among(&name, names) && *takes == count)
    {
        Some((.., more)) => followed(*more),
        None if among(&name, QUESTIONS) && !in_a_chain(whole, cx) => {
            Change::new(NUDGE, all.start..all.start, "!").and_insert(all.end, "")
        }
        None if among(&name, ITERATORS) && count == 0 && is_consumed(cx) => {
            followed(".skip(1)").shaped(Shape::Scope)
        }
        None if among(&name, SETTERS)
            && count > 0
            && in_a_chain(whole, cx)
            && !is_place(&call.receiver) =>
        {
            Change::new(NUDGE, bytes(&call.dot_token).start..all.end, "")
        }
        None => return None,
    };
    Some(vec![change.labelled(name)])
}
