//! A result made wrong and left usable. `nil` in its place makes the next call raise, which any
//! test that runs the code notices; only a check of the result notices this.

use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

/// Methods by what they give, and what follows a call of one to make that wrong.
#[rustfmt::skip]
const SKEWS: &[(&[&str], &str)] = &[
    (&["size", "length", "count", "bytesize", "to_i", "ord"], ".succ"),
    (&["sum", "to_f", "to_d", "to_r", "fdiv"], ".+(1)"),
    (&["to_s", "join", "strftime", "iso8601", "to_json", "hexdigest", "format", "sprintf"], ".chop"),
    (&["map", "flat_map", "filter_map", "collect", "pluck", "split", "keys", "values", "scan", "to_a"], ".drop(1)"),
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some(call) = expr.call() else { return Vec::new() };
    let is_kept = is!(
        expr.parent(),
        LocalVariableWriteNode | InstanceVariableWriteNode | InstanceVariableOrWriteNode
    );
    let is_result = matches!(expr.fate(), Fate::Returned | Fate::Yielded);
    let is_closed =
        (call.arguments().is_none() || call.opening_loc().is_some()) && !call.is_safe_navigation();
    let skew = SKEWS.iter().find(|(methods, _)| methods.contains(&expr.method()));
    let skew = skew.filter(|_| {
        (is_kept || is_result)
            && is_closed
            && (call.receiver().is_some() || call.arguments().is_some())
    });
    let end = expr.range().end;
    Vec::from_iter(skew.map(|(_, more)| expr.edited(end..end, *more)))
}
