//! What the change edited within a statement, as the base had it: a word, the text of a literal, or
//! a value without the calls that were put around it.

use std::ops::Range;

use mutate_core::Reversal;

use super::constant::{is_name, stands_alone};
use super::{assignment, regrouping};
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::{Expr, range};

/// They change only the speed, or what can be done to the value.
const IDLE: &[&str] = &[
    "freeze",
    "-@",
    "+@",
    "lazy",
    "all",
    "includes",
    "preload",
    "eager_load",
    "load",
    "load_async",
    "must",
    "let",
];

/// A larger edit is a rewrite.
const MOST_CALLS: usize = 8;

pub(in crate::syntax) fn reverted<'a>(expr: Expr<'a>, edit: &Reversal) -> Option<Change<'a>> {
    match edit.is_one_word {
        true => word(expr, edit),
        false if is!(expr, CallNode) => peeled(expr, edit),
        false => text(expr, edit),
    }
}

/// A constant's next value already asks for a test of it.
fn word<'a>(expr: Expr<'a>, word: &Reversal) -> Option<Change<'a>> {
    let token = expr.call().and_then(|call| call.message_loc()).or_else(|| assignment::token(expr));
    let is_whole = expr.range() == word.range;
    let is_its = match token {
        Some(token) => range(&token) == word.range,
        None if is!(expr.parent(), ConstantWriteNode | ImplicitNode) => false,
        None if is!(expr, SymbolNode) => {
            expr.range().end == word.range.end && stands_alone(expr) && !is_name(expr)
        }
        None if is!(expr, ConstantReadNode | ConstantPathNode) => {
            expr.range().end == word.range.end && !is!(expr.parent(), RescueNode)
        }
        None => {
            is_whole
                && is!(
                    expr,
                    LocalVariableReadNode
                        | IntegerNode
                        | FloatNode
                        | NilNode
                        | ArrayNode
                        | HashNode
                )
        }
    };
    let change = is_its.then(|| expr.edited(word.range.clone(), &word.was))?;
    Some(if expr.binary().is_some() { regrouping(change) } else { change })
}

/// The code in a literal has mutants of its own.
fn text<'a>(literal: Expr<'a>, edit: &Reversal) -> Option<Change<'a>> {
    let (whole, bytes) = (literal.range(), literal.tree.bytes);
    let is_pattern = is!(literal, RegularExpressionNode | InterpolatedRegularExpressionNode);
    let is_met = |code: Expr<'_>| {
        !is!(code, StringNode)
            && code.range().start < edit.range.end
            && edit.range.start < code.range().end
    };
    let fits = (is_pattern || literal.is_text() && stands_alone(literal) && !is_name(literal))
        && edit.rewords(&whole, bytes)
        && !edit.was.contains("#{")
        && !literal.children().any(is_met);
    if !fits {
        return None;
    }
    let (before, after) =
        (&bytes[whole.start..edit.range.start], &bytes[edit.range.end..whole.end]);
    let change = match literal.text().contains(&b'\n') {
        true => literal.edited(edit.range.clone(), &edit.was),
        false => {
            literal.replaced(String::from_utf8([before, edit.was.as_bytes(), after].concat()).ok()?)
        }
    };
    Some(Change { at: edit.range.start, ..change })
}

/// `a.to_s != b.to_s` for `a != b`: the base's code is what is left without one or two calls.
fn peeled<'a>(call: Expr<'a>, edit: &Reversal) -> Option<Change<'a>> {
    let (whole, bytes) = (call.range(), call.tree.bytes);
    let holds = |it: Expr<'_>| is!(it, CallNode) && edit.lies_in(&it.range(), bytes);
    if !holds(call) || call.subtree().skip(1).any(holds) {
        return None;
    }
    let meets =
        |it: &Expr<'_>| it.range().start < edit.range.end && edit.range.start < it.range().end;
    let calls = call.subtree().filter(meets).filter(|it| can_be_peeled(*it)).take(MOST_CALLS);
    let peels = Vec::from_iter(calls.flat_map(peels));
    let alone = peels.iter().map(|one| one.to_vec());
    let pairs = peels.iter().flat_map(|one| peels.iter().map(|two| [&one[..], two].concat()));
    let left = |cuts: &[Range<usize>], span: Range<usize>| {
        Vec::from_iter(span.filter(|at| cuts.iter().all(|it| !it.contains(at))).map(|at| bytes[at]))
    };
    let mut cuts =
        alone.chain(pairs).find(|cuts| edit.gives(&left(cuts, whole.clone()), &whole, bytes))?;
    cuts.retain(|cut| !cut.is_empty());
    let span = cuts.iter().map(|it| it.start).min()?..cuts.iter().map(|it| it.end).max()?;
    let rest = String::from_utf8(left(&cuts, span.clone())).ok()?;
    let at = span.end - bytes[span.clone()].trim_ascii_start().len();
    Some(regrouping(Change { at, ..call.edited(span, rest) }))
}

fn can_be_peeled(call: Expr<'_>) -> bool {
    is!(call, CallNode)
        && !IDLE.contains(&call.method())
        && !matches!(call.fate(), Fate::Discarded | Fate::Ending)
}

/// What goes when a call gives way to its receiver, or to its first argument.
fn peels(call: Expr<'_>) -> impl Iterator<Item = [Range<usize>; 2]> {
    let (whole, kept) = (call.range(), call.receiver().into_iter().chain(call.arguments().next()));
    kept.map(move |it| [whole.start..it.range().start, it.range().end..whole.end])
}
