//! Blocks, branches and statements: where each temporary scope starts, and which values are `()`.

use std::collections::HashSet;

use mutate_core::SkipKind;
use syn::{Block, Expr, ExprIf, ExprMatch, Local, Pat, Stmt};

use super::Walk;
use crate::syntax::context::{Context, Form};
use crate::syntax::extent::{bytes, extent, statement_extent};
use crate::syntax::locals::Locals;
use crate::syntax::operators::{Node, Test, unequal_in};
use crate::syntax::shapes::{binds, calls, is_assignment, is_place, sole_value, unbraced};
use crate::syntax::vocabulary::WORDING;
use crate::syntax::{attributes, effects, needless};

impl Walk<'_> {
    /// A block that drops its value's temporaries, such as a function's, a loop's or a branch's.
    /// With `unit`, its value is known to be `()`.
    pub(super) fn body(&mut self, block: &Block, unit: bool, cx: &Context) {
        let cx = Context { parent: None, ..cx.clone() };
        match block.stmts.last() {
            Some(Stmt::Expr(value, None)) => {
                self.block(block, unit, &cx.in_scope(extent(value), Form::Branch));
            }
            _ => self.block(block, unit, &cx),
        }
    }

    /// A block whose value's temporaries may outlive it.
    pub(super) fn block(&mut self, block: &Block, unit: bool, cx: &Context) {
        self.statements(&block.stmts, unit, &cx.in_block());
    }

    pub(super) fn statements(&mut self, statements: &[Stmt], unit: bool, cx: &Context) {
        let end = statements.last().map_or(0, |last| statement_extent(last).end);
        for (index, statement) in statements.iter().enumerate() {
            if let Stmt::Item(item) = statement {
                self.item(item, cx);
                continue;
            }
            let (attributes, bytes) =
                (attributes::of_statement(statement), statement_extent(statement));
            if self.is_exempt(attributes, || bytes.clone()) {
                continue;
            }
            let cx = &cx.in_statement(bytes.clone());
            // Under `cfg`, any statement without a semicolon may turn out to be the block's value.
            let conditional = attributes::is_conditional(attributes);
            let last = index + 1 == statements.len();
            let apart = Context { parent: None, ..cx.clone() };
            if unit && !conditional && matches!(statement, Stmt::Expr(Expr::Return(_), Some(_))) {
                self.offer(Node::Leaving(&bytes), &apart.in_scope(bytes.clone(), Form::Statement));
            }
            let walk = |walk: &mut Self| match statement {
                Stmt::Expr(value, None) if last && !conditional => walk.value(value, unit, cx),
                Stmt::Expr(value, None) => {
                    walk.value(
                        value,
                        unit || !conditional,
                        &apart.in_scope(bytes.clone(), Form::Branch),
                    );
                }
                _ => walk.statement(statement, &apart.in_scope(bytes.clone(), Form::Statement)),
            };
            // An attribute would pass to whatever is put before its statement.
            let place = if attributes.is_empty() { bytes.clone() } else { 0..0 };
            self.step(place, Some(end - bytes.end), cx, walk);
        }
    }

    fn statement(&mut self, statement: &Stmt, cx: &Context) {
        let expr = match statement {
            Stmt::Local(local) => {
                self.offer(Node::Statement(statement), cx);
                return self.local(local, cx);
            }
            Stmt::Expr(expr, _) => expr,
            Stmt::Macro(call) => {
                &Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() })
            }
            Stmt::Item(_) => return,
        };
        if let Some(cx) = &self.admit(expr, Some((&cx.statement, "")), cx) {
            self.offer(Node::Statement(statement), cx);
            self.expression(expr, cx);
        }
    }

    fn local(&mut self, local: &Local, cx: &Context) {
        let Some(init) = &local.init else { return };
        let among = |names: &HashSet<_>| matches!(&local.pat, Pat::Ident(it) if names.contains(&it.ident.to_string()));
        let Locals { hints, limits, messages, .. } = &cx.owner.locals;
        if among(messages) && is_only_text(&init.expr) {
            return self.skip(cx.statement.clone(), WORDING);
        }
        if among(hints) && !effects::has_any(&init.expr, cx.own) {
            return self.skip(cx.statement.clone(), needless::HINT);
        }
        let mut cx = cx.in_statement(cx.statement.start..extent(&init.expr).end);
        cx.apart |= among(hints) || among(limits);
        // A pattern may borrow from a place or move part of it, where an `if` would move it all.
        let inner = match is_place(&init.expr) && !takes_whole_value(&local.pat) {
            true => cx.without_scope(),
            false => cx.in_scope(extent(&init.expr), Form::Operand),
        };
        if matches!(local.pat, Pat::Ident(_) | Pat::Type(_)) {
            self.offer(Node::Initial(&init.expr), &inner);
        }
        self.expression(&init.expr, &inner);
        if let Some((_, otherwise)) = &init.diverge {
            self.offer(Node::Otherwise(otherwise), &cx.in_scope(extent(otherwise), Form::Block));
            self.branch(otherwise, false, Form::Branch, &cx);
        }
    }

    /// An expression that is a scope of its own: an arm, an `else` or a closure's body.
    pub(super) fn branch(&mut self, expr: &Expr, unit: bool, form: Form, cx: &Context) {
        match expr {
            Expr::Block(it) if it.label.is_none() => self.body(&it.block, unit, cx),
            _ => {
                let cx = Context { parent: None, ..cx.in_statement(extent(expr)) };
                let walk =
                    |walk: &mut Self| walk.value(expr, unit, &cx.in_scope(extent(expr), form));
                // An `else if` has no place for a block, and a macro's argument may be no value.
                match matches!(expr, Expr::If(_)) || cx.call.is_some() || cx.scope.is_none() {
                    true => walk(self),
                    false => self.step(extent(expr), None, &cx, walk),
                }
            }
        }
    }

    /// An expression that gives a block or a branch its value.
    fn value(&mut self, expr: &Expr, unit: bool, cx: &Context) {
        let Some(cx) = &self.admit(expr, unit.then_some((&extent(expr), "{}")), cx) else { return };
        if unit || is_assignment(expr) {
            self.offer(Node::Effect(expr), cx);
        }
        if unit && matches!(expr, Expr::Return(_)) {
            self.offer(Node::Leaving(&extent(expr)), cx);
        }
        match expr {
            Expr::If(it) => self.branches(expr, it, unit, cx),
            Expr::Match(it) => self.arms(expr, it, unit, cx),
            Expr::Block(it) => self.block(&it.block, unit, cx),
            Expr::Unsafe(it) => self.block(&it.block, unit, cx),
            _ => self.expression(expr, cx),
        }
    }

    pub(super) fn branches(&mut self, whole: &Expr, expr: &ExprIf, unit: bool, cx: &Context) {
        self.note_logic(whole);
        self.condition(&expr.cond, Test::If(expr), &cx.inside(whole));
        for statement in
            expr.then_branch.stmts.iter().filter(|_| needless::is_elsewhere(&expr.cond))
        {
            let (code, source) = (statement_extent(statement), &self.request.source);
            // A line that it shares with other code is judged as usual.
            let lines = source.lines_of(&expr.then_branch.brace_token.span.join().byte_range());
            if source.lines_of(&code).all(|line| (lines.start() + 1..*lines.end()).contains(&line))
            {
                self.note(&code, "for another platform", SkipKind::Foreign);
            }
        }
        if binds(&expr.cond) {
            let block = expr.then_branch.brace_token.span.join().byte_range();
            self.offer(
                Node::Binding(expr),
                &cx.in_statement(extent(&expr.cond)).in_scope(block, Form::Block),
            );
        }
        let within = |is_first| Context {
            unequal: unequal_in(expr, is_first),
            guard: bool::then_some(is_first, expr),
            ..cx.clone()
        };
        self.body(&expr.then_branch, unit || expr.else_branch.is_none(), &within(true));
        if let Some((_, otherwise)) = &expr.else_branch {
            self.branch(otherwise, unit, Form::Branch, &within(false));
        }
    }

    pub(super) fn condition(&mut self, condition: &Expr, test: Test, cx: &Context) {
        let cx = cx.in_statement(extent(condition));
        match condition {
            Expr::Let(it) => self.expression(&it.expr, &cx.inside(condition)),
            Expr::Binary(chain) if binds(condition) => {
                self.condition(&chain.left, Test::Link, &cx);
                self.condition(&chain.right, Test::Link, &cx);
            }
            _ if needless::expression(condition).is_some() => self.expression(condition, &cx),
            _ => {
                let cx = cx.in_scope(extent(condition), Form::Operand);
                self.offer(Node::Condition(condition, test), &cx);
                self.expression(condition, &cx);
            }
        }
    }

    pub(super) fn arms(&mut self, whole: &Expr, expr: &ExprMatch, unit: bool, cx: &Context) {
        self.expression(&expr.expr, &cx.inside(whole).in_statement(extent(&expr.expr)));
        let unit = unit || expr.arms.iter().any(|arm| is_unit(&arm.body));
        for (index, arm) in expr.arms.iter().enumerate() {
            if self.is_exempt(&arm.attrs, || extent(&arm.body)) {
                continue;
            }
            let cx = Context { pattern: bytes(&arm.pat), ..cx.in_statement(0..0) };
            let cx = if attributes::is_conditional(&arm.attrs) { cx.without_scope() } else { cx };
            self.offer(Node::Arm(arm, &expr.arms[index + 1..]), &cx);
            if let Pat::Guard(guarded) = &arm.pat {
                self.condition(&guarded.guard, Test::Guard, &cx.inside(whole));
            }
            self.branch(&arm.body, unit, Form::Branch, &cx);
        }
    }
}

/// A literal or a `format!`, or a choice between such.
fn is_only_text(value: &Expr) -> bool {
    match unbraced(value) {
        Expr::Lit(it) => matches!(it.lit, syn::Lit::Str(_)),
        Expr::Match(it) => it.arms.iter().all(|arm| is_only_text(&arm.body)),
        Expr::If(it) => {
            sole_value(&it.then_branch).is_some_and(is_only_text)
                && it.else_branch.as_ref().is_some_and(|it| is_only_text(&it.1))
        }
        other => calls(other, "format"),
    }
}

fn takes_whole_value(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(it) => it.by_ref.is_none() && it.subpat.is_none(),
        Pat::Type(it) => takes_whole_value(&it.pat),
        _ => false,
    }
}

fn is_unit(expr: &Expr) -> bool {
    match expr {
        Expr::Block(it) => it.block.stmts.is_empty(),
        Expr::Tuple(it) => it.elems.is_empty(),
        _ => is_assignment(expr),
    }
}
