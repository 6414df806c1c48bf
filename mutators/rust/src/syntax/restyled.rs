//! Failures that the base passed on by hand, and that the change passes on with `?`.

use std::collections::HashSet;

use mutate_core::Source;
use syn::visit::{self, Visit};
use syn::{Expr, Local, Pat, Stmt};

use super::extent::extent;
use super::parse::{Syntax, parse};
use super::shapes::{callee, calls, last_name, unbraced, variable};
use super::text::Text;

/// Each expression whose failure the file passes on by hand, without white space and comments.
pub(super) fn passed_on(source: &Source) -> HashSet<String> {
    let Ok((text, Syntax::File(file))) = parse(source) else { return HashSet::new() };
    let mut search = Search { text: &text, found: HashSet::new() };
    search.visit_file(&file);
    search.found
}

struct Search<'a> {
    text: &'a Text<'a>,
    found: HashSet<String>,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr_match(&mut self, whole: &syn::ExprMatch) {
        if whole.arms.len() == 2 && whole.arms.iter().any(|it| gives_up(&it.pat, &it.body)) {
            self.found.insert(self.text.normalised(&extent(&whole.expr)));
        }
        visit::visit_expr_match(self, whole);
    }

    fn visit_local(&mut self, local: &Local) {
        let init = local
            .init
            .iter()
            .filter(|it| it.diverge.as_ref().is_some_and(|it| is_none(returned(&it.1))));
        self.found.extend(init.map(|it| self.text.normalised(&extent(&it.expr))));
        visit::visit_local(self, local);
    }
}

/// `None => return None`, or `Err(error) => return Err(error)`.
fn gives_up(pattern: &Pat, body: &Expr) -> bool {
    match (pattern, returned(body)) {
        (Pat::TupleStruct(taken), given @ Expr::Call(call)) if last_name(&taken.path) == "Err" => {
            let is_the_error = |it: &Expr| variable(it).is_some() || calls(it, "into from");
            callee(given).as_deref() == Some("Err") && call.args.iter().all(is_the_error)
        }
        (_, given) => is_none(given),
    }
}

fn returned(body: &Expr) -> &Expr {
    match unbraced(body) {
        Expr::Return(it) => it.expr.as_deref().unwrap_or(body),
        Expr::Block(it) => match &it.block.stmts[..] {
            [Stmt::Expr(only, _)] => returned(only),
            _ => body,
        },
        other => other,
    }
}

fn is_none(expr: &Expr) -> bool {
    variable(expr).is_some_and(|name| name == "None")
}
