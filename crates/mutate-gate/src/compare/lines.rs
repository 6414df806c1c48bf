//! Test code in either language, read line by line: which lines open a test, and where that ends.

use std::ops::Range;

use mutate_core::words;

/// Lines that open one test, or a group of them.
const OPENERS: &[&str] = &[
    "def test",
    "test ",
    "test(",
    "it ",
    "it(",
    "it{",
    "specify ",
    "example ",
    "scenario ",
    "should ",
    "describe ",
    "describe(",
    "context ",
    "context(",
    "feature ",
    "RSpec.describe",
    "sub_test_case",
];
/// These narrow a run to some tests.
const FOCUS: &[&str] = &["focus", "fit", "fdescribe", "fcontext", "fspecify", "fexample"];

/// A line that holds more than white space, with its number. It runs on to the end of a string
/// that it opens.
#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub(super) number: u32,
    pub(super) indent: usize,
    pub(super) text: &'t str,
}

/// `tokens` are the text's, as far as they are known.
pub(super) fn lines<'t>(text: &'t str, tokens: &[Range<usize>]) -> Vec<Line<'t>> {
    let is_in_string = |start: usize| {
        let next = tokens.get(tokens.partition_point(|it| it.end <= start));
        next.is_some_and(|it| it.start <= start && text.as_bytes()[it.clone()].contains(&b'\n'))
    };
    let later = text.match_indices('\n').map(|(at, _)| at + 1).zip(2..);
    let starts = Vec::from_iter([(0, 1)].into_iter().chain(later.filter(|it| !is_in_string(it.0))));
    let ends = starts.iter().skip(1).map(|it| it.0).chain([text.len()]);
    let lines = starts.iter().zip(ends).map(|(&(start, number), end)| {
        let whole = text[start..end].trim_start_matches('\u{feff}');
        Line { number, indent: whole.len() - whole.trim_start().len(), text: whole.trim() }
    });
    lines.filter(|it| !it.text.is_empty()).collect()
}

impl Line<'_> {
    pub(super) fn is_doc(self) -> bool {
        self.starts(&["///", "//!"])
    }

    pub(super) fn is_comment(self) -> bool {
        self.starts(&["//"]) || self.starts(&["#"]) && !self.starts(&["#[", "#![", "#{"])
    }

    /// No test notices anything by it.
    pub(super) fn is_neutral(self) -> bool {
        self.is_comment() || self.starts(&["use ", "extern crate "])
    }

    pub(super) fn is_attribute(self) -> bool {
        self.starts(&["#["])
    }

    pub(super) fn needs_a_feature(self) -> bool {
        self.starts(&["#[cfg", "#![cfg"]) && self.text.contains("feature")
    }

    /// Whether it opens a Ruby test or group, and does not assign to a variable of that name.
    pub(super) fn opens(self) -> bool {
        let second = self.text.split_whitespace().nth(1).unwrap_or_default();
        self.starts(OPENERS) && !(second.ends_with('=') && second.len() < 4)
    }

    pub(super) fn starts(self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.text.starts_with(start))
    }

    /// The name that a Ruby method, a Rust function or a macro is given here.
    pub(super) fn defines(&self) -> Option<&str> {
        let mut words =
            words(self.text).skip_while(|it| ["pub", "crate", "super", "async"].contains(it));
        words
            .next()
            .filter(|it| ["def", "fn", "macro_rules"].contains(it))
            .and_then(|_| words.next())
    }
}

/// The lines that the one at `at` opens, by their indentation, with its attributes and its end.
pub(super) fn block(lines: &[Line<'_>], at: usize) -> Range<usize> {
    let indent = lines[at].indent;
    let start =
        at - lines[..at].iter().rev().take_while(|it| it.is_attribute() || it.is_comment()).count();
    let goes_on = |it: &&Line<'_>| {
        it.indent > indent
            || it.indent == indent && it.starts(&[")", "{", "where", "rescue", "ensure"])
    };
    let end = at + 1 + lines[at + 1..].iter().take_while(goes_on).count();
    let is_closed = lines.get(end).is_some_and(|it| it.indent == indent && is_closer(*it));
    start..end + usize::from(is_closed)
}

pub(super) fn is_closer(line: Line<'_>) -> bool {
    line.text == "end" || line.text.chars().all(|it| "})];,".contains(it))
}

pub(super) fn opens_tests(lines: &[Line<'_>], at: usize) -> bool {
    let mut attributes =
        lines[..at].iter().rev().take_while(|it| it.is_attribute() || it.is_comment());
    lines[at].opens()
        || lines[at].defines().is_some()
            && attributes
                .any(|it| it.is_attribute() && it.text.contains("test") && !it.starts(&["#[cfg"]))
}

/// Whether the line at `at` is such an attribute, or lies in an item or a file that has one.
pub(super) fn is_behind_a_feature(lines: &[Line<'_>], at: usize) -> bool {
    let holds = |gate: usize| {
        let item = (gate..lines.len()).find(|it| !lines[*it].is_attribute());
        lines[gate].starts(&["#!"]) || item.is_some_and(|item| block(lines, item).contains(&at))
    };
    (0..lines.len()).any(|gate| lines[gate].needs_a_feature() && holds(gate))
}

pub(super) fn has_focus(lines: &[Line<'_>]) -> bool {
    let code = lines.iter().flat_map(|line| line.text.split(['"', '\'']).step_by(2));
    code.flat_map(words).any(|word| FOCUS.contains(&word))
        && lines.iter().any(|it| it.opens() || it.starts(FOCUS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_belongs_to_the_line_that_opens_it() {
        let text = "def a\n  b = '\n# c\nend'\n\nend\n";
        let seen = lines(text, &[4..5, 12..22]);
        let seen = Vec::from_iter(seen.iter().map(|it| (it.number, it.indent, it.text)));
        assert_eq!(seen, [(1, 0, "def a"), (2, 2, "b = '\n# c\nend'"), (6, 0, "end")]);
    }
}
