//! What each node means to a comparison: a name that is bound, read or called, a refusal, an effect.

use std::ops::Range;

use mutate_core::{Mark, Outline, Realm};

use super::test_code::{content, defined_name, last_name};
use super::{product, test_code};
use crate::syntax::shapes::is;
use crate::syntax::tree::{Expr, range};
use crate::syntax::{effects, locals};

/// Each defines a method for the names that it is given.
#[rustfmt::skip]
const DEFINERS: &[&str] = &[
    "scope", "attr_reader", "attr_accessor", "attr_writer", "has_many", "has_one", "belongs_to",
    "define_method", "alias_method",
];
/// A method of the caller's own that starts with one of these words can refuse to go on.
#[rustfmt::skip]
const REFUSING: &[&str] = &[
    "raise", "fail", "throw", "abort", "halt", "authorize", "authenticate", "verify", "validate",
    "check", "ensure", "require", "assert",
];
/// A condition that holds one of these may have no mutants.
const FIXED: &[&str] = &["RUBY_VERSION", "RUBY_ENGINE", "RUBY_PLATFORM", "Gem", "RbConfig"];

pub(super) fn note(expr: Expr<'_>, outline: &mut Outline) {
    let (is_test, whole) = (outline.realm == Realm::Test, expr.range());
    let mut mark =
        |mark, range: Option<Range<usize>>| outline.marks.extend(range.map(|it| (mark, it)));
    let mut whole_if = |kind, applies: bool| mark(kind, applies.then(|| whole.clone()));
    whole_if(Mark::Read, is!(expr, LocalVariableReadNode) && !expr.text().starts_with(b"_"));
    whole_if(
        Mark::Shorthand,
        is!(expr, ImplicitNode | RequiredKeywordParameterNode | OptionalKeywordParameterNode),
    );
    whole_if(
        Mark::Bare,
        expr.call().is_some_and(|it| it.is_variable_call())
            || is!(expr, InstanceVariableReadNode)
            || is_test && is!(expr, ConstantReadNode),
    );
    whole_if(Mark::Effect, effects::has_one(expr));
    whole_if(
        Mark::Stop,
        is!(expr, ReturnNode | NextNode | BreakNode)
            || if is_test { test_code::stops(expr) } else { refuses(expr) },
    );
    whole_if(Mark::Focus, is_test && test_code::focuses(expr));
    whole_if(Mark::Label, is_test && test_code::is_message(expr));
    whole_if(Mark::Entry, is_test && test_code::is_entry(expr));

    let variable = locals::binding(expr);
    mark(Mark::Write, variable.clone().filter(|_| expr.place().is_some()));
    mark(Mark::Binding, variable);

    let variable = expr.node().as_instance_variable_write_node().map(|it| range(&it.name_loc()));
    mark(Mark::Write, variable.clone());
    mark(Mark::Member, variable.map(|it| it.start + 1..it.end));
    mark(Mark::Definition, defined_name(expr));
    mark(Mark::Condition, plain_condition(expr));
    let parent = expr.parent();
    let is_included = product::includes(parent)
        || parent.superclass().is_some_and(|it| it.index == expr.index)
        || is_test && parent.method() == "include";
    mark(Mark::Include, last_name(expr).filter(|_| is_included));
    mark(Mark::Include, test_code::shared_group(expr));
    if let Some((kind, name)) = called(expr).or_else(|| named(expr)) {
        mark(kind, Some(name));
    }
}

fn called(expr: Expr<'_>) -> Option<(Mark, Range<usize>)> {
    let name = range(&expr.call()?.message_loc()?);
    Some(match expr.receiver().and_then(last_name) {
        _ if expr.is_own_call() => (Mark::OwnCall, name),
        Some(owner) => (Mark::TypeCall, owner.start..name.end),
        None => (Mark::Call, name),
    })
}

/// The method that a symbol in a declaration names, as in `before_action :load, only: :show`.
fn named(expr: Expr<'_>) -> Option<(Mark, Range<usize>)> {
    let call =
        Some(expr).filter(|it| is!(it, SymbolNode) && !it.text().ends_with(b":"))?.argument_of()?;
    let option = expr.ancestry().take(3).map(Expr::option).find(|it| !it.is_empty());
    let is_first = || call.arguments().next().is_some_and(|it| it.index == expr.index);
    let mark = match (call.method(), option) {
        _ if !call.is_declaration() => return None,
        (_, Some("only")) => Mark::Only,
        (_, Some("except")) => Mark::Except,
        (name, None) if DEFINERS.contains(&name) && (name.starts_with("attr") || is_first()) => {
            Mark::Definition
        }
        ("private" | "protected" | "private_class_method", _) => return None,
        _ => Mark::OwnCall,
    };
    Some((mark, content(expr)?))
}

fn refuses(expr: Expr<'_>) -> bool {
    let verb = expr.method().split(['_', '!']).next().unwrap_or_default();
    expr.is_own_call() && REFUSING.contains(&verb) && !expr.method().ends_with('?')
}

fn plain_condition(expr: Expr<'_>) -> Option<Range<usize>> {
    let node = expr.node();
    let parts = node.as_if_node().and_then(|it| Some((it.if_keyword_loc()?, it.predicate())));
    let (keyword, condition) = parts
        .or_else(|| node.as_unless_node().map(|it| (it.unless_keyword_loc(), it.predicate())))?;
    let is_fixed = |it: Expr<'_>| {
        is!(it, TrueNode | FalseNode | NilNode | DefinedNode | SourceFileNode | MatchWriteNode)
            || FIXED.contains(&it.constant())
            || locals::binding(it).is_some()
    };
    (!expr.child(&condition)?.subtree().any(is_fixed)).then(|| range(&keyword))
}
