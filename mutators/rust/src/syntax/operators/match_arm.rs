//! A match arm disabled, so that a wildcard after it takes its values, and a pattern narrowed.

use syn::visit::{self, Visit};
use syn::{Arm, Lit, Pat, PatOr};

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::needless;
use crate::syntax::shapes::capitalised;
use crate::syntax::text::Bytes;

const LEAST_TABLE: usize = 4;

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    match node {
        Node::Arm(arm, later) => {
            let mut changes = disabled(arm, later, cx).unwrap_or_default();
            if fallback(arm, later, cx).is_some() {
                changes.extend(narrowed(&arm.pat));
            }
            Some(changes)
        }
        Node::Pattern(pattern) => Some(narrowed(pattern)),
        _ => None,
    }
}

/// Each alternative in the pattern, dropped.
fn narrowed(pattern: &Pat) -> Vec<Change> {
    struct Alternatives(Vec<Bytes>);
    impl Visit<'_> for Alternatives {
        fn visit_pat_or(&mut self, pattern: &PatOr) {
            if is_table(&Vec::from_iter(&pattern.cases)) {
                return;
            }
            let cases: Vec<_> = pattern.cases.iter().map(bytes).collect();
            self.0.extend(cases.windows(2).map(|pair| pair[0].start..pair[1].start));
            if let [.., before, last] = &cases[..] {
                self.0.push(before.end..last.end);
            }
            visit::visit_pat_or(self, pattern);
        }
        fn visit_expr(&mut self, _: &syn::Expr) {}
    }
    let mut found = Alternatives(Vec::new());
    found.visit_pat(pattern);
    let dropped = found.0.into_iter();
    dropped.map(|case| Change::new("match-arm", case, "").shaped(Shape::Scope)).collect()
}

/// Whether they are so many characters or numbers that a test can only sample them.
pub(super) fn is_table(alternatives: &[&Pat]) -> bool {
    let is_entry = |it: &&Pat| match it {
        Pat::Lit(it) => matches!(it.lit, Lit::Char(_) | Lit::Byte(_) | Lit::Int(_)),
        other => matches!(other, Pat::Range(_)),
    };
    alternatives.len() >= LEAST_TABLE && alternatives.iter().all(is_entry)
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
