//! The edits that put a statement into a file, or move one in it, in the file's own layout.

use mutate_core::{Edit, Mark};

use crate::file::{Bytes, File, Node};

impl File {
    pub(crate) fn line_end(&self) -> &'static str {
        let first = self.source.lines().next();
        if first.is_some_and(|(_, line)| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" }
    }

    fn line_start(&self, offset: usize) -> usize {
        self.source.start_of(self.source.line_of(offset)).min(offset)
    }

    /// That of the line which holds an offset.
    pub(crate) fn indent(&self, offset: usize) -> &str {
        let line = self.slice(&(self.line_start(offset)..offset));
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Where the next code after `from` starts, with the opening of its tag.
    fn next_code(&self, from: usize) -> usize {
        let end = self.text.len();
        let label = self.labels[self.labels.partition_point(|it| it.start < from)..].iter();
        // A name follows its keyword, where other labels come before it.
        let label = label.take(2).find(|it| self.marks(Mark::Definition, it).is_empty());
        let token = self.tokens_in(&(from..end)).first().map(|it| &it.range);
        let tag = self.marks(Mark::Tag, &(from..end)).first();
        [label, token, tag].into_iter().flatten().map(|it| it.start).min().unwrap_or(end)
    }

    /// Puts statements between the offset `from` and the next code. On lines of their own they get
    /// `indent`, and stand above as many as `blanks` blank lines.
    pub(crate) fn insertion(
        &self,
        texts: &[String],
        from: usize,
        indent: &str,
        blanks: usize,
    ) -> Edit {
        let (source, next, separator) =
            (&self.source, self.next_code(from), self.lexicon.separator);
        let is_blank = |range: Bytes| self.slice(&range).trim().is_empty();
        if !is_blank(self.line_start(next)..next) {
            let lead = match next == self.text.len() {
                true => self.line_end(),
                false if self.slice(&(0..next)).trim_end().ends_with([';', '{', '}']) => "",
                false => separator.trim_start(),
            };
            let text = texts.iter().map(|text| format!("{lead}{text}{separator}"));
            return Edit::new(next..next, text.collect::<String>());
        }
        let mut line = source.line_of(next);
        for _ in 0..blanks {
            line -=
                u32::from(line > 1 && is_blank(source.start_of(line - 1)..source.start_of(line)));
        }
        let lines = texts.iter().map(|text| format!("{indent}{text}{}", self.line_end()));
        Edit::new(source.start_of(line)..source.start_of(line), lines.collect::<String>())
    }

    /// Moves the code at `code` to the offset `from`, where it stood as `was` does at the base.
    pub(crate) fn relocation(&self, code: &Bytes, from: usize, was: Node<'_>) -> Option<Edit> {
        let (old, new) = (self.indent(code.start), was.file.indent(was.range.start));
        let text = |range: Bytes| str::from_utf8(self.source.bytes().get(range)?).ok();
        let moved = match self.lexicon.is_markup {
            true => text(code.clone())?.replace(&format!("\n{old}"), &format!("\n{new}")),
            false => text(code.clone())?.to_owned(),
        };
        let Edit { range, replacement } = self.insertion(&[moved], from, new, 0);
        let lines =
            self.line_start(code.start)..self.source.start_of(self.source.line_of(code.end) + 1);
        let cut = if self.slice(&lines).trim() == self.slice(code) { lines } else { code.clone() };
        Some(match range.start <= cut.start {
            true => Edit::new(range.start..cut.end, replacement + text(range.start..cut.start)?),
            false => Edit::new(
                cut.start..range.start,
                [text(cut.end..range.start)?, &replacement].concat(),
            ),
        })
    }
}
