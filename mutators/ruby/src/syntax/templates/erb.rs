//! Finds the Ruby in ERB. A file does not name its engine, so it is read as each would read it,
//! until the result parses.

use std::ops::Range;

use mutate_core::Source;

use super::script::Script;
use super::{OUTPUT, is_in_views, strict_locals};
use crate::syntax::parse::Parser;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Engine {
    /// That of Rails. `<%%` makes text of its whole tag, and a tag alone on its line ends no statement.
    Erubi,
    /// That of Ruby's library. `<%%` stands for `<%`, and `%%>` for `%>`.
    Standard,
    /// The same with the trim mode `%`, in which a line that starts with `%` is code.
    PercentLines,
}

/// For output that names a numbered parameter of the block around it, which `OUTPUT` would hide.
const OUTPUT_IN_PLACE: [&str; 2] = ["$_ = begin ", " end"];

pub(super) fn script(template: &Source) -> Script<'_> {
    let (text, parser) = (template.text(), Parser::for_views());
    // Other languages start their comments with `%`, but those would not close a block of Ruby.
    let closes_a_block = |code: &str| parser.accepts(format!("begin\n{code}").as_bytes());
    let has_code_lines = text.lines().filter_map(|it| it.strip_prefix('%')).any(closes_a_block);
    let engines = match (is_in_views(template), has_code_lines) {
        (true, _) => [Engine::Erubi, Engine::Standard, Engine::PercentLines],
        (false, true) => [Engine::PercentLines, Engine::Standard, Engine::Erubi],
        (false, false) => [Engine::Standard, Engine::Erubi, Engine::PercentLines],
    };
    let read = |engine, output| {
        Reader { script: Script::new(template), text: &text, parser: &parser, engine, output }.all()
    };
    let ways = engines.into_iter().flat_map(|it| [(it, OUTPUT), (it, OUTPUT_IN_PLACE)]);
    ways.map(|(engine, output)| read(engine, output))
        .find(|script| Parser::accepting(&script.source()).is_ok())
        .unwrap_or_else(|| read(engines[0], OUTPUT))
}

struct Reader<'a, 't> {
    script: Script<'a>,
    text: &'t str,
    parser: &'t Parser,
    engine: Engine,
    output: [&'static str; 2],
}

impl<'a> Reader<'a, '_> {
    fn all(mut self) -> Script<'a> {
        let (text, mut from, mut search) = (self.text, 0, 0);
        while let Some(open) = text[search..].find(['<', '%']).map(|at| search + at) {
            let rest = &text[open..];
            let has_code_line = self.engine == Engine::PercentLines
                && rest.starts_with('%')
                && !rest.starts_with("%%")
                && (open == 0 || text[..open].ends_with('\n'));
            search = open + 1;
            if has_code_line {
                let line = open..open + rest.find(['\r', '\n']).unwrap_or(rest.len());
                self.markup(from..open);
                self.script.unended_code(line.clone(), open + 1..line.end, ["", ""]);
                (from, search) = (line.end, line.end);
            } else if rest.starts_with("<%%") {
                let is_whole = self.engine == Engine::Erubi;
                search = self.close(open + 3).filter(|_| is_whole).unwrap_or(open + 1) + 2;
            } else if rest.starts_with("<%") {
                let Some(close) = self.close(open + 2) else { break };
                self.markup(from..open);
                self.tag(open..close + 2);
                (from, search) = (close + 2, close + 2);
            }
        }
        self.markup(from..text.len());
        self.script
    }

    /// The next `%>` that ends a tag.
    fn close(&self, from: usize) -> Option<usize> {
        let rest = &self.text[from..];
        let ends = |at: &usize| self.engine == Engine::Erubi || !rest[..*at].ends_with('%');
        rest.match_indices("%>").map(|(at, _)| at).find(ends).map(|at| from + at)
    }

    fn tag(&mut self, tag: Range<usize>) {
        let close = tag.end - 2;
        let inner = &self.text[tag.start + 2..close];
        // Erubi's engine that captures blocks marks their tags with a bar.
        let inner = inner.strip_prefix('|').unwrap_or(inner);
        let code = inner.strip_prefix('-').unwrap_or(inner.trim_start_matches('='));
        let code = code.trim_start_matches([' ', '\t']);
        let start = close - code.len();
        let code = code.strip_suffix(['-', '=']).unwrap_or(code).trim_end_matches([' ', '\t']);
        let range = start..start + code.len();
        if inner.starts_with('#') || code.starts_with('#') && !code.contains('\n') {
            if tag.start == 0 && self.is_alone(&tag) {
                self.script.declare_encoding(code);
            }
            strict_locals::read(&mut self.script, self.parser, tag, start, code);
        } else if inner.starts_with('=') && !code.trim().is_empty() {
            // What is not whole in itself opens a block or a branch, which a later tag closes.
            let [open, close] = self.output;
            let is_whole = self.parser.accepts(format!("{open}{code}{close}").as_bytes());
            self.script.code(tag, range, if is_whole { self.output } else { ["", ""] });
        } else if !code.trim().is_empty() {
            let runs_on = self.engine == Engine::Erubi && self.is_alone(&tag);
            // `=begin` and `=end` need white space after them.
            self.script.unended_code(tag, range, ["", if runs_on { "" } else { " ;" }]);
        }
    }

    /// Whether only white space shares a tag's first and last lines.
    fn is_alone(&self, tag: &Range<usize>) -> bool {
        let before = self.text[..tag.start].trim_end_matches([' ', '\t']);
        let after = self.text[tag.end..].trim_start_matches([' ', '\t', '\r']);
        (before.is_empty() || before.ends_with('\n')) && after.starts_with('\n')
    }

    /// Line by line, and without the white space, which may stand between a `case` and its `when`.
    fn markup(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.text[range].split_inclusive('\n') {
            let trimmed = line.trim_start_matches('\u{feff}').trim_start();
            if !trimmed.is_empty() {
                let first = start + line.len() - trimmed.len();
                self.script.markup(first..first + trimmed.trim_end().len());
            }
            start += line.len();
        }
    }
}
