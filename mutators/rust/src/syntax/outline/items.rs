//! The items of an outline: functions, tests, and what holds them.

use mutate_core::{Mark, PartKind};
use proc_macro2::TokenTree;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, Macro, Signature, TraitItem, UseTree, Visibility};

use super::Survey;
use crate::syntax::arguments::{self, Piece};
use crate::syntax::attributes;
use crate::syntax::extent::bytes;
use crate::syntax::shapes::{among, capitalised, last_name};
use crate::syntax::text::Bytes;

/// Attributes that change no result.
const LINTS: &str =
    "allow warn deny forbid expect inline cold must_use track_caller deprecated doc derive";
/// Each gives a test one more case.
const CASES: &str = "case test_case";

/// What an item says of itself.
struct Head<'h> {
    kind: PartKind,
    attributes: &'h [Attribute],
    name: Option<&'h Ident>,
    visibility: &'h Visibility,
}

const PRIVATE: &Visibility = &Visibility::Inherited;

impl Survey<'_> {
    pub(super) fn item(&mut self, item: &Item) {
        let value = |attributes, name, visibility| Head {
            kind: PartKind::Function,
            attributes,
            name: Some(name),
            visibility,
        };
        let container = |attributes, name, visibility| Head {
            kind: PartKind::Container,
            attributes,
            name,
            visibility,
        };
        let head = match item {
            Item::Fn(it) => {
                return self
                    .function(item, (&it.attrs, &it.sig, &it.vis), |own| own.visit_item_fn(it));
            }
            Item::Mod(it) if it.content.is_none() => {
                return self.declaration(item, &it.attrs, PartKind::Import, |own| {
                    own.label_visibility(&it.vis)
                });
            }
            Item::Use(it) => {
                return self.declaration(item, &it.attrs, PartKind::Needless, |own| {
                    own.imports(&it.tree, "")
                });
            }
            Item::ExternCrate(it) => {
                return self.declaration(item, &it.attrs, PartKind::Needless, |_| {});
            }
            Item::Macro(it) => match &it.ident {
                Some(name) => value(&it.attrs, name, PRIVATE),
                None => return self.item_macro(item, &it.attrs, &it.mac),
            },
            Item::Mod(it) => container(&it.attrs, Some(&it.ident), &it.vis),
            Item::Trait(it) => container(&it.attrs, Some(&it.ident), &it.vis),
            Item::Impl(it) => container(&it.attrs, None, PRIVATE),
            Item::Const(it) => value(&it.attrs, &it.ident, &it.vis),
            Item::Static(it) => value(&it.attrs, &it.ident, &it.vis),
            Item::Struct(it) => value(&it.attrs, &it.ident, &it.vis),
            Item::Enum(it) => value(&it.attrs, &it.ident, &it.vis),
            Item::Type(it) => value(&it.attrs, &it.ident, &it.vis),
            _ => return self.declaration(item, &[], PartKind::Other, |_| {}),
        };
        let names = match item {
            Item::Impl(it) => {
                let own_type = bytes(&it.self_ty);
                let start =
                    it.trait_.as_ref().map_or(own_type.start, |(path, _)| bytes(path).start);
                let name =
                    self.text.words(&own_type).find(|word| capitalised(word)).unwrap_or_default();
                Some((name.to_owned(), self.text.normalised(&(start..own_type.end))))
            }
            _ => None,
        };
        let is_trait =
            matches!(item, Item::Trait(_) | Item::Impl(syn::ItemImpl { trait_: Some(_), .. }));
        let outer = std::mem::replace(&mut self.in_trait, is_trait);
        // What the compiler works out has no statement that a change could take out.
        let is_code = head.kind == PartKind::Container || matches!(item, Item::Macro(_));
        let members = match item {
            Item::Struct(it) => it.fields.iter().filter_map(|it| it.ident.as_ref()).collect(),
            Item::Enum(it) => it.variants.iter().map(|it| &it.ident).collect(),
            _ => Vec::new(),
        };
        members.into_iter().for_each(|name| self.mark(Mark::Member, bytes(name)));
        let place = self.outline.parts.len();
        self.named(item, &head, names, |own| {
            if is_code || own.in_tests() {
                visit::visit_item(own, item);
            }
        });
        // Any file that comes after it can call a macro.
        self.outline.parts[place].is_public |= matches!(item, Item::Macro(_));
        self.in_trait = outer;
    }

    pub(super) fn impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(it) => {
                self.function(it, (&it.attrs, &it.sig, &it.vis), |own| own.visit_impl_item_fn(it))
            }
            ImplItem::Const(it) => {
                let head = Head {
                    kind: PartKind::Function,
                    attributes: &it.attrs,
                    name: Some(&it.ident),
                    visibility: &it.vis,
                };
                self.named(it, &head, None, |_| {});
            }
            ImplItem::Macro(it) => self.item_macro(it, &it.attrs, &it.mac),
            _ => self.declaration(item, &[], PartKind::Other, |_| {}),
        }
    }

    pub(super) fn trait_item(&mut self, item: &TraitItem) {
        match item {
            TraitItem::Fn(it) => {
                self.function(it, (&it.attrs, &it.sig, PRIVATE), |own| own.visit_trait_item_fn(it))
            }
            _ => self.declaration(item, &[], PartKind::Other, |_| {}),
        }
    }

    fn function(
        &mut self,
        node: &impl Spanned,
        (attributes, signature, visibility): (&[Attribute], &Signature, &Visibility),
        descend: impl FnOnce(&mut Self),
    ) {
        let is_test = attributes.iter().any(|it| {
            attributes::marks_test_code(&it.meta) && !among(&last_name(it.path()), "cfg fixture")
        });
        let kind = if is_test { PartKind::Test } else { PartKind::Function };
        let (place, in_trait) = (self.outline.parts.len(), std::mem::take(&mut self.in_trait));
        self.named(
            node,
            &Head { kind, attributes, name: Some(&signature.ident), visibility },
            None,
            |own| {
                own.entries(
                    attributes.iter().filter(|it| among(&last_name(it.path()), CASES)).map(bytes),
                );
                descend(own);
            },
        );
        self.in_trait = in_trait;
        let part = &mut self.outline.parts[place];
        part.is_public |= in_trait;
        // The code under test calls it, by a name that the tests need not hold.
        if in_trait && part.realm == mutate_core::Realm::Test {
            part.name.clear();
        }
    }

    /// `names` are the item's as a reader and as an id would give it, if its head has none.
    fn named(
        &mut self,
        node: &impl Spanned,
        head: &Head<'_>,
        names: Option<(String, String)>,
        descend: impl FnOnce(&mut Self),
    ) {
        let own = head.name.map(Ident::to_string).unwrap_or_default();
        let (name, full) = names.unwrap_or((own.clone(), own));
        let outer = self.enter(head.attributes);
        self.names.push(name.clone());
        self.heads.push(full);
        let is_public = match head.visibility {
            Visibility::Restricted(_) => self.in_tests(),
            visibility => matches!(visibility, Visibility::Public(_)),
        };
        let part = self.part(self.code_of(node), head.kind);
        (part.name, part.is_public) = (name, is_public);
        self.label_lints(head.attributes);
        self.label_visibility(head.visibility);
        // In a macro, it may be a parameter that stands for many names.
        if let Some(name) = head.name.map(bytes) {
            self.mark(Mark::Definition, name.clone());
            self.mark(Mark::Label, name);
        }
        descend(self);
        self.names.pop();
        self.heads.pop();
        self.realm = outer;
    }

    /// An item that has no name of its own.
    fn declaration(
        &mut self,
        node: &impl Spanned,
        attributes: &[Attribute],
        kind: PartKind,
        descend: impl FnOnce(&mut Self),
    ) {
        let outer = self.enter(attributes);
        self.part(self.code_of(node), kind);
        self.label_lints(attributes);
        descend(self);
        self.realm = outer;
    }

    /// It wraps items, which are named as if it were not there, or among tests it writes some.
    fn item_macro(&mut self, node: &impl Spanned, attributes: &[Attribute], call: &Macro) {
        let (outer, pieces, name) =
            (self.enter(attributes), Self::pieces(call), last_name(&call.path));
        let kind = match () {
            _ if pieces.iter().any(|it| matches!(it, Piece::Item(_))) => PartKind::Container,
            _ if self.in_tests() && !among(&name, arguments::LAZY_STATICS) => PartKind::Test,
            _ => PartKind::Other,
        };
        let first = call.tokens.clone().into_iter().next().filter(|_| kind == PartKind::Test);
        let title = format!(" {name}! {}", first.map(|it| it.to_string()).unwrap_or_default());
        let part = self.part(self.code_of(node), kind);
        part.item += if kind == PartKind::Other { "" } else { &title };
        if kind == PartKind::Test {
            self.mark(Mark::Include, bytes(&call.path));
            self.entries(rows(call));
        }
        self.macro_call(call, &[]);
        self.visit_pieces(&pieces);
        self.realm = outer;
    }

    /// Each name that a `use` among the tests brings in, with the path before it.
    fn imports(&mut self, tree: &UseTree, path: &str) {
        let (original, name) = match tree {
            UseTree::Path(it) => return self.imports(&it.tree, &format!("{path}{}::", it.ident)),
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.imports(tree, path)),
            UseTree::Name(it) if self.in_tests() => (&it.ident, &it.ident),
            UseTree::Rename(it) if self.in_tests() => (&it.ident, &it.rename),
            _ => return,
        };
        let whole = if original == "self" {
            path.trim_end_matches(':').to_owned()
        } else {
            format!("{path}{original}")
        };
        let own = if name == "self" {
            whole.rsplit(':').next().unwrap_or_default().to_owned()
        } else {
            name.to_string()
        };
        let part = self.part(bytes(name), PartKind::Needless);
        (part.name, part.item) = (own, whole);
        self.mark(Mark::Definition, bytes(name));
    }

    /// Without the documentation before it.
    fn code_of(&self, node: &impl Spanned) -> Bytes {
        let (whole, tokens) = (bytes(node), self.text.tokens());
        let first = tokens.get(tokens.partition_point(|it| it.start < whole.start));
        first.map_or(whole.start, |it| it.start.min(whole.end))..whole.end
    }

    pub(super) fn label_lints(&mut self, attributes: &[Attribute]) {
        for lint in attributes.iter().filter(|it| among(&last_name(it.path()), LINTS)) {
            if self.text.slice(bytes(lint)).starts_with('#') {
                self.mark(Mark::Label, bytes(lint));
            }
        }
    }

    pub(super) fn label_visibility(&mut self, visibility: &Visibility) {
        if !matches!(visibility, Visibility::Inherited) {
            self.mark(Mark::Label, bytes(visibility));
        }
    }
}

/// The stretches of a macro's arguments between its commas and semicolons.
fn rows(call: &Macro) -> Vec<Bytes> {
    let tokens = Vec::from_iter(call.tokens.clone());
    let parts = |it: &TokenTree| matches!(it, TokenTree::Punct(mark) if matches!(mark.as_char(), ',' | ';'));
    let whole = |row: &[TokenTree]| {
        Some(row.first()?.span().byte_range().start..row.last()?.span().byte_range().end)
    };
    tokens.split(parts).filter_map(whole).collect()
}
