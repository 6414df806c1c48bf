//! What an operator offers: an edit, and the code around it that a switch must take in.

use std::ops::Range;

use mutate_core::Edit;

use super::tree::{Expr, Tree};

/// A bare removal is reported with its expression, if that is no longer than this.
const MOST_CONTEXT: usize = 60;

pub(super) struct Change<'a> {
    /// The smallest expression that, edited, means the same in brackets as in its place.
    pub(super) expr: Expr<'a>,
    pub(super) edit: Edit,
    pub(super) at: usize,
    /// What the mutant no longer holds.
    pub(super) dropped: Range<usize>,
    /// Tells it from other changes of its family at its place, in any layout. It is part of the id.
    pub(super) label: String,
    pub(super) form: Form,
}

/// The kind of switch that can stand where the expression does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Value,
    /// A comparison with its boundary moved. Its switch also shows the harness the operands.
    Boundary,
    /// A literal in a pattern.
    Pinned,
    /// One of a list of arguments, options or elements, which the mutant leaves out.
    Member,
    /// A pattern that the mutant never matches.
    Pattern,
}

impl<'a> Expr<'a> {
    pub(super) fn replaced(self, by: impl Into<String>) -> Change<'a> {
        self.edited(self.range(), by)
    }

    pub(super) fn edited(self, range: Range<usize>, replacement: impl Into<String>) -> Change<'a> {
        let edit = Edit::new(range.clone(), replacement);
        let label = edit.replacement.clone();
        Change { expr: self, edit, at: range.start, dropped: range, label, form: Form::Value }
    }

    /// Leaves it out of a list, with the comma or the space that parts it from a neighbour.
    pub(super) fn left_out(self, before: Option<Self>, after: Option<Self>) -> Change<'a> {
        let Range { start, end } = self.range();
        let range = match (before, after) {
            (_, Some(after)) => start..after.range().start,
            (Some(before), None) => before.range().end..end,
            (None, None) => {
                let rest = &self.tree.bytes[end..];
                let comma = rest
                    .trim_ascii_start()
                    .strip_prefix(b",")
                    .filter(|_| !self.parent().text().starts_with(b"%"));
                start..end + comma.map_or(0, |after| rest.len() - after.len())
            }
        };
        Change { at: start, form: Form::Member, ..self.edited(range, "") }
    }
}

impl Change<'_> {
    /// The edit to report. None when a heredoc leaves no single edit that means the change.
    pub(super) fn whole_edit(&self) -> Option<Edit> {
        let tree = self.expr.tree;
        let edit = with_heredoc_bodies(tree, spaced(tree.bytes, self.edit.clone()))?;
        Some(self.in_context(&edit).unwrap_or(edit))
    }

    /// `!ready` -> `ready` says more than `!` -> nothing.
    fn in_context(&self, edit: &Edit) -> Option<Edit> {
        let (span, text) = (self.expr.range(), self.expr.text());
        let is_bare = edit.range.is_empty() || edit.replacement.is_empty();
        if !is_bare
            || self.form == Form::Member
            || text.len() > MOST_CONTEXT
            || text.contains(&b'\n')
        {
            return None;
        }
        let before = text.get(..edit.range.start.checked_sub(span.start)?)?;
        let after = text.get(edit.range.end - span.start..)?;
        let replacement = String::from_utf8([before, edit.replacement.as_bytes(), after].concat());
        Some(Edit::new(span, replacement.ok()?))
    }
}

pub(super) fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// Keeps the new text from running into its neighbours, as in `if!x` or `return"a"if b`.
pub(super) fn spaced(bytes: &[u8], mut edit: Edit) -> Edit {
    let (before, after) = (bytes[..edit.range.start].last(), bytes.get(edit.range.end));
    let joins = |left: Option<&u8>, right: Option<&u8>| {
        left.is_some_and(is_word) && right.is_some_and(|byte| is_word(byte) || *byte == b'?')
    };
    if joins(edit.replacement.as_bytes().last(), after) {
        edit.replacement.push(' ');
    }
    if joins(before, edit.replacement.as_bytes().first().or(after)) {
        edit.replacement.insert(0, ' ');
    }
    edit
}

/// An edit that drops a heredoc's opener must drop its body, and keep what lies between.
fn with_heredoc_bodies(tree: &Tree<'_>, mut edit: Edit) -> Option<Edit> {
    if tree.holds_stray_body(&edit.range) {
        return None;
    }
    let opened = tree.heredocs_opened_in(&edit.range).iter();
    let mut later = opened.map(|heredoc| &heredoc.body).filter(|body| body.start >= edit.range.end);
    let Some(first) = later.next() else { return Some(edit) };
    let last = later.next_back().unwrap_or(first);
    let without_line_end = |offset: usize| {
        let text = &tree.bytes[..offset];
        let line = text.strip_suffix(b"\n").unwrap_or(text);
        line.strip_suffix(b"\r").unwrap_or(line).len()
    };
    let between = tree.bytes.get(edit.range.end..without_line_end(first.start))?;
    edit.replacement.push_str(std::str::from_utf8(between).ok()?);
    edit.range.end = without_line_end(last.end);
    Some(edit)
}
