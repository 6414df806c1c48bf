//! The work that is done inside code which is otherwise needless, such as a log line's arguments.

use super::operators::is_compound_assignment;
use super::shapes::is;
use super::skips;
use super::tree::Expr;

/// A method whose name starts with one of these changes something.
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "save", "update", "create", "destroy", "delete", "insert", "upsert", "touch", "increment",
    "decrement", "push", "pop", "shift", "unshift", "clear", "write", "unlink", "rm", "mkdir",
    "execute", "system", "deliver", "perform", "enqueue", "publish", "charge", "refund", "post",
];
/// They start with such a word, and only read.
const READERS: &[&str] = &[
    "delete_prefix",
    "delete_suffix",
    "post_id",
    "post_type",
    "charge_id",
    "post",
    "charge",
    "refund",
];

pub(super) fn names_an_effect(name: &str) -> bool {
    let is_verb = name.split('_').next().is_some_and(|verb| VERBS.contains(&verb));
    name.len() > 1 && name.ends_with('!')
        || is_verb && !name.ends_with('?') && !READERS.contains(&name)
}

/// The outermost expressions in `expr`, itself included, that have an effect.
pub(super) fn within(expr: Expr<'_>) -> Vec<Expr<'_>> {
    if has_one(expr) { vec![expr] } else { expr.children().flat_map(within).collect() }
}

pub(super) fn has_one(expr: Expr<'_>) -> bool {
    let name = expr.method();
    if !is!(expr, CallNode) {
        return is!(expr, InstanceVariableWriteNode | YieldNode) || is_compound_assignment(expr);
    }
    // A noun such as `charge` is a verb when it takes something.
    let takes = VERBS.contains(&name) && expr.arguments().next().is_some();
    let by_name = takes
        || names_an_effect(name)
        || name == "<<"
        || expr.call().is_some_and(|it| it.is_attribute_write());
    !skips::is_named_as_logging(expr)
        && !skips::is_named_as_measuring(expr)
        && (by_name || expr.tree.own.get(name) == Some(&true))
}
