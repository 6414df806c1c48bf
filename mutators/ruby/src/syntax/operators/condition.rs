//! Forces the condition of a branch both ways, and that of a loop so that it ends.

use ruby_prism::Node;

use crate::syntax::change::Change;
use crate::syntax::platform;
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    // Prism gives a branch's condition first, wherever it is written.
    let Some(condition) = expr.children().next() else { return Vec::new() };
    let values: &[&str] = match expr.node() {
        Node::WhileNode { .. } => &["false"],
        Node::UntilNode { .. } => &["true"],
        Node::IfNode { .. } | Node::UnlessNode { .. } if is_bookkeeping(expr, condition) => &[],
        Node::IfNode { .. } if is_shortcut(expr, condition) => &["true"],
        Node::IfNode { .. } | Node::UnlessNode { .. } => &["true", "false"],
        _ => &[],
    };
    let forced = tested(condition);
    values.iter().map(|value| forced.replaced(*value)).collect()
}

/// In `if (user = find)` it is `find`, so that `user` stays defined.
fn tested(condition: Expr<'_>) -> Expr<'_> {
    let inner = condition
        .children()
        .last()
        .filter(|_| is!(condition, ParenthesesNode))
        .unwrap_or(condition);
    inner.children().next().filter(|_| is!(inner, LocalVariableWriteNode)).unwrap_or(condition)
}

/// A test for the platform, or for what is loaded or remembered, has one outcome in a run, or changes only the speed.
fn is_bookkeeping(branch: Expr<'_>, condition: Expr<'_>) -> bool {
    let is_memo = || {
        let returned = branch.children().nth(1).filter(|body| is!(body, ReturnNode));
        let value = returned.and_then(|returned| returned.children().next());
        value.is_some_and(|value| {
            is!(value, InstanceVariableReadNode) && value.text() == condition.text()
        })
    };
    is!(condition, DefinedNode)
        || condition.text().starts_with(b"__FILE__")
        || is_memo()
        || platform::is_a_question(condition)
}

/// Past `return [] if list.empty?`, the work on an empty list mostly gives the same.
fn is_shortcut(branch: Expr<'_>, condition: Expr<'_>) -> bool {
    let body = branch.children().nth(1).filter(|_| condition.method() == "empty?");
    let value = body.and_then(|body| body.subtree().find(|part| !is!(part, ReturnNode)));
    value.is_some_and(|value| is!(value, ArrayNode | HashNode) && value.children().next().is_none())
}
