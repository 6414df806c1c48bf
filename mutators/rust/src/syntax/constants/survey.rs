//! A file's constants, which of them are made from which, and the text that works each out anew.

use std::collections::{BTreeSet, HashMap, HashSet};

use mutate_core::Edit;
use syn::visit::{self, Visit};
use syn::{Expr, Item, StaticMutability, Type};

use super::{Constant, MUTANT_CONSTANT};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::text::{Bytes, Text};

/// Each switch repeats the value.
const MOST_VALUE_BYTES: usize = 2_000;

/// It also repeats the constants that the value is made from, and those made from it.
const MOST_RELATED: usize = 24;

pub(super) struct Survey<'ast, 'a> {
    pub(super) text: &'a Text<'a>,
    pub(super) constants: Vec<Constant<'ast>>,
    /// Words of code that the compiler evaluates. Leaving those items alone saves a failed build.
    pub(super) evaluated: HashSet<&'a str>,
    scope: usize,
}

impl<'ast, 'a> Survey<'ast, 'a> {
    pub(super) fn of(file: &'ast syn::File, text: &'a Text<'a>) -> Self {
        let mut survey = Self { text, constants: Vec::new(), evaluated: HashSet::new(), scope: 0 };
        survey.visit_file(file);
        survey.link();
        survey
    }

    fn evaluates(&mut self, code: Bytes) {
        self.evaluated.extend(self.text.words(&code));
    }

    /// Notes which constants name each other.
    fn link(&mut self) {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, constant) in self.constants.iter().enumerate() {
            places.entry(constant.name.clone()).or_default().push(place);
        }
        for dependent in 0..self.constants.len() {
            let words =
                BTreeSet::from_iter(self.text.words(&extent(self.constants[dependent].value)));
            for source in words.into_iter().filter_map(|word| places.get(word)).flatten() {
                self.constants[dependent].named.push(*source);
                self.constants[*source].named_by.push(dependent);
            }
        }
    }

    /// Those of its scope that it is made from, and that a switch may have made statics.
    fn sources(&self, place: usize) -> Option<Vec<usize>> {
        let is_source = |it: &usize| {
            let source = &self.constants[*it];
            source.scope == self.constants[place].scope
                && self.text.slice(source.keyword.clone()) == "const"
                && source.suits(self)
        };
        closure(place, |dependent| {
            self.constants[dependent].named.iter().copied().filter(is_source)
        })
    }

    /// Constants in a block hide the statics of the same names.
    fn repeated(&self, places: impl IntoIterator<Item = usize>) -> String {
        let item = |place: usize| {
            let (it, text) = (&self.constants[place], self.text);
            let value = text.one_line(&extent(it.value), &[]);
            format!("{} const {}: {} = {value}; ", it.conditions(text), it.name, it.of(text))
        };
        places.into_iter().map(item).collect()
    }

    /// The constants that are made from this one, and the edits that make statics of them all.
    pub(super) fn family(&self, place: usize) -> Option<(Vec<usize>, Vec<Edit>)> {
        let dependents = closure(place, |source| self.constants[source].named_by.iter().copied())?;
        let (mut needs, mut length) = (Vec::new(), 0);
        for member in [place].into_iter().chain(dependents.iter().copied()) {
            let (constant, sources) = (&self.constants[member], self.sources(member)?);
            let value = self.text.one_line(&extent(constant.value), &[]);
            length += extent(constant.value).len();
            let is_in_reach = member == place || sources.contains(&place);
            if !constant.suits(self) || !is_in_reach || length > MOST_VALUE_BYTES {
                return None;
            }
            let original = match &sources[..] {
                [] => value,
                _ => format!("{{ {}{value} }}", self.repeated(sources)),
            };
            needs.extend(constant.needs(self.text, &original));
        }
        Some((dependents, needs))
    }

    /// Gives the mutated value, and sets those of the dependents.
    pub(super) fn arm(&self, place: usize, dependents: &[usize], edit: &Edit) -> String {
        let (own, text) = (&self.constants[place], self.text);
        let family = || dependents.iter().copied().chain([place]);
        let sources = family().flat_map(|it| self.sources(it).unwrap_or_default());
        let others = BTreeSet::from_iter(sources.chain(family()).filter(|it| *it != place));
        let mutated = text.one_line(&extent(own.value), std::slice::from_ref(edit));
        let (name, of) = (&own.name, own.of(text));
        let mut arm =
            format!("{}const {MUTANT_CONSTANT}: {of} = {mutated}; ", self.repeated(others));
        if !dependents.is_empty() {
            arm += &format!("const {name}: {of} = {MUTANT_CONSTANT}; ");
        }
        for dependent in dependents.iter().map(|it| &self.constants[*it]) {
            let (conditions, symbol, of) =
                (dependent.conditions(text), dependent.symbol(), dependent.of(text));
            arm += &format!(
                "{conditions} {{ unsafe extern \"Rust\" {{ #[link_name = {symbol}] \
                 static mut __DEPENDENT: {of}; }} __DEPENDENT = {}; }} ",
                dependent.name
            );
        }
        arm + MUTANT_CONSTANT
    }

    fn in_scope_of(&mut self, code: Bytes, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, code.end);
        visit(self);
        self.scope = outer;
    }
}

/// The others that any number of steps lead to. None if they are too many.
fn closure<I: Iterator<Item = usize>>(
    start: usize,
    step: impl Fn(usize) -> I,
) -> Option<Vec<usize>> {
    let (mut found, mut next) = (vec![start], 0);
    while let Some(from) = found.get(next).copied() {
        found.extend(Vec::from_iter(step(from).filter(|to| !found.contains(to))));
        next += 1;
        if found.len() > MOST_RELATED {
            return None;
        }
    }
    Some(found.split_off(1))
}

impl<'ast> Visit<'ast> for Survey<'ast, '_> {
    fn visit_item_mod(&mut self, it: &'ast syn::ItemMod) {
        self.in_scope_of(bytes(it), |survey| visit::visit_item_mod(survey, it));
    }

    fn visit_block(&mut self, it: &'ast syn::Block) {
        let close = bytes(&it.brace_token.span.close());
        self.in_scope_of(close, |survey| visit::visit_block(survey, it));
    }

    fn visit_item(&mut self, item: &'ast Item) {
        let (attributes, keyword, name, of, value) = match item {
            Item::Const(it) => (&it.attrs, bytes(&it.const_token), &it.ident, &it.ty, &it.expr),
            Item::Static(it) if matches!(it.mutability, StaticMutability::None) => {
                (&it.attrs, bytes(&it.static_token), &it.ident, &it.ty, &it.expr)
            }
            Item::Static(_) | Item::Enum(_) => return self.evaluates(bytes(item)),
            _ => return visit::visit_item(self, item),
        };
        self.evaluates(bytes(of));
        let (named, named_by) = Default::default();
        let (whole, name, scope) = (bytes(item), name.to_string(), self.scope);
        self.constants.push(Constant {
            whole,
            attributes,
            keyword,
            name,
            of,
            value,
            named,
            named_by,
            scope,
        });
    }

    fn visit_expr(&mut self, it: &'ast Expr) {
        match it {
            Expr::Const(_) => return self.evaluates(extent(it)),
            Expr::Repeat(it) => self.evaluates(extent(&it.len)),
            _ => {}
        }
        visit::visit_expr(self, it);
    }

    fn visit_impl_item_const(&mut self, it: &'ast syn::ImplItemConst) {
        self.evaluates(extent(&it.expr));
    }

    fn visit_pat(&mut self, it: &'ast syn::Pat) {
        self.evaluates(bytes(it));
    }

    fn visit_type(&mut self, it: &'ast Type) {
        self.evaluates(bytes(it));
    }
}
