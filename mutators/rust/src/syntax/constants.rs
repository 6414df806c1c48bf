//! Switches for a `const` or a `static`, which save a build for each of its mutants.
//!
//! The item becomes an extern static, whose value is chosen as the process starts. The compiler
//! rejects every use of one that needs its value earlier, and the switch is then withdrawn. Each
//! choice is a constant too, so the compiler still evaluates, and may reject, each mutant.
//!
//! Constants that are made from it become statics too. Each value is then worked out in a block
//! that repeats the constants which it is made from, with the mutant's edit where there is one.

use std::collections::{BTreeSet, HashMap, HashSet};

use mutate_core::{Edit, Proposal, Switch};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, StaticMutability, Type};

use super::extent::{bytes, extent};
use super::shapes::{among, last_name};
use super::text::{Bytes, Text};

/// Each switch repeats the value.
const MOST_VALUE_BYTES: usize = 2_000;

/// It also repeats the constants that the value is made from, and those made from it.
const MOST_RELATED: usize = 24;

/// Types made of these are `Copy`, and cannot tell a constant from a static.
const PLAIN_WORDS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char \
    str Duration std core time Option : < > ( ) , & [ ] ; ' static";

/// So is a reference, unless one of these gives it lifetimes of its own.
const CALLABLE_WORDS: &str = "fn dyn";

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
    let mut survey = Survey { text, constants: Vec::new(), evaluated: HashSet::new(), scope: 0 };
    survey.visit_file(file);
    survey.link();
    for (place, constant) in survey.constants.iter().enumerate() {
        let value = extent(constant.value);
        let inside = |proposal: &&mut Proposal| {
            value.start <= proposal.edit.range.start && proposal.edit.range.end <= value.end
        };
        let mut family = None;
        for proposal in proposals.iter_mut().filter(inside) {
            let Some((heirs, needs)) = family.get_or_insert_with(|| survey.family(place)) else {
                break;
            };
            // An edit that spans lines may hold comments, which one line cannot.
            proposal.switch = (!proposal.edit.replacement.contains('\n')).then(|| Switch {
                span: value.clone(),
                open: "if __mutate::at_start(".to_owned(),
                then: format!(") {{ {} }} else {{ ", survey.arm(place, heirs, &proposal.edit)),
                close: " }".to_owned(),
                needs: needs.clone(),
            });
        }
    }
}

/// The items that a switch turns into extern statics.
pub(crate) fn made_static(switch: &Switch) -> impl Iterator<Item = &str> {
    let declared = switch.needs.iter().filter_map(|it| it.replacement.strip_prefix(DECLARATION));
    declared.filter_map(|it| Some(it.split_once(':')?.0))
}

struct Constant<'ast> {
    whole: Bytes,
    attributes: &'ast [Attribute],
    keyword: Bytes,
    name: String,
    of: &'ast Type,
    value: &'ast Expr,
    /// The places of the constants that its value names, and of those that name it.
    named: Vec<usize>,
    named_by: Vec<usize>,
    /// The same for the items of one module or block.
    scope: usize,
}

impl Constant<'_> {
    fn suits(&self, Survey { text, evaluated, .. }: &Survey<'_, '_>) -> bool {
        let (words, mut previous) = (|| text.words(&bytes(self.of)), "");
        let plain = |word| {
            let is_length = std::mem::replace(&mut previous, word) == ";";
            is_length || among(word, PLAIN_WORDS)
        };
        let is_reference =
            matches!(self.of, Type::Reference(_)) && !words().any(|it| among(it, CALLABLE_WORDS));
        self.name != "_"
            && !evaluated.contains(self.name.as_str())
            && (is_reference || words().all(plain))
            && self.attributes.iter().all(|it| among(&last_name(it.path()), PLAIN_ATTRIBUTES))
    }

    /// Its type, with the lifetimes that a constant may leave out.
    fn of(&self, text: &Text) -> String {
        let written = text.one_line(&bytes(self.of), &[]).replace("'_", "'static");
        written.replace("&'static", "&").replace('&', "&'static ")
    }

    fn conditions(&self, text: &Text) -> String {
        let conditions = self.attributes.iter().filter(|it| it.path().is_ident("cfg"));
        conditions.map(|it| text.one_line(&bytes(it), &[])).collect()
    }

    /// A crate's tests may be linked with the crate itself.
    fn symbol(&self) -> String {
        format!("concat!(\"__mutate:\", module_path!(), cfg!(test), {})", self.keyword.start)
    }

    /// `original` is its value, where all that it is made from are constants.
    fn needs(&self, text: &Text, original: &str) -> Vec<Edit> {
        let (name, of, value) = (&self.name, self.of(text), extent(self.value));
        let (symbol, conditions) = (self.symbol(), self.conditions(text));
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
            replace(self.keyword.start..value.start, &head),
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
    scope: usize,
}

impl Survey<'_, '_> {
    fn evaluates(&mut self, code: Bytes) {
        self.evaluated.extend(self.text.words(&code));
    }

    /// Notes which constants name each other.
    fn link(&mut self) {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (place, constant) in self.constants.iter().enumerate() {
            places.entry(constant.name.clone()).or_default().push(place);
        }
        for heir in 0..self.constants.len() {
            let words = BTreeSet::from_iter(self.text.words(&extent(self.constants[heir].value)));
            for source in words.into_iter().filter_map(|word| places.get(word)).flatten() {
                self.constants[heir].named.push(*source);
                self.constants[*source].named_by.push(heir);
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
        closure(place, |heir| self.constants[heir].named.iter().copied().filter(is_source))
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
    fn family(&self, place: usize) -> Option<(Vec<usize>, Vec<Edit>)> {
        let heirs = closure(place, |source| self.constants[source].named_by.iter().copied())?;
        let (mut needs, mut length) = (Vec::new(), 0);
        for member in [place].into_iter().chain(heirs.iter().copied()) {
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
        Some((heirs, needs))
    }

    /// Gives the mutated value, and sets those of the heirs.
    fn arm(&self, place: usize, heirs: &[usize], edit: &Edit) -> String {
        let (own, text) = (&self.constants[place], self.text);
        let family = || heirs.iter().copied().chain([place]);
        let sources = family().flat_map(|it| self.sources(it).unwrap_or_default());
        let others = BTreeSet::from_iter(sources.chain(family()).filter(|it| *it != place));
        let mutated = text.one_line(&extent(own.value), std::slice::from_ref(edit));
        let (name, of) = (&own.name, own.of(text));
        let mut arm =
            format!("{}const {MUTANT_CONSTANT}: {of} = {mutated}; ", self.repeated(others));
        if !heirs.is_empty() {
            arm += &format!("const {name}: {of} = {MUTANT_CONSTANT}; ");
        }
        for heir in heirs.iter().map(|it| &self.constants[*it]) {
            let (conditions, symbol, of) = (heir.conditions(text), heir.symbol(), heir.of(text));
            arm += &format!(
                "{conditions} {{ unsafe extern \"Rust\" {{ #[link_name = {symbol}] \
                 static mut __HEIR: {of}; }} __HEIR = {}; }} ",
                heir.name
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
