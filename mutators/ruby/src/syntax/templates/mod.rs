//! Templates: their Ruby is mutated as a script, and each mutant is carried back to the template's
//! own bytes.

mod erb;
mod indented;
mod outline;
mod script;
mod strict_locals;

use std::collections::HashMap;

use mutate_core::{Edit, Mutations, Proposal, Request, Reversal, Skip, SkipKind, Source, Switch};
use mutate_external::protocol::{OwnMethods, ParseError};

pub(super) use self::outline::{can_take, outline};
use self::script::Script;
use super::dialect::Dialect;
use super::mutations::of_ruby;
use super::shapes::is;
use super::tree::Expr;
use super::{settings, skips};

/// Around code whose value the page shows, so that it is a block's result.
const OUTPUT: [&str; 2] = ["proc { ", " }"];
const RAISE: &str = "::Kernel.raise(::Exception, \"mutate poisoned this file\")";

/// Helpers that give fixed words, or a page's fittings, when they are given only literals.
#[rustfmt::skip]
const FITTINGS: &[&str] = &[
    "t", "l", "_", "translate", "csp_meta_tag", "stylesheet_link_tag", "javascript_include_tag",
    "javascript_importmap_tags", "favicon_link_tag", "image_tag", "label", "label_tag",
];

fn script(template: &Source) -> Script<'_> {
    match Dialect::of(&template.path) {
        Dialect::Erb => erb::script(template),
        dialect => indented::script(template, dialect),
    }
}

/// Whether an application renders it as a page, or a part of one.
fn is_in_views(template: &Source) -> bool {
    template.path.iter().any(|it| matches!(it, "views" | "components"))
}

/// The Ruby of a template, line for line.
pub(super) fn ruby(template: &Source) -> Source {
    script(template).source()
}

pub(super) fn mutations(request: &Request, own: &OwnMethods) -> Result<Mutations, ParseError> {
    let template = &request.source;
    let (now, is_erb) = (script(template), Dialect::of(&template.path) == Dialect::Erb);
    let in_script = |it: &Reversal| {
        let range = now.in_script(&it.range).filter(|_| !it.was.contains("%>"))?;
        Some(Reversal { range, ..it.clone() })
    };
    let reversals = request.reversals.iter().filter_map(in_script).collect();
    let inner = Request { reversals, ..Request::new(now.source(), request.lines.clone()) };
    let mut spares = HashMap::new();
    let (proposals, mut skipped, unread) = match of_ruby(&inner, own) {
        Ok(Mutations { proposals, skipped, spares: in_script, .. }) => {
            for edit in in_script.into_keys() {
                let range = now.range(&edit.range, false);
                spares.extend(range.map(|range| (Edit { range, ..edit }, 0..template.bytes().len())));
            }
            (proposals, skipped, now.unread.clone())
        }
        Err(error) if is_erb && is_in_views(template) => {
            return Err(ParseError { column: None, ..error });
        }
        // Outside an application's views, it may be written for another engine.
        Err(_) => (Vec::new(), Vec::new(), Vec::from_iter(Some(0..template.bytes().len()))),
    };
    let unread = unread.iter().flat_map(|range| template.lines_of(range)).collect();
    let markup = Skip {
        lines: now.markup_lines().collect(),
        why: "markup".to_owned(),
        kind: SkipKind::Dormant,
    };
    skipped.splice(
        ..0,
        [
            markup,
            Skip { lines: unread, why: "does not read as Ruby".to_owned(), kind: SkipKind::Logic },
        ],
    );

    // Sprockets keeps an asset by its text, which is the same under every switch.
    let is_cached = template.path.iter().any(|folder| folder == "assets");
    let carry = |proposal| carried(proposal, &now, is_erb, is_cached);
    let start = template.start_of(1);
    let poison = Edit::new(
        start..start,
        if is_erb { format!("<% {RAISE} %>") } else { format!("- {RAISE}\n") },
    );
    Ok(Mutations {
        proposals: proposals.into_iter().filter_map(carry).collect(),
        skipped,
        spares,
        functions: Vec::new(),
        harmless: now.harmless(),
        poison,
    })
}

/// None unless it lies in the template's code. Only a removal can take in markup, as a loop's does.
fn carried(
    proposal: Proposal,
    script: &Script<'_>,
    is_erb: bool,
    is_cached: bool,
) -> Option<Proposal> {
    let Proposal { edit, at, switch, .. } = &proposal;
    let across = is_erb && edit.replacement == "nil";
    let range = script
        .range(&edit.range, across)
        .filter(|_| !edit.replacement.contains("$_") && !edit.replacement.ends_with("; "))?;
    let switch = switch.clone().filter(|it| !is_cached && !it.then.contains("%>"));
    let switch = switch.and_then(|it| Some(Switch { span: script.range(&it.span, across)?, ..it }));
    let switch = switch.filter(|it| script.can_switch(&it.span));
    Some(Proposal {
        edit: Edit::new(range, &edit.replacement),
        at: script.offset(*at)?,
        switch,
        ..proposal
    })
}

/// Why a template's code is passed over, beside the reasons for any file.
pub(super) fn reason(expr: Expr<'_>) -> Option<&'static str> {
    let is_fixed =
        |it: Expr<'_>| it.is_literal() || is!(it, KeywordHashNode | HashNode | AssocNode);
    let is_fitting = |it: Expr<'_>| {
        FITTINGS.contains(&it.method())
            && it.children().skip(it.receiver().iter().len()).flat_map(Expr::subtree).all(is_fixed)
    };
    let shown = Some(expr)
        .filter(|it| it.method() == "proc")
        .and_then(|it| it.children().last()?.children().last());
    (expr.tree.dialect.is_template() && is_fitting(shown.unwrap_or(expr))).then_some(skips::WORDING)
}

/// A template's literals are its words and its looks, unless they count or decide something.
pub(super) fn is_looks(operator: &str, expr: Expr<'_>) -> bool {
    let statement = expr.statement().index;
    let decides =
        expr.ancestry().take_while(|it| it.index != statement).any(settings::is_condition);
    let counts = is!(expr, IntegerNode | FloatNode) && !is!(expr.parent(), AssocNode);
    let is_default_flag =
        is!(expr, TrueNode | FalseNode) && is!(expr.parent(), OptionalKeywordParameterNode);
    let shows_a_value = is!(expr, InterpolatedStringNode) && expr.place().is_some();
    expr.tree.dialect.is_template()
        && !shows_a_value
        && matches!(operator, "string" | "constant")
        && !decides
        && !counts
        && !is_default_flag
}
