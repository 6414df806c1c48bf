//! A match arm disabled, so that a wildcard after it takes its values, and a `matches!` narrowed.

use syn::{Arm, Pat, PatOr};

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::needless;
use crate::syntax::shapes::capitalised;

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    match node {
        Node::Arm(arm, later) => disabled(arm, later, cx),
        Node::Pattern(Pat::Or(pattern)) => Some(narrowed(pattern)),
        _ => None,
    }
}

/// The first and the last alternative of a `matches!`, each dropped.
fn narrowed(pattern: &PatOr) -> Vec<Change> {
    let cases: Vec<_> = pattern.cases.iter().map(bytes).collect();
    let dropped = match &cases[..] {
        [first, second, ..] => {
            let [before, last] = [&cases[cases.len() - 2], &cases[cases.len() - 1]];
            vec![first.start..second.start, before.end..last.end]
        }
        _ => Vec::new(),
    };
    dropped
        .into_iter()
        .map(|case| Change::new("match-arm", case, "").shaped(Shape::Scope))
        .collect()
}

fn disabled(arm: &Arm, later: &[Arm], cx: &Context) -> Option<Vec<Change>> {
    // A guard is forced as a condition.
    if matches!(arm.pat, Pat::Guard(_)) {
        return None;
    }
    fallback(arm, later, cx)?;
    let arrow = bytes(&arm.fat_arrow_token);
    Some(vec![Change::new("match-arm", arrow.clone(), "if false =>").shaped(Shape::Guard(arrow))])
}

/// The wildcard that would take the arm's values, if it does something else with them.
pub(super) fn fallback<'a>(arm: &Arm, later: &'a [Arm], cx: &Context) -> Option<&'a Arm> {
    let wildcard =
        later.last().filter(|last| last.attrs.is_empty() && matches_anything(&last.pat))?;
    let effect = |arm: &Arm| match needless::idle(&arm.body) {
        Some(_) => String::new(),
        None => cx.text.normalised(&extent(&arm.body)).replace("( )", ""),
    };
    (effect(arm) != effect(wildcard) && !needless::never_runs(&arm.body)).then_some(wildcard)
}

fn matches_anything(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(it) => it.subpat.is_none() && !capitalised(&it.ident.to_string()),
        Pat::Tuple(it) => it.elems.iter().all(matches_anything),
        _ => false,
    }
}

pub(super) fn alternatives(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Or(it) => it.cases.iter().flat_map(alternatives).collect(),
        Pat::Guard(it) => alternatives(&it.pat),
        Pat::Paren(it) => alternatives(&it.pat),
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => alternatives(inner),
        _ => vec![pattern],
    }
}
