//! Text that shows the values around a mutant, for `mutate explain`. A probe that does not compile is
//! withdrawn like any switch, so each shows one kind of thing.

use mutate_core::{Source, Switch};
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Pat, ReturnType, Signature, Type};

use super::extent::{bytes, extent};
use super::on_deep_stack;
use super::parse::{Syntax, parse};
use super::shapes::{binds, is_comparison, is_lazy, operands};
use super::text::{Bytes, Text};

/// The second list does without the closure that catches the result.
pub(super) fn of(source: &Source, mutant: &Switch) -> Vec<Vec<Switch>> {
    let find = || {
        let (text, Syntax::File(file)) = parse(source).ok()? else { return None };
        let (function, expression, sides) = Default::default();
        let mut search = Search { text: &text, span: &mutant.span, function, expression, sides };
        search.visit_file(&file);
        let Search { function, expression, sides, .. } = search;
        let inner = Vec::from_iter(expression.into_iter().chain(sides));
        Some(vec![
            [&function[..], &inner].concat(),
            [function.get(..1).unwrap_or_default(), &inner].concat(),
        ])
    };
    on_deep_stack(find).unwrap_or_default()
}

/// The innermost finding of each kind stands.
struct Search<'a> {
    text: &'a Text<'a>,
    span: &'a Bytes,
    function: Vec<Switch>,
    /// The nearest comparison or condition around the mutant, or else its own expression.
    expression: Option<Switch>,
    sides: Vec<Switch>,
}

fn around(span: Bytes, open: &str, then: String, close: String) -> Switch {
    Switch { span, open: open.to_owned(), then, close, needs: Vec::new() }
}

fn show(moment: &str, name: &str, value: &str) -> String {
    format!("__mutate::show!(0, {:?}, &{value});", format!("{moment}\t{name}"))
}

impl Search<'_> {
    fn holds(&self, code: &Bytes) -> bool {
        code.start <= self.span.start && self.span.end <= code.end
    }

    fn label(&self, moment: &str, expr: &Expr) -> String {
        let code = self.text.slice(extent(expr)).split_whitespace();
        format!("{:?}", format!("{moment}\t{}", Vec::from_iter(code).join(" ")))
    }

    fn watch(&mut self, expr: &Expr) {
        let close = format!(
            ") {{ __v => {{ __mutate::show!(0, {}, &__v); __v }} }})",
            self.label("expression", expr)
        );
        self.expression = Some(around(extent(expr), "(match /*", "*/ (".to_owned(), close));
        self.sides.clear();
        self.watch_sides(expr);
    }

    fn watch_sides(&mut self, expr: &Expr) {
        match expr {
            Expr::Binary(it) if is_comparison(&it.op) => {
                for side in [&*it.left, &*it.right] {
                    let then = format!(", {}, &(", self.label("operand", side));
                    self.sides.push(around(
                        extent(side),
                        "(*__mutate::show!(",
                        then,
                        ")))".to_owned(),
                    ));
                }
            }
            Expr::Binary(it) if !is_lazy(&it.op) => {}
            Expr::Binary(_) | Expr::Paren(_) | Expr::Unary(_) => {
                operands(expr).into_iter().for_each(|it| self.watch_sides(it));
            }
            _ => {}
        }
    }

    fn enter(&mut self, signature: &Signature, body: &Block) {
        let span = body.brace_token.span.join().byte_range();
        if !self.holds(&span) || signature.constness.is_some() {
            return;
        }
        let parameters = Vec::from_iter(signature.inputs.iter().filter_map(|input| match input {
            FnArg::Receiver(it) => {
                Some(("self".to_owned(), self.text.slice(bytes(it)).starts_with('&')))
            }
            FnArg::Typed(it) => match &*it.pat {
                Pat::Ident(name) => {
                    Some((name.ident.to_string(), matches!(*it.ty, Type::Reference(_))))
                }
                _ => None,
            },
        }));
        let arguments =
            String::from_iter(parameters.iter().map(|it| show("argument", &it.0, &it.0)));
        let call = show("call", &signature.ident.to_string(), "()");
        self.function =
            vec![around(span.clone(), "{ /*", format!("*/ {call} {arguments} "), " }".to_owned())];
        let result = match &signature.output {
            ReturnType::Type(_, result) => self.text.one_line(&bytes(result), &[]),
            ReturnType::Default => "()".to_owned(),
        };
        if signature.asyncness.is_some() || result.contains("impl ") {
            return;
        }
        // A result that borrows from an argument keeps anything else from looking at it.
        if !result.contains(['&', '\'']) {
            let borrowed = parameters.iter().filter(|it| it.1);
            let close = format!(
                "; {} __r }}",
                String::from_iter(borrowed.map(|it| show("afterwards", &it.0, &it.0)))
            );
            self.function.push(around(
                span.clone(),
                "{ /*",
                format!("*/ let __r: {result} = "),
                close,
            ));
        }
        let close = format!("); {} __r }}", show("result", "result", "__r"));
        self.function.push(around(
            span,
            "{ /*",
            format!("*/ let __r: {result} = __mutate::once(|| "),
            close,
        ));
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.enter(&function.sig, &function.block);
        visit::visit_item_fn(self, function);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.enter(&function.sig, &function.block);
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.enter(&function.sig, body));
        visit::visit_trait_item_fn(self, function);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let condition = match expr {
            Expr::If(it) => Some(&*it.cond),
            Expr::While(it) => Some(&*it.cond),
            Expr::Binary(it) if is_comparison(&it.op) => Some(expr),
            _ => None,
        };
        match condition.filter(|it| self.holds(&extent(it)) && !binds(it)) {
            Some(condition) => self.watch(condition),
            None if extent(expr) == *self.span && self.expression.is_none() => self.watch(expr),
            None => {}
        }
        visit::visit_expr(self, expr);
    }
}
