//! A call or an assignment, removed.

use syn::{Expr, ExprIf, Macro, Pat, Stmt};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::{extent, statement_extent};
use crate::syntax::shapes::{among, binds, callee, is_assignment, last_name, variable};
use crate::syntax::text::Bytes;

const ACTING_MACROS: &str = "write writeln print println ensure try r#try";
/// Calls that the code after them counts on never returning, or whose absence no test can see.
const KEPT: &str = "exit abort unreachable_unchecked resume_unwind handle_alloc_error drop forget \
    spin_loop yield_now black_box fence compiler_fence";

pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let (bytes, nothing) = match node {
        Node::Statement(statement) if is_removable(statement, cx) => {
            (statement_extent(statement), "")
        }
        Node::Effect(expr @ Expr::If(it)) if leaves_early(it) => (extent(expr), "{}"),
        Node::Effect(expr) if acts(expr, cx) => (extent(expr), "{}"),
        Node::Idle(bytes, nothing) => (bytes.clone(), nothing),
        _ => return None,
    };
    Some(vec![removal(bytes, nothing, cx)])
}

/// A statement that may give a variable its type, or a macro its repetition, stays for the compiler
/// and never runs.
pub(super) fn removal(bytes: Bytes, nothing: &str, cx: &Context) -> Change {
    if cx.text.words(&bytes).any(|word| word == "$" || cx.owner.locals.untyped.contains(word)) {
        Change::new("statement", bytes.start..bytes.start, "if false { ")
            .and_insert(bytes.end, " }")
    } else if cx.text.source()[..bytes.start].trim_end().ends_with(']') {
        // The statement's attribute would pass to the next one.
        Change::new("statement", bytes, "{}")
    } else {
        Change::new("statement", bytes, nothing)
    }
}

fn is_removable(statement: &Stmt, cx: &Context) -> bool {
    match statement {
        Stmt::Expr(expr, _) => acts(expr, cx),
        Stmt::Macro(call) => macro_acts(&call.mac, cx),
        Stmt::Local(local) => {
            matches!(local.pat, Pat::Wild(_))
                && local.init.as_ref().is_some_and(|init| acts(&init.expr, cx))
        }
        Stmt::Item(_) => false,
    }
}

/// One that declares something cannot go.
fn macro_acts(call: &Macro, cx: &Context) -> bool {
    let name = last_name(&call.path);
    // `println!()` only lays out what is printed.
    among(&name, ACTING_MACROS) && !call.tokens.is_empty()
        || cx.own.macro_acts(&name) && !cx.own.macro_says(&name, "fn struct impl static const")
}

fn acts(expr: &Expr, cx: &Context) -> bool {
    match expr {
        Expr::Try(it) => acts(&it.expr, cx),
        Expr::Await(it) => variable(&it.base).is_some() || acts(&it.base, cx),
        Expr::Macro(it) => macro_acts(&it.mac, cx),
        // A task's `abort` and a permit's `forget` are not the functions of those names.
        Expr::MethodCall(it) => it.method != "exit" || cx.own.has_function("exit"),
        Expr::Call(_) => callee(expr)
            .is_none_or(|name| !among(&name, KEPT) || name != "drop" && cx.own.has_function(&name)),
        Expr::Assign(it) => {
            let mut assigned = cx.text.words(&extent(&it.left));
            let field = matches!(*it.left, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_));
            field || !assigned.any(|name| cx.owner.locals.unassigned.contains(name))
        }
        _ => is_assignment(expr),
    }
}

/// An `if let` has no condition to force, so one that only leaves is removed whole.
pub(super) fn leaves_early(it: &ExprIf) -> bool {
    let leaves = matches!(
        it.then_branch.stmts.last(),
        Some(Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _))
    );
    leaves && it.else_branch.is_none() && binds(&it.cond)
}
