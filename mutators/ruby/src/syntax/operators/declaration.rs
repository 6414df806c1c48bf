//! Calls in a class body: removes a validation, a callback or the like, or one of its options.

use super::statement::defines;
use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;
use crate::syntax::vocabulary::WORDING_OPTIONS;

/// They define or hide names. Without one, a test fails for the name alone, or none can.
#[rustfmt::skip]
const STRUCTURAL: &[&str] = &[
    "include", "extend", "prepend", "using", "refine", "included", "prepended", "class_methods",
    "concerning", "with_options", "private", "protected", "public", "module_function",
    "private_constant", "public_constant", "private_class_method", "public_class_method",
    "deprecate_constant", "ruby2_keywords", "attr", "attr_reader", "attr_writer", "attr_accessor",
    "class_attribute", "cattr_reader", "cattr_writer", "cattr_accessor", "mattr_reader",
    "mattr_writer", "mattr_accessor", "alias_method", "alias_attribute", "define_method",
    "remove_method", "undef_method", "class_eval", "module_eval", "delegate", "def_delegator",
    "def_delegators", "scope", "enum", "helper", "helper_method", "sig", "desc", "freeze",
];

const ASSOCIATIONS: &[&str] = &["belongs_to", "has_one", "has_many", "has_and_belongs_to_many"];

/// The options of an association that change behaviour, and do not just say where to look.
const ASSOCIATION_OPTIONS: &[&str] = &[
    "dependent",
    "optional",
    "required",
    "touch",
    "counter_cache",
    "autosave",
    "validate",
    "default",
];

/// They say when a validation or a callback applies.
const CONDITIONS: &[&str] =
    &["if", "unless", "on", "only", "except", "allow_nil", "allow_blank", "strict"];

/// Their values are data, where other symbols and strings in a declaration are names.
const DATA_OPTIONS: &[&str] = &["in", "within", "only", "except", "on", "scope", "default"];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    if !expr.is_declaration() {
        return Vec::new();
    }
    let name = expr.method();
    let stays = is_structural(expr) || defines(expr) || expr.parent().is_inline_branch();
    let mut changes = if stays { Vec::new() } else { vec![expr.replaced("nil")] };
    let is_options = |argument: &Expr<'_>| is!(argument, KeywordHashNode);
    let names: Vec<_> = expr.arguments().filter(|argument| !is_options(argument)).collect();
    let options = expr.arguments().filter(is_options).flat_map(Expr::children);
    let members: Vec<_> = names.iter().copied().chain(options).collect();
    let lists_names = is_rule(name) && names.len() > 1;
    changes.extend(each_left_out(&members, |m| {
        is_removable_option(m) || lists_names && is!(m, SymbolNode)
    }));
    for settings in
        members.iter().flat_map(|member| member.children()).filter(|value| is!(value, HashNode))
    {
        changes
            .extend(each_left_out(&settings.children().collect::<Vec<_>>(), is_removable_option));
    }
    changes
}

/// Whether it is a declaration that defines or hides names, and does nothing else.
pub(in crate::syntax) fn is_structural(expr: Expr<'_>) -> bool {
    expr.is_declaration()
        && (STRUCTURAL.contains(&expr.method()) || ASSOCIATIONS.contains(&expr.method()))
}

pub(in crate::syntax) fn each_left_out<'a>(
    members: &[Expr<'a>],
    wanted: impl Fn(Expr<'a>) -> bool,
) -> Vec<Change<'a>> {
    let wanted = members.iter().enumerate().filter(|(_, member)| wanted(**member));
    let neighbours =
        |index: usize| (members[..index].last().copied(), members.get(index + 1).copied());
    wanted
        .map(|(index, member)| member.left_out(neighbours(index).0, neighbours(index).1))
        .collect()
}

pub(in crate::syntax) fn is_removable_option(option: Expr<'_>) -> bool {
    let name = option.option();
    let call = (!name.is_empty()).then(|| option.argument_of()).flatten();
    let Some(call) = call.filter(|call| call.is_declaration()) else { return false };
    if ASSOCIATIONS.contains(&call.method()) {
        return ASSOCIATION_OPTIONS.contains(&name);
    }
    // A validation with nothing left to check raises while it loads.
    let is_check = |option: Expr<'_>| {
        !CONDITIONS.contains(&option.option()) && !WORDING_OPTIONS.contains(&option.option())
    };
    let has_other_check =
        option.parent().children().any(|other| other.index != option.index && is_check(other));
    let needs_none = matches!(option.parent().parent().option(), "uniqueness" | "numericality");
    let is_validation = call.method().starts_with("validates");
    is_rule(call.method()) && CONDITIONS.contains(&name)
        || is_validation && is_check(option) && (has_other_check || needs_none)
}

/// A validation or a callback.
fn is_rule(method: &str) -> bool {
    let starts = [
        "validate",
        "before_",
        "after_",
        "around_",
        "skip_",
        "prepend_",
        "append_",
        "with_options",
    ];
    starts.iter().any(|start| method.starts_with(start))
}

/// Whether this part of a declaration's arguments is data. A lone symbol goes with its option.
pub(super) fn takes_data(value: Expr<'_>) -> bool {
    let option = value.parent();
    DATA_OPTIONS.contains(&option.option())
        && (is!(value, ArrayNode) || !is_removable_option(option))
}
