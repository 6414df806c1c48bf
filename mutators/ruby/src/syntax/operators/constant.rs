//! Numbers, booleans, `nil` and symbols, and the entries of a list of names.

use ruby_prism::Node;

use super::{comparison, declaration};
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::Expr;

/// They take the name of something, and raise for any other.
#[rustfmt::skip]
const REFLECTION: &[&str] = &[
    "send", "__send__", "public_send", "method", "instance_method", "define_method",
    "define_singleton_method", "alias_method", "remove_method", "undef_method", "method_defined?",
    "const_get", "const_set", "const_defined?", "remove_const", "instance_variable_get",
    "instance_variable_set", "instance_variable_defined?", "enum_for", "to_enum", "inject", "reduce",
    "respond_to?", "class_eval", "module_eval", "instance_eval", "includes", "preload", "eager_load",
];

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    if is_list_of_names(expr) {
        return entries(expr);
    }
    let other = other_value(expr).filter(|_| stands_alone(expr));
    other.map(|other| expr.replaced(other)).into_iter().collect()
}

fn other_value(expr: Expr<'_>) -> Option<String> {
    let node = expr.node();
    if let Some(integer) = node.as_integer_node() {
        let value = integer.value();
        let (negative, digits) = value.to_u32_digits();
        let size = digits
            .iter()
            .rev()
            .try_fold(0i128, |sum, digit| sum.checked_mul(1 << 32)?.checked_add((*digit).into()));
        return Some(
            size.and_then(|size| if negative { -size } else { size }.checked_add(1))
                .unwrap_or(0)
                .to_string(),
        );
    }
    if let Some(float) = node.as_float_node() {
        let next = float.value() + 1.0;
        return Some(format!(
            "{:?}",
            if next == float.value() { 0.0 } else { (next * 1e9).round() / 1e9 }
        ));
    }
    let other = match node {
        Node::TrueNode { .. } => "false",
        Node::FalseNode { .. } => "true",
        Node::SymbolNode { .. } if !is_name(expr) => ":mutated",
        Node::NilNode { .. } if is_meant(expr) => ":mutated",
        _ => return None,
    };
    Some(other.to_owned())
}

/// Whether it is a value of its own, that no sharper mutant covers.
pub(super) fn stands_alone(expr: Expr<'_>) -> bool {
    let expr = expr.with_freeze();
    let parent = expr.parent();
    let is_key = is!(parent, AssocNode) && expr.index == parent.index + 1;
    let is_piece =
        is!(parent, InterpolatedStringNode | InterpolatedSymbolNode | InterpolatedXStringNode)
            || is!(parent, InterpolatedRegularExpressionNode | InterpolatedMatchLastLineNode);
    let is_covered = is!(parent, WhenNode) && expr.place().is_none()
        || is_list_of_names(parent)
        || comparison::is_clamp(parent)
        || declaration::is_removable_option(parent) && is!(expr, TrueNode);
    !(is_key || is_piece || is_covered || matches!(expr.fate(), Fate::Discarded | Fate::Ending))
}

/// Whether a symbol or a string names a method, a column or the like, and is not data.
pub(super) fn is_name(expr: Expr<'_>) -> bool {
    is!(expr.parent(), BlockArgumentNode)
        || expr.argument_of().is_some_and(|call| {
            REFLECTION.contains(&call.method())
                && call
                    .arguments()
                    .next()
                    .is_some_and(|first| first.range().contains(&expr.range().start))
                || call.is_declaration() && !declaration::takes_data(expr)
                || call
                    .receiver()
                    .is_some_and(|class| matches!(class.constant(), "Struct" | "Data"))
        })
}

/// Whether a `nil` is a value, and does not just stand for "none yet" or hide a method's last value.
fn is_meant(nil: Expr<'_>) -> bool {
    let parent = nil.parent();
    let follows_work = is!(parent, DefNode) && nil.place().is_some_and(|place| !place.first);
    let hides = follows_work && !parent.subtree().any(|part| is!(part, ReturnNode));
    let is_unset =
        is!(parent, LocalVariableWriteNode | OptionalParameterNode | OptionalKeywordParameterNode);
    !(hides || is_unset || is!(parent, RangeNode) || matches!(parent.method(), "==" | "!="))
}

fn is_list_of_names(expr: Expr<'_>) -> bool {
    is!(expr, ArrayNode)
        && (is_word_list(expr) || expr.children().all(|entry| is!(entry, SymbolNode | StringNode)))
}

fn is_word_list(expr: Expr<'_>) -> bool {
    expr.text().starts_with(b"%")
}

fn entries(list: Expr<'_>) -> Vec<Change<'_>> {
    let bracketed = list.node().as_array_node().is_some_and(|array| array.opening_loc().is_some());
    if !bracketed || is_name(list) {
        return Vec::new();
    }
    let changes = declaration::each_left_out(&list.children().collect::<Vec<_>>(), |_| true);
    if !is_word_list(list) {
        return changes;
    }
    // No switch can stand among bare words, so the whole list is switched.
    changes
        .into_iter()
        .map(|one| Change { at: one.at, ..list.edited(one.edit.range, "") })
        .collect()
}
