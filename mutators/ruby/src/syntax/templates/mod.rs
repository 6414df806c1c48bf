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

/// Around code whose value the page shows, so that it is a block's result.
const OUTPUT: [&str; 2] = ["proc { ", " }"];
const RAISE: &str = "::Kernel.raise(::Exception, \"mutate poisoned this file\")";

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
    let mut stand_ins = HashMap::new();
    let (proposals, mut skipped, unread) = match of_ruby(&inner, own) {
        Ok(Mutations { proposals, skipped, stand_ins: in_script, .. }) => {
            for edit in in_script.into_keys() {
                let range = now.range(&edit.range, false);
                stand_ins
                    .extend(range.map(|range| (Edit { range, ..edit }, 0..template.bytes().len())));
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
        stand_ins,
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
