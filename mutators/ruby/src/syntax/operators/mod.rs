//! The operator families. Each is shown every node, and offers the changes that it has for it.

mod argument;
mod arithmetic;
mod assignment;
mod bitwise;
mod chain;
mod comparison;
mod condition;
mod constant;
mod control;
mod declaration;
mod entry;
mod logical;
mod match_arm;
mod method;
mod operand;
mod range;
mod regexp;
mod result;
mod revert;
mod safe_navigation;
mod shift;
mod statement;
mod string;
mod unary;
mod value;

use super::change::{Change, Form};
use super::shapes::is;
use super::tree::Expr;

pub(super) use self::chain::is_refining;
pub(super) use self::declaration::{each_left_out, is_removable_option, is_structural};
pub(super) use self::revert::reverted;

type Family = for<'a> fn(Expr<'a>) -> Vec<Change<'a>>;

/// Where two families offer one edit, the earlier has it.
pub(super) const FAMILIES: &[(&str, Family)] = &[
    ("declaration", declaration::changes),
    ("result", result::changes),
    ("statement", statement::changes),
    ("condition", condition::changes),
    ("match-arm", match_arm::changes),
    ("arithmetic", arithmetic::changes),
    ("assignment", assignment::changes),
    ("bitwise", bitwise::changes),
    ("chain", chain::changes),
    ("comparison", comparison::changes),
    ("constant", constant::changes),
    ("logical", logical::changes),
    ("method", method::changes),
    ("range", range::changes),
    ("safe-navigation", safe_navigation::changes),
    ("shift", shift::changes),
    ("string", string::changes),
    ("unary", unary::changes),
    ("argument", argument::changes),
    ("control", control::changes),
    ("entry", entry::changes),
    ("operand", operand::changes),
    ("regexp", regexp::changes),
    ("value", value::changes),
];

/// Where one of these makes the same edit as another family does at another node, the other has it.
pub(super) const YIELDING: &[&str] =
    &["argument", "control", "entry", "operand", "regexp", "value", mutate_core::REVERT];

/// `a += b` and the like, but for a remembered value.
pub(super) fn is_compound_assignment(expr: Expr<'_>) -> bool {
    assignment::token(expr).is_some_and(|token| token.as_slice() != b"||=")
}

/// The changes to which branch is taken, and their families.
pub(super) fn of_branch(expr: Expr<'_>) -> impl Iterator<Item = (&'static str, Change<'_>)> {
    let conditions = condition::changes(expr).into_iter().map(|change| ("condition", change));
    conditions.chain(match_arm::changes(expr).into_iter().map(|change| ("match-arm", change)))
}

/// The change for one part of a pattern, and its family.
pub(super) fn in_pattern(expr: Expr<'_>) -> Option<(&'static str, Change<'_>)> {
    let parent = expr.parent();
    let is_part = is!(parent, ArrayPatternNode | FindPatternNode | AlternationPatternNode)
        || is!(parent, AssocNode) && is!(parent.parent(), HashPatternNode);
    if is!(parent, AlternationPatternNode) && !expr.constant().is_empty() {
        return Some((
            "match-arm",
            Change { form: Form::Pinned, ..expr.replaced(match_arm::NEVER) },
        ));
    }
    let mut families =
        [("constant", constant::changes as Family), ("string", string::changes)].into_iter();
    let (family, change) =
        families.find_map(|(name, changes)| Some((name, changes(expr).pop()?)))?;
    (is_part && expr.is_literal()).then_some((family, Change { form: Form::Pinned, ..change }))
}

/// One change for each row of `table` that starts with the expression's binary operator.
fn swaps<'a>(expr: Expr<'a>, table: &[(&str, &str)]) -> Vec<Change<'a>> {
    let Some(binary) = expr.binary() else { return Vec::new() };
    let rows = table.iter().filter(|(old, _)| *old == binary.operator);
    rows.map(|(_, new)| expr.edited(binary.token.clone(), *new)).collect()
}

/// An operator of another precedence regroups its neighbours, so its switch takes them all in.
fn regrouping(change: Change<'_>) -> Change<'_> {
    let is_operation = |expr: Expr<'_>| match change.expr.node().as_call_node() {
        Some(_) => expr.binary().is_some() || unary::operator(expr).is_some(),
        None => is!(expr, AndNode | OrNode),
    };
    let whole = change.expr.ancestry().take_while(|expr| is_operation(*expr)).last();
    Change { expr: whole.unwrap_or(change.expr), ..change }
}

fn lookup<'t>(table: &[(&str, &'t str)], old: &[u8]) -> Option<&'t str> {
    table.iter().find(|(from, _)| from.as_bytes() == old).map(|(_, to)| *to)
}
