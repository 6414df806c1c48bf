//! A source file as its bytes, and lines and columns in it.

use std::collections::BTreeSet;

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
