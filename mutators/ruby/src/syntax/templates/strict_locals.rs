//! Rails makes a method's parameters of a view's comment `# locals: (size: 3)`, so their default
//! values are code.

use std::ops::Range;

use super::is_in_views;
use super::script::Script;
use crate::syntax::parse::Parser;

const METHOD: [&str; 2] = ["def locals(", "); end"];

/// Adds the parameters that a comment declares. Its text starts at `at`, in the tag or lines `whole`.
pub(super) fn read(
    script: &mut Script<'_>,
    parser: &Parser,
    whole: Range<usize>,
    at: usize,
    comment: &str,
) {
    // Rails takes the first such comment.
    if script.signature.is_some() || !is_in_views(script.template) {
        return;
    }
    let mut marks = comment.match_indices('#').map(|(at, _)| &comment[at + 1..]);
    let list = marks.find_map(|it| after_space(after_space(it, "locals:")?, "("));
    let Some(list) = list else { return };
    let [open, close] = METHOD;
    let parses = |end: &usize| parser.accepts(format!("{open}{}{close}", &list[..*end]).as_bytes());
    if let Some(length) = list.match_indices(')').map(|(end, _)| end).find(parses) {
        let start = at + comment.len() - list.len();
        script.signature = Some(start..start + length);
        script.code(whole, start..start + length, METHOD);
    }
}

/// What follows `word`, if white space and then `word` start the text.
fn after_space<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word)
}
