//! Where a node starts and ends, without its attributes.
//!
//! `syn` finds a span by printing the whole node, which would be quadratic in a long expression.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Label, Macro, Stmt};

use super::text::Bytes;

/// For tokens, and for nodes that are measured once.
pub(super) fn bytes(node: &impl Spanned) -> Bytes {
    node.span().byte_range()
}

pub(super) fn extent(expr: &Expr) -> Bytes {
    first(expr).byte_range().start..last(expr).byte_range().end
}

pub(super) fn macro_extent(call: &Macro) -> Bytes {
    bytes(&call.path).start..call.delimiter.span().close().byte_range().end
}

pub(super) fn statement_extent(statement: &Stmt) -> Bytes {
    let (body, semicolon) = match statement {
        Stmt::Local(local) => (bytes(&local.let_token), Some(local.semi_token)),
        Stmt::Item(item) => (bytes(item), None),
        Stmt::Expr(expr, semicolon) => (extent(expr), *semicolon),
        Stmt::Macro(call) => (macro_extent(&call.mac), call.semi_token),
    };
    body.start..semicolon.map_or(body.end, |semicolon| bytes(&semicolon).end)
}

/// The expression that `expr` starts with.
pub(super) fn leftmost(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Assign(it) => &it.left,
            Expr::Await(it) => &it.base,
            Expr::Binary(it) => &it.left,
            Expr::Call(it) => &it.func,
            Expr::Cast(it) => &it.expr,
            Expr::Field(it) => &it.base,
            Expr::Index(it) => &it.expr,
            Expr::MethodCall(it) => &it.receiver,
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => start,
            Expr::Try(it) => &it.expr,
            _ => return expr,
        };
    }
}

/// The expression that `expr` ends with.
pub(super) fn rightmost(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Assign(it) => &it.right,
            Expr::Binary(it) => &it.right,
            Expr::Closure(it) => &it.body,
            Expr::Let(it) => &it.expr,
            Expr::Reference(it) => &it.expr,
            Expr::Unary(it) => &it.expr,
            Expr::Break(syn::ExprBreak { expr: Some(end), .. })
            | Expr::If(syn::ExprIf { else_branch: Some((_, end)), .. })
            | Expr::Range(syn::ExprRange { end: Some(end), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(end), .. }) => end,
            _ => return expr,
        };
    }
}

fn first(expr: &Expr) -> Span {
    let labelled = |label: &Option<Label>, span| label.as_ref().map_or(span, Spanned::span);
    match leftmost(expr) {
        Expr::Array(it) => it.bracket_token.span.open(),
        Expr::Async(it) => it.async_token.span,
        Expr::Block(it) => labelled(&it.label, it.block.brace_token.span.open()),
        Expr::Break(it) => it.break_token.span,
        Expr::Continue(it) => it.continue_token.span,
        Expr::ForLoop(it) => labelled(&it.label, it.for_token.span),
        Expr::If(it) => it.if_token.span,
        Expr::Let(it) => it.let_token.span,
        Expr::Lit(it) => it.lit.span(),
        Expr::Loop(it) => labelled(&it.label, it.loop_token.span),
        Expr::Macro(it) => it.mac.path.span(),
        Expr::Match(it) => it.match_token.span,
        Expr::Paren(it) => it.paren_token.span.open(),
        Expr::Path(it) if it.qself.is_none() => it.path.span(),
        Expr::Reference(it) => it.and_token.span,
        Expr::Return(it) => it.return_token.span,
        Expr::Struct(it) if it.qself.is_none() => it.path.span(),
        Expr::Tuple(it) => it.paren_token.span.open(),
        Expr::Unary(it) => it.op.span(),
        Expr::Unsafe(it) => it.unsafe_token.span,
        Expr::While(it) => labelled(&it.label, it.while_token.span),
        other => other.span(),
    }
}

fn last(expr: &Expr) -> Span {
    let brackets = match rightmost(expr) {
        Expr::Array(it) => it.bracket_token.span,
        Expr::Async(it) => it.block.brace_token.span,
        Expr::Block(it) => it.block.brace_token.span,
        Expr::Call(it) => it.paren_token.span,
        Expr::ForLoop(it) => it.body.brace_token.span,
        Expr::If(it) => it.then_branch.brace_token.span,
        Expr::Index(it) => it.bracket_token.span,
        Expr::Loop(it) => it.body.brace_token.span,
        Expr::Macro(it) => *it.mac.delimiter.span(),
        Expr::Match(it) => it.brace_token.span,
        Expr::MethodCall(it) => it.paren_token.span,
        Expr::Paren(it) => it.paren_token.span,
        Expr::Struct(it) => it.brace_token.span,
        Expr::Tuple(it) => it.paren_token.span,
        Expr::Unsafe(it) => it.block.brace_token.span,
        Expr::While(it) => it.body.brace_token.span,
        Expr::Await(it) => return it.await_token.span,
        Expr::Cast(it) => return it.ty.span(),
        Expr::Field(it) => return it.member.span(),
        Expr::Try(it) => return it.question_token.span,
        other => return other.span(),
    };
    brackets.close()
}
