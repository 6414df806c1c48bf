//! What the change edited within a statement, as the base had it: a word, the text of a literal, a
//! number without the term that was added to it, or a value without the call that was put around it.

use mutate_core::{REVERT, Reversal};
use syn::{Expr, Lit, Pat};

use super::Node;
use super::match_arm::fallback;
use super::swap::swap;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::{Context, Mode};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::shapes::{among, callee, capitalised, is_assignment, is_comparison, is_lazy};

/// A constant's next value already asks for a test of it.
pub(super) fn changes(node: Node, cx: &Context) -> Option<Vec<Change>> {
    let reversals = (cx.mode != Mode::CompileTime).then_some(cx.reversals)?;
    let reversals = match node {
        Node::Expr(expr) => Reversal::near(reversals, &extent(expr)),
        Node::Arm(arm, _) => Reversal::near(reversals, &bytes(&arm.pat)),
        Node::Pattern(pattern) => Reversal::near(reversals, &bytes(pattern)),
        _ => return None,
    };
    let change =
        |it: &Reversal| if it.is_one_word { word(node, it, cx) } else { stretch(node, it, cx) };
    Some(reversals.iter().filter_map(change).collect())
}

fn stretch(node: Node, edit: &Reversal, cx: &Context) -> Option<Change> {
    let Node::Expr(expr) = node else { return None };
    let source = cx.text.source();
    match expr {
        Expr::Lit(it) if matches!(it.lit, Lit::Str(_) | Lit::Char(_)) => {
            let whole = Some(extent(expr)).filter(|it| edit.rewords(it, source.as_bytes()))?;
            let (before, after) = (whole.start..edit.range.start, edit.range.end..whole.end);
            let was = [&source[before], &edit.was, &source[after]].concat();
            (!was.contains('\n')).then(|| Change::new(REVERT, whole, was))
        }
        Expr::Binary(it) if !(is_assignment(expr) || is_comparison(&it.op) || is_lazy(&it.op)) => {
            let (left, right) = (extent(&it.left), extent(&it.right));
            let cuts =
                [(left.clone(), left.end..right.end), (right.clone(), left.start..right.start)];
            let (_, cut) = cuts.into_iter().find(|(kept, _)| {
                edit.gives(
                    source[kept.clone()].as_bytes(),
                    &(left.start..right.end),
                    source.as_bytes(),
                )
            })?;
            Some(Change::new(REVERT, cut, ""))
        }
        // A fixed number that is now worked out.
        Expr::MethodCall(_) if edit.range == extent(expr) && edit.was.parse::<u128>().is_ok() => {
            Some(Change::new(REVERT, extent(expr), &edit.was))
        }
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Reference(_) => unwrapped(expr, edit, cx),
        _ => None,
    }
}

/// `&escape(name)` for `name`, and `name.trim()` for `name`. The type may change, as from a `Cow` to
/// a `&str`, so the whole scope is switched.
fn unwrapped(whole: &Expr, edit: &Reversal, cx: &Context) -> Option<Change> {
    let call = if let Expr::Reference(it) = whole { &*it.expr } else { whole };
    let inner: Vec<_> = match call {
        _ if callee(call).is_none_or(|it| capitalised(&it) || only_changes_the_type(&it)) => {
            return None;
        }
        Expr::Call(it) => it.args.iter().collect(),
        Expr::MethodCall(it) => [&*it.receiver].into_iter().chain(&it.args).collect(),
        _ => return None,
    };
    let unborrowed = inner
        .iter()
        .filter_map(|it| if let Expr::Reference(it) = it { Some(&*it.expr) } else { None });
    let (source, range) = (cx.text.source(), extent(whole));
    let is_the_bases =
        |it: &&Expr| edit.gives(source[extent(it)].as_bytes(), &range, source.as_bytes());
    let kept = inner.iter().copied().chain(unborrowed).find(is_the_bases)?;
    let change = Change::new(REVERT, range, cx.text.one_line(&extent(kept), &[]));
    Some(change.shaped(Shape::Scope))
}

fn only_changes_the_type(name: &str) -> bool {
    const NAMES: &str = "clone cloned copied into from new default borrow borrow_mut deref iter iter_mut \
        collect unwrap expect ok ok_or ok_or_else map_err context with_context lock get get_mut pin";
    among(name, NAMES)
        || ["as_", "to_", "into_", "from_", "try_"].iter().any(|it| name.starts_with(it))
            && !among(name, "to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase")
}

fn word(node: Node, Reversal { range, was, .. }: &Reversal, cx: &Context) -> Option<Change> {
    let plain = || Change::new(REVERT, range.clone(), was);
    let holds = |pattern: &Pat| match pattern {
        Pat::Guard(it) => bytes(&it.pat).contains(&range.start),
        _ => bytes(pattern).contains(&range.start),
    };
    Some(match node {
        Node::Expr(it @ Expr::Lit(_)) if extent(it) == *range => plain(),
        Node::Expr(it @ Expr::Path(_)) if extent(it).end == range.end => {
            plain().shaped(Shape::Scope)
        }
        Node::Expr(it @ Expr::Binary(binary)) if bytes(&binary.op) == *range => {
            if is_assignment(it) { plain() } else { swap(REVERT, it, binary, was, cx) }
        }
        Node::Expr(Expr::Assign(it)) if bytes(&it.eq_token) == *range => plain(),
        Node::Expr(Expr::Field(it)) if bytes(&it.member) == *range => plain().shaped(Shape::Scope),
        Node::Expr(Expr::MethodCall(it)) if bytes(&it.method) == *range => {
            plain().shaped(Shape::Scope)
        }
        Node::Arm(arm, later) if holds(&arm.pat) && fallback(arm, later, cx).is_some() => {
            plain().shaped(Shape::Scope)
        }
        Node::Pattern(pattern) if holds(pattern) => plain().shaped(Shape::Scope),
        _ => return None,
    })
}
