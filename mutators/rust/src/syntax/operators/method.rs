//! A method or function swapped for its opposite.

use syn::{Expr, Ident};

use super::Node;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::Context;
use crate::syntax::extent::bytes;
use crate::syntax::shapes::{among, calls, capitalised};

/// Two names, and how many arguments they may take beside the receiver.
const PAIRS: &[(&str, &str, &[usize])] = &[
    ("min", "max", &[0, 1]),
    ("min_by", "max_by", &[1]),
    ("min_by_key", "max_by_key", &[1]),
    ("any", "all", &[1]),
    ("is_some", "is_none", &[0]),
    ("is_ok", "is_err", &[0]),
    ("is_positive", "is_negative", &[0]),
    ("is_sign_positive", "is_sign_negative", &[0]),
    ("is_lowercase", "is_uppercase", &[0]),
    ("is_ascii_lowercase", "is_ascii_uppercase", &[0]),
    ("is_subset", "is_superset", &[1]),
    ("first", "last", &[0]),
    ("first_mut", "last_mut", &[0]),
    ("split_first", "split_last", &[0]),
    ("front", "back", &[0]),
    ("pop_front", "pop_back", &[0]),
    ("push_front", "push_back", &[1]),
    ("starts_with", "ends_with", &[1]),
    ("strip_prefix", "strip_suffix", &[1]),
    ("trim_start", "trim_end", &[0]),
    ("trim_start_matches", "trim_end_matches", &[1]),
    ("split_once", "rsplit_once", &[1]),
    ("to_lowercase", "to_uppercase", &[0]),
    ("to_ascii_lowercase", "to_ascii_uppercase", &[0]),
    ("floor", "ceil", &[0]),
    ("checked_add", "checked_sub", &[1]),
    ("checked_mul", "checked_div", &[1]),
    ("saturating_add", "saturating_sub", &[1]),
    ("wrapping_add", "wrapping_sub", &[1]),
    ("overflowing_add", "overflowing_sub", &[1]),
    ("fetch_add", "fetch_sub", &[2]),
    ("leading_zeros", "trailing_zeros", &[0]),
    ("rotate_left", "rotate_right", &[1]),
    ("to_le_bytes", "to_be_bytes", &[0]),
    ("from_le_bytes", "from_be_bytes", &[0]),
    ("take_while", "skip_while", &[1]),
    ("union", "intersection", &[1]),
];

/// Their results are of different types, at least for some receivers.
const RETYPING: &str = "take_while skip_while union intersection to_lowercase to_uppercase";

/// After these, `last` is an iterator's, which has no `first`.
const ITERATORS: &str = "iter iter_mut into_iter chars char_indices bytes lines split \
    rsplit splitn split_whitespace keys values map filter filter_map flat_map flatten rev skip take \
    take_while skip_while zip chain enumerate cloned copied windows chunks components";

pub(super) fn changes(node: Node, _: &Context) -> Option<Vec<Change>> {
    let change = match node {
        Node::Expr(Expr::MethodCall(call))
            if call.method == "last" && calls(&call.receiver, ITERATORS) =>
        {
            Change::new("method", bytes(&call.method), "next")
        }
        Node::Expr(Expr::MethodCall(call)) => opposite(&call.method, call.args.len())?,
        Node::Expr(Expr::Call(call)) => {
            let Expr::Path(function) = &*call.func else { return None };
            let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
            // A bare name's opposite would need an import, and a type of the project may have none.
            let (name, owner) = (names.next()?, names.next()?);
            if capitalised(&owner.to_string()) {
                return None;
            }
            opposite(name, call.args.len().checked_sub(1)?)?
        }
        _ => return None,
    };
    Some(vec![change])
}

fn opposite(name: &Ident, arguments: usize) -> Option<Change> {
    let fitting = PAIRS.iter().filter(|pair| pair.2.contains(&arguments));
    let (_, new) = fitting.flat_map(|&(a, b, _)| [(a, b), (b, a)]).find(|(old, _)| name == old)?;
    let retypes = among(new, RETYPING);
    Some(Change::new("method", bytes(name), new).shaped(if retypes {
        Shape::Scope
    } else {
        Shape::Value
    }))
}
