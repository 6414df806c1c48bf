//! What a comparison with the base asks a language to make mutants of.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Proposal;

/// Puts back what a change removed, or the guard or the order that it took a statement out of.
#[derive(Clone, Debug)]
pub struct Restore {
    /// Without a switch.
    pub proposal: Proposal,
    /// The one statement that it inserts, if it does no more than that.
    pub statement: Option<String>,
    /// It stands directly in a container.
    pub is_declaration: bool,
}

/// Some of the file as it is now, and what the base had in its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reversal {
    pub range: Range<usize>,
    pub was: String,
    /// It is one word, which does something else than the base's. Of any other stretch, only a
    /// parser can say so.
    pub is_one_word: bool,
}

impl Reversal {
    /// Those of `all`, which are in order, that touch `code`.
    pub fn near<'a>(all: &'a [Self], code: &Range<usize>) -> &'a [Self] {
        let rest = &all[all.partition_point(|it| it.range.end < code.start)..];
        &rest[..rest.partition_point(|it| it.range.start <= code.end)]
    }

    /// Whether it changes what the quoted text at `literal` says, and that is no sentence.
    pub fn rewords(&self, literal: &Range<usize>, source: &[u8]) -> bool {
        let text = &source[literal.clone()];
        let is_sentence = matches!(text, [_, b'A'..=b'Z', b'a'..=b'z', ..]) && text.contains(&b' ');
        let said = |text: &[u8]| String::from_utf8_lossy(text).replace("?:", "").replace('\\', "");
        literal.start < self.range.start
            && self.range.end < literal.end
            && !is_sentence
            && said(&source[self.range.clone()]) != said(self.was.as_bytes())
    }

    /// Whether the base had `text` in place of the code at `whole`, in any layout.
    pub fn gives(&self, text: &[u8], whole: &Range<usize>, source: &[u8]) -> bool {
        let Range { start, end } = self.range;
        let before = source.get(whole.start..start).unwrap_or_default();
        let after = source.get(end..whole.end).unwrap_or_default();
        let counts = |byte: &&u8| !byte.is_ascii_whitespace() && **byte != b',';
        let was = before.iter().chain(self.was.as_bytes()).chain(after);
        self.lies_in(whole, source) && was.filter(counts).eq(text.iter().filter(counts))
    }

    /// But for white space at its ends.
    pub fn lies_in(&self, whole: &Range<usize>, source: &[u8]) -> bool {
        let text = &source[self.range.clone()];
        let start = self.range.end - text.trim_ascii_start().len();
        whole.start <= start && start + text.trim_ascii().len() <= whole.end
    }
}
