//! The source files in a report, indexed by line.

use std::collections::BTreeMap;
use std::ops::Range;

use mutate_core::report::{Entry, File};

/// Each file by its path. A saved report may lack any of them.
pub(crate) fn index(files: &BTreeMap<String, File>) -> BTreeMap<&str, Code<'_>> {
    files.iter().map(|(path, file)| (path.as_str(), Code::new(&file.source))).collect()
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

    fn row(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }
}
