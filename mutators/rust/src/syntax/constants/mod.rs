//! Switches for a `const` or a `static`, which save a build for each of its mutants.
//!
//! The item becomes an extern static, whose value is chosen as the process starts. The compiler
//! rejects every use of one that needs its value earlier, and the switch is then withdrawn. Each
//! choice is a constant too, so the compiler still evaluates, and may reject, each mutant.
//!
//! Constants that are made from it become statics too. Each value is then worked out in a block
//! that repeats the constants which it is made from, with the mutant's edit where there is one.

mod survey;

use mutate_core::{Edit, Proposal, Switch};
use syn::{Attribute, Expr, Type};

use self::survey::Survey;
use super::extent::{bytes, extent};
use super::shapes::{among, last_name};
use super::text::{Bytes, Text};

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
    let survey = Survey::of(file, text);
    for (place, constant) in survey.constants.iter().enumerate() {
        let value = extent(constant.value);
        let inside = |proposal: &&mut Proposal| {
            value.start <= proposal.edit.range.start && proposal.edit.range.end <= value.end
        };
        let mut family = None;
        for proposal in proposals.iter_mut().filter(inside) {
            let Some((dependents, needs)) = family.get_or_insert_with(|| survey.family(place))
            else {
                break;
            };
            // An edit that spans lines may hold comments, which one line cannot.
            proposal.switch = (!proposal.edit.replacement.contains('\n')).then(|| Switch {
                span: value.clone(),
                open: "if __mutate::at_start(".to_owned(),
                then: format!(") {{ {} }} else {{ ", survey.arm(place, dependents, &proposal.edit)),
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
