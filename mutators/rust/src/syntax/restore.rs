//! Outlines both versions of a file, to put back what the change only removed, and to know what it
//! left as it was.

use mutate_core::{
    Differences, Fingerprint, Outline, Part, PartKind, Proposal, Removal, Request, Restored,
    Reversal, Sketch, Skip, Switch, differences, inherited,
};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{
    Arm, Attribute, BinOp, Expr, ExprForLoop, ExprLoop, ExprWhile, ImplItem, Item, Macro, Pat,
    PatIdent, Stmt, TraitItem,
};

use super::arguments::{self, Piece};
use super::definitions::Definitions;
use super::extent::{bytes, extent};
use super::parse::{Syntax, parse};
use super::shapes::{among, calls, capitalised, is_assignment, is_lazy, last_name, variable};
use super::switch::ON;
use super::text::{Bytes, Text};
use super::{attributes, effects, exits, needless};

/// Links of a chain that check or limit a value, and leave its type alone.
const LIMITING: &str = "filter take skip take_while skip_while min max clamp trim";
/// Their absence shows in no result.
const UNSEEN: &str = "drop forget black_box spin_loop yield_now fence compiler_fence sleep";

#[derive(Default)]
pub(super) struct Comparison {
    pub(super) restores: Vec<Proposal>,
    pub(super) reversals: Vec<Reversal>,
    /// The lines whose logic the base had.
    pub(super) inherited: Option<Skip>,
    pub(super) functions: Vec<Fingerprint>,
}

pub(super) fn compared(
    request: &Request,
    text: &Text,
    syntax: &Syntax,
    own: &Definitions<'_>,
) -> Comparison {
    let new = Outline::new(&request.source, sketch(text, syntax, own));
    let functions = new.fingerprints();
    let parsed = request.before.as_ref().and_then(|before| Some((before, parse(before).ok()?)));
    let Some((before, (old_text, old_syntax))) = parsed else {
        return Comparison { functions, ..Comparison::default() };
    };
    let old = Outline::new(before, sketch(&old_text, &old_syntax, own));
    let propose = |removal: Removal<'_>| {
        let switch = switch(&removal, &old_text);
        removal.proposal(switch)
    };
    let Differences { removals, reversals } = differences(&old, &new, " ");
    let restores = removals.into_iter().map(propose).collect();
    Comparison { restores, reversals, inherited: Some(inherited(&old, &new)), functions }
}

/// A variable would not outlive the switch's block, and an arm cannot stand in one.
fn switch(removal: &Removal<'_>, text: &Text) -> Option<Switch> {
    let [piece] = &removal.pieces[..] else { return None };
    let code = text.one_line(piece, &[]);
    let is_plain = syn::parse_str::<Stmt>(&code).is_ok_and(|it| !matches!(it, Stmt::Local(_)));
    (removal.restored == Restored::Steps && is_plain).then(|| Switch {
        span: removal.edit.range.clone(),
        open: format!("if {ON}"),
        then: format!(") {{ {code} }} "),
        ..Switch::default()
    })
}

fn sketch(text: &Text, syntax: &Syntax, own: &Definitions<'_>) -> Sketch {
    let sketch = Sketch { tokens: text.tokens().to_vec(), ..Sketch::default() };
    let mut survey =
        Survey { text, own, sketch, names: Vec::new(), heads: Vec::new(), idle: Vec::new() };
    if let Syntax::File(file) = syntax
        && attributes::exemption(&file.attrs).is_none()
    {
        survey.visit_file(file);
    }
    survey.sketch
}

struct Survey<'a> {
    text: &'a Text<'a>,
    own: &'a Definitions<'a>,
    sketch: Sketch,
    /// The items around the node: as a reader would name each, and with all that tells it apart.
    names: Vec<String>,
    heads: Vec<String>,
    /// Each `continue` that ends its loop's body, and so changes nothing.
    idle: Vec<Bytes>,
}

impl Survey<'_> {
    fn part(&mut self, range: Bytes, kind: PartKind) {
        let function = Some(self.names.join("::")).filter(|name| !name.is_empty());
        self.sketch.parts.push(Part { range, kind, function, item: self.heads.join("::") });
    }

    fn item(
        &mut self,
        node: &impl Spanned,
        attributes: &[Attribute],
        (name, head): (String, String),
        descend: impl FnOnce(&mut Self),
    ) {
        self.names.push(name);
        self.heads.push(head);
        self.part(bytes(node), PartKind::Item);
        if attributes::exemption(attributes).is_none() {
            descend(self);
        }
        self.names.pop();
        self.heads.pop();
    }

    fn is_needless(&self, expr: &Expr) -> bool {
        needless::idle(expr).is_some()
            && !needless::is_misnamed(expr, self.own)
            && !effects::has_any(expr, self.own)
    }

    fn kind(&self, statement: &Stmt) -> PartKind {
        let (expr, ends) = match statement {
            Stmt::Expr(expr, semicolon) => (expr, semicolon.is_some()),
            Stmt::Macro(it) => {
                (&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: it.mac.clone() }), true)
            }
            Stmt::Local(it) => match &it.init {
                Some(init) if init.diverge.is_some() => return PartKind::Step,
                Some(init) if self.text.slice(bytes(&it.pat)).starts_with('_') => {
                    (&*init.expr, true)
                }
                _ => return PartKind::Other,
            },
            Stmt::Item(_) => return PartKind::Other,
        };
        match expr {
            _ if self.is_needless(expr) || self.idle.contains(&extent(expr)) => PartKind::Needless,
            Expr::If(it) if it.else_branch.is_none() => PartKind::Guard,
            Expr::ForLoop(_) | Expr::While(_) => PartKind::Step,
            _ if ends && acts(expr) => PartKind::Step,
            _ => PartKind::Other,
        }
    }
}

fn acts(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) => !calls(expr, UNSEEN),
        Expr::Macro(_) | Expr::Try(_) | Expr::Await(_) => true,
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        _ => is_assignment(expr),
    }
}

fn named(name: &syn::Ident) -> (String, String) {
    (name.to_string(), name.to_string())
}

impl<'ast> Visit<'ast> for Survey<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        let (attributes, name) = match item {
            Item::Fn(it) => (&it.attrs[..], named(&it.sig.ident)),
            Item::Mod(it) => (&it.attrs[..], named(&it.ident)),
            Item::Trait(it) => (&it.attrs[..], named(&it.ident)),
            Item::Macro(it) => (&it.attrs[..], it.ident.as_ref().map(named).unwrap_or_default()),
            Item::Impl(it) => {
                let start =
                    it.trait_.as_ref().map_or(bytes(&it.self_ty), |(path, _)| bytes(path)).start;
                let name = self.text.words(&bytes(&it.self_ty)).find(|word| capitalised(word));
                (
                    &it.attrs[..],
                    (
                        name.unwrap_or_default().to_owned(),
                        self.text.normalised(&(start..bytes(&it.self_ty).end)),
                    ),
                )
            }
            _ => return self.item(item, &[], (String::new(), "-".to_owned()), |_| {}),
        };
        // The items of a wrapper macro are named as if it were not there.
        match name.0.is_empty() && attributes::exemption(attributes).is_none() {
            true => visit::visit_item(self, item),
            false => self.item(item, attributes, name, |survey| visit::visit_item(survey, item)),
        }
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        match item {
            ImplItem::Fn(it) => self
                .item(it, &it.attrs, named(&it.sig.ident), |survey| survey.visit_impl_item_fn(it)),
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_trait_item(&mut self, item: &'ast TraitItem) {
        if let TraitItem::Fn(it) = item {
            self.item(it, &it.attrs, named(&it.sig.ident), |survey| survey.visit_trait_item_fn(it));
        }
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        let attributes = attributes::of_statement(statement);
        let code = super::extent::statement_extent(statement);
        let range = attributes.first().map_or(code.start, |it| bytes(it).start)..code.end;
        let kind = if attributes::exemption(attributes).is_some() {
            PartKind::Needless
        } else {
            self.kind(statement)
        };
        if !matches!(statement, Stmt::Item(_)) {
            self.part(range, kind);
        }
        if kind != PartKind::Needless {
            visit::visit_stmt(self, statement);
        }
    }

    fn visit_arm(&mut self, arm: &'ast Arm) {
        let refuses = self
            .text
            .words(&extent(&arm.body))
            .take(2)
            .any(|word| among(word, "return Err None bail"));
        let checks = refuses || matches!(arm.pat, Pat::Guard(_));
        self.part(bytes(arm), if checks { PartKind::Step } else { PartKind::Other });
        if let Pat::Guard(it) = &arm.pat {
            self.sketch.options.push(bytes(&it.pat).end..extent(&it.guard).end);
        }
        visit::visit_arm(self, arm);
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::Binary(it) if is_lazy(&it.op) && !matches!(*it.right, Expr::Let(_)) => {
                let (left, right) = (extent(&it.left), extent(&it.right));
                let is_first = !matches!(&*it.left, Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)));
                self.sketch.options.push(left.end..right.end);
                self.sketch.options.extend(is_first.then_some(left.start..right.start));
            }
            Expr::MethodCall(it) if calls(expr, LIMITING) => {
                self.sketch.options.push(extent(&it.receiver).end..extent(expr).end);
            }
            Expr::ForLoop(ExprForLoop { body, .. })
            | Expr::While(ExprWhile { body, .. })
            | Expr::Loop(ExprLoop { body, .. }) => {
                let is_idle = |it: &&Expr| matches!(it, Expr::Continue(it) if it.label.is_none());
                self.idle.extend(exits::endings(body).into_iter().filter(is_idle).map(extent));
            }
            // A function's name is no variable.
            Expr::Call(it) if variable(&it.func).is_some() => {
                return it.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            _ => {
                let is_local = |name: &&syn::Ident| {
                    *name != "self" && self.text.slice(bytes(name)).starts_with(char::is_lowercase)
                };
                let read = variable(expr).filter(is_local).map(bytes);
                self.sketch.reads.extend(read);
            }
        }
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, binding: &'ast PatIdent) {
        self.sketch.bindings.push(bytes(&binding.ident));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_field_pat(&mut self, field: &'ast syn::FieldPat) {
        self.sketch.puns.insert(bytes(&field.member).start);
        visit::visit_field_pat(self, field);
    }

    fn visit_field_value(&mut self, field: &'ast syn::FieldValue) {
        self.sketch.puns.insert(bytes(&field.member).start);
        visit::visit_field_value(self, field);
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        let is_quoted = among(&last_name(&call.path), arguments::QUOTING);
        for piece in if is_quoted { Vec::new() } else { arguments::read(call).pieces } {
            match &piece {
                Piece::Item(it) => self.visit_item(it),
                Piece::Statement(it) => self.visit_stmt(it),
                Piece::Expr(it) => self.visit_expr(it),
                Piece::Exempt(..) => {}
            }
        }
    }
}
