//! The `cfg` conditions in a file: which text each guards, and which tests and errors lie under them.

use cargo_metadata::cargo_platform::CfgExpr;
use mutate_core::Source;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Macro, Meta, visit};

use super::arguments;
use super::arguments::{Piece, is_braced};
use super::attributes::marks_test_code;
use super::declarations;
use super::definitions::Definitions;
use super::extent::{bytes, macro_extent};
use super::metavariables::{is_mark, rules};
use super::parse::lex;
use super::shapes::last_name;
use super::text::Bytes;

/// Wrapper macros call each other no deeper than this.
const MOST_WRAPPERS: usize = 4;

#[derive(Default)]
pub(crate) struct Guards {
    /// Bytes that are compiled only under a condition.
    pub(crate) parts: Vec<(Bytes, CfgExpr)>,
    /// Where tests and doctests are, and under what further condition each runs, or runs otherwise.
    pub(crate) tests: Vec<(usize, CfgExpr)>,
    /// Where `compile_error!` is called.
    pub(crate) errors: Vec<usize>,
    /// Conditions under which the crate asks for a nightly compiler's features.
    pub(crate) nightly: Vec<CfgExpr>,
}

impl Guards {
    pub(super) fn of(source: &Source, own: &Definitions<'_>) -> Self {
        let find = |file: &syn::File| {
            let mut finder = Finder { own, pending: Vec::new(), guards: Self::default() };
            finder.visit_file(file);
            let whole = finder
                .pending
                .into_iter()
                .map(|condition| (0..source.bytes().len() + 1, condition));
            finder.guards.parts.extend(whole);
            finder.guards
        };
        super::inspect(source, find).unwrap_or_default()
    }

    /// The condition for all of these bytes to be compiled.
    pub(crate) fn around(&self, bytes: &Bytes) -> CfgExpr {
        let around = self
            .parts
            .iter()
            .filter(|(part, _)| part.contains(&bytes.start) && bytes.end <= part.end);
        all(around.map(|(_, condition)| condition.clone()))
    }
}

pub(crate) fn all(conditions: impl IntoIterator<Item = CfgExpr>) -> CfgExpr {
    let mut conditions: Vec<_> = conditions.into_iter().filter(|it| *it != CfgExpr::True).collect();
    if conditions.len() > 1 {
        CfgExpr::All(conditions)
    } else {
        conditions.pop().unwrap_or(CfgExpr::True)
    }
}

pub(crate) fn not(condition: CfgExpr) -> CfgExpr {
    CfgExpr::Not(Box::new(condition))
}

/// A form that Cargo does not know never takes a mutant out of the score.
pub(super) fn predicate(tokens: impl IntoIterator<Item = TokenTree>) -> CfgExpr {
    let first = tokens.into_iter().take_while(|token| !is_mark(token, ','));
    TokenStream::from_iter(first).to_string().parse().unwrap_or(CfgExpr::True)
}

/// The arguments of an attribute's brackets, if they hold `cfg(…)`.
fn cfg(brackets: &TokenTree) -> Option<TokenStream> {
    let TokenTree::Group(brackets) = brackets else { return None };
    match &Vec::from_iter(brackets.stream())[..] {
        [TokenTree::Ident(name), TokenTree::Group(list)]
            if name == "cfg" && brackets.delimiter() == Delimiter::Bracket =>
        {
            Some(list.stream())
        }
        _ => None,
    }
}

struct Finder<'a> {
    own: &'a Definitions<'a>,
    /// The conditions on the node being visited.
    pending: Vec<CfgExpr>,
    guards: Guards,
}

impl Finder<'_> {
    fn node(&mut self, span: impl Fn() -> Span, descend: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.pending);
        descend(self);
        for condition in std::mem::replace(&mut self.pending, outer) {
            self.guards.parts.push((span().byte_range(), condition));
        }
    }

    /// The branches of `cfg_if!` or `cfg_select!`, of which the first that holds is compiled.
    fn branches(&mut self, tokens: TokenStream) {
        let (mut earlier, mut head) = (Vec::new(), Vec::new());
        for token in tokens {
            let Some(branch) = is_braced(&token) else {
                head.push(token);
                continue;
            };
            let head = std::mem::take(&mut head).into_iter().skip_while(|it| is_mark(it, ','));
            let head: Vec<_> = head.collect();
            let selected = head
                .last()
                .is_some_and(|it| is_mark(it, '>'))
                .then(|| predicate(head[..head.len() - 2].to_vec()));
            let own = head
                .last()
                .and_then(cfg)
                .map(predicate)
                .or(selected)
                .filter(|_| !head[0].to_string().starts_with('_'));
            let others = earlier.iter().cloned().map(not);
            self.guards.parts.push((branch.span().byte_range(), all(others.chain(own.clone()))));
            earlier.extend(own);
        }
    }

    /// The condition under which the project's macro passes its arguments on, as tokio's `cfg_rt!`
    /// does. `given` is a condition among the arguments, for one that takes it from there.
    fn wrapper(&self, name: &str, given: &CfgExpr, depth: usize) -> CfgExpr {
        let of = |it: &declarations::Macro| {
            let rules = rules(lex(&it.rules).unwrap_or_default());
            let [(_, body)] = &rules[..] else { return CfgExpr::True };
            let attributes = lex(&it.attributes).unwrap_or_default();
            let own = attributes.into_iter().filter_map(|it| cfg(&it)).map(predicate);
            all(own.chain([self.passes_on(body.stream(), given, depth)]))
        };
        let each: Vec<_> =
            self.own.macros(name).filter(|_| depth < MOST_WRAPPERS).map(of).collect();
        if each.len() > 1 { CfgExpr::Any(each) } else { all(each) }
    }

    fn passes_on(&self, body: TokenStream, given: &CfgExpr, depth: usize) -> CfgExpr {
        let tokens = Vec::from_iter(body);
        let attributes = tokens.chunks(2).take_while(|pair| is_mark(&pair[0], '#')).count() * 2;
        let (attributes, rest) = tokens.split_at(attributes.min(tokens.len()));
        let condition = |list: TokenStream| {
            if list.to_string().contains('$') { given.clone() } else { predicate(list) }
        };
        let inner = match rest {
            [] => CfgExpr::False,
            [sigil, TokenTree::Group(repeated), _] if is_mark(sigil, '$') => {
                self.passes_on(repeated.stream(), given, depth)
            }
            [.., TokenTree::Ident(name), mark, TokenTree::Group(arguments)]
                if is_mark(mark, '!') && rest.len() == 3 =>
            {
                all([
                    self.wrapper(&name.to_string(), given, depth + 1),
                    self.passes_on(arguments.stream(), given, depth),
                ])
            }
            // What follows a first item is not under its attributes.
            _ if rest[..rest.len() - 1]
                .iter()
                .any(|it| is_braced(it).is_some() || is_mark(it, ';')) =>
            {
                return CfgExpr::True;
            }
            _ => CfgExpr::True,
        };
        all(attributes.iter().filter_map(cfg).map(condition).chain([inner]))
    }
}

macro_rules! nodes {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &'ast syn::$node) {
            self.node(|| node.span(), |finder| visit::$method(finder, node));
        }
    )*};
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        let at = attribute.pound_token.span.byte_range().start;
        match &attribute.meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                self.pending.push(predicate(list.tokens.clone()))
            }
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let condition = predicate(list.tokens.clone());
                let applied = list.tokens.clone().into_iter().skip_while(|it| !is_mark(it, ','));
                for word in applied.map(|token| token.to_string()) {
                    match word.as_str() {
                        "feature" => self.guards.nightly.push(condition.clone()),
                        "ignore" => self.guards.tests.push((at, not(condition.clone()))),
                        "test" => self.guards.tests.push((at, condition.clone())),
                        _ => {}
                    }
                }
            }
            Meta::NameValue(doc) if doc.path.is_ident("doc") => {
                let Some(syn::Lit::Str(text)) = super::shapes::literal(&doc.value) else { return };
                let text = text.value();
                let inner = text
                    .split_once("#[cfg")
                    .and_then(|(_, rest)| lex(rest.split(']').next()?).ok());
                let inner = inner.into_iter().flatten().filter_map(|it| {
                    if let TokenTree::Group(list) = it {
                        Some(predicate(list.stream()))
                    } else {
                        None
                    }
                });
                self.guards.tests.extend(
                    inner.chain(text.contains("```").then_some(CfgExpr::True)).map(|it| (at, it)),
                );
            }
            meta if marks_test_code(meta) => self.guards.tests.push((at, CfgExpr::True)),
            _ => {}
        }
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        let (name, at) = (last_name(&call.path), bytes(&call.path).start);
        match name.as_str() {
            "cfg_if" | "cfg_select" => self.branches(call.tokens.clone()),
            "compile_error" => self.guards.errors.push(at),
            "cfg" => {
                let condition = predicate(call.tokens.clone());
                self.guards.tests.extend([(at, condition.clone()), (at, not(condition))]);
            }
            _ if matches!(call.delimiter, syn::MacroDelimiter::Brace(_))
                || call.tokens.to_string().contains("fn ") =>
            {
                let given = match &Vec::from_iter(call.tokens.clone().into_iter().take(3))[..] {
                    [hash, _, TokenTree::Group(inner)] if is_mark(hash, '#') => {
                        predicate(inner.stream())
                    }
                    _ => CfgExpr::True,
                };
                let condition = self.wrapper(&name, &given, 0);
                self.guards
                    .parts
                    .extend((condition != CfgExpr::True).then(|| (macro_extent(call), condition)));
            }
            _ => {}
        }
        for piece in arguments::read(call).pieces {
            match &piece {
                Piece::Item(it) => self.visit_item(it),
                Piece::Statement(it) => self.visit_stmt(it),
                Piece::Expr(it) => self.visit_expr(it),
                Piece::Exempt(test, _) => self.guards.tests.push((test.start, CfgExpr::True)),
            }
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
