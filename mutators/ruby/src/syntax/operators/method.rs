//! A method for its opposite: `any?` -> `all?`.

use crate::syntax::change::Change;
use crate::syntax::tree::{Expr, range};

const PAIRS: &[(&str, &str)] = &[
    ("any?", "all?"),
    ("present?", "blank?"),
    ("first", "last"),
    ("min", "max"),
    ("min_by", "max_by"),
    ("minimum", "maximum"),
    ("start_with?", "end_with?"),
    ("starts_with?", "ends_with?"),
    ("even?", "odd?"),
    ("positive?", "negative?"),
    ("floor", "ceil"),
    ("take_while", "drop_while"),
    ("ago", "from_now"),
    ("past?", "future?"),
    ("before?", "after?"),
    ("none?", "any?"),
];

/// They differ from their like only for text that is not ASCII.
const BYTEWISE: &[(&str, &str)] = &[("bytesize", "size"), ("byteslice", "slice")];

/// Without a block these are other methods, such as Active Record's `select`.
const FILTERS: &[(&str, &str)] = &[
    ("select", "reject"),
    ("select!", "reject!"),
    ("keep_if", "delete_if"),
    ("filter", "reject"),
    ("find_all", "reject"),
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some(call) = expr.call() else { return Vec::new() };
    let pairs = call.receiver().map_or(&[][..], |_| PAIRS);
    let filters = call.block().map_or(&[][..], |_| FILTERS);
    let name = expr.method();
    let both_ways = pairs.iter().chain(filters).flat_map(|(a, b)| [(*a, *b), (*b, *a)]);
    let other = both_ways
        .chain(BYTEWISE.iter().copied())
        .find(|(old, _)| *old == name)
        .zip(call.message_loc());
    other.map(|((_, new), token)| expr.edited(range(&token), new)).into_iter().collect()
}
