//! A value for another of its type, which only a check of the result tells from it: each result of
//! a function, `Some`, an enum's variant, and what the project's own function gives a `let`.

use syn::{Expr, ExprPath};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{
    among, callee, calls, capitalised, is_comparison, is_lazy, literal, operands, variable,
};

const FAMILY: &str = "value";
const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let replaced = |expr, value: &str| Change::new(FAMILY, extent(expr), value);
    match node {
        Node::Expr(Expr::Path(path)) if path.path.segments.len() > 1 => {
            Some(vec![sibling(path, cx)?])
        }
        _ if cx.mode == Mode::CompileTime => None,
        Node::Expr(expr) if cx.owner.exits.contains(&extent(expr)) && !has_sharper(expr) => {
            let written: String = cx.text.words(&extent(expr)).collect();
            let others =
                cx.owner.plain_results.iter().filter(|value| value.replace(' ', "") != written);
            Some(others.map(|value| replaced(expr, value)).collect())
        }
        Node::Expr(expr) if calls(expr, "Some") && has_a_settled_type(expr, cx) => {
            Some(vec![replaced(expr, "None")])
        }
        Node::Initial(call) => {
            let values = match cx.own.called(call)?.result.as_str() {
                "bool" => vec!["true".to_owned(), "false".to_owned()],
                "String" => vec!["String::new()".to_owned()],
                integer if among(integer, INTEGERS) => vec![format!("0_{integer}")],
                _ => return None,
            };
            Some(values.iter().map(|value| replaced(call, value)).collect())
        }
        _ => None,
    }
}

/// Whether another family changes its value, or it has none.
fn has_sharper(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(it) => is_comparison(&it.op) || is_lazy(&it.op),
        Expr::Unary(it) => !matches!(it.op, syn::UnOp::Deref(_)),
        Expr::Call(it) if it.args.is_empty() => calls(expr, "new default"),
        Expr::Call(it) if calls(expr, "Ok") => it.args.iter().all(has_sharper),
        Expr::Macro(it) => {
            it.mac.tokens.is_empty()
                || calls(expr, "panic todo unimplemented unreachable write writeln")
        }
        // Whether writing succeeded is the writer's doing.
        Expr::MethodCall(it) => {
            it.method.to_string().starts_with("write") || calls(expr, "fmt finish flush")
        }
        _ => literal(expr).is_some(),
    }
}

/// A bare `None` leaves the compiler to work its type out.
fn has_a_settled_type(some: &Expr, cx: &Context) -> bool {
    let has_a_literal = operands(some).into_iter().any(|it| literal(it).is_some());
    !has_a_literal
        && cx.ancestors().next().is_some_and(|parent| match parent {
            Expr::Struct(it) => it.rest.is_none(),
            Expr::Assign(it) => variable(&it.left)
                .is_none_or(|name| !cx.owner.locals.untyped.contains(&name.to_string())),
            _ => {
                callee(parent).is_some_and(|name| !capitalised(&name))
                    && cx
                        .own
                        .called(parent)
                        .is_some_and(|it| it.parameters.iter().all(|it| !it.contains("impl")))
            }
        })
}

fn sibling(path: &ExprPath, cx: &Context) -> Option<Change> {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let (variant, of) = (names.next()?, names.next()?.to_string());
    let parent = cx.ancestors().next();
    // A comparison is negated, and each mutant in a constant's table would cost a build.
    let is_covered = matches!(parent, Some(Expr::Binary(it)) if is_comparison(&it.op));
    if is_covered
        || cx.mode == Mode::CompileTime && parent.is_some()
        || !capitalised(&variant.to_string())
    {
        return None;
    }
    let other = match (of.as_str(), variant.to_string().as_str()) {
        ("Ordering", "Less") => "Greater".to_owned(),
        ("Ordering", "Greater" | "Equal") => "Less".to_owned(),
        ("Self", variant) => cx.own.sibling(cx.owner.self_type.as_ref()?, variant)?,
        (of, variant) => cx.own.sibling(of, variant)?,
    };
    Some(Change::new(FAMILY, bytes(variant), other))
}
