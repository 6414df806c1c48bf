//! The source files in a report, indexed by line.

use std::collections::BTreeMap;
use std::ops::Range;

use mutate_core::report::{Entry, File};
use serde::Serialize;

/// Each file by its path. A saved report may lack any of them.
pub(crate) fn index(files: &BTreeMap<String, File>) -> BTreeMap<&str, Code<'_>> {
    files.iter().map(|(path, file)| (path.as_str(), Code::new(&file.source))).collect()
}

/// Both count from 1, the column in UTF-16 units.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Point {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// Where a mutant lies, for readers that count as JavaScript does.
pub(crate) struct Region {
    pub(crate) start: Point,
    /// The place that it reports.
    pub(crate) at: Point,
    pub(crate) end: Point,
}

impl Region {
    /// Without the source, this is an empty region at the line and column that the mutant gives.
    pub(crate) fn of(mutant: &Entry, code: Option<&Code>) -> Self {
        let (line, column) = (mutant.line.max(1) as usize, mutant.column.max(1) as usize);
        let Some(code) = code.filter(|code| code.rows(mutant).is_some()) else {
            let at = Point { line, column };
            return Self { start: at, at, end: at };
        };
        let (start, end) = (code.point(mutant.start_byte), code.point(mutant.end_byte));
        let before = without_mark(code.text(line - 1..line)).chars().take(column - 1);
        let at = Point { line, column: before.map(char::len_utf16).sum::<usize>() + 1 };
        Self { start, at: at.clamp(start, end), end }
    }
}

/// No editor shows a byte order mark, so no column counts one.
pub(crate) fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub(crate) struct Code<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Code<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { text, starts: std::iter::once(0).chain(breaks).collect() }
    }

    /// The rows, from 0, that a mutant's range starts and ends in. None if it is not in this text.
    pub(crate) fn rows(&self, mutant: &Entry) -> Option<Range<usize>> {
        self.text.get(mutant.start_byte..mutant.end_byte)?;
        Some(self.row(mutant.start_byte)..self.row(mutant.end_byte) + 1)
    }

    /// Where a row starts, or the end of the text.
    pub(crate) fn start(&self, row: usize) -> usize {
        self.starts.get(row).copied().unwrap_or(self.text.len())
    }

    /// Those of the rows that exist, with their line ends.
    pub(crate) fn text(&self, rows: Range<usize>) -> &'a str {
        &self.text[self.start(rows.start)..self.start(rows.end)]
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.row(offset);
        let before = without_mark(&self.text[self.start(row)..offset]);
        Point { line: row + 1, column: before.encode_utf16().count() + 1 }
    }

    fn row(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }
}
