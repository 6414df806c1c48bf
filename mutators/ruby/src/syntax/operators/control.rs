//! What happens when a step fails or is skipped: `save!` made `save`, a transaction or a lock
//! unwrapped, and `next` made `break`.

use crate::syntax::change::Change;
use crate::syntax::shapes::{is, is_loop};
use crate::syntax::tree::{Expr, range};

const RAISING: &[&str] = &["save!", "update!", "create!", "destroy!", "find_by!"];
const ATOMIC: &[&str] = &["transaction", "with_lock"];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    Vec::from_iter(if is!(expr, NextNode) { stopped(expr) } else { loosened(expr) })
}

fn stopped(next: Expr<'_>) -> Option<Change<'_>> {
    let holder = next
        .ancestry()
        .find(|it| is!(it, BlockNode | LambdaNode | WhileNode | UntilNode | ForNode))?;
    let loops = !is!(holder, BlockNode | LambdaNode)
        || is_loop(holder.parent().method()) && holder.parent().method() != "tap";
    (loops && next.text() == b"next").then(|| next.replaced("break"))
}

fn loosened(expr: Expr<'_>) -> Option<Change<'_>> {
    let (call, name) = (expr.call()?, expr.method());
    let token = range(&call.message_loc()?);
    if RAISING.contains(&name) {
        return Some(expr.edited(token, name.trim_end_matches('!')));
    }
    let block = expr.children().last().filter(|it| is!(it, BlockNode) && ATOMIC.contains(&name))?;
    // One write is atomic by itself.
    let steps = block.subtree().filter(|it| it.place().is_some()).count();
    let has_a_loop = block.subtree().skip(1).any(|it| is!(it, BlockNode));
    (steps > 1 || has_a_loop || name == "with_lock")
        .then(|| expr.edited(token.start..block.range().start, "yield_self "))
}
