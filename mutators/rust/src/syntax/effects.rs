//! The work that is done inside code which is otherwise needless, such as a log line's arguments.

use syn::visit::Visit;
use syn::{Expr, Macro, visit};

use super::arguments;
use super::arguments::Piece;
use super::definitions::Definitions;
use super::shapes::{callee, calls, is_assignment};
use super::vocabulary::names_an_effect;

/// What these give is new, so taking from it changes nothing that lasts.
const FRESH: &str = "iter chars bytes lines split keys values map filter rev skip clone to_owned \
    to_string to_vec into_iter enumerate";

/// The outermost expressions in `expr` that have an effect.
pub(super) fn within(expr: &Expr, own: &Definitions<'_>) -> Vec<Expr> {
    let mut search = Search { own, found: Vec::new() };
    visit::visit_expr(&mut search, expr);
    search.found
}

pub(super) fn has_any(expr: &Expr, own: &Definitions<'_>) -> bool {
    let mut search = Search { own, found: Vec::new() };
    search.visit_expr(expr);
    !search.found.is_empty()
}

struct Search<'a> {
    own: &'a Definitions<'a>,
    found: Vec<Expr>,
}

impl Search<'_> {
    fn has_effect(&self, expr: &Expr) -> bool {
        let arguments = match expr {
            Expr::Await(_) => return true,
            Expr::MethodCall(it) if calls(&it.receiver, FRESH) => return false,
            Expr::MethodCall(it) => &it.args,
            Expr::Call(it) => &it.args,
            _ => return is_assignment(expr),
        };
        let name = callee(expr).unwrap_or_default();
        arguments.iter().any(|it| matches!(it, Expr::Reference(it) if it.mutability.is_some()))
            || if self.own.has_function(&name) {
                self.own.function_acts(&name)
            } else {
                names_an_effect(&name)
            }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if self.has_effect(expr) {
            self.found.push(expr.clone())
        } else {
            visit::visit_expr(self, expr)
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        for piece in arguments::read(call).pieces {
            if let Piece::Expr(expr) = piece {
                self.visit_expr(&expr);
            }
        }
    }
}
