//! Drops a call from a chain: `name.strip.downcase` -> `name.downcase`.
//!
//! Only calls that give the kind of thing that they were called on. Without any other, the next
//! call would raise, and every test that reached it would count as a good one.

use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::{Expr, range};

#[rustfmt::skip]
const REFINING: &[&str] = &[
    "strip", "lstrip", "rstrip", "chomp", "chop", "squish", "squeeze", "downcase", "upcase",
    "capitalize", "swapcase", "titleize", "humanize", "underscore", "camelize", "dasherize",
    "parameterize", "pluralize", "singularize", "demodulize", "gsub", "sub", "tr", "delete_prefix",
    "delete_suffix", "truncate", "ljust", "rjust", "center",
    "reverse", "sort", "sort_by", "uniq", "compact", "compact_blank", "flatten", "rotate", "take",
    "drop", "grep", "grep_v", "excluding", "without", "presence",
    "merge", "deep_merge", "reverse_merge", "except", "transform_keys", "transform_values",
    "symbolize_keys", "stringify_keys", "deep_symbolize_keys", "deep_stringify_keys",
    "abs", "round", "clamp", "beginning_of_day", "end_of_day", "beginning_of_week", "end_of_week",
    "beginning_of_month", "end_of_month", "beginning_of_year", "end_of_year",
];

const QUERIES: &[&str] = &["where", "order", "reorder", "limit", "offset", "distinct", "having"];
const QUERY_ENDS: &[&str] = &["count", "exists?", "find_by", "find_each", "pluck", "sum"];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    dropped(expr).into_iter().collect()
}

/// Whether it narrows a query or tidies a value, so that the code around it works without it.
pub(in crate::syntax) fn is_refining(expr: Expr<'_>) -> bool {
    dropped(expr).is_some()
}

fn dropped(expr: Expr<'_>) -> Option<Change<'_>> {
    let (call, mut receiver) = (expr.call()?, expr.receiver()?);
    let name = range(&call.message_loc()?);
    let mut at = call.call_operator_loc().map(|_| name.start)?;
    let negated = expr.method() == "not" && receiver.method() == "where";
    if negated {
        at = range(&receiver.call()?.message_loc()?).start;
        receiver = receiver.receiver()?;
    }
    let is_query = negated
        || QUERIES.contains(&expr.method()) && expr.parent().method() != "not"
        || is_scope(expr, receiver);
    if matches!(expr.fate(), Fate::Discarded | Fate::Ending) || is!(receiver, SelfNode) {
        return None;
    }
    let end = expr.range().end;
    match receiver.constant() {
        "" if is_query || REFINING.contains(&expr.method()) => {
            Some(Change { at, ..expr.edited(receiver.range().end..end, "") })
        }
        _ if is_query => Some(expr.edited(at..end, "all")),
        _ => None,
    }
}

/// A call of any name, between a model or a query and more of that query.
fn is_scope(expr: Expr<'_>, receiver: Expr<'_>) -> bool {
    let next = expr.parent();
    let starts_query = !receiver.constant().is_empty() || QUERIES.contains(&receiver.method());
    let goes_on = QUERIES.contains(&next.method()) || QUERY_ENDS.contains(&next.method());
    let is_neutral = matches!(
        expr.method(),
        "all" | "new" | "includes" | "preload" | "eager_load" | "select" | "where"
    );
    starts_query && goes_on && !is_neutral && next.receiver().is_some_and(|r| r.index == expr.index)
}
