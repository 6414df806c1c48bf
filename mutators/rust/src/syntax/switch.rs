//! Finds a change its switch: one that compiles when the edit does, and leaves the original's
//! meaning alone. Where there is none, the mutant gets a build of its own.

use mutate_core::{Edit, Switch};
use syn::Expr;

use super::change::{Change, Shape};
use super::context::{Context, Form, Mode, Scope};
use super::extent::extent;
use super::temporaries::can_stand_in_an_if;
use super::text::Bytes;

pub(super) const ON: &str = "__mutate::on(";

/// What a switch calls in order to watch a comparison.
pub(crate) const PROBE: &str = "__mutate::compared";

/// Each switch repeats its span, so this bounds the woven file's growth.
const MOST_REPEATED_BYTES: usize = 8_000;

/// `expr` is the expression that the change was made for, if it was made for one.
pub(super) fn switch(change: &Change, expr: Option<&Expr>, cx: &Context) -> Option<Switch> {
    let (quoted, cx) = cx.call.map_or((false, cx), |call| (true, call.cx));
    let switch = match (&change.shape, cx.mode) {
        (_, Mode::CompileTime) => return None,
        _ if quoted => hoisted(&change.splices(cx.text), true, cx)?,
        (_, Mode::Quoted) | (Shape::Scope, _) => hoisted(&change.splices(cx.text), true, cx)?,
        (Shape::Value, _) => nearest(&change.splices(cx.text), expr, cx)?,
        (Shape::Observed(splices), _) => nearest(splices, expr, cx)?,
        (Shape::Return, _) => {
            let then = format!(") {{ return {}; }} ", change.point.replacement);
            around(change.point.range.clone(), &format!("if {ON}"), then, "")
        }
        (Shape::Before, _) => {
            let then = format!(") {{ {} }} ", change.point.replacement);
            around(change.point.range.clone(), &format!("if {ON}"), then, "")
        }
        (Shape::Guard(arrow), _) => around(arrow.clone(), &format!(" if !{ON}"), ") ".into(), ""),
    };
    (cx.repetitions.is_none() || cx.text.is_balanced(&switch.span)).then_some(switch)
}

fn around(span: Bytes, open: &str, then: String, close: &str) -> Switch {
    Switch { span, open: open.to_owned(), then, close: close.to_owned(), needs: Vec::new() }
}

fn nearest(splices: &[Edit], expr: Option<&Expr>, cx: &Context) -> Option<Switch> {
    match expr.filter(|expr| can_stand_in_an_if(expr, cx)) {
        Some(expr) => either(&Scope { bytes: extent(expr), form: Form::Operand }, splices, cx),
        None => hoisted(splices, false, cx),
    }
}

fn hoisted(splices: &[Edit], retypes: bool, cx: &Context) -> Option<Switch> {
    let scope = cx.scope.as_ref()?;
    let holds = |words: &[&str]| cx.text.words(&scope.bytes).any(|word| words.contains(&word));
    // An `impl Trait` is one type, and a copy of a closure is another.
    let returned =
        cx.owner.opaque && (matches!(scope.form, Form::Branch | Form::Block) || holds(&["return"]));
    if returned && (retypes || holds(&["|", "async"])) {
        return None;
    }
    either(scope, splices, cx)
}

/// The inner parentheses keep an operand that starts with a block from being read as a statement.
fn either(scope: &Scope, splices: &[Edit], cx: &Context) -> Option<Switch> {
    let mutated = cx.text.one_line(&scope.bytes, splices);
    // A macro that calls itself would double with each copy of that call, at each level.
    let recurses = cx.repetitions.is_some() && calls_own_macro(&scope.bytes, cx);
    if mutated.len() > MOST_REPEATED_BYTES || recurses && !mutated.is_empty() {
        return None;
    }
    let (outer, inner) = match scope.form {
        Form::Operand => (["(", ")"], ["(", ")"]),
        Form::Branch => (["", ""], ["(", ")"]),
        Form::Statement => (["", ""], ["", ""]),
        Form::Block => (["{ ", " }"], ["", ""]),
    };
    let then = format!(") {{ {}{mutated}{} }} else {{ {}", inner[0], inner[1], inner[0]);
    let (open, close) = (format!("{}if {ON}", outer[0]), format!("{} }}{}", inner[1], outer[1]));
    Some(around(scope.bytes.clone(), &open, then, &close))
}

fn calls_own_macro(code: &Bytes, cx: &Context) -> bool {
    let words: Vec<_> = cx.text.words(code).collect();
    words.windows(2).any(|pair| pair[1] == "!" && cx.own.macros(pair[0]).next().is_some())
}
