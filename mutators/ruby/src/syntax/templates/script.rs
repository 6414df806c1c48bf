//! The Ruby of a template as a file of its own, line for line, and the way back from its offsets.

use std::ops::Range;

use mutate_core::{Edit, Source};

pub(super) struct Script<'a> {
    pub(super) template: &'a Source,
    pub(super) ruby: Vec<u8>,
    /// In order.
    pieces: Vec<Piece>,
    /// Code that could not be read.
    pub(super) unread: Vec<Range<usize>>,
    /// The parameters that a strict-locals comment declares.
    pub(super) signature: Option<Range<usize>>,
    /// The template's lines up to this offset are in `ruby`.
    copied: usize,
}

struct Piece {
    ruby: Range<usize>,
    /// Where the same bytes start in the template. None for what only stands for markup.
    code: Option<usize>,
    /// The whole tag or run of markup.
    whole: Range<usize>,
}

impl<'a> Script<'a> {
    pub(super) fn new(template: &'a Source) -> Self {
        let (ruby, pieces, unread) = Default::default();
        Self { template, ruby, pieces, unread, signature: None, copied: 0 }
    }

    /// Adds the template's `code`, between two pieces of Ruby that make a statement of it.
    pub(super) fn code(&mut self, whole: Range<usize>, code: Range<usize>, around: [&str; 2]) {
        self.unended_code(whole, code, around);
        self.ruby.push(b';');
    }

    /// The same for a statement that may go on in the next piece.
    pub(super) fn unended_code(
        &mut self,
        whole: Range<usize>,
        code: Range<usize>,
        [open, close]: [&str; 2],
    ) {
        self.catch_up(code.start);
        self.ruby.extend(open.bytes());
        let start = self.ruby.len();
        self.ruby.extend(&self.template.bytes()[code.clone()]);
        self.pieces.push(Piece { ruby: start..self.ruby.len(), code: Some(code.start), whole });
        self.ruby.extend(close.bytes());
        self.copied = code.end;
    }

    /// Passes on the comment that opens a template which is not in UTF-8, since it names the encoding.
    pub(super) fn declare_encoding(&mut self, comment: &str) {
        if str::from_utf8(self.template.bytes()).is_err() && !comment.contains('\n') {
            self.ruby.extend(comment.bytes());
        }
    }

    /// Adds a statement that stands for some markup, and differs as that does.
    pub(super) fn markup(&mut self, whole: Range<usize>) {
        self.catch_up(whole.start);
        let start = self.ruby.len();
        let bytes =
            self.template.bytes()[whole.clone()].iter().filter(|byte| !byte.is_ascii_whitespace());
        self.ruby.extend(
            b"$_".iter().copied().chain(bytes.flat_map(|byte| format!("{byte:x}").into_bytes())),
        );
        self.pieces.push(Piece { ruby: start..self.ruby.len(), code: None, whole });
        self.ruby.push(b';');
    }

    fn catch_up(&mut self, offset: usize) {
        let passed = &self.template.bytes()[self.copied..offset];
        self.ruby.extend(passed.iter().filter(|byte| **byte == b'\n'));
        self.copied = offset;
    }

    pub(super) fn source(&self) -> Source {
        Source::new(&self.template.path, self.ruby.clone())
    }

    /// The piece of code that holds an offset of the Ruby, and the offset in the template.
    fn place(&self, offset: usize) -> Option<(usize, usize)> {
        let index =
            self.pieces.partition_point(|piece| piece.ruby.start <= offset).checked_sub(1)?;
        let piece = Some(&self.pieces[index]).filter(|piece| offset <= piece.ruby.end)?;
        Some((index, piece.code? + offset - piece.ruby.start))
    }

    pub(super) fn offset(&self, offset: usize) -> Option<usize> {
        Some(self.place(offset)?.1)
    }

    /// With `across`, it may start in one tag and end in another.
    pub(super) fn range(&self, range: &Range<usize>, across: bool) -> Option<Range<usize>> {
        let ((first, start), (last, end)) = (self.place(range.start)?, self.place(range.end)?);
        (across || first == last).then_some(start..end)
    }

    /// Where some of the template's code stands in the Ruby.
    pub(super) fn in_script(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let next = self.pieces.partition_point(|piece| piece.whole.start <= range.start);
        let piece = self.pieces[..next].last()?;
        let start = piece.ruby.start + range.start.checked_sub(piece.code?)?;
        Some(start..start + range.len()).filter(|it| it.end <= piece.ruby.end)
    }

    /// What some statements of the Ruby stand for: whole tags and markup if they take in all the
    /// code of those, and else only their code.
    pub(super) fn statements(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let rest = &self.pieces[self.pieces.partition_point(|it| it.ruby.end <= range.start)..];
        let inside = &rest[..rest.partition_point(|it| it.ruby.start < range.end)];
        let (first, last) = (inside.first()?, inside.last()?);
        let is_blank =
            |range| self.ruby.get(range).is_none_or(|it: &[u8]| it.trim_ascii().is_empty());
        match is_blank(first.ruby.start..range.start) && is_blank(range.end..last.ruby.end) {
            true => Some(first.whole.start..last.whole.end),
            false => {
                self.range(&(range.start.max(first.ruby.start)..range.end.min(last.ruby.end)), true)
            }
        }
    }

    /// Each tag and each run of markup, with whether it holds code.
    pub(super) fn wholes(&self) -> impl Iterator<Item = (Range<usize>, bool)> {
        self.pieces.iter().map(|it| (it.whole.clone(), it.code.is_some()))
    }

    /// The lines that have no code.
    pub(super) fn markup_lines(&self) -> impl Iterator<Item = u32> {
        let code = self
            .pieces
            .iter()
            .filter_map(|piece| Some(piece.code?..piece.code? + piece.ruby.len()));
        let code: std::collections::HashSet<_> =
            code.chain(self.unread.clone()).flat_map(|it| self.template.lines_of(&it)).collect();
        self.template
            .lines()
            .filter(move |(line, text)| !code.contains(line) && !text.trim_ascii().is_empty())
            .map(|(line, _)| line)
    }

    /// Whether a switch can stand there. In a signature of several lines, Rails takes a bracket at
    /// the end of a line for the last one.
    pub(super) fn can_switch(&self, span: &Range<usize>) -> bool {
        let is_inside = |it: &&Range<usize>| it.contains(&span.start);
        let signature = self.signature.as_ref().filter(is_inside);
        signature.is_none_or(|it| !self.template.bytes()[it.clone()].contains(&b'\n'))
    }

    /// A space before its first piece of code, which no page shows.
    pub(super) fn harmless(&self) -> Edit {
        let first = self.pieces.iter().find_map(|piece| piece.code);
        let at = first.unwrap_or(self.template.bytes().len());
        Edit::new(at..at, " ")
    }
}
