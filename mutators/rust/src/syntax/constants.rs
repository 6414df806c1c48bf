//! Switches for a private constant that only run-time code reads, which saves a build for each of
//! its mutants.
//!
//! The constant gains a function beside it, which holds the switches, and each use calls that.
//! Every arm is a constant too, so the compiler still evaluates, and may reject, each mutant.

use std::collections::HashMap;

use camino::Utf8Path;
use mutate_core::{Edit, Proposal, Switch, Tree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, ItemConst, Token, Type, Visibility};

use super::extent::{bytes, extent};
use super::shapes::last_name;
use super::text::{Bytes, Text};

/// Each switch repeats the value.
const MOST_VALUE_BYTES: usize = 2_000;

/// Types made of these words need no lifetime but `'static`, and have no destructor.
const PLAIN_WORDS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char str Duration & [ ] ; ' static";

const EXPRESSION_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq \
    debug_assert_ne eprintln format panic println vec write writeln";

/// Gives a switch to each proposal that lies in such a constant.
pub(super) fn switch(
    file: &syn::File,
    text: &Text,
    (tree, path): (&dyn Tree, &Utf8Path),
    proposals: &mut [Proposal],
) {
    let mut survey = Survey { within: 0..text.source().len(), ..Survey::default() };
    survey.visit_file(file);
    let neighbours = std::cell::LazyCell::new(|| neighbours(tree, path));
    for constant in &survey.constants {
        let inside = |proposal: &&mut Proposal| {
            let Bytes { start, end } = proposal.edit.range;
            constant.value.start <= start && end <= constant.value.end
        };
        let mut own = proposals.iter_mut().filter(inside).peekable();
        if own.peek().is_none() {
            continue;
        }
        let Some(needs) = constant.needs(&survey, text) else { continue };
        let seen_outside = survey.has_outer_modules && !constant.is_local;
        if seen_outside && neighbours.iter().any(|other| other.contains(&constant.name)) {
            continue;
        }
        // An edit that spans lines may hold comments, which one line cannot.
        for proposal in own.filter(|proposal| !proposal.edit.replacement.contains('\n')) {
            let value = text.one_line(&constant.value, std::slice::from_ref(&proposal.edit));
            let of = text.one_line(&constant.of, &[]);
            proposal.switch = Some(Switch {
                span: constant.value.clone(),
                open: "if __mutate::on(".to_owned(),
                then: format!(") {{ const __MUTANT: {of} = {value}; __MUTANT }} else {{ "),
                close: " }".to_owned(),
                needs: needs.clone(),
            });
        }
    }
}

/// The other Rust files that could be modules of this one.
fn neighbours(tree: &dyn Tree, path: &Utf8Path) -> Vec<String> {
    let folder = path.parent().unwrap_or(path);
    let others = tree.files().iter().filter(|other| {
        *other != path && other.starts_with(folder) && other.extension() == Some("rs")
    });
    let read = others.filter_map(|other| tree.read(other));
    read.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

struct Constant {
    name: String,
    /// Its type.
    of: Bytes,
    is_array: bool,
    equals: Bytes,
    value: Bytes,
    semicolon: Bytes,
    /// The module or block in which it can be named.
    within: Bytes,
    is_local: bool,
}

impl Constant {
    /// The edits that add the function and call it. None unless every mention of the name is a use
    /// that a call can stand for.
    fn needs(&self, survey: &Survey, text: &Text) -> Option<Vec<Edit>> {
        let Self { name, value, within, .. } = self;
        let plain = |word: &str| {
            PLAIN_WORDS.split(' ').any(|plain| plain == word) || word.parse::<usize>().is_ok()
        };
        let formatted = [format!("{{{name}"), format!("{name}$")];
        let uses = survey.uses.get(name)?.iter().filter(|it| within.contains(&it.bytes.start));
        let uses: Vec<_> = uses.filter(|it| !(self.is_array && it.is_receiver)).collect();
        let suits = text.words(&self.of).all(plain)
            && value.len() <= MOST_VALUE_BYTES
            && !text.words(value).any(|word| matches!(word, "loop" | "while"))
            && text.words(within).filter(|word| word == name).count() == uses.len() + 1
            && !text.words(within).any(|word| word == "include")
            && !formatted.iter().any(|words| text.slice(within.clone()).contains(words));
        if !suits {
            return None;
        }
        let of = text.one_line(&self.of, &[]).replace("'static", "").replace('&', "&'static ");
        let original = text.one_line(value, &[]);
        let breaks = "\n".repeat(text.slice(value.clone()).matches('\n').count());
        let function = format!("= {original}; #[inline] fn __mutate_{name}() -> {of} {{");
        let mut needs = vec![
            Edit::new(self.equals.clone(), function),
            Edit::new(value.clone(), format!("{name}{breaks}")),
            Edit::new(self.semicolon.clone(), "}"),
        ];
        needs.extend(
            uses.iter().map(|it| Edit::new(it.bytes.clone(), format!("__mutate_{name}()"))),
        );
        Some(needs)
    }
}

struct Use {
    bytes: Bytes,
    /// A method may borrow it for longer than a call's result lives.
    is_receiver: bool,
}

/// The file's private constants, and the names that its run-time code reads by value.
#[derive(Default)]
struct Survey {
    constants: Vec<Constant>,
    uses: HashMap<String, Vec<Use>>,
    has_outer_modules: bool,
    within: Bytes,
    in_block: bool,
}

impl Survey {
    fn enter(&mut self, within: Bytes, in_block: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.within, within);
        let was_in_block = std::mem::replace(&mut self.in_block, in_block);
        visit(self);
        (self.within, self.in_block) = (outer, was_in_block);
    }

    /// The use that was noted for the variable or constant at the root of a place.
    fn root_of(&mut self, mut place: &Expr) -> Option<(&mut Vec<Use>, usize)> {
        let name = loop {
            place = match place {
                Expr::Index(it) => &it.expr,
                Expr::Paren(it) => &it.expr,
                Expr::Path(it) => break &it.path.segments.last()?.ident,
                _ => return None,
            }
        };
        let uses = self.uses.get_mut(&name.to_string())?;
        let at = uses.iter().rposition(|it| it.bytes == bytes(name))?;
        Some((uses, at))
    }
}

/// What is not visited is compile-time code, so a mention there is no use, and bars the constant.
impl<'ast> Visit<'ast> for Survey {
    fn visit_item_const(&mut self, it: &'ast ItemConst) {
        let conditional = it.attrs.iter().any(|it| last_name(it.path()).starts_with("cfg"));
        if matches!(it.vis, Visibility::Inherited) && !conditional {
            self.constants.push(Constant {
                name: it.ident.to_string(),
                of: bytes(&it.ty),
                is_array: matches!(*it.ty, Type::Array(_)),
                equals: bytes(&it.eq_token),
                value: extent(&it.expr),
                semicolon: bytes(&it.semi_token),
                within: self.within.clone(),
                is_local: self.in_block,
            });
        }
    }

    fn visit_item_mod(&mut self, it: &'ast syn::ItemMod) {
        match &it.content {
            Some((brace, _)) => {
                self.enter(brace.span.join().byte_range(), false, |s| visit::visit_item_mod(s, it));
            }
            None => self.has_outer_modules = true,
        }
    }

    fn visit_block(&mut self, it: &'ast syn::Block) {
        self.enter(it.brace_token.span.join().byte_range(), true, |s| visit::visit_block(s, it));
    }

    fn visit_item_fn(&mut self, it: &'ast syn::ItemFn) {
        if it.sig.constness.is_none() {
            self.visit_block(&it.block);
        }
    }

    fn visit_impl_item(&mut self, it: &'ast syn::ImplItem) {
        if let syn::ImplItem::Fn(it) = it
            && it.sig.constness.is_none()
        {
            self.visit_block(&it.block);
        }
    }

    fn visit_expr(&mut self, it: &'ast Expr) {
        match it {
            Expr::Const(_) => {}
            Expr::Repeat(it) => self.visit_expr(&it.expr),
            Expr::Path(it) => {
                let mut names = it.path.segments.iter().rev().map(|segment| &segment.ident);
                if let Some(name) = names.next()
                    && it.qself.is_none()
                    && names.all(|module| module == "self" || module == "super")
                {
                    let found = Use { bytes: bytes(name), is_receiver: false };
                    self.uses.entry(name.to_string()).or_default().push(found);
                }
            }
            _ => visit::visit_expr(self, it),
        }
        // A borrowed constant lives for ever, and a call's result does not.
        if let Expr::Reference(it) = it
            && let Some((uses, at)) = self.root_of(&it.expr)
        {
            uses.remove(at);
        } else if let Expr::MethodCall(it) = it
            && let Some((uses, at)) = self.root_of(&it.receiver)
        {
            uses[at].is_receiver = true;
        }
    }

    fn visit_macro(&mut self, it: &'ast syn::Macro) {
        let name = last_name(&it.path);
        if EXPRESSION_MACROS.split_whitespace().any(|known| known == name)
            && let Ok(arguments) =
                it.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            arguments.iter().for_each(|argument| Visit::visit_expr(self, argument));
        }
    }

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}
    fn visit_generics(&mut self, _: &'ast syn::Generics) {}
    fn visit_item_enum(&mut self, _: &'ast syn::ItemEnum) {}
    fn visit_item_static(&mut self, _: &'ast syn::ItemStatic) {}
    fn visit_pat(&mut self, _: &'ast syn::Pat) {}
    fn visit_trait_item_const(&mut self, _: &'ast syn::TraitItemConst) {}
    fn visit_type(&mut self, _: &'ast Type) {}
}
