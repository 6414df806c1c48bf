//! Finds the Ruby in Haml and Slim. Their compilers give no columns, so each line is read here, and
//! made a statement by itself.

use std::ops::Range;

use mutate_core::Source;

use super::script::Script;
use super::{OUTPUT, strict_locals};
use crate::syntax::dialect::Dialect;
use crate::syntax::parse::Parser;

/// The word that starts a line of code, and what goes around the line.
const CLAUSES: &[(&[&str], [&str; 2])] = &[
    (&["if", "unless", "while", "until", "for"], ["", ";$_;end"]),
    (&["elsif"], ["if $_;", ";$_;end"]),
    (&["case"], ["", ";when $_;end"]),
    (&["when", "in"], ["case $_;", ";$_;end"]),
];
const BARE_CLAUSES: &[&str] = &["else", "end", "begin", "rescue", "ensure"];

pub(super) fn script(template: &Source, dialect: Dialect) -> Script<'_> {
    let text = template.text();
    let mut reader = Reader {
        script: Script::new(template),
        text: &text,
        parser: Parser::for_views(),
        is_slim: dialect == Dialect::Slim,
    };
    let mut at = template.start_of(1);
    while at < text.len() {
        at = reader.line(at);
    }
    reader.script
}

struct Reader<'a, 't> {
    script: Script<'a>,
    text: &'t str,
    parser: Parser,
    is_slim: bool,
}

impl Reader<'_, '_> {
    /// Reads the line that starts at an offset, with any that belong to it. Gives the next offset.
    fn line(&mut self, at: usize) -> usize {
        let (end, nested) = (self.end_of_line(at), self.end_of_nested(at));
        let line = self.text[at..end].trim_start();
        let (start, word) = (end - line.len(), line.trim_end());
        let is_block =
            |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_lowercase());
        let filter = if self.is_slim { word.strip_suffix(':') } else { word.strip_prefix(':') }
            .filter(|it| is_block(it));
        if line.starts_with("-#")
            || line.starts_with('/') && self.is_slim && !line.starts_with("/[")
        {
            let comment = &self.text[start..nested];
            strict_locals::read(&mut self.script, &self.parser, start..nested, start, comment);
            return nested;
        }
        if filter == Some("ruby") {
            self.offer(end..nested, ["", ""]);
        } else if filter.is_some() || self.is_slim && line.starts_with(['|', '\'']) {
            self.interpolations(start..nested);
        } else if line.starts_with('-') {
            return self.code(start + 1, false, nested > end);
        } else {
            let rest = if self.is_slim { self.slim_tag(start, end) } else { self.haml_tag(start) };
            let (end, marks) = (
                self.end_of_line(rest.max(start + 1) - 1).max(rest),
                self.text[rest..].trim_start_matches(['!', '&']),
            );
            let code = if self.is_slim {
                marks.trim_start_matches('=').trim_start_matches(['<', '>', '\''])
            } else {
                &marks[marks.len().min(1)..]
            };
            if marks.starts_with('=') && (self.is_slim || !marks.starts_with("=="))
                || !self.is_slim && marks.starts_with('~')
            {
                return self.code(self.text.len() - code.len(), true, nested > end);
            }
            self.interpolations(rest..end);
            return end;
        }
        nested
    }

    /// Reads a line of code, and those that a comma or a backslash joins to it.
    fn code(&mut self, from: usize, shows: bool, has_nested: bool) -> usize {
        let mut end = self.end_of_line(from);
        while self.text[from..end].trim_end().ends_with([',', '\\']) && end < self.text.len() {
            end = self.end_of_line(end);
        }
        let code = self.text[from..end].trim();
        let first =
            code.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        let around = match CLAUSES.iter().find(|(words, _)| words.contains(&first)) {
            Some((_, around)) => *around,
            None if BARE_CLAUSES.contains(&first) || code.starts_with('#') => return end,
            None if opens_block(code) => ["", ";$_;end"],
            // Slim supplies the `do`.
            None if self.is_slim && has_nested && !code.contains('\n') => ["", " do;$_;end"],
            None if shows => OUTPUT,
            None => ["", ""],
        };
        self.offer(from..end, around);
        end
    }

    /// Reads the attributes of a line that starts with a tag, and gives the offset after them.
    fn haml_tag(&mut self, mut at: usize) -> usize {
        let text = self.text;
        if !text[at..].starts_with(['%', '.', '#']) || text[at..].starts_with("#{") {
            return at;
        }
        at = text.len()
            - text[at..]
                .trim_start_matches(|it: char| it.is_alphanumeric() || "%.#:_-@".contains(it))
                .len();
        while let Some(end) =
            text[at..].starts_with(['{', '(', '[']).then(|| self.end_of_brackets(at)).flatten()
        {
            if text[at..].starts_with('{') {
                self.offer(at + 1..end - 1, ["$_ = {", "}"]);
            }
            at = end;
        }
        text.len() - text[at..].trim_start_matches(['<', '>', '/']).len()
    }

    fn slim_tag(&mut self, mut at: usize, end: usize) -> usize {
        let text = self.text;
        let after = |at: usize, skipped: &dyn Fn(char) -> bool| {
            text.len() - text[at..].trim_start_matches(skipped).len()
        };
        let in_name = |it: char| it.is_alphanumeric() || ".#:_-@".contains(it);
        if !text[at..].starts_with(in_name) || text[at..].starts_with("#{") {
            return at;
        }
        at = after(after(at, &in_name), &|it| "<>".contains(it));
        loop {
            let next = after(at, &|it| it == ' ');
            let name = after(next, &in_name);
            if text[..at].ends_with(':') && name > next {
                at = name;
            } else if let Some(close) = text[next..]
                .starts_with(['(', '[', '{'])
                .then(|| self.end_of_brackets(next))
                .flatten()
            {
                self.interpolations(next..close);
                at = close;
            } else if name > next
                && name < end
                && text[name..].starts_with('=')
                && !text[name..].starts_with("= ")
            {
                let value = after(name, &|it| it == '=');
                at = self.end_of_word(value);
                if text[value..].starts_with(['"', '\'']) {
                    self.interpolations(value..at)
                } else {
                    self.offer(value..at, OUTPUT)
                }
            } else {
                return next;
            }
        }
    }

    fn interpolations(&mut self, Range { mut start, end }: Range<usize>) {
        while let Some(open) =
            self.text.get(start..end).and_then(|text| text.find("#{")).map(|at| start + at + 1)
        {
            start = self.end_of_brackets(open).filter(|close| *close <= end).unwrap_or(open + 1);
            if start > open + 1
                && !self.text[..open - 1].ends_with('\\')
                && !self.text[open..].starts_with("{{")
            {
                self.offer(open + 1..start - 1, OUTPUT);
            }
        }
    }

    /// Adds code that reads as Ruby once completed, and notes any other.
    fn offer(&mut self, range: Range<usize>, around: [&str; 2]) {
        let code = self.text[range.clone()].trim_start();
        let start = range.end - code.len();
        let (range, code) = (start..start + code.trim_end().len(), code.trim_end());
        // After a comment, the last statement would be lost.
        let completed = format!("begin;{}{code}{};end", around[0], around[1]);
        match self.parser.accepts(completed.as_bytes()) {
            _ if code.is_empty() => {}
            true => self.script.code(range.clone(), range, around),
            false => self.script.unread.push(range),
        }
    }

    fn end_of_line(&self, at: usize) -> usize {
        self.text.as_bytes()[at..]
            .iter()
            .position(|byte| *byte == b'\n')
            .map_or(self.text.len(), |length| at + length + 1)
    }

    /// The offset after the last line that is indented under the one at `at`.
    fn end_of_nested(&self, at: usize) -> usize {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let mut lines = self.text[at..].split_inclusive('\n');
        let first = lines.next().unwrap_or_default();
        let (mut offset, mut end) = (at + first.len(), at + first.len());
        for line in lines.take_while(|line| line.trim().is_empty() || depth(line) > depth(first)) {
            offset += line.len();
            end = if line.trim().is_empty() { end } else { offset };
        }
        end
    }

    /// The offset after the bracket or the quote that closes the one at `open`.
    fn end_of_brackets(&self, open: usize) -> Option<usize> {
        let (mut closers, mut bytes) = (Vec::new(), self.text.bytes().enumerate().skip(open));
        while let Some((at, byte)) = bytes.next() {
            let quoted = matches!(closers.last(), Some(b'"' | b'\''));
            match byte {
                b'\\' => drop(bytes.next()),
                _ if closers.last() == Some(&byte) => drop(closers.pop()),
                b'{' if !quoted || self.text[..at].ends_with('#') => closers.push(b'}'),
                b'(' if !quoted => closers.push(b')'),
                b'[' if !quoted => closers.push(b']'),
                b'"' | b'\'' if !quoted => closers.push(byte),
                _ => {}
            }
            if closers.is_empty() {
                return Some(at + 1);
            }
        }
        None
    }

    /// The offset of the next white space outside brackets and quotes.
    fn end_of_word(&self, mut at: usize) -> usize {
        while let Some(byte) =
            self.text.as_bytes().get(at).filter(|byte| !byte.is_ascii_whitespace())
        {
            at = b"([{\"'"
                .contains(byte)
                .then(|| self.end_of_brackets(at))
                .flatten()
                .unwrap_or(at + 1);
        }
        at
    }
}

/// Whether code ends by opening a block, which a later line closes.
fn opens_block(code: &str) -> bool {
    let code = code.trim_end();
    let head = code
        .strip_suffix('|')
        .and_then(|it| it.rsplit_once('|'))
        .map_or(code, |(head, _)| head.trim_end());
    head.ends_with('{')
        || head
            .strip_suffix("do")
            .is_some_and(|it| it.ends_with(|it: char| it.is_whitespace() || it == ')'))
}
