//! `#[cfg]`: which text it guards, and whether it holds.

use std::collections::HashSet;
use std::ops::Range;

use mutate_core::Source;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::syntax::inspect;

/// The options of one compilation, as `rustc --print cfg` spells them.
pub(super) struct Options(HashSet<String>);

impl Options {
    pub(super) fn parse(printed: &str) -> Self {
        Self(printed.lines().map(String::from).collect())
    }

    /// Whether a `cfg(...)` holds.
    pub(super) fn satisfy(&self, condition: &str) -> bool {
        condition.parse().is_ok_and(|tokens| self.each(tokens).iter().all(|holds| *holds))
    }

    fn each(&self, list: TokenStream) -> Vec<bool> {
        let tokens: Vec<TokenTree> = list.into_iter().collect();
        let comma = |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
        tokens.split(comma).filter(|part| !part.is_empty()).map(|part| self.holds(part)).collect()
    }

    fn holds(&self, predicate: &[TokenTree]) -> bool {
        let name = predicate[0].to_string();
        match (name.trim_start_matches("r#"), &predicate[1..]) {
            ("any", [TokenTree::Group(list)]) => self.each(list.stream()).contains(&true),
            ("not", [TokenTree::Group(list)]) => self.each(list.stream()).contains(&false),
            ("all" | "cfg", [TokenTree::Group(list)]) => !self.each(list.stream()).contains(&false),
            ("true", []) => true,
            (name, []) => self.0.contains(name),
            (name, [_, value]) => syn::parse2::<syn::LitStr>(value.clone().into())
                .is_ok_and(|value| self.0.contains(&format!("{name}=\"{}\"", value.value()))),
            // A form that we do not know never takes a mutant out of the score.
            _ => true,
        }
    }
}

/// Bytes that are compiled only under a condition.
pub(super) struct Guarded {
    pub(super) range: Range<usize>,
    pub(super) condition: String,
}

/// The guarded parts of a file.
pub(super) fn guarded(source: &Source) -> Vec<Guarded> {
    let find = |file: &syn::File| {
        let mut finder = Finder::default();
        finder.visit_file(file);
        let whole = |condition| Guarded { range: 0..source.bytes().len(), condition };
        finder.pending.into_iter().map(whole).chain(finder.found).collect()
    };
    let may_have_some = source.text().contains("cfg");
    may_have_some.then(|| inspect(source, find)).flatten().unwrap_or_default()
}

#[derive(Default)]
struct Finder {
    /// The conditions on the node being visited.
    pending: Vec<String>,
    found: Vec<Guarded>,
}

impl Finder {
    fn node(&mut self, span: impl Fn() -> Span, descend: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.pending);
        descend(self);
        for condition in std::mem::replace(&mut self.pending, outer) {
            self.found.push(Guarded { range: span().byte_range(), condition });
        }
    }
}

macro_rules! nodes {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &'ast syn::$node) {
            self.node(|| node.span(), |finder| visit::$method(finder, node));
        }
    )*};
}

impl<'ast> Visit<'ast> for Finder {
    fn visit_attribute(&mut self, attribute: &'ast syn::Attribute) {
        if let syn::Meta::List(list) = &attribute.meta
            && list.path.is_ident("cfg")
        {
            self.pending.push(format!("cfg({})", list.tokens));
        }
    }

    /// The attributes of an expression statement take its semicolon too.
    fn visit_stmt(&mut self, node: &'ast syn::Stmt) {
        let descend = |finder: &mut Self| match node {
            syn::Stmt::Expr(expr, _) => visit::visit_expr(finder, expr),
            _ => visit::visit_stmt(finder, node),
        };
        self.node(|| node.span(), descend);
    }

    nodes!(
        visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem, visit_expr: Expr, visit_arm: Arm,
        visit_field: Field, visit_field_value: FieldValue, visit_field_pat: FieldPat,
        visit_variant: Variant, visit_fn_arg: FnArg, visit_generic_param: GenericParam,
        visit_pat: Pat, visit_type: Type
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(source: &str, expected: &[&str]) {
        let options = Options::parse("unix\nfeature=\"on\"");
        let off = guarded(&Source::new("lib.rs", source))
            .into_iter()
            .filter(|part| !options.satisfy(&part.condition));
        assert_eq!(off.map(|part| &source[part.range]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_false_condition_takes_out_the_node_that_carries_it() {
        check("#[cfg(windows)] fn a() {} #[cfg(unix)] fn b() {}", &["#[cfg(windows)] fn a() {}"]);
        check("fn a() { #[cfg(not(unix))] let b = 1; c(); }", &["#[cfg(not(unix))] let b = 1;"]);
        check("fn a() { #[cfg(not(unix))] b.c(1); d(); }", &["#[cfg(not(unix))] b.c(1);"]);
        check("fn a() { S { #[cfg(any())] b: 1, c: 2 }; }", &["#[cfg(any())] b: 1"]);
        check("#![cfg(false)]\nfn a() {}", &["#![cfg(false)]\nfn a() {}"]);
        check("#[cfg(all(unix, feature = \"on\",))] fn a() {}", &[]);
    }

    #[test]
    fn conditions_combine_as_the_compiler_combines_them() {
        let options = Options::parse("unix\nfeature=\"on\"");
        let holding = "true | r#unix | any(windows, unix) | not(any()) | all() | version(\"1\")";
        let failing = "false | any(windows) | all(unix, windows) | not(unix) | feature = \"off\" | feature = 1 | (";
        for (conditions, holds) in [(holding, true), (failing, false)] {
            for condition in conditions.split(" | ") {
                assert_eq!(options.satisfy(&format!("cfg({condition})")), holds, "{condition}");
            }
        }
    }

    #[test]
    fn other_attributes_guard_nothing() {
        assert!(guarded(&Source::new("lib.rs", "#[cfg_attr(a, b)] fn a() {}")).is_empty());
    }

    #[test]
    fn ranges_count_a_byte_order_mark_and_a_shebang() {
        check("\u{feff}#!/bin/é\r\n#[cfg(x)] fn a() {}\r\n", &["#[cfg(x)] fn a() {}"]);
    }
}
