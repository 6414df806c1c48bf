//! The text that turns a change on and off at run time.

use mutate_core::{Edit, Switch};

use super::change::{Change, Form, is_word, spaced};
use super::flatten::flatten;
use super::shapes::is;
use super::tree::Expr;

/// The harness defines it before any of the project's code loads.
pub(crate) const TEST: &str = "::MUTATE__.on(";

/// What a switch calls in order to watch a comparison.
pub(crate) const PROBE: &str = "::MUTATE__.boundary(";

pub(super) fn of(change: &Change<'_>) -> Option<Switch> {
    let expr = change.expr;
    let mut span = expr.range();
    let (before, then, close) = match change.form {
        Form::Value => ("(", format!(") ? ({}) : (", arm(change)?), "))"),
        Form::Boundary => {
            ("(", format!(") ? ({}) : (", observed(change).or_else(|| arm(change))?), "))")
        }
        Form::Pinned => ("^(", format!(") ? ({}) : (", arm(change)?), "))"),
        Form::Member if is!(expr, AssocNode) => ("**(", ") ? {} : {".to_owned(), "})"),
        Form::Member => ("*(", ") ? [] : [".to_owned(), "])"),
        Form::Pattern => {
            // The number comes before the span, so the span is the character after the pattern.
            span = span.end..span.end + 1;
            (" unless ", ")".to_owned(), "")
        }
    };
    // After a method's name, a bracket would open its arguments: `puts"a", b`.
    let touches_name = match expr.tree.bytes[..span.start] {
        [.., name, b'?' | b'!'] | [.., name] => is_word(&name),
        [] => false,
    };
    let open = format!("{}{before}{TEST}", if touches_name { " " } else { "" });
    Some(Switch { span, open, then, close: close.to_owned(), needs: Vec::new() })
}

fn arm(change: &Change<'_>) -> Option<String> {
    flatten(change.expr, &spaced(change.expr.tree.bytes, change.edit.clone()))
}

/// The comparison stays in the user's file, where its refinements hold. One on `self` may be private.
fn observed(change: &Change<'_>) -> Option<String> {
    let binary = change.expr.binary().filter(|binary| !is!(binary.left, SelfNode))?;
    let unedited = |operand: Expr<'_>| {
        let end = operand.range().end;
        flatten(operand, &Edit::new(end..end, ""))
    };
    let (left, right, operator) =
        (unedited(binary.left)?, unedited(binary.right)?, &change.edit.replacement);
    Some(format!("{PROBE}({left}), ({right})) {{ |l, r| l {operator} r }}"))
}
