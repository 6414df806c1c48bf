//! What an operator makes: a few splices of the file's text, and the kind of switch that suits them.

use mutate_core::Edit;
use syn::Expr;

use super::extent::extent;
use super::text::{Bytes, Text};

pub(super) enum Shape {
    /// The node's value changes, and its type stays.
    Value,
    /// As `Value`, and the switch runs these splices instead, which also observe the operands.
    Observed(Vec<Edit>),
    /// The type may change, or no expression can stand there: the whole scope is switched.
    Scope,
    /// The function returns the replacement at once.
    Return,
    /// A statement is inserted.
    Before,
    /// The arm with this `=>` never matches.
    Guard(Bytes),
}

pub(super) struct Change {
    pub(super) family: &'static str,
    /// The splice that the mutant is named for.
    pub(super) point: Edit,
    /// Brackets that go with it.
    brackets: Vec<Edit>,
    pub(super) shape: Shape,
    /// Stands for the change in its id, where its text would depend on the layout.
    pub(super) label: Option<String>,
}

impl Change {
    pub(super) fn new(family: &'static str, bytes: Bytes, replacement: impl Into<String>) -> Self {
        let point = Edit::new(bytes, replacement);
        Self { family, point, brackets: Vec::new(), shape: Shape::Value, label: None }
    }

    pub(super) fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub(super) fn and_insert(mut self, at: usize, text: &str) -> Self {
        self.brackets.push(Edit::new(at..at, text));
        self
    }

    pub(super) fn parenthesising(self, expr: &Expr) -> Self {
        let Bytes { start, end } = extent(expr);
        self.and_insert(start, "(").and_insert(end, ")")
    }

    /// In order, and spaced so that no two tokens join.
    pub(super) fn splices(&self, text: &Text) -> Vec<Edit> {
        let mut splices = self.brackets.clone();
        splices.push(spaced(&self.point, text.source()));
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        splices
    }

    /// All the splices as one edit.
    pub(super) fn edit(&self, text: &Text) -> Edit {
        let splices = self.splices(text);
        let (mut replacement, start) = (String::new(), splices[0].range.start);
        let mut end = start;
        for splice in &splices {
            replacement += text.slice(end..splice.range.start);
            replacement += &splice.replacement;
            end = splice.range.end;
        }
        Edit::new(start..end, replacement)
    }
}

fn spaced(splice: &Edit, source: &str) -> Edit {
    let (before, after) = (&source[..splice.range.start], &source[splice.range.end..]);
    let new = &splice.replacement;
    let gap = |left: &str, right: &str| if would_join(left, right) { " " } else { "" };
    let replacement = match new.is_empty() {
        true => gap(before, after).to_owned(),
        false => format!("{}{new}{}", gap(before, new), gap(new, after)),
    };
    Edit::new(splice.range.clone(), replacement)
}

fn would_join(left: &str, right: &str) -> bool {
    let (Some(left), Some(right)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    let in_word = |it: char| it.is_alphanumeric() || it == '_';
    let in_operator = |it: char| "+-*/%^&|<>=".contains(it);
    (in_word(left) && (in_word(right) || right == '"')) || (in_operator(left) && in_operator(right))
}
