//! A call's arguments: a wrapper or a conversion replaced by what it wraps, two of a kind swapped, and an optional
//! one dropped. Ruby declares no types, so names tell which of these would not merely raise.

use super::declaration::each_left_out;
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::{Expr, range};
use crate::syntax::vocabulary::{is_conversion, last_name};

/// A method with one of these words in its name gives the kind of thing that it takes.
#[rustfmt::skip]
const WRAPPING: &[&str] = &[
    "h", "escape", "unescape", "escapehtml", "unescapehtml", "shellescape", "sanitize", "sanitized",
    "quote", "unquote", "encode", "decode", "normalize", "normalized", "canonicalize", "clean",
    "strip", "scrub", "redact", "mask", "scope", "filter", "truncate", "expand", "realpath", "wrap",
    "array", "dup",
];

/// Arguments whose names differ in just such a pair of words are of one kind.
#[rustfmt::skip]
const PAIRS: &[(&str, &str)] = &[
    ("from", "to"), ("start", "end"), ("start", "stop"), ("start", "finish"), ("begin", "end"),
    ("first", "last"), ("min", "max"), ("low", "high"), ("lower", "upper"), ("old", "new"),
    ("before", "after"), ("src", "dst"), ("src", "dest"), ("source", "target"),
    ("source", "destination"), ("sender", "recipient"), ("sender", "receiver"), ("parent", "child"),
    ("left", "right"), ("width", "height"), ("x", "y"), ("row", "column"), ("row", "col"),
    ("lat", "lng"), ("latitude", "longitude"), ("offset", "limit"), ("page", "per"), ("key", "value"),
];
/// So are those that end in the same one of these.
const KINDS: &[&str] =
    &["id", "at", "on", "date", "time", "path", "name", "url", "count", "size", "cents"];
const SYMMETRIC: &[&str] =
    &["max", "min", "secure_compare", "same", "equal", "distance", "values_at"];

/// Ruby's own methods, with how many arguments each needs before its optional ones.
#[rustfmt::skip]
const OPTIONAL: &[(&str, usize)] = &[
    ("round", 0), ("floor", 0), ("ceil", 0), ("join", 0), ("chomp", 0), ("flatten", 0), ("sum", 0),
    ("fetch", 1), ("split", 1), ("index", 1), ("ljust", 1), ("rjust", 1), ("center", 1), ("expand_path", 1),
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let is_named = expr.method().starts_with(char::is_alphabetic) && !expr.method().ends_with('=');
    if !is!(expr, CallNode) || !is_named || expr.is_declaration() {
        return Vec::new();
    }
    let arguments: Vec<_> = expr.arguments().collect();
    [
        unconverted(expr),
        unwrapped(expr, &arguments),
        swapped(expr, &arguments),
        shortened(expr, &arguments),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Interpolation makes a string by itself, and a literal's copy is only unfrozen.
fn unconverted(call: Expr<'_>) -> Option<Change<'_>> {
    let receiver = call
        .receiver()
        .filter(|it| !it.is_literal() && !is!(it, SelfNode) && it.constant().is_empty())?;
    let matters = is_conversion(call)
        && call.call()?.block().is_none()
        && !is!(call.parent(), EmbeddedStatementsNode)
        && !matches!(call.fate(), Fate::Discarded | Fate::Ending)
        && !call.tree.dialect.is_template();
    let at = range(&call.call()?.message_loc()?).start;
    matters.then(|| Change { at, ..call.edited(receiver.range().end..call.range().end, "") })
}

fn unwrapped<'a>(call: Expr<'a>, arguments: &[Expr<'a>]) -> Option<Change<'a>> {
    let (inner, name) = (*arguments.first()?, call.method().to_lowercase());
    let is_named = name.split('_').any(|word| WRAPPING.contains(&word))
        && !name.ends_with(['?', '!'])
        && call.receiver().is_none_or(|it| is!(it, SelfNode) || !it.constant().is_empty());
    // As in `name = tidy(name)`.
    let replaces_it = call
        .parent()
        .node()
        .as_local_variable_write_node()
        .is_some_and(|write| write.name().as_slice() == inner.text());
    let is_taken = !matches!(call.fate(), Fate::Discarded | Fate::Ending);
    let has_block = call.call()?.block().is_some();
    let text = text_of(inner).filter(|_| (is_named || replaces_it) && is_taken && !has_block)?;
    Some(Change { label: "unwrapped".to_owned(), ..call.replaced(text) })
}

/// Of a variable, a constant or a call that can stand anywhere without brackets.
fn text_of(expr: Expr<'_>) -> Option<&str> {
    let is_tight = match expr.call() {
        Some(call) => {
            expr.binary().is_none()
                && expr.method() != "!"
                && (call.opening_loc().is_some() || call.arguments().is_none())
        }
        None => is!(
            expr,
            LocalVariableReadNode | InstanceVariableReadNode | ConstantReadNode | ConstantPathNode
        ),
    };
    let opens_a_heredoc = !expr.tree.heredocs_opened_in(&expr.range()).is_empty();
    str::from_utf8(expr.text())
        .ok()
        .filter(|text| is_tight && !opens_a_heredoc && !text.contains('\n'))
}

fn swapped<'a>(call: Expr<'a>, arguments: &[Expr<'a>]) -> Option<Change<'a>> {
    let mut pairs =
        arguments.windows(2).filter(|_| !SYMMETRIC.contains(&call.method().trim_end_matches('?')));
    let pair = pairs.find(|pair| are_of_a_kind(&last_name(pair[0]), &last_name(pair[1])))?;
    let both = pair[0].range().start..pair[1].range().end;
    let change = call.edited(both, format!("{}, {}", text_of(pair[1])?, text_of(pair[0])?));
    Some(Change { label: "swapped".to_owned(), ..change })
}

fn are_of_a_kind(first: &str, second: &str) -> bool {
    let (first, second): (Vec<_>, Vec<_>) =
        (first.split('_').collect(), second.split('_').collect());
    let opposed = |(a, b): &(&str, &str)| {
        first.contains(a) && second.contains(b) || first.contains(b) && second.contains(a)
    };
    let share_a_kind =
        first.last() == second.last() && first.last().is_some_and(|it| KINDS.contains(it));
    first != second && (share_a_kind || PAIRS.iter().any(opposed))
}

/// A literal has a mutant of its own.
fn shortened<'a>(call: Expr<'a>, arguments: &[Expr<'a>]) -> Option<Change<'a>> {
    let last = *arguments.last().filter(|it| {
        !it.is_literal() && !is!(it, KeywordHashNode | SplatNode | ForwardingArgumentsNode)
    })?;
    let is_optional = match definition(call) {
        Some(def) => {
            let parameters = def.node().as_def_node()?.parameters()?;
            let place = arguments.len().checked_sub(parameters.requireds().len() + 1)?;
            let name =
                parameters.optionals().iter().nth(place)?.as_optional_parameter_node()?.name();
            let reads = |it: Expr<'_>| {
                is!(it, ForwardingSuperNode)
                    || is!(it, LocalVariableReadNode) && it.text() == name.as_slice()
            };
            def.subtree().any(reads)
        }
        None => {
            OPTIONAL.contains(&(call.method(), arguments.len() - 1)) && call.receiver().is_some()
        }
    };
    each_left_out(arguments, |it| is_optional && it.index == last.index).pop()
}

/// The method that it calls, if that is in the same class and file.
pub(super) fn definition(call: Expr<'_>) -> Option<Expr<'_>> {
    let name = if call.method() == "new" { "initialize" } else { call.method() };
    let class = call.scopes().find(|it| is!(it, ClassNode | ModuleNode | SingletonClassNode));
    class
        .filter(|_| call.is_own_call())?
        .children()
        .find(|it| is!(it, DefNode) && it.method() == name)
}
