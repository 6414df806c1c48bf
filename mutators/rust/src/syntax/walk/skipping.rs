//! Passes over what needs no mutants, and keeps the account of each line.

use mutate_core::{Lines, Skip, SkipKind};
use syn::{Attribute, Expr, UnOp};

use super::Walk;
use crate::syntax::context::{Call, Context, Form};
use crate::syntax::extent::{bytes, extent};
use crate::syntax::operators::Node;
use crate::syntax::shapes::{callee, calls, capitalised};
use crate::syntax::text::{Bytes, Text};
use crate::syntax::vocabulary::WORDING;
use crate::syntax::{attributes, effects, needless};

impl Walk<'_> {
    pub(super) fn skip(&mut self, bytes: Bytes, why: &str) {
        self.note(&bytes, why, SkipKind::Needless);
    }

    pub(super) fn note(&mut self, bytes: &Bytes, why: &str, kind: SkipKind) {
        let lines = self.request.source.lines_of(bytes);
        let same =
            |skip: &&mut Skip| skip.kind == kind && skip.why == why && kind != SkipKind::Marked;
        match self.skipped.iter_mut().find(same) {
            Some(skip) => skip.lines.extend(lines),
            None => self.skipped.push(Skip { lines: lines.collect(), why: why.to_owned(), kind }),
        }
    }

    /// The context to walk `expr` in. None if it is needless: its effects alone are then walked,
    /// and `removal` is the code that would go with them, with what would be left.
    pub(super) fn admit<'c>(
        &mut self,
        expr: &Expr,
        removal: Option<(&Bytes, &str)>,
        cx: &Context<'c>,
    ) -> Option<Context<'c>> {
        let Some(why) = needless::expression(expr) else { return Some(cx.clone()) };
        if self.request.lines == Lines::NONE {
            return None;
        }
        let is_statement = cx.scope.as_ref().is_some_and(|scope| scope.form == Form::Statement)
            && cx.parent.is_none();
        let inner = if needless::counts_apart(why) { cx.apart() } else { cx.clone() };
        if needless::is_misnamed(expr, cx.own) || calls(expr, "dbg") && !is_statement {
            return Some(inner);
        }
        self.skip(extent(expr), why);
        let (effects, cx) = (effects::within(expr, cx.own), &inner);
        if let Some((bytes, nothing)) = removal.filter(|_| !effects.is_empty() && why != WORDING) {
            self.offer(Node::Idle(bytes, nothing), cx);
        }
        let call = cx.call.or(Some(Call { cx, quotes: true }));
        for effect in &effects {
            self.expression(effect, &Context { call, parent: None, ..cx.clone() });
        }
        None
    }

    /// Notes the line where `expr` does something, if it is more than a name or a constructor.
    pub(super) fn note_logic(&mut self, expr: &Expr) {
        let place = match expr {
            Expr::Assign(it) => bytes(&it.eq_token),
            Expr::Binary(it) => bytes(&it.op),
            Expr::MethodCall(it) => bytes(&it.method),
            Expr::Try(it) => bytes(&it.question_token),
            Expr::Index(it) => it.bracket_token.span.open().byte_range(),
            Expr::Call(it) if callee(expr).is_none_or(|name| !capitalised(&name)) => {
                it.paren_token.span.open().byte_range()
            }
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => bytes(&it.op),
            Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Return(_)
            | Expr::Lit(_)
            | Expr::If(_)
            | Expr::While(_) => extent(expr),
            // What it builds may be all that a function does.
            Expr::Call(_) | Expr::Struct(_) => return self.work.push(extent(expr).start),
            _ => return,
        };
        self.work.push(place.start);
        self.note(&(place.start..place.start), Skip::NO_OPERATOR, SkipKind::Logic);
    }

    /// Comments, and the lines inside a string.
    pub(super) fn skip_what_is_no_code(&mut self, text: &Text) {
        let mut start = 0;
        for line in text.source().split_inclusive('\n') {
            let bytes = start..start + line.len();
            start = bytes.end;
            if !line.trim().is_empty() && text.words(&bytes).len() == 0 {
                self.note(
                    &bytes,
                    if text.has_code(&bytes) { "text" } else { Skip::COMMENT },
                    SkipKind::Dormant,
                );
            }
        }
    }

    /// Skips code that its attributes exempt, with the attributes, and notes any other mark.
    pub(super) fn is_exempt(&mut self, attributes: &[Attribute], code: impl Fn() -> Bytes) -> bool {
        let exemption = attributes::exemption(attributes);
        let reasons = [
            (exemption, SkipKind::Dormant),
            (attributes::never_compile(attributes).then_some("never compiled"), SkipKind::Dormant),
            (attributes::mark(attributes), SkipKind::Marked),
        ];
        if let Some((why, kind)) = reasons.into_iter().find_map(|(why, kind)| Some((why?, kind))) {
            let (first, code) = (bytes(&attributes[0]), code());
            self.note(&(first.start.min(code.start)..code.end), why, kind);
        }
        exemption.is_some()
    }
}
