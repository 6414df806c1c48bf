//! Code that is needless by its names, and is logic all the same.

use mutate_core::Skip;

use super::shapes::is;
use super::skips;
use super::skips::{DEBUGGING, LOGGING, METRICS, PAUSE, REQUIRE, VERSION};
use super::tree::Expr;
use super::vocabulary::{WORDING, last_name};

/// Whatever their class, these are what they seem.
const PLAIN_LOGGERS: &[&str] = &["logger", "stderr", "deprecation", "deprecator"];
const SEVERITIES: &[&str] =
    &["debug", "info", "warn", "error", "fatal", "unknown", "level", "severity"];
const SECRETS: &[&str] =
    &["redact", "filter", "***", "secret", "password", "sensitive", "credential", "hidden", "mask"];

/// `why` is the reason that [`skips::reason`] gave.
pub(super) fn is_logic(expr: Expr<'_>, why: &str) -> bool {
    let is_own = |call: Expr<'_>| is!(call, CallNode) && call.tree.own.contains_key(call.method());
    match why {
        LOGGING => {
            expr.subtree().any(|it| skips::is_named_as_logging(it) && only_shares_the_name(it))
        }
        PAUSE => {
            expr.subtree().any(|it| it.method() == "sleep" && it.receiver().is_none() && is_own(it))
        }
        METRICS => expr.subtree().any(|it| {
            skips::is_named_as_measuring(it) && !skips::is_to_a_monitor(it) && is_own(it)
        }),
        REQUIRE => expr.subtree().any(|it| {
            skips::LOADING.contains(&it.method()) && is_own(it) && it.method() != "require"
        }),
        WORDING => {
            skips::is_raising(expr.parent()) && is_own(expr.parent())
                || decides(expr)
                || expr.method() == "new" && expr.arguments().any(decides)
        }
        Skip::TEST_CODE if is!(expr, ClassNode) => !has_tests(expr),
        Skip::TEST_CODE => expr.receiver().is_none() && is_own(expr),
        DEBUGGING => {
            let text = String::from_utf8_lossy(expr.text()).to_lowercase();
            SECRETS.iter().any(|word| text.contains(word))
        }
        VERSION => expr.subtree().any(|it| is!(it, IfNode | UnlessNode | CaseNode)),
        _ => false,
    }
}

fn only_shares_the_name(call: Expr<'_>) -> bool {
    let is_own = call.tree.own.contains_key(call.method());
    let Some(receiver) = call.receiver() else { return is_own };
    // A logger's `add` and `log` take a severity first.
    let lacks_severity = || {
        let first = call.arguments().next().map(last_name).unwrap_or_default();
        matches!(call.method(), "add" | "log") && !SEVERITIES.contains(&first.as_str())
    };
    !PLAIN_LOGGERS.contains(&last_name(receiver).as_str()) && (is_own || lacks_severity())
}

/// Among the words of a failure: which class is raised, a code for a program, a string compared.
fn decides(expr: Expr<'_>) -> bool {
    let parent = expr.parent();
    let is_code = |it: Expr<'_>| is!(it, IntegerNode | TrueNode | FalseNode);
    let is_class = |it: Expr<'_>| it.place().is_some() && !it.constant().is_empty();
    let branches = expr.subtree().filter(|it| is!(it, IfNode | UnlessNode | WhenNode));
    let values = || {
        expr.children()
            .filter(|_| is!(expr, KeywordHashNode))
            .filter_map(|pair| pair.children().last())
    };
    branches.flat_map(Expr::children).any(is_class)
        || parent.method() == "new" && (is_code(expr) || values().any(is_code))
        || matches!(parent.method(), "==" | "!=" | "include?" | "start_with?" | "end_with?")
        || is!(parent, WhenNode) && expr.place().is_none()
}

/// An application that manages tests has a `TestCase` of its own.
fn has_tests(class: Expr<'_>) -> bool {
    class.superclass().is_some_and(|base| is!(base, ConstantPathNode))
        || class.children().any(|it| {
            it.method() == "test" || it.method().starts_with("test_") || it.method() == "setup"
        })
}
