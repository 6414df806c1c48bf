//! A source file as its bytes, and lines and columns in it.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use camino::Utf8PathBuf;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A file exactly as it is stored. Every offset in `mutate` counts these bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Relative to the checkout's root, with `/`.
    pub path: Utf8PathBuf,
    bytes: Vec<u8>,
    line_starts: Vec<usize>,
}

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(path: impl Into<Utf8PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let first = bytes.len() - bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).len();
        let breaks = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = std::iter::once(first).chain(breaks.map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), bytes, line_starts }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text, with `?` for each byte that is not UTF-8, so that offsets hold.
    pub fn text(&self) -> String {
        stand_in_text(&self.bytes)
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset).max(1) as u32
    }

    /// The offset at which a line starts. Past the last line, the file's end.
    pub fn start_of(&self, line: u32) -> usize {
        self.line_starts.get(line as usize - 1).copied().unwrap_or(self.bytes.len())
    }

    /// The lines that hold some of these bytes.
    pub fn lines_of(&self, bytes: &Range<usize>) -> RangeInclusive<u32> {
        self.line_of(bytes.start)..=self.line_of(bytes.end.saturating_sub(1).max(bytes.start))
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let start = self.line_starts[line as usize - 1].min(offset);
        let column = stand_in_text(&self.bytes[start..offset]).chars().count() as u32 + 1;
        Position { line, column }
    }

    /// Each line's number and bytes, with its line end and without a byte order mark.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &[u8])> {
        (1..).zip(self.bytes[self.line_starts[0]..].split_inclusive(|byte| *byte == b'\n'))
    }
}

fn stand_in_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}

/// The lines of one file that are in scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lines {
    All,
    Only(BTreeSet<u32>),
}

impl Lines {
    pub const NONE: Self = Self::Only(BTreeSet::new());

    pub fn extend(&mut self, more: impl IntoIterator<Item = u32>) {
        if let Self::Only(lines) = self {
            lines.extend(more);
        }
    }

    pub fn contains(&self, line: u32) -> bool {
        self.touches(line, line)
    }

    /// Whether any line from `first` to `last` is in scope.
    pub fn touches(&self, first: u32, last: u32) -> bool {
        match self {
            Self::All => true,
            Self::Only(lines) => lines.range(first..).next().is_some_and(|line| *line <= last),
        }
    }
}

/// Whether `word` is one of `names`, which have spaces between them.
pub fn among(word: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name == word)
}

/// The names and numbers in some text of any language.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` is the byte asked about.
    #[track_caller]
    fn check(bytes: &[u8], line: u32, column: u32) {
        let offset = bytes.iter().position(|byte| *byte == b'^').unwrap();
        assert_eq!(Source::new("a", bytes).position(offset), Position { line, column });
    }

    #[test]
    fn columns_count_characters_from_one() {
        check(b"^", 1, 1);
        check(b"a\r\n^", 2, 1);
        check(b"a\n^\nb\n", 2, 1);
        check(b"\n\n\t^", 3, 2);
        check("é😀^".as_bytes(), 1, 3);
        check("\u{feff}a^".as_bytes(), 1, 2);
        check(b"\xE9\xE9^", 1, 3);
    }

    #[test]
    fn text_keeps_offsets_where_bytes_are_not_utf8() {
        assert_eq!(Source::new("a", *b"caf\xE9 \xC3\xA9").text(), "caf? é");
    }

    #[test]
    fn lines_keep_their_ends_and_lose_the_byte_order_mark() {
        let source = Source::new("a", "\u{feff}a\r\nb");
        assert_eq!(Vec::from_iter(source.lines()), [(1, &b"a\r\n"[..]), (2, &b"b"[..])]);
    }

    #[test]
    fn a_range_touches_the_scope_at_either_end() {
        let lines = Lines::Only([4].into());
        let touches =
            [(1, 3), (1, 4), (4, 9), (5, 9)].map(|(first, last)| lines.touches(first, last));
        assert_eq!(touches, [false, true, true, false]);
        assert!(lines.contains(4) && !lines.contains(5) && Lines::All.contains(5));
    }
}
