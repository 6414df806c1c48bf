//! What a statement or an arm is to a comparison.

use mutate_core::{Mark, PartKind};
use syn::visit;
use syn::{Arm, Expr, Pat, Stmt};

use super::Survey;
use crate::syntax::arguments::LAZY_STATICS;
use crate::syntax::extent::{bytes, extent, statement_extent};
use crate::syntax::shapes::{among, callee, calls, is_assignment};
use crate::syntax::{attributes, effects, needless};

/// Their absence shows in no result.
const UNSEEN: &str = "drop forget black_box spin_loop yield_now fence compiler_fence sleep";

impl Survey<'_> {
    pub(super) fn statement(&mut self, statement: &Stmt) {
        if let Stmt::Item(item) = statement {
            return self.item(item);
        }
        let (attributes, code) = (attributes::of_statement(statement), statement_extent(statement));
        let range = attributes.first().map_or(code.start, |it| bytes(it).start)..code.end;
        let is_for_tests = attributes::exemption(attributes).is_some() && !self.in_tests();
        let kind = if is_for_tests { PartKind::Needless } else { self.kind(statement) };
        let value = match statement {
            Stmt::Expr(expr, _) => Some(expr),
            Stmt::Local(it) => it.init.as_ref().map(|init| &*init.expr),
            _ => None,
        };
        let outer = self.enter(if is_for_tests { &[] } else { attributes });
        self.part(range, kind).is_conditional =
            matches!(value, Some(Expr::If(_) | Expr::While(_) | Expr::Match(_)));
        if kind != PartKind::Needless {
            visit::visit_stmt(self, statement);
        }
        self.realm = outer;
    }

    pub(super) fn arm(&mut self, arm: &Arm) {
        let refuses = self
            .text
            .words(&extent(&arm.body))
            .take(2)
            .any(|word| among(word, "return Err None bail"));
        let checks = refuses || matches!(arm.pat, Pat::Guard(_));
        self.part(bytes(arm), if checks { PartKind::Step } else { PartKind::Other })
            .is_conditional = true;
        if let Pat::Guard(it) = &arm.pat {
            self.mark(Mark::Option, bytes(&it.pat).end..extent(&it.guard).end);
        }
        visit::visit_arm(self, arm);
    }

    fn is_needless(&self, expr: &Expr) -> bool {
        match self.in_tests() {
            true => {
                calls(expr, "println eprintln print eprint") && !effects::has_any(expr, self.own)
            }
            false => {
                needless::idle(expr).is_some()
                    && !needless::is_misnamed(expr, self.own)
                    && !effects::has_any(expr, self.own)
            }
        }
    }

    fn kind(&self, statement: &Stmt) -> PartKind {
        let (expr, ends) = match statement {
            Stmt::Expr(expr, semicolon) => (expr, semicolon.is_some()),
            Stmt::Macro(it) => {
                (&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: it.mac.clone() }), true)
            }
            Stmt::Local(it) => match &it.init {
                Some(init) if init.diverge.is_some() => return PartKind::Step,
                Some(init) if self.text.slice(bytes(&it.pat)).starts_with('_') => {
                    (&*init.expr, true)
                }
                _ => return PartKind::Other,
            },
            Stmt::Item(_) => return PartKind::Other,
        };
        match expr {
            _ if self.is_needless(expr) || self.idle.contains(&extent(expr)) => PartKind::Needless,
            _ if self.in_tests() && is_check(expr) => PartKind::Check,
            _ if calls(expr, LAZY_STATICS) => PartKind::Other,
            Expr::If(it) if it.else_branch.is_none() => PartKind::Guard,
            Expr::ForLoop(_) | Expr::While(_) => PartKind::Step,
            _ if ends && acts(expr) => PartKind::Step,
            _ => PartKind::Other,
        }
    }
}

fn acts(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) => !calls(expr, UNSEEN),
        Expr::Macro(_) | Expr::Try(_) | Expr::Await(_) => true,
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        _ => is_assignment(expr),
    }
}

fn is_check(expr: &Expr) -> bool {
    callee(expr).is_some_and(|name| name.split('_').any(|word| word == "assert"))
}
