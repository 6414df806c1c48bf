//! Switches for a `const` or a `static`, which save a build for each of its mutants.
//!
//! The item becomes an extern static, whose value is chosen as the process starts. The compiler
//! rejects every use of one that needs its value earlier, and the switch is then withdrawn. Each
//! choice is a constant too, so the compiler still evaluates, and may reject, each mutant.

use std::collections::HashSet;

use mutate_core::{Edit, Proposal, Switch};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, Item, StaticMutability, Type};

use super::extent::{bytes, extent};
use super::shapes::{among, last_name};
use super::text::{Bytes, Text};

/// Each switch repeats the value.
const MOST_VALUE_BYTES: usize = 2_000;

/// Types made of these are `Copy`, and cannot tell a constant from a static.
const PLAIN_WORDS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char \
    str Duration std core time Option : < > ( ) , & [ ] ; ' static";

/// Attributes that mean the same on an extern static.
const PLAIN_ATTRIBUTES: &str = "doc cfg allow expect deprecated skip";

/// The name of each mutant's value.
pub(crate) const MUTANT_CONSTANT: &str = "__MUTANT";

const DECLARATION: &str = "safe static ";

/// The number puts it ahead of the project's own constructors, which may read the value.
const RUN_AT_START: &str = "#[used] \
    #[cfg_attr(target_vendor = \"apple\", unsafe(link_section = \"__DATA,__mod_init_func\"))] \
    #[cfg_attr(not(target_vendor = \"apple\"), unsafe(link_section = \".init_array.00100\"))]";

/// Gives a switch to each proposal that lies in the value of such an item.
pub(super) fn switch(file: &syn::File, text: &Text, proposals: &mut [Proposal]) {
    let mut survey = Survey { text, constants: Vec::new(), evaluated: HashSet::new() };
    survey.visit_file(file);
    for constant in survey.constants.iter().filter(|it| it.suits(&survey)) {
        let value = extent(constant.value);
        let inside = |proposal: &&mut Proposal| {
            value.start <= proposal.edit.range.start && proposal.edit.range.end <= value.end
        };
        let mut shared = None;
        for proposal in proposals.iter_mut().filter(inside) {
            // An edit that spans lines may hold comments, which one line cannot.
            proposal.switch = (!proposal.edit.replacement.contains('\n')).then(|| {
                let (of, needs) =
                    shared.get_or_insert_with(|| (constant.of(text), constant.needs(text)));
                let mutated = text.one_line(&value, std::slice::from_ref(&proposal.edit));
                let name = MUTANT_CONSTANT;
                Switch {
                    span: value.clone(),
                    open: "if __mutate::at_start(".to_owned(),
                    then: format!(") {{ const {name}: {of} = {mutated}; {name} }} else {{ "),
                    close: " }".to_owned(),
                    needs: needs.clone(),
                }
            });
        }
    }
}

/// The item that a switch turns into an extern static, if any.
pub(crate) fn made_static(switch: &Switch) -> Option<&str> {
    let declared = switch.needs.iter().find_map(|it| it.replacement.strip_prefix(DECLARATION));
    Some(declared?.split_once(':')?.0)
}

struct Constant<'ast> {
    whole: Bytes,
    attributes: &'ast [Attribute],
    keyword: Bytes,
    name: &'ast Ident,
    of: &'ast Type,
    value: &'ast Expr,
}

impl Constant<'_> {
    fn suits(&self, Survey { text, evaluated, .. }: &Survey<'_, '_>) -> bool {
        let (name, value) = (self.name.to_string(), extent(self.value));
        let mut previous = "";
        let plain = |word| {
            let is_length = std::mem::replace(&mut previous, word) == ";";
            is_length || among(word, PLAIN_WORDS)
        };
        !evaluated.contains(name.as_str())
            && text.words(&bytes(self.of)).all(plain)
            && self.attributes.iter().all(|it| among(&last_name(it.path()), PLAIN_ATTRIBUTES))
            && value.len() <= MOST_VALUE_BYTES
    }

    /// Its type, with the lifetimes that a constant may leave out.
    fn of(&self, text: &Text) -> String {
        text.one_line(&bytes(self.of), &[]).replace("'static", "").replace('&', "&'static ")
    }

    fn needs(&self, text: &Text) -> Vec<Edit> {
        let (name, of, value) = (self.name, self.of(text), extent(self.value));
        let original = text.one_line(&value, &[]);
        // A crate's tests may be linked with the crate itself.
        let at = self.keyword.start;
        let symbol = format!("concat!(\"__mutate:\", module_path!(), cfg!(test), {at})");
        let conditions = self.attributes.iter().filter(|it| it.path().is_ident("cfg"));
        let conditions: String = conditions.map(|it| text.one_line(&bytes(it), &[])).collect();
        let head = format!(
            "{DECLARATION}{name}: {of}; }} {conditions} const _: () = {{ \
             #[unsafe(export_name = {symbol})] static mut __VALUE: {of} = {original}; \
             {RUN_AT_START} static __START: unsafe extern \"C\" fn() = __start; \
             unsafe extern \"C\" fn __start() {{ __VALUE = "
        );
        let replace = |range: Bytes, new: &str| {
            let breaks = "\n".repeat(text.slice(range.clone()).matches('\n').count());
            Edit::new(range, format!("{new}{breaks}"))
        };
        let opening = format!("unsafe extern \"Rust\" {{ #[link_name = {symbol}] ");
        vec![
            Edit::new(self.whole.start..self.whole.start, opening),
            replace(at..value.start, &head),
            replace(value.clone(), "__VALUE"),
            replace(value.end..self.whole.end, "} };"),
        ]
    }
}

struct Survey<'ast, 'a> {
    text: &'a Text<'a>,
    constants: Vec<Constant<'ast>>,
    /// Words of code that the compiler evaluates. Leaving those items alone saves a failed build.
    evaluated: HashSet<&'a str>,
}

impl Survey<'_, '_> {
    fn evaluates(&mut self, code: Bytes) {
        self.evaluated.extend(self.text.words(&code));
    }
}

impl<'ast> Visit<'ast> for Survey<'ast, '_> {
    fn visit_item(&mut self, item: &'ast Item) {
        let (attributes, keyword, name, of, value) = match item {
            Item::Const(it) => (&it.attrs, bytes(&it.const_token), &it.ident, &it.ty, &it.expr),
            Item::Static(it) if matches!(it.mutability, StaticMutability::None) => {
                (&it.attrs, bytes(&it.static_token), &it.ident, &it.ty, &it.expr)
            }
            Item::Static(_) | Item::Enum(_) => return self.evaluates(bytes(item)),
            _ => return visit::visit_item(self, item),
        };
        self.evaluates(bytes(of).start..extent(value).end);
        self.constants.push(Constant { whole: bytes(item), attributes, keyword, name, of, value });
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
