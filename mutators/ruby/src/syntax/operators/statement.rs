//! Removes a statement that is there for its effect, leaving `nil` in its place.

use super::{assignment, comparison, lookup};
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

/// In these, `super` is good manners, and its parent mostly does nothing.
const HOOKS: &[&str] = &[
    "inherited",
    "included",
    "extended",
    "prepended",
    "method_added",
    "initialize_copy",
    "initialize_dup",
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    // The body of `a if b` goes when its condition is forced.
    if expr.place().is_none() || expr.parent().is_inline_branch() {
        return Vec::new();
    }
    if let Some(value) = declared_value(expr) {
        return vec![value.replaced("nil")];
    }
    let removable = match expr.fate() {
        _ if is!(expr, BreakNode | RetryNode) => true,
        Fate::Discarded if is!(expr, ReturnNode | NextNode) => true,
        Fate::Discarded | Fate::Ending => has_effect(expr) && can_go(expr),
        _ => false,
    };
    if removable { vec![expr.replaced("nil")] } else { Vec::new() }
}

/// Later lines need the variable, so the statement stays and its value goes.
fn declared_value(expr: Expr<'_>) -> Option<Expr<'_>> {
    let value =
        expr.children().last().filter(|_| is!(expr, LocalVariableWriteNode | MultiWriteNode))?;
    let is_plain = !has_own_mutants(value) && !is!(value, ArrayNode | HashNode | LambdaNode);
    (is_plain && expr.fate() == Fate::Discarded).then_some(value)
}

fn has_effect(expr: Expr<'_>) -> bool {
    if is!(expr, InstanceVariableWriteNode) {
        // An unset variable is nil, and any other literal has a mutant of its own.
        let initial = expr.def().is_some_and(|def| def.method() == "initialize");
        let value = expr.subtree().find(|it| !is!(it, InstanceVariableWriteNode));
        let is_unset = initial && value.is_some_and(|it| is!(it, NilNode));
        return !is_unset && !expr.children().any(|it| it.is_literal() && !is!(it, NilNode));
    }
    is!(expr, CallNode | YieldNode | SuperNode | ForwardingSuperNode)
        || is!(expr, ClassVariableWriteNode | GlobalVariableWriteNode | MultiWriteNode)
        || assignment::token(expr).is_some() && !has_own_mutants(expr)
}

/// Whether it can be taken out without undefining something or leaving the meaning as it was.
pub(super) fn can_go(expr: Expr<'_>) -> bool {
    let is_polite = is!(expr, SuperNode | ForwardingSuperNode)
        && expr.def().is_some_and(|def| HOOKS.contains(&def.method()) || expr.text() == b"super()");
    let is_freezing = expr.method() == "freeze"
        && expr.receiver().is_none_or(|r| r.is_literal() || expr.fate() == Fate::Discarded);
    !is_polite && !expr.is_declaration() && !defines(expr) && !is_freezing
}

/// Whether it, an argument or a statement of its block defines a method, a class or a constant.
pub(super) fn defines(expr: Expr<'_>) -> bool {
    let near = expr.children().flat_map(|child| child.children().chain([child]));
    near.chain([expr]).any(|part| {
        is!(
            part,
            DefNode | ClassNode | ModuleNode | SingletonClassNode | AliasMethodNode | UndefNode
        ) || is!(part, ConstantWriteNode | ConstantPathWriteNode)
    })
}

/// Whether another family changes its value, or it passes on that of something inside it.
pub(super) fn has_own_mutants(expr: Expr<'_>) -> bool {
    expr.is_literal()
        || is!(
            expr,
            IfNode
                | UnlessNode
                | CaseNode
                | CaseMatchNode
                | BeginNode
                | WhileNode
                | UntilNode
                | ForNode
        )
        || is!(expr, ReturnNode | NextNode | BreakNode | RedoNode | RetryNode)
        || expr.method() == "!"
        || expr
            .binary()
            .is_some_and(|binary| lookup(comparison::SWAPS, binary.operator.as_bytes()).is_some())
        || assignment::token(expr).is_some_and(|token| token.as_slice() == b"||=")
}
