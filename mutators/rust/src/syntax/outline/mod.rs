//! Outlines a version of a file, to compare it with the other.

mod doctests;
mod expressions;
mod items;
mod spellings;
mod statements;

use mutate_core::{Lexicon, Mark, Outline, Part, PartKind, Realm, Source};
use syn::visit::{self, Visit};
use syn::{Arm, Expr, ImplItem, Item, Macro, PatIdent, Stmt, TraitItem};

use super::arguments::{self, Piece};
use super::attributes;
use super::definitions::Definitions;
use super::extent::bytes;
use super::parse::{Syntax, parse};
use super::shapes::{among, last_name};
use super::text::{Bytes, Text};

const RUST: Lexicon = Lexicon {
    common: "if else return let mut ref self Self break continue true false None Some Ok Err match as in",
    near_misses: &[
        "len width",
        "len capacity",
        "start end",
        "trim trim_start trim_end",
        "find rfind",
        "position rposition",
        "split_once rsplit_once",
        "splitn rsplitn",
        "chars bytes",
        "round floor ceil trunc",
        "host hostname",
        "contains starts_with ends_with",
        "push_back push_front",
        "pop_back pop_front",
        "remove swap_remove",
        "write write_all",
        "read read_exact",
        "to_lowercase to_ascii_lowercase",
        "to_uppercase to_ascii_uppercase",
        "is_whitespace is_ascii_whitespace",
        "is_alphabetic is_ascii_alphabetic is_alphanumeric is_ascii_alphanumeric",
        "is_numeric is_ascii_digit is_ascii_hexdigit",
        "wrapping_add saturating_add",
        "wrapping_sub saturating_sub",
        "wrapping_mul saturating_mul",
    ],
    empty: "[] {} None",
    separator: " ",
    reopens: false,
    is_markup: false,
};

/// None if it does not parse.
pub(super) fn of(source: &Source, realm: Realm, own: &Definitions<'_>) -> Option<Outline> {
    let (text, syntax) = parse(source).ok()?;
    let (names, heads, idle) = Default::default();
    let outline = Outline::new(&RUST, realm, text.tokens().to_vec());
    let mut survey =
        Survey { text: &text, own, outline, realm, names, heads, idle, in_trait: false };
    if let Syntax::File(file) = &syntax {
        survey.enter(&file.attrs);
        survey.outline.realm = survey.realm;
        survey.label_lints(&file.attrs);
        file.items.iter().for_each(|item| survey.visit_item(item));
    }
    let mut outline = survey.outline;
    // Cargo finds a test file by its folder, and a module by the line that names it.
    outline.suite = source.path.parent().map(ToString::to_string).unwrap_or_default();
    doctests::add(&text, &mut outline);
    Some(outline)
}

struct Survey<'a> {
    text: &'a Text<'a>,
    own: &'a Definitions<'a>,
    outline: Outline,
    realm: Realm,
    /// The items around the node: as a reader would name each, and with all that tells it apart.
    names: Vec<String>,
    heads: Vec<String>,
    /// Each `continue` that ends its loop's body, and so changes nothing.
    idle: Vec<Bytes>,
    /// The node lies in a trait, or in what implements one.
    in_trait: bool,
}

impl Survey<'_> {
    fn part(&mut self, range: Bytes, kind: PartKind) -> &mut Part {
        let function = Some(self.names.join("::")).filter(|name| !name.is_empty());
        let (realm, item, parts) = (self.realm, self.heads.join("::"), &mut self.outline.parts);
        parts.push(Part { range, kind, realm, function, item, ..Part::default() });
        parts.last_mut().expect("one was just added")
    }

    fn mark(&mut self, mark: Mark, range: Bytes) {
        self.outline.marks.push((mark, range));
    }

    fn in_tests(&self) -> bool {
        self.realm == Realm::Test
    }

    /// Takes on the realm of the code under these attributes, and gives the one around it.
    fn enter(&mut self, attributes: &[syn::Attribute]) -> Realm {
        let outer = self.realm;
        if attributes::exemption(attributes).is_some() {
            self.realm = Realm::Test;
        } else if outer == Realm::Product
            && (attributes::mark(attributes).is_some() || attributes::never_compile(attributes))
        {
            self.realm = Realm::Exempt;
        }
        outer
    }

    fn pieces(call: &Macro) -> Vec<Piece> {
        let is_quoted = among(&last_name(&call.path), arguments::QUOTING);
        if is_quoted { Vec::new() } else { arguments::read(call).pieces }
    }

    fn visit_pieces(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece {
                Piece::Item(it) => self.visit_item(it),
                Piece::Statement(it) => self.visit_stmt(it),
                Piece::Expr(it) => self.visit_expr(it),
                Piece::Exempt(..) => {}
            }
        }
    }
}

impl<'ast> Visit<'ast> for Survey<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        self.item(item);
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        self.impl_item(item);
    }

    fn visit_trait_item(&mut self, item: &'ast TraitItem) {
        self.trait_item(item);
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        self.statement(statement);
    }

    fn visit_arm(&mut self, arm: &'ast Arm) {
        self.arm(arm);
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.expression(expr);
    }

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}

    fn visit_path(&mut self, path: &'ast syn::Path) {
        if let Some(first) = path.segments.first().filter(|_| self.in_tests()) {
            self.mark(Mark::Bare, bytes(&first.ident));
        }
        self.spell_path(path);
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, binding: &'ast PatIdent) {
        self.mark(Mark::Binding, bytes(&binding.ident));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_field_pat(&mut self, field: &'ast syn::FieldPat) {
        self.mark(Mark::Shorthand, bytes(&field.member));
        visit::visit_field_pat(self, field);
    }

    fn visit_field_value(&mut self, field: &'ast syn::FieldValue) {
        self.mark(Mark::Shorthand, bytes(&field.member));
        self.entries([bytes(field)]);
        visit::visit_field_value(self, field);
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        self.entries([bytes(field)]);
        self.label_lints(&field.attrs);
        self.label_visibility(&field.vis);
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        self.spell_macro(call);
        let pieces = Self::pieces(call);
        self.macro_call(call, &pieces);
        self.visit_pieces(&pieces);
    }
}
