//! Lines for a terminal of 80 columns. All text passes through here, and is made safe to print.

use anstyle::{AnsiColor, Style};
use textwrap::core::Word;
use textwrap::{WordSeparator, WordSplitter};

use crate::visible::{self, words};

const COLUMNS: usize = 80;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();

pub(crate) struct Page {
    text: String,
    color: bool,
}

impl Page {
    pub(crate) fn new(color: bool) -> Self {
        Self { text: String::new(), color }
    }

    /// One line, however long, with its first `length` bytes in a style.
    pub(crate) fn led_line(&mut self, style: Style, length: usize, text: &str) {
        let style = if self.color { style } else { PLAIN };
        let line = visible::line(text);
        let (lead, rest) = line.split_at_checked(length).unwrap_or((&line, ""));
        self.text += &format!("{style}{lead}{style:#}{rest}\n");
    }

    pub(crate) fn line(&mut self, style: Style, text: &str) {
        self.led_line(style, usize::MAX, text);
    }

    /// A line of a patch, which applies only if it keeps its carriage return.
    pub(crate) fn patch_line(&mut self, style: Style, text: &str) {
        self.line(style, text.trim_end_matches(['\r', '\n']));
        if text.ends_with("\r\n") {
            self.text.insert(self.text.len() - 1, '\r');
        }
    }

    /// Prose after a styled label, wrapped between words and never inside a `quoted command`.
    pub(crate) fn labelled(&mut self, style: Style, label: &str, text: &str) {
        let indent = " ".repeat(label.len());
        let options = textwrap::Options::new(COLUMNS)
            .initial_indent(label)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_separator(WordSeparator::Custom(|line| Box::new(words(line).map(Word::from))))
            .word_splitter(WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&visible::block(text), options) {
            self.led_line(style, label.len(), &line);
        }
    }

    pub(crate) fn prose(&mut self, text: &str) {
        self.labelled(PLAIN, "", text);
    }

    /// What a tool printed, as it printed it.
    pub(crate) fn output(&mut self, text: &str) {
        for line in text.trim_end().lines().skip_while(|line| line.trim().is_empty()) {
            self.line(PLAIN, format!("  | {line}").trim_end());
        }
    }

    /// Ends a paragraph, if one is open.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(crate) fn finish(mut self) -> String {
        if self.text.ends_with("\n\n") {
            self.text.pop();
        }
        self.text
    }
}
