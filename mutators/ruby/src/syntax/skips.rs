//! Code that gives no mutant: what nobody should test, and what is not a value.

use mutate_core::Skip;

use super::dialect::Dialect;
use super::shapes::is;
use super::tree::Expr;
use super::vocabulary::{WORDING, WORDING_OPTIONS, last_name};
use super::{platform, pointless};

pub(super) const LOGGING: &str = "logging";
pub(super) const REQUIRE: &str = "require";
pub(super) const DEBUGGING: &str = "debugging aid";
pub(super) const VERSION: &str = "version number";
pub(super) const PAUSE: &str = "a pause";
pub(super) const METRICS: &str = "metrics or tracing";
pub(super) const TABLE: &str = "table of data";

pub(super) const LOADING: &[&str] =
    &["require", "require_relative", "require_dependency", "autoload", "gem"];
const LOG_LEVELS: &[&str] =
    &["trace", "debug", "info", "warn", "error", "fatal", "unknown", "add", "log"];
const LOGGERS: &[&str] = &["log", "stderr", "deprecation", "deprecator"];
/// Services that only measure, and whatever is named for measuring, with the methods that do.
#[rustfmt::skip]
const MONITORS: &[&str] = &[
    "statsd", "dogstatsd", "datadog", "newrelic", "appsignal", "skylight", "yabeda", "librato",
    "opentelemetry", "sentry", "raven", "bugsnag", "honeybadger", "rollbar", "airbrake", "telebugs",
];
const MEASURES: &[&str] = &["metrics", "metric", "span", "histogram", "gauge"];
#[rustfmt::skip]
const MEASURING: &[&str] = &[
    "increment", "decrement", "gauge", "histogram", "distribution", "timing", "observe", "set_tag", "set_attribute", "add_event",
];
/// Sorbet's declarations.
const SIGNATURES: &[&str] = &[
    "sig",
    "type_member",
    "type_template",
    "requires_ancestor",
    "abstract!",
    "interface!",
    "sealed!",
    "final!",
];
/// Rails' declarations that change no result.
const SPEED_OR_LOOKS: &[&str] =
    &["layout", "queue_as", "queue_with_priority", "caches_page", "limits_concurrency"];

const RAISING: &[&str] = &["raise", "fail", "abort"];
const VERSION_PARTS: &[&str] = &["MAJOR", "MINOR", "TINY", "PATCH", "PRE", "BUILD", "STRING"];
const TEST_CLASSES: &[&str] = &["Minitest::Test", "Minitest::Spec", "TestCase", "IntegrationTest"];

/// A list or a hash of more literals than this is data.
const MOST_ENTRIES: usize = 16;

type Applies = fn(Expr<'_>) -> bool;

/// Why its names say to pass it over, with all that is inside it. [`super::misnamed`] checks them.
pub(super) fn reason(expr: Expr<'_>) -> Option<&'static str> {
    let tests: [(Applies, _); 18] = [
        (is_logging, LOGGING),
        (is_pause, PAUSE),
        (is_measuring, METRICS),
        (is_signature, "type signature"),
        (is_loading, REQUIRE),
        (is_wording, WORDING),
        (words_an_error, WORDING),
        (only_feeds_messages, WORDING),
        (is_only_for_speed_or_looks, "affects only speed or looks"),
        (is_test, Skip::TEST_CODE),
        (is_abstract, "abstract method"),
        (is_for_debugging, DEBUGGING),
        (is_version, VERSION),
        (is_table, TABLE),
        (platform::is_a_question, "depends on the platform"),
        (is_help, "help text"),
        (pointless::is_flash, WORDING),
        (pointless::is_tuning, Skip::TUNING),
    ];
    tests.into_iter().find_map(|(applies, why)| applies(expr).then_some(why))
}

fn is_logging(expr: Expr<'_>) -> bool {
    is_named_as_logging(expr) || only_does(expr, is_logging)
}

pub(super) fn is_named_as_logging(expr: Expr<'_>) -> bool {
    match expr.receiver() {
        // A task says how it is getting on.
        None if expr.tree.dialect == Dialect::Tasks && expr.method() == "puts" => {
            let is_a_sentence = |text| pointless::rewords("string", text).is_some();
            expr.arguments().all(|text| is!(text, StringNode) || is_a_sentence(text))
        }
        None => matches!(expr.method(), "warn" | "pp") && is!(expr, CallNode),
        Some(receiver) => {
            (LOG_LEVELS.contains(&expr.method()) || expr.method() == "puts") && is_logger(receiver)
        }
    }
}

fn is_logger(receiver: Expr<'_>) -> bool {
    let name = last_name(receiver);
    name.ends_with("logger") || LOGGERS.contains(&name.as_str())
}

fn is_pause(expr: Expr<'_>) -> bool {
    let sleeps = is!(expr, CallNode)
        && expr.method() == "sleep"
        && expr.receiver().is_none_or(|it| it.constant() == "Kernel");
    sleeps || only_does(expr, is_pause)
}

/// With a block, it measures work that is logic. Its arguments are still passed over.
fn is_measuring(expr: Expr<'_>) -> bool {
    let has_block = |call: Expr<'_>| call.call().is_some_and(|it| it.block().is_some());
    let parent = expr.parent();
    let is_argument = !is!(expr, BlockNode | BlockArgumentNode)
        && has_block(parent)
        && is_named_as_measuring(parent);
    is_named_as_measuring(expr) && !has_block(expr) && expr.place().is_some()
        || is_argument
        || only_does(expr, is_measuring)
}

pub(super) fn is_named_as_measuring(call: Expr<'_>) -> bool {
    let is_a_measure =
        |it: Expr<'_>| MEASURES.contains(&last_name(it).rsplit('_').next().unwrap_or_default());
    is_to_a_monitor(call)
        || MEASURING.contains(&call.method()) && call.receiver().is_some_and(is_a_measure)
}

/// As in `NewRelic::Agent.record` and `Yabeda.shop.orders.increment`.
pub(super) fn is_to_a_monitor(call: Expr<'_>) -> bool {
    let is_one = |name: &[u8]| MONITORS.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(name));
    let mut receivers = std::iter::successors(call.receiver(), |it| it.receiver()).take(3);
    receivers.any(|it| match is!(it, CallNode) {
        true => is_one(it.method().as_bytes()),
        false => {
            it.children().nth(1).is_none()
                && it.text().split(|byte| b"@$:".contains(byte)).any(is_one)
        }
    })
}

fn is_signature(expr: Expr<'_>) -> bool {
    let of_sorbet = |call: Expr<'_>| call.receiver().is_some_and(|it| it.text() == b"T");
    let is_type = of_sorbet(expr.parent())
        && matches!(expr.parent().method(), "let" | "cast" | "bind")
        && expr.parent().arguments().nth(1).is_some_and(|it| it.index == expr.index);
    let is_sig = expr.method() != "sig" || expr.call().is_some_and(|it| it.block().is_some());
    is_type
        || of_sorbet(expr) && matches!(expr.method(), "type_alias" | "absurd" | "nilable" | "any")
        || SIGNATURES.contains(&expr.method())
            && is_sig
            && expr.is_own_call()
            && expr.def().is_none()
}

fn is_loading(expr: Expr<'_>) -> bool {
    let loads =
        expr.is_own_call() && LOADING.contains(&expr.method()) && expr.arguments().next().is_some();
    let extends_path = expr.receiver().is_some_and(|r| matches!(r.text(), b"$:" | b"$LOAD_PATH"));
    loads || extends_path || only_does(expr, is_loading)
}

/// Whether it is a branch or a loop around nothing but such statements.
fn only_does(expr: Expr<'_>, kind: Applies) -> bool {
    let block =
        || expr.children().last().filter(|last| is!(last, BlockNode) && expr.method() == "each");
    let body = if is!(expr, IfNode | UnlessNode) { Some(expr) } else { block() };
    body.is_some_and(|body| {
        let is_step = |child: &Expr<'_>| child.place().is_some() || is!(child, IfNode);
        let mut steps = body.children().filter(is_step).peekable();
        steps.peek().is_some() && steps.all(kind)
    })
}

fn is_wording(expr: Expr<'_>) -> bool {
    let parent = expr.parent();
    if is!(parent, CallNode) && parent.receiver().is_none_or(|r| r.index != expr.index) {
        return !is!(expr, BlockNode) && takes_wording(parent);
    }
    let is_stored = || {
        let target = parent.text().split(|byte| *byte == b'=').next().unwrap_or_default();
        let target = target.trim_ascii().to_ascii_lowercase();
        is!(parent, LocalVariableWriteNode) && matches!(&target[..], b"message" | b"msg")
    };
    (expr.is_text() || is!(expr, SymbolNode))
        && WORDING_OPTIONS.contains(&parent.option())
        && parent.argument_of().is_some_and(Expr::is_own_call)
        || expr.is_text()
            && (is_in_an_error(expr) || is_stored() && expr.scope().subtree().any(is_raising))
}

/// The value of a variable or a constant that is read only for a message or a log line.
fn only_feeds_messages(value: Expr<'_>) -> bool {
    let write = value.parent();
    let local = write.node().as_local_variable_write_node().map(|it| (it.name(), write.def()));
    let constant = || {
        let write = write.node().as_constant_write_node().filter(|_| value.is_text())?;
        Some((write.name(), Some(value.scope())))
    };
    let Some((name, Some(scope))) = local.or_else(constant) else { return false };
    let is_read = |it: &Expr<'_>| {
        is!(it, LocalVariableReadNode | ConstantReadNode) && it.text() == name.as_slice()
    };
    let is_said = |read: Expr<'_>| {
        let mut around =
            read.ancestry().take_while(|it| !is!(it, BlockNode | DefNode | ClassNode | ModuleNode));
        // The first thing that is raised may be the error itself.
        let is_text = value.is_text() || read.ancestry().any(Expr::is_text);
        is_text && around.any(|it| is_wording(it) || is_named_as_logging(it))
    };
    let mut reads = scope.subtree().filter(is_read).peekable();
    // A call may be there for its effect, or to raise.
    let acts = || {
        value.subtree().any(|it| {
            is!(it, CallNode) && it.parent().index == write.index && it.binary().is_none()
        })
    };
    !acts() && reads.peek().is_some() && reads.all(is_said)
}

fn is_only_for_speed_or_looks(expr: Expr<'_>) -> bool {
    SPEED_OR_LOOKS.contains(&expr.method()) && expr.is_declaration()
}

/// An error's constructor hands its message to `super`, with or without a condition around that.
fn words_an_error(expr: Expr<'_>) -> bool {
    let is_in_an_errors_constructor =
        || expr.def().is_some_and(|it| it.method() == "initialize") && is_in_an_error(expr);
    is!(expr, SuperNode)
        && expr.arguments().next().is_some_and(Expr::is_text)
        && is_in_an_errors_constructor()
        || only_does(expr, words_an_error)
}

fn takes_wording(call: Expr<'_>) -> bool {
    match (call.receiver(), call.method()) {
        (Some(class), "new") => is_error(class.constant()),
        (Some(errors), "add") => errors.method() == "errors",
        (Some(flash), "[]=") => flash.text().starts_with(b"flash"),
        _ => is_raising(call),
    }
}

pub(super) fn is_raising(expr: Expr<'_>) -> bool {
    RAISING.contains(&expr.method())
        && is!(expr, CallNode)
        && expr.receiver().is_none_or(|r| r.constant() == "Kernel")
}

fn is_in_an_error(expr: Expr<'_>) -> bool {
    expr.scopes().filter_map(Expr::superclass).any(|class| is_error(class.constant()))
}

fn is_error(class: &str) -> bool {
    class.ends_with("Error") || class.ends_with("Exception")
}

fn is_test(expr: Expr<'_>) -> bool {
    let is_case =
        |base: Expr<'_>| TEST_CLASSES.iter().any(|name| base.text().ends_with(name.as_bytes()));
    let is_shared = expr.method() == "test"
        && expr.is_declaration()
        && expr.subtree().any(|it| it.method().starts_with("assert"));
    expr.superclass().is_some_and(is_case)
        || is_shared
        || expr.method() == "describe"
            && expr.receiver().map_or(expr.scope().index == 0, |r| r.constant() == "RSpec")
}

fn is_abstract(expr: Expr<'_>) -> bool {
    is!(expr.parent(), DefNode)
        && is_raising(expr)
        && expr
            .subtree()
            .any(|part| matches!(part.constant(), "NotImplementedError" | "NoMethodError"))
}

fn is_for_debugging(expr: Expr<'_>) -> bool {
    is!(expr, DefNode) && matches!(expr.method(), "inspect" | "pretty_print" | "pretty_print_cycle")
}

fn is_version(expr: Expr<'_>) -> bool {
    let Some(write) = expr.node().as_constant_write_node() else { return false };
    let module = expr.scope().node().as_module_node();
    let is_a_part = VERSION_PARTS.iter().any(|it| it.as_bytes() == write.name().as_slice())
        && module.is_some_and(|it| it.name().as_slice().eq_ignore_ascii_case(b"version"));
    write.name().as_slice() == b"VERSION" || is_a_part
}

/// What an `OptionParser` prints, beside the options that it takes.
fn is_help(expr: Expr<'_>) -> bool {
    let is_parsers = |call: Expr<'_>| {
        let makes_one =
            |it: Expr<'_>| it.receiver().is_some_and(|it| it.constant() == "OptionParser");
        let method = call.def().unwrap_or(call.tree.root());
        call.receiver().is_some() && method.subtree().any(makes_one)
    };
    let is_prose =
        || expr.is_text() && expr.text().contains(&b' ') && expr.text().get(1) != Some(&b'-');
    match expr.method() {
        "banner=" | "separator" => is_parsers(expr),
        _ => expr.argument_of().is_some_and(|call| {
            ["on", "on_head", "on_tail"].contains(&call.method()) && is_prose() && is_parsers(call)
        }),
    }
}

fn is_table(expr: Expr<'_>) -> bool {
    is!(expr, ArrayNode | HashNode)
        && expr.children().nth(MOST_ENTRIES).is_some()
        && expr
            .subtree()
            .all(|part| part.is_literal() || is!(part, ArrayNode | HashNode | AssocNode))
}

/// Whether it is the whole pattern of an `in` or a `=>`, without any guard.
pub(super) fn is_pattern(expr: Expr<'_>) -> bool {
    let parent = expr.parent();
    match expr.place() {
        Some(_) => {
            is!(parent, IfNode | UnlessNode)
                && is!(parent.parent(), InNode)
                && parent.place().is_none()
        }
        None if is!(parent, InNode) => !is!(expr, IfNode | UnlessNode),
        None => {
            is!(parent, MatchPredicateNode | MatchRequiredNode) && expr.index != parent.index + 1
        }
    }
}

/// Whether it is a name, a piece of a literal, or code that is looked at and not run.
pub(super) fn is_not_a_value(expr: Expr<'_>) -> bool {
    let parent = expr.parent();
    is!(expr, DefinedNode | ImplicitNode | FlipFlopNode | ImaginaryNode)
        || is!(expr, AliasMethodNode | AliasGlobalVariableNode | UndefNode)
        || is!(parent, ClassNode) && expr.place().is_none() && !is!(expr, BeginNode)
}
