//! Tells the logic in a file of settings, routes or tasks from the bare settings around it.

use super::change::Change;
use super::dialect::Dialect;
use super::operators::each_left_out;
use super::shapes::is;
use super::tree::Expr;

const TASKS: &[&str] = &["task", "multitask", "file", "rule", "enhance"];
/// Their blocks only hold more settings, whatever those look like.
const GROUPS: &[&str] = &["draw", "namespace", "configure", "setup"];

pub(super) fn applies(dialect: Dialect) -> bool {
    matches!(dialect, Dialect::Settings | Dialect::Deployment | Dialect::Tasks)
}

/// Whether all of it is mutated, as in any other file.
pub(super) fn is_logic(expr: Expr<'_>) -> bool {
    let is_application =
        |base: Expr<'_>| matches!(base.constant(), "Application" | "Engine" | "Railtie");
    match expr.tree.dialect {
        _ if is!(expr, DefNode) => true,
        _ if is!(expr, ClassNode) => !expr.superclass().is_some_and(is_application),
        Dialect::Deployment => false,
        Dialect::Tasks => is!(expr, BlockNode) && TASKS.contains(&expr.parent().method()),
        _ => runs_later(expr),
    }
}

/// Whether it is a lambda, or a block that does more than set things.
pub(super) fn runs_later(expr: Expr<'_>) -> bool {
    let call = expr.parent().method();
    let statements = || expr.children().filter(|child| child.place().is_some());
    is!(expr, LambdaNode)
        || is!(expr, BlockNode)
            && !GROUPS.contains(&call)
            && (matches!(call, "lambda" | "proc") || !statements().all(is_setting))
}

fn is_setting(statement: Expr<'_>) -> bool {
    let name = statement.method();
    let is_given = |it: Expr<'_>| {
        is!(it, LocalVariableReadNode)
            && it.scope().index == statement.scope().index
            && !sets_on(it)
    };
    let root =
        std::iter::successors(Some(statement), |it| it.receiver()).last().unwrap_or(statement);
    match statement {
        _ if is!(statement, IfNode | UnlessNode) => {
            !statement.children().take(1).flat_map(Expr::subtree).any(is_given)
                && statement.children().skip(1).all(is_setting)
        }
        _ if is!(statement, CallNode) => {
            let assigns =
                statement.call().is_some_and(|it| it.is_attribute_write()) || name == "<<";
            let takes = statement.children().count() > statement.receiver().iter().len();
            let declares = takes
                && !name.ends_with(['?', '!'])
                && statement.binary().is_none()
                && root.constant().is_empty();
            (assigns || declares) && !statement.arguments().flat_map(Expr::subtree).any(is_given)
        }
        _ => {
            statement.is_literal()
                || is!(
                    statement,
                    LocalVariableWriteNode
                        | ConstantWriteNode
                        | CallOperatorWriteNode
                        | CallOrWriteNode
                        | IndexOrWriteNode
                )
        }
    }
}

/// Whether a variable is what the block's settings are made on.
fn sets_on(variable: Expr<'_>) -> bool {
    matches!(variable.text(), b"config" | b"app")
}

/// Whether it is the condition of a branch, or a value of a `when`.
pub(super) fn is_condition(expr: Expr<'_>) -> bool {
    expr.place().is_none()
        && is!(expr.parent(), IfNode | UnlessNode | CaseNode | WhenNode)
        && !is!(expr, IfNode | WhenNode)
}

/// What `Rails.env.production?` and its like are in every test.
pub(super) fn value_in_tests(condition: Expr<'_>) -> Option<&'static str> {
    let name = condition.method().strip_suffix('?')?;
    let value = if matches!(name, "test" | "local") { "true" } else { "false" };
    (condition.receiver()?.text() == b"Rails.env" && condition.arguments().next().is_none())
        .then_some(value)
}

/// Each of a route's constraints, left out.
pub(super) fn constraints(call: Expr<'_>) -> Vec<Change<'_>> {
    if !call.is_own_call() {
        return Vec::new();
    }
    let members = call
        .arguments()
        .flat_map(|it| if is!(it, KeywordHashNode) { it.children().collect() } else { vec![it] });
    let members: Vec<_> = members.collect();
    let is_pattern =
        |pair: Expr<'_>| pair.children().last().is_some_and(|it| is!(it, RegularExpressionNode));
    let routes =
        call.scopes().any(|block| block.parent().method() == "draw") || call.scope().index == 0;
    each_left_out(&members, |member| {
        call.method() == "constraints"
            || member.option() == "constraints"
            || routes && is!(member, AssocNode) && is_pattern(member)
    })
}
