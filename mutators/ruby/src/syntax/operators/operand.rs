//! Each term of `a && b` or `a || b`, made to decide nothing. A test of either term detects the
//! swapped operator, and only a test of this term detects this.

use crate::syntax::change::Change;
use crate::syntax::shapes::is;
use crate::syntax::tree::Expr;

pub(super) fn changes(term: Expr<'_>) -> Vec<Change<'_>> {
    let (chain, inner) =
        (term.parent(), term.children().next().filter(|_| is!(term, ParenthesesNode)));
    let has_terms = is!(inner.unwrap_or(term), AndNode | OrNode);
    if !is!(chain, AndNode | OrNode) || has_terms || term.is_literal() {
        return Vec::new();
    }
    vec![term.replaced(if is!(chain, AndNode) { "true" } else { "nil" })]
}
