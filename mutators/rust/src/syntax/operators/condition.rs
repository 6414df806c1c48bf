//! Conditions, match guards and predicates, forced.

use syn::Expr;

use super::{Node, Test};
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::extent;
use crate::syntax::shapes::{calls, literal};

/// Methods whose closure answers yes or no.
const TAKE_A_PREDICATE: &str = "filter find rfind position rposition any all retain retain_mut \
    take_while skip_while is_some_and is_none_or is_ok_and partition partition_point";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let Node::Condition(condition, test) = node else { return None };
    let forced: &[&str] = match test {
        Test::If(expr) if expr.then_branch.stmts.is_empty() && expr.else_branch.is_none() => &[],
        // It only saves the work of finding the same answer.
        Test::If(_) if calls(condition, "ptr_eq") => &["true"],
        Test::If(_) | Test::Guard => &["true", "false"],
        // A loop that never ends tells nothing about the tests.
        Test::While => &["false"],
        Test::Link => &["true"],
        Test::Closure if is_predicate(condition, cx) => &["true", "false"],
        Test::Closure => &[],
    };
    let fixed =
        literal(condition).is_some() || cx.text.words(&extent(condition)).any(|it| it == "cfg");
    let force = |value: &&str| Change::new("condition", extent(condition), *value);
    (!fixed).then(|| forced.iter().map(force).collect())
}

fn is_predicate(body: &Expr, cx: &Context) -> bool {
    let short = !matches!(body, Expr::Block(_) | Expr::If(_) | Expr::Match(_));
    short && cx.ancestors().next().is_some_and(|call| calls(call, TAKE_A_PREDICATE))
}
