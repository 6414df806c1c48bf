//! The ways of writing one thing that a formatter or a linter chooses between: quotes, the keys of a
//! hash, the brackets of a statement's call, and whether a literal is frozen.

use mutate_core::Outline;

use crate::syntax::change::is_word;
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, range};

/// Once `outline` has the senses of the whole file.
pub(super) fn note(expr: Expr<'_>, outline: &mut Outline) {
    let (whole, text) = (expr.range(), expr.text());
    if let Some(string) = expr.node().as_string_node()
        && matches!(text.first(), Some(b'"' | b'\''))
    {
        outline.spellings.insert(whole.start, [b"'", string.unescaped()].concat());
    }
    let marks = key_marks(expr, outline).into_iter().chain(brackets(expr)).chain(freezing(expr));
    outline.spellings.extend(marks.flatten().map(|at| (at, Vec::new())));
}

/// The marks around the name in `:name =>` or `name:`.
fn key_marks(pair: Expr<'_>, outline: &mut Outline) -> Option<Vec<usize>> {
    let key = pair.children().next().filter(|it| is!(pair, AssocNode) && is!(it, SymbolNode))?;
    let (whole, is_name) = (key.range(), |name: &&[u8]| name.iter().all(is_word));
    if key.text().strip_suffix(b":").filter(is_name).is_some() {
        return Some(vec![whole.end - 1]);
    }
    key.text().strip_prefix(b":").filter(is_name)?;
    let arrow = range(&pair.node().as_assoc_node()?.operator_loc()?);
    let sense = outline.senses.remove(&whole.start)?;
    outline.senses.insert(whole.start + 1, sense);
    Some(arrow.chain([whole.start]).collect())
}

/// Without them, a block could go to another call.
fn brackets(expr: Expr<'_>) -> Option<Vec<usize>> {
    let call =
        expr.call().filter(|_| expr.place().is_some() && expr.arguments().next().is_some())?;
    let [open, close] = [call.opening_loc()?, call.closing_loc()?].map(|it| range(&it).start);
    let has_no_block = || expr.subtree().all(|it| !is!(it, BlockNode));
    (expr.tree.bytes[open] == b'(' && has_no_block()).then(|| vec![open, close])
}

/// The `.freeze` after a string, a regexp or a range, and the `+` before a string.
pub(super) fn freezing(expr: Expr<'_>) -> Option<Vec<usize>> {
    let call = expr.call().filter(|_| matches!(expr.method(), "freeze" | "+@"))?;
    let is_a_range = |it: Expr<'_>| {
        is!(it, RangeNode) || is!(it, ParenthesesNode) && it.children().all(|it| is!(it, RangeNode))
    };
    expr.receiver()
        .filter(|it| it.is_text() || is!(it, RegularExpressionNode) || is_a_range(*it))?;
    let marks = call.call_operator_loc().into_iter().chain(call.message_loc());
    Some(marks.map(|it| range(&it).start).collect())
}
