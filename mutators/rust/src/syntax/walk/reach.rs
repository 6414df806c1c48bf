//! The last resort, for changed code with no mutant of its own or after it in its block: a panic
//! goes before it, so that some test must at least run it.

use super::Walk;
use crate::syntax::change::{Change, Shape};
use crate::syntax::context::{Context, Form, Mode};
use crate::syntax::text::Bytes;

pub(super) const REACH: &str = "reach";

impl Walk<'_> {
    /// Walks a statement that `rest` bytes of its block follow, or else the whole of a branch.
    pub(super) fn step(
        &mut self,
        code: Bytes,
        rest: Option<usize>,
        cx: &Context,
        walk: impl FnOnce(&mut Self),
    ) {
        let outer = std::mem::take(&mut self.work);
        walk(self);
        let work = std::mem::replace(&mut self.work, outer);
        let is_changed =
            |at: &&usize| self.request.lines.contains(self.request.source.line_of(**at));
        let at = work.iter().filter(is_changed).min().or(work.iter().min());
        let Some(at) = at.filter(|at| cx.mode == Mode::RunTime && !cx.wording && code.contains(at))
        else {
            return;
        };
        let start = code.start..code.start;
        let (change, cx) = match rest {
            Some(_) => (
                Change::new(REACH, start, "panic!(); ")
                    .and_insert(code.end, "")
                    .shaped(Shape::Before),
                cx.clone(),
            ),
            None => (
                Change::new(REACH, start, "{ panic!(); ").and_insert(code.end, " }"),
                cx.in_scope(code.clone(), Form::Operand),
            ),
        };
        let needless = code.start..code.end + rest.unwrap_or(0);
        self.propose(&change, *at, None, Some(needless), &cx.in_statement(code));
    }
}
