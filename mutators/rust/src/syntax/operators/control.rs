//! Where the code goes next: `break` for `continue`, an early `return` removed, a refusal not
//! passed on, and an `if let` that never matches.

use syn::{Expr, ExprIf, Stmt};

use super::Node;
use super::statement::{leaves_early, removal};
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::{bytes, extent};
use crate::syntax::needless;
use crate::syntax::shapes::capitalised;
use crate::syntax::text::Bytes;

const FAMILY: &str = "control";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let change = match node {
        Node::Expr(Expr::Break(it)) if it.expr.is_none() => {
            Change::new(FAMILY, bytes(&it.break_token), "continue")
        }
        Node::Expr(Expr::Continue(it)) => Change::new(FAMILY, bytes(&it.continue_token), "break"),
        Node::Leaving(code) if !follows_its_condition(code, cx) => {
            let ends = cx.text.slice(code.clone()).ends_with(';');
            removed(code.clone(), if ends { "" } else { "{}" }, cx)
        }
        Node::Statement(Stmt::Expr(Expr::Try(it), Some(_))) => {
            let call = if let Expr::Await(it) = &*it.expr { &it.base } else { &it.expr };
            cx.own.called(call).filter(|function| function.refuses)?;
            Change::new(FAMILY, bytes(&it.question_token), ".ok()").shaped(Shape::Scope)
        }
        Node::Binding(it) => never_matching(it, cx)?,
        _ => return None,
    };
    Some(vec![change])
}

fn removed(code: Bytes, nothing: &str, cx: &Context) -> Change {
    let mut change = removal(code, nothing, cx);
    change.family = FAMILY;
    change
}

/// In `if a { return; }` on one line, a mutant of the `if` makes the same program. Other such
/// removals are dropped later, by `same_as_its_condition`. The two stay apart because a stored id
/// counts the look-alikes before it, and these were never counted.
fn follows_its_condition(code: &Bytes, cx: &Context) -> bool {
    let lead = cx.text.source()[..code.start].rsplit('\n').next().unwrap_or_default();
    lead.trim_end().ends_with('{') && lead.contains("if ")
}

/// The first block does what the `else` does. Its variables must not hide any that the `else` reads.
fn never_matching(expr: &ExprIf, cx: &Context) -> Option<Change> {
    let block = expr.then_branch.brace_token.span.join().byte_range();
    if leaves_early(expr) || needless::block(&expr.then_branch).is_some() {
        return None;
    }
    let change = match &expr.else_branch {
        None if expr.then_branch.stmts.is_empty() => return None,
        None => {
            Change::new(FAMILY, block.start..block.start, "{ if false ").and_insert(block.end, " }")
        }
        Some((_, otherwise)) => {
            let Expr::Let(binding) = &*expr.cond else { return None };
            let names = cx.text.words(&bytes(&binding.pat));
            let names: Vec<_> = names
                .filter(|it| it.starts_with(char::is_alphabetic) && !capitalised(it))
                .collect();
            let other = extent(otherwise);
            if cx.text.words(&other).any(|word| names.contains(&word) || word == "else")
                || !matches!(**otherwise, Expr::Block(_))
                || needless::never_runs(otherwise)
            {
                return None;
            }
            Change::new(FAMILY, block, cx.text.one_line(&other, &[]))
        }
    };
    Some(change.labelled("never matches"))
}
