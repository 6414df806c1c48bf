//! What a statement of the product is to a comparison.

use mutate_core::PartKind;

use crate::syntax::operators::{is_compound_assignment, is_structural};
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

/// Their blocks guard the statements in them.
pub(super) const GUARDS: &[&str] = &["transaction", "with_lock", "synchronize"];
/// Their absence shows in no result.
const UNSEEN: &[&str] =
    &["sleep", "freeze", "puts", "print", "p", "debugger", "byebug", "pry", "irb"];
const HIDING: &[&str] = &["private", "protected", "private_class_method"];

pub(super) fn kind(statement: Expr<'_>) -> PartKind {
    let tree = statement.tree;
    let branches = statement.node();
    let otherwise = branches.as_if_node().map(|it| it.subsequent().is_some());
    let otherwise = otherwise.or(branches.as_unless_node().map(|it| it.else_clause().is_some()));
    let has_block = statement.children().any(|it| is!(it, BlockNode));
    let range = statement.range();
    match statement {
        _ if tree.heredocs_opened_in(&range).iter().any(|it| it.body.end > range.end) => {
            PartKind::Other
        }
        _ if includes(statement) => PartKind::Inclusion,
        _ if is_access(statement) => PartKind::Access,
        _ if hides(statement) && statement.arguments().all(|it| is!(it, SymbolNode)) => {
            PartKind::Step
        }
        _ if otherwise.is_some()
            && statement.children().filter(|it| it.place().is_some()).all(is_structural) =>
        {
            PartKind::Other
        }
        _ if otherwise == Some(false) || has_block && GUARDS.contains(&statement.method()) => {
            PartKind::Guard
        }
        // Nothing would run after it.
        _ if matches!(statement.text(), b"return" | b"next")
            && statement.fate() != Fate::Discarded =>
        {
            PartKind::Other
        }
        _ if tree.dialect.is_template() && is_shown(statement) => PartKind::Shown,
        // What a page shows is not checked by its absence.
        _ if tree.dialect.is_view()
            || is_structural(statement)
            || UNSEEN.contains(&statement.method()) =>
        {
            PartKind::Other
        }
        _ if is!(
            statement,
            CallNode
                | ReturnNode
                | NextNode
                | BreakNode
                | SuperNode
                | ForwardingSuperNode
                | YieldNode
        ) =>
        {
            PartKind::Step
        }
        // In a class body, it is a setting.
        _ if is_compound_assignment(statement) && !is!(statement.scope(), ClassNode) => {
            PartKind::Step
        }
        _ => PartKind::Other,
    }
}

/// Markup, or a tag whose value is written out.
fn is_shown(statement: Expr<'_>) -> bool {
    statement.method() == "proc" || is!(statement, GlobalVariableReadNode)
}

pub(super) fn includes(statement: Expr<'_>) -> bool {
    statement.is_own_call()
        && matches!(statement.method(), "include" | "prepend" | "extend")
        && statement.arguments().all(|it| !it.constant().is_empty())
        && statement.place().is_some()
        && statement.def().is_none()
}

fn hides(statement: Expr<'_>) -> bool {
    statement.is_declaration() && HIDING.contains(&statement.method())
}

/// A `private` that stands alone.
pub(in crate::syntax) fn is_access(statement: Expr<'_>) -> bool {
    hides(statement) && statement.arguments().next().is_none()
}

/// The methods of a body that no other object can call, by their places in the tree.
pub(super) fn hidden(body: Expr<'_>) -> Vec<usize> {
    let hiders = body.children().filter(|it| hides(*it)).flat_map(Expr::arguments);
    let (mut hidden, mut names) = (Vec::new(), Vec::new());
    for argument in hiders {
        hidden.push(argument.index);
        names.extend(argument.text().strip_prefix(b":"));
    }
    let mut is_below = false;
    for member in body.children() {
        is_below = is_access(member) || is_below && member.text() != b"public";
        let Some(def) = member.node().as_def_node() else { continue };
        if is_below && def.receiver().is_none() || names.contains(&member.method().as_bytes()) {
            hidden.push(member.index);
        }
    }
    hidden
}
