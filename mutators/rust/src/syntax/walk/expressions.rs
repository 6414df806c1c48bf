//! Expressions: what each operand's surroundings are.

use mutate_core::{Skip, SkipKind};
use syn::{Expr, ExprClosure, ExprStruct};

use super::Walk;
use crate::syntax::context::{Context, Form, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::operators::{Node, Test, masked_field};
use crate::syntax::shapes::{
    calls, is_comparison, is_constant, is_lazy, number, operands, unbraced,
};
use crate::syntax::vocabulary::WORDING;
use crate::syntax::{attributes, needless, secrets};

/// Of a longer list of values, only the two ends are mutated.
pub(super) const LONGEST_LIST: usize = 16;

pub(super) const IN_A_TABLE: &str = "inside a long table";

impl Walk<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, cx: &Context) {
        let Some(mut cx) = self.admit(expr, None, cx) else { return };
        if cx.wording && matches!(expr, Expr::Lit(it) if matches!(it.lit, syn::Lit::Str(_))) {
            if is_wording(expr, &cx) {
                return self.skip(extent(expr), WORDING);
            }
            cx.apart = true;
        }
        let cx = &cx;
        self.note_logic(expr);
        self.offer(Node::Expr(expr), cx);
        let inner = &cx.inside(expr);
        match expr {
            Expr::If(it) => self.branches(expr, it, false, cx),
            Expr::Match(it) => self.arms(expr, it, false, cx),
            Expr::While(it) => {
                self.condition(&it.cond, Test::While, inner);
                self.body(&it.body, true, cx);
            }
            Expr::ForLoop(it) => {
                self.expression(&it.expr, &inner.in_statement(extent(&it.expr)));
                self.body(&it.body, true, cx);
            }
            Expr::Loop(it) => self.body(&it.body, true, cx),
            Expr::Async(it) => self.body(&it.block, false, cx),
            Expr::Block(it) => self.block(&it.block, false, cx),
            Expr::Unsafe(it) => self.block(&it.block, false, cx),
            Expr::Const(it) => self.block(&it.block, false, &cx.in_mode(Mode::CompileTime)),
            Expr::Closure(it) => self.closure(it, cx),
            Expr::Macro(it) => self.macro_call(&it.mac, inner),
            Expr::Struct(it) => self.fields(expr, it, inner),
            Expr::Array(it) => self.list(it.elems.iter().collect(), inner),
            Expr::Repeat(it) if number(&it.expr) == Some(0.0) => self.skip(extent(expr), "buffer"),
            Expr::Repeat(it) => self.expression(&it.expr, inner),
            Expr::Binary(it) if is_lazy(&it.op) => {
                for operand in [&it.left, &it.right] {
                    self.expression(operand, &inner.in_scope(extent(operand), Form::Operand));
                }
            }
            _ => self.operands(expr, inner),
        }
    }

    fn operands(&mut self, expr: &Expr, cx: &Context) {
        let wording = cx.wording || needless::words_a_failure(expr);
        for (index, operand) in operands(expr).into_iter().enumerate() {
            let receiver = index == 0 && matches!(expr, Expr::MethodCall(_));
            let cx = Context { wording: if receiver { cx.wording } else { wording }, ..cx.clone() };
            match expr {
                _ if !receiver && needless::words_help(expr) => {
                    self.skip(extent(operand), "help text")
                }
                Expr::Call(_) | Expr::MethodCall(_) | Expr::Tuple(_) if !receiver => {
                    self.element(operand, attributes::of_expression(operand), &cx);
                }
                _ => self.expression(operand, &cx),
            }
        }
    }

    fn fields(&mut self, whole: &Expr, expr: &ExprStruct, cx: &Context) {
        let cx = &Context { wording: cx.wording || needless::words_a_failure(whole), ..cx.clone() };
        for field in &expr.fields {
            if needless::is_tuning(cx.text.slice(bytes(&field.member)), &field.expr) {
                self.skip(extent(&field.expr), Skip::TUNING);
                continue;
            }
            let bytes = bytes(&field.member).start..extent(&field.expr).end;
            self.element(&field.expr, &field.attrs, &cx.in_statement(bytes));
        }
        expr.rest.iter().for_each(|rest| self.expression(rest, cx));
    }

    pub(super) fn list(&mut self, elements: Vec<&Expr>, cx: &Context) {
        for (index, element) in elements.iter().enumerate() {
            let inner = index > 0 && index + 1 < elements.len();
            if inner && elements.len() > LONGEST_LIST && is_constant(element) {
                self.note(&extent(element), IN_A_TABLE, SkipKind::Logic);
            } else {
                self.element(element, attributes::of_expression(element), cx);
            }
        }
    }

    /// A switch outside a `cfg` would be built when the code under it is not.
    fn element(&mut self, expr: &Expr, attributes: &[syn::Attribute], cx: &Context) {
        if !self.is_exempt(attributes, || extent(expr)) {
            let conditional = attributes::is_conditional(attributes);
            self.expression(expr, &if conditional { cx.without_scope() } else { cx.clone() });
        }
    }

    fn closure(&mut self, closure: &ExprClosure, cx: &Context) {
        // A closure's body runs later, even where the closure is a constant's value.
        let mode = if cx.mode == Mode::CompileTime { Mode::RunTime } else { cx.mode };
        let cx = Context { mode, ..cx.clone() };
        let value = unbraced(&closure.body);
        let at_value = cx.in_statement(extent(value)).in_scope(extent(value), Form::Operand);
        self.offer(Node::Condition(value, Test::Closure), &at_value);
        self.branch(&closure.body, false, Form::Operand, &cx);
    }
}

/// Among the words of a failure, a string may still decide something, or stand for a secret.
fn is_wording(string: &Expr, cx: &Context) -> bool {
    let Some(around) = cx.ancestors().find(|it| !matches!(it, Expr::Reference(_))) else {
        return true;
    };
    let is_compared = matches!(around, Expr::Binary(it) if is_comparison(&it.op))
        || calls(around, "contains starts_with ends_with strip_prefix strip_suffix");
    let masks = cx.owner.name.ends_with("::fmt")
        && secrets::hints_at_one(cx.text.slice(extent(string)))
        && masked_field(around, cx).is_none();
    !(is_compared || masks || needless::takes_data(around, cx.own))
}
