//! Items: names what owns each piece of code, and knows whether it runs or is evaluated.

use syn::{Attribute, Block, Expr, Fields, Ident, ImplItem, Item, ItemEnum, ItemImpl, ItemTrait};
use syn::{ReturnType, Signature, TraitItem, Type};

use super::Walk;
use crate::syntax::context::{Context, Mode, Owner};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::locals::Locals;
use crate::syntax::operators::{Node, plain_results};
use crate::syntax::shapes::last_name;
use crate::syntax::{attributes, effects, exits, needless};

impl Walk<'_> {
    pub(super) fn item(&mut self, item: &Item, cx: &Context) {
        let attributes = match item {
            Item::Const(it) => &it.attrs,
            Item::Enum(it) => &it.attrs,
            Item::Fn(it) => &it.attrs,
            Item::Impl(it) => &it.attrs,
            Item::Macro(it) => &it.attrs,
            Item::Mod(it) => &it.attrs,
            Item::Static(it) => &it.attrs,
            Item::Struct(it) => &it.attrs,
            Item::Trait(it) => &it.attrs,
            Item::Use(it) => &it.attrs,
            _ => return,
        };
        if self.is_exempt(attributes, || bytes(item)) {
            return;
        }
        match item {
            Item::Const(it) => self.constant(&it.ident, &it.expr, cx),
            Item::Static(it) => self.constant(&it.ident, &it.expr, cx),
            Item::Struct(it) => self.derived(&it.ident, &it.attrs, &it.fields, cx),
            Item::Enum(it) => {
                self.derived(&it.ident, &it.attrs, &Fields::Unit, cx);
                let owner = member(&it.ident.to_string(), cx);
                for variant in
                    it.variants.iter().filter(|it| attributes::exemption(&it.attrs).is_none())
                {
                    self.derived(
                        &variant.ident,
                        &variant.attrs,
                        &variant.fields,
                        &owned_by(&owner, cx),
                    );
                }
                self.discriminants(it, cx);
            }
            Item::Fn(it) => self.function(&it.sig, &it.block, "", cx),
            Item::Impl(it) => self.implementation(it, cx),
            Item::Trait(it) => self.provided_items(it, cx),
            Item::Macro(it) => self.item_macro(&it.mac, it.ident.as_ref(), cx),
            Item::Mod(it) => {
                let owner = &member(&it.ident.to_string(), cx);
                let items = it.content.iter().flat_map(|(_, items)| items);
                items.for_each(|item| self.item(item, &owned_by(owner, cx)));
            }
            _ => {}
        }
    }

    fn implementation(&mut self, block: &ItemImpl, cx: &Context) {
        let name = type_name(&block.self_ty, cx);
        let path = block.trait_.as_ref().map(|(path, _)| path);
        let head =
            path.map_or_else(|| bytes(&block.self_ty), bytes).start..bytes(&block.self_ty).end;
        let qualified = format!("{}::{}", cx.owner.qualified, cx.text.normalised(&head));
        let owner = Owner { qualified, self_type: Some(name.clone()), ..member(&name, cx) };
        let (cx, implemented) = (&owned_by(&owner, cx), path.map(last_name).unwrap_or_default());
        for item in &block.items {
            let mut kept = |attributes: &[Attribute]| !self.is_exempt(attributes, || bytes(item));
            match item {
                ImplItem::Fn(it) if kept(&it.attrs) => {
                    self.function(&it.sig, &it.block, &implemented, cx);
                }
                ImplItem::Const(it) if kept(&it.attrs) => self.constant(&it.ident, &it.expr, cx),
                ImplItem::Macro(it) if kept(&it.attrs) => self.item_macro(&it.mac, None, cx),
                _ => {}
            }
        }
    }

    fn provided_items(&mut self, definition: &ItemTrait, cx: &Context) {
        let owner = Owner { self_type: None, ..member(&definition.ident.to_string(), cx) };
        let cx = &owned_by(&owner, cx);
        for item in &definition.items {
            let mut kept = |attributes: &[Attribute]| !self.is_exempt(attributes, || bytes(item));
            match item {
                TraitItem::Fn(it) if kept(&it.attrs) => {
                    it.default.iter().for_each(|body| self.function(&it.sig, body, "", cx));
                }
                TraitItem::Const(it) if kept(&it.attrs) => {
                    it.default.iter().for_each(|(_, value)| self.constant(&it.ident, value, cx));
                }
                TraitItem::Macro(it) if kept(&it.attrs) => self.item_macro(&it.mac, None, cx),
                _ => {}
            }
        }
    }

    fn function(&mut self, signature: &Signature, body: &Block, implemented: &str, cx: &Context) {
        let name = cx.text.slice(bytes(&signature.ident));
        let whole =
            || Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: body.clone() });
        let is_idle = |_: &&str| {
            !needless::is_misnamed(&whole(), cx.own) && !effects::has_any(&whole(), cx.own)
        };
        if let Some(why) = needless::function(name, body, implemented, cx)
            .or(needless::block(body).filter(is_idle))
        {
            let end = bytes(&body.brace_token.span.close()).end;
            return self.skip(bytes(&signature.fn_token).start..end, why);
        }
        let owner = Owner {
            opaque: cx.text.words(&bytes(&signature.output)).any(|word| word == "impl"),
            locals: Locals::of(body, cx.text, cx.own),
            body: Some(body.brace_token.span.join().byte_range()),
            exits: exits::of(body),
            plain_results: plain_results(signature, cx),
            ..member(name, cx)
        };
        let cx = Context {
            mode: Mode::RunTime,
            wording: implemented == "Debug",
            ..owned_by(&owner, cx)
        };
        self.offer(Node::Body(signature, body), &cx);
        self.body(body, matches!(signature.output, ReturnType::Default), &cx);
    }

    fn constant(&mut self, name: &Ident, value: &Expr, cx: &Context) {
        if let Some(why) = needless::constant(&name.to_string(), value) {
            return self.skip(extent(value), why);
        }
        let owner = member(cx.text.slice(bytes(name)), cx);
        self.expression(value, &owned_by(&owner, cx).in_statement(extent(value)));
    }

    fn discriminants(&mut self, definition: &ItemEnum, cx: &Context) {
        for variant in &definition.variants {
            let Some((_, value)) = &variant.discriminant else { continue };
            let owner = member(&format!("{}::{}", definition.ident, variant.ident), cx);
            let cx = owned_by(&owner, cx).in_statement(extent(value));
            match value {
                _ if self.is_exempt(&variant.attrs, || extent(value)) => {}
                Expr::Lit(it) => self.offer(Node::Discriminant(&it.lit, definition), &cx),
                _ => self.expression(value, &cx),
            }
        }
    }
}

pub(super) fn member(name: &str, cx: &Context) -> Owner {
    let outer = cx.owner;
    Owner {
        name: if outer.name.is_empty() {
            name.to_owned()
        } else {
            format!("{}::{name}", outer.name)
        },
        qualified: format!("{}::{name}", outer.qualified),
        self_type: outer.self_type.clone(),
        ..Owner::default()
    }
}

/// An item takes nothing from the code around it.
pub(super) fn owned_by<'a>(owner: &'a Owner, cx: &Context<'a>) -> Context<'a> {
    Context {
        owner,
        parent: None,
        statement: 0..0,
        pattern: 0..0,
        scope: None,
        mode: Mode::CompileTime,
        wording: false,
        call: cx.in_block().call,
        ..*cx
    }
}

fn type_name(of: &Type, cx: &Context) -> String {
    match of {
        Type::Path(it) => {
            it.path.segments.last().map_or("", |last| cx.text.slice(bytes(&last.ident))).to_owned()
        }
        Type::Reference(it) => type_name(&it.elem, cx),
        _ => cx.text.one_line(&bytes(of), &[]),
    }
}
