//! Keeps one arm of a `case`, or one value of a `when`, from matching.

use crate::syntax::change::{Change, Form};
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;

pub(super) const NEVER: &str = "->(_) { false }";

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let arm = expr.parent();
    if expr.place().is_some() || !is!(arm, WhenNode | InNode) {
        return if is!(expr, InNode) { pattern(expr).into_iter().collect() } else { Vec::new() };
    }
    let Some(case) = arm.parent().node().as_case_node() else { return Vec::new() };
    let never = if case.predicate().is_some() { NEVER } else { "false" };
    let value = expr.children().next().filter(|_| is!(expr, SplatNode));
    let does_nothing = case.else_clause().is_none()
        && arm.children().all(|c| c.place().is_none() || is!(c, NilNode));
    match value {
        _ if does_nothing => Vec::new(),
        Some(list) => vec![list.replaced("[]")],
        None => vec![expr.replaced(never)],
    }
}

/// An arm that has a guard is disabled by forcing that.
fn pattern(arm: Expr<'_>) -> Option<Change<'_>> {
    let pattern = arm.children().next().filter(|pattern| !is!(pattern, IfNode | UnlessNode))?;
    let end = pattern.range().end;
    Some(Change { form: Form::Pattern, ..pattern.edited(end..end, " if false") })
}
