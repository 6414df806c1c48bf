//! Literals, each given the nearest other value.

use proc_macro2::Literal;
use syn::{BinOp, Expr, ItemEnum, Lit, LitFloat, LitInt, UnOp};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{calls, holds_a_number, literal, number};

const DURATIONS: &str = "from_secs from_millis from_micros from_nanos";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let (old, new) = match node {
        Node::Expr(Expr::Lit(it)) if !is_checked_otherwise(&it.lit, cx) => {
            (&it.lit, other(&it.lit, cx)?)
        }
        Node::Discriminant(old @ Lit::Int(it), of) => {
            (old, spelled_like(it, unused_discriminant(of)))
        }
        _ => return None,
    };
    let text = matches!(old, Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_));
    Some(vec![Change::new(if text { "string" } else { "constant" }, bytes(old), new)])
}

fn other(old: &Lit, cx: &Context) -> Option<String> {
    Some(match old {
        Lit::Bool(it) => (!it.value).to_string(),
        Lit::Int(it) => integer(it, cx)?,
        Lit::Float(it) => float(it)?,
        Lit::Char(it) => {
            Literal::character(next(u8::try_from(it.value()).unwrap_or(0)).into()).to_string()
        }
        Lit::Byte(it) => Literal::byte_character(next(it.value())).to_string(),
        Lit::Str(it) => if it.value().is_empty() { "\"mutated\"" } else { "\"\"" }.to_owned(),
        Lit::CStr(it) => if it.value().is_empty() { "c\"mutated\"" } else { "c\"\"" }.to_owned(),
        // Its length is part of its type.
        Lit::ByteStr(it) => {
            let mut value = it.value();
            *value.first_mut()? = next(*value.first()?);
            Literal::byte_string(&value).to_string()
        }
        _ => return None,
    })
}

/// The next printable character, or `x`.
fn next(character: u8) -> u8 {
    if (b' '..b'~').contains(&character) { character + 1 } else { b'x' }
}

fn integer(old: &LitInt, cx: &Context) -> Option<String> {
    let value: u128 = old.base10_parse().ok()?;
    // No test can tell a wait from one that is a little longer.
    if value > 0 && cx.ancestors().next().is_some_and(|call| calls(call, DURATIONS)) {
        return Some(spelled_like(old, 0));
    }
    // All ones may be the largest value of its type.
    let largest = value >= 127 && value & value.wrapping_add(1) == 0;
    let down = largest || (value > 0 && boundary_moves_up(old, cx));
    Some(spelled_like(old, if down { value - 1 } else { value + 1 }))
}

/// Making `n >= 10` into `n > 10` has already tried 11, so the literal tries 9.
fn boundary_moves_up(limit: &LitInt, cx: &Context) -> bool {
    let Some(Expr::Binary(comparison)) = cx.ancestors().next() else { return false };
    let on_the_right = bytes(limit).start > bytes(&comparison.op).start;
    match comparison.op {
        BinOp::Ge(_) | BinOp::Lt(_) => on_the_right,
        BinOp::Le(_) | BinOp::Gt(_) => !on_the_right,
        _ => false,
    }
}

fn spelled_like(old: &LitInt, value: u128) -> String {
    let (written, suffix) = (old.to_string(), old.suffix());
    let digits = written.trim_end_matches(suffix);
    match digits.get(..2) {
        Some("0x") if digits.contains(char::is_uppercase) => format!("{value:#X}{suffix}"),
        Some("0x") => format!("{value:#x}{suffix}"),
        Some("0o") => format!("{value:#o}{suffix}"),
        Some("0b") => format!("{value:#b}{suffix}"),
        _ => format!("{value}{suffix}"),
    }
}

fn float(old: &LitFloat) -> Option<String> {
    let value: f64 = old.base10_parse().ok()?;
    // Past a million, one more may be lost in an `f32`. The cast drops the noise of the addition.
    let new = if value < 1e6 { (value + 1.0) as f32 } else { 0.0 };
    Some(format!("{new:?}{}", old.suffix()))
}

fn unused_discriminant(of: &ItemEnum) -> u128 {
    let values = of.variants.iter().scan(0_u128, |next, variant| {
        if let Some(Lit::Int(it)) = variant.discriminant.as_ref().and_then(|(_, it)| literal(it)) {
            *next = it.base10_parse().unwrap_or(0);
        }
        *next = next.saturating_add(1);
        Some(*next)
    });
    values.max().unwrap_or(0)
}

/// Whether another mutant already asks for the test that this one would.
fn is_checked_otherwise(old: &Lit, cx: &Context) -> bool {
    let signed = matches!(cx.ancestors().next(), Some(Expr::Unary(it))
        if matches!(it.op, UnOp::Not(_)) || number(&it.expr).is_some_and(|value| value != 0.0));
    // Of a constant's arithmetic, only the last number changes.
    let start = bytes(old).start;
    let mut terms = cx.ancestors().take_while(|it| matches!(it, Expr::Binary(_) | Expr::Cast(_)));
    let has_a_later_number = |term: &Expr| matches!(term, Expr::Binary(it) if extent(&it.right).start > start && holds_a_number(&it.right));
    signed || (cx.mode == Mode::CompileTime && terms.any(has_a_later_number))
}
