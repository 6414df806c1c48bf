//! What each expression means to a comparison: a name that is read or called, a refusal, an effect.

use mutate_core::Mark;
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprForLoop, ExprLoop, ExprWhile, Macro, visit};

use super::Survey;
use crate::syntax::arguments::Piece;
use crate::syntax::extent::{bytes, extent, macro_extent};
use crate::syntax::shapes::{
    among, binds, callee, calls, capitalised, is_assignment, is_lazy, last_name, variable,
};
use crate::syntax::text::Bytes;
use crate::syntax::vocabulary::names_an_effect;
use crate::syntax::{exits, needless};

/// Links of a chain that check or limit a value, and leave its type alone.
const LIMITING: &str = "filter take skip take_while skip_while min max clamp trim";
/// In the product, each can refuse to go on.
const REFUSING: &str = "bail ensure panic assert assert_eq assert_ne";
/// A condition that holds one of these may have no mutants.
const FIXED: &str = "true false cfg";

impl Survey<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Binary(it) if is_lazy(&it.op) && !matches!(*it.right, Expr::Let(_)) => {
                let (left, right) = (extent(&it.left), extent(&it.right));
                let is_first = !matches!(&*it.left, Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)));
                self.mark(Mark::Option, left.end..right.end);
                self.outline
                    .marks
                    .extend(is_first.then_some((Mark::Option, left.start..right.start)));
            }
            Expr::MethodCall(it) if calls(expr, LIMITING) => {
                self.mark(Mark::Option, extent(&it.receiver).end..extent(expr).end);
            }
            Expr::ForLoop(ExprForLoop { body, .. })
            | Expr::While(ExprWhile { body, .. })
            | Expr::Loop(ExprLoop { body, .. }) => {
                let is_idle = |it: &&Expr| matches!(it, Expr::Continue(it) if it.label.is_none());
                self.idle.extend(exits::endings(body).into_iter().filter(is_idle).map(extent));
            }
            Expr::If(it)
                if !binds(&it.cond)
                    && !self.text.words(&extent(&it.cond)).any(|it| among(it, FIXED)) =>
            {
                self.mark(Mark::Condition, bytes(&it.if_token));
            }
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                self.mark(Mark::Stop, extent(expr))
            }
            Expr::Try(it) if !self.in_tests() => self.mark(Mark::Stop, bytes(&it.question_token)),
            Expr::Array(it) => self.entries(it.elems.iter().map(extent)),
            // A call gains an argument only because its function has gained a parameter.
            Expr::Call(syn::ExprCall { args, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args, .. }) => {
                self.entries(args.iter().map(extent))
            }
            _ => {}
        }
        self.effect(expr);
        if needless::words_a_failure(expr) && !needless::takes_data(expr, self.own) {
            let start =
                if let Expr::MethodCall(it) = expr { bytes(&it.method) } else { extent(expr) }
                    .start;
            self.spell_message(&(start..extent(expr).end));
        }
        let is_local = |name: &&syn::Ident| {
            *name != "self" && self.text.slice(bytes(name)).starts_with(char::is_lowercase)
        };
        let read = variable(expr).filter(is_local).map(|it| (Mark::Read, bytes(it)));
        self.outline.marks.extend(read.into_iter().chain(called(expr)));
        match expr {
            // A function's name is no variable, though a variable could hide it.
            Expr::Call(it) if variable(&it.func).is_some() => {
                self.mark(Mark::Bare, extent(&it.func));
                it.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn effect(&mut self, expr: &Expr) {
        let target = match expr {
            Expr::Assign(it) => variable(&it.left),
            Expr::Binary(it) if is_assignment(expr) => variable(&it.left),
            _ => None,
        };
        let has_effect = match expr {
            Expr::Reference(it) => it.mutability.is_some(),
            Expr::Await(_) => true,
            _ => is_assignment(expr) || callee(expr).is_some_and(|it| names_an_effect(&it)),
        };
        match target {
            Some(name) => self.mark(Mark::Write, bytes(name)),
            None if has_effect => self.mark(Mark::Effect, extent(expr)),
            None => {}
        }
    }

    /// `pieces` are its arguments.
    pub(super) fn macro_call(&mut self, call: &Macro, pieces: &[Piece]) {
        let name = last_name(&call.path);
        self.outline
            .marks
            .extend(call.path.segments.last().map(|it| (Mark::OwnCall, bytes(&it.ident))));
        if among(&name, REFUSING) && !self.in_tests() {
            self.mark(Mark::Stop, macro_extent(call));
        }
        let values = pieces
            .iter()
            .filter_map(|it| if let Piece::Expr(it) = it { Some(extent(it)) } else { None });
        let compared = match name.trim_start_matches("debug_") {
            "vec" => return self.entries(values),
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ => return,
        };
        let message = values.skip(compared).reduce(|all, next| all.start..next.end);
        self.outline.marks.extend(
            message.filter(|_| self.realm == mutate_core::Realm::Test).map(|it| (Mark::Label, it)),
        );
    }

    /// In a test, each adds to what it does.
    pub(super) fn entries(&mut self, entries: impl IntoIterator<Item = Bytes>) {
        if self.in_tests() {
            self.outline.marks.extend(entries.into_iter().map(|it| (Mark::Entry, it)));
        }
    }
}

fn called(expr: &Expr) -> Option<(Mark, Bytes)> {
    let path = match expr {
        Expr::MethodCall(it) => {
            let is_own = variable(&it.receiver).is_some_and(|it| it == "self");
            return Some((if is_own { Mark::OwnCall } else { Mark::Call }, bytes(&it.method)));
        }
        Expr::Call(syn::ExprCall { func, .. }) => {
            if let Expr::Path(it) = &**func {
                &it.path
            } else {
                return None;
            }
        }
        _ => return None,
    };
    let mut names = path.segments.iter().rev().map(|it| &it.ident);
    let name = bytes(names.next()?);
    Some(match names.next().filter(|it| *it != "Self") {
        Some(owner) if capitalised(&owner.to_string()) => {
            (Mark::TypeCall, bytes(owner).start..name.end)
        }
        Some(_) => (Mark::Call, name),
        None => (Mark::OwnCall, name),
    })
}
