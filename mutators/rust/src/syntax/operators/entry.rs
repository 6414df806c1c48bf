//! A struct literal's field dropped, so that `..base` gives it.

use syn::{Expr, FieldValue};

use super::Node;
use crate::syntax::change::Change;
use crate::syntax::context::Context;
use crate::syntax::extent::bytes;
use crate::syntax::shapes::{calls, literal, variable};

pub(super) fn changes(node: Node, _: &Context) -> Option<Vec<Change>> {
    let Node::Expr(Expr::Struct(whole)) = node else { return None };
    whole.rest.as_ref()?;
    let fields = whole.fields.pairs().filter(|pair| is_worth_dropping(pair.value()));
    let dropped = fields.filter_map(|pair| {
        Some(Change::new("entry", bytes(&pair.value().member).start..bytes(pair.punct()?).end, ""))
    });
    Some(dropped.collect())
}

/// A literal has its own mutant, and an empty value is likely the base's too.
fn is_worth_dropping(field: &FieldValue) -> bool {
    let value = &field.expr;
    let is_empty = variable(value).is_some_and(|it| it == "None")
        || matches!(value, Expr::Call(it) if it.args.is_empty() && calls(value, "new default"));
    field.attrs.is_empty() && literal(value).is_none() && !is_empty
}
