//! A word that the change edited, as the base had it.

use mutate_core::Reversal;

use super::{assignment, regrouping};
use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, range};

/// A constant's next value already asks for a test of it.
pub(in crate::syntax) fn reverted<'a>(expr: Expr<'a>, word: &Reversal) -> Option<Change<'a>> {
    let token = expr.call().and_then(|call| call.message_loc()).or_else(|| assignment::token(expr));
    let is_its = match token {
        Some(token) => range(&token) == word.range,
        None => {
            expr.range() == word.range
                && !is!(expr.parent(), ConstantWriteNode | ImplicitNode)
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
