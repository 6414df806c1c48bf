//! `a += b` -> `a -= b`; `a ||= b` -> `a &&= b` and `a = b`.

use ruby_prism::Location;

use super::{arithmetic, bitwise, lookup, shift};
use crate::syntax::change::Change;
use crate::syntax::shapes::{Fate, is};
use crate::syntax::tree::{Expr, range};

pub(super) fn changes(expr: Expr<'_>) -> Vec<Change<'_>> {
    let Some(token) = token(expr) else { return Vec::new() };
    let operator = token.as_slice().strip_suffix(b"=").unwrap_or_default();
    let others = match operator {
        b"||" if is_memo(expr) => vec!["&&"],
        b"||" => vec!["&&", ""],
        b"&&" => vec!["||"],
        _ => [arithmetic::SWAPS, bitwise::SWAPS, shift::SWAPS]
            .iter()
            .filter_map(|t| lookup(t, operator))
            .collect(),
    };
    others.into_iter().map(|other| expr.edited(range(&token), format!("{other}="))).collect()
}

/// To work a remembered value out again is only slower.
fn is_memo(expr: Expr<'_>) -> bool {
    expr.fate() == Fate::Returned
        || is!(expr, InstanceVariableOrWriteNode | ClassVariableOrWriteNode)
}

pub(super) fn token(expr: Expr<'_>) -> Option<Location<'_>> {
    let node = expr.node();
    macro_rules! first_of {
        ($field:ident: $($cast:ident)+) => {
            None$(.or_else(|| node.$cast().map(|write| write.$field())))+
        };
    }
    let computed = first_of!(binary_operator_loc:
        as_local_variable_operator_write_node as_instance_variable_operator_write_node
        as_class_variable_operator_write_node as_global_variable_operator_write_node
        as_call_operator_write_node as_index_operator_write_node
    );
    computed.or(first_of!(operator_loc:
        as_local_variable_or_write_node as_local_variable_and_write_node
        as_instance_variable_or_write_node as_instance_variable_and_write_node
        as_class_variable_or_write_node as_class_variable_and_write_node
        as_global_variable_or_write_node as_global_variable_and_write_node
        as_call_or_write_node as_call_and_write_node
        as_index_or_write_node as_index_and_write_node
    ))
}
