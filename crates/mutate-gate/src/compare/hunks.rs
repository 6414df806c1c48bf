//! How one file's text changed.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::lines::Line;

/// How many hunks one new layout may be taken to span.
const MOST_PIECES: usize = 8;

/// Places among the old lines and among the new.
pub(super) struct Hunk {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

/// Leaves out those that only lay the text out anew.
pub(super) fn hunks(old: &[Line<'_>], new: &[Line<'_>]) -> Vec<Hunk> {
    let texts = |lines: &[Line<'_>]| Vec::from_iter(lines.iter().map(|it| it.text.to_owned()));
    let steps = capture_diff_slices(Algorithm::Patience, &texts(old), &texts(new));
    let steps = steps.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
    let mut hunks = Vec::from_iter(steps.map(|(_, old, new)| Hunk { old, new }));
    // The diff may match a line by chance, and so cut one such edit in pieces.
    let mut at = 0;
    while let Some(first) = hunks.get(at) {
        let is_same = |last: &Hunk| {
            essence(&old[first.old.start..last.old.end])
                == essence(&new[first.new.start..last.new.end])
        };
        match hunks[at..].iter().take(MOST_PIECES).position(is_same) {
            Some(last) => drop(hunks.drain(at..=at + last)),
            None => at += 1,
        }
    }
    hunks
}

/// Without white space, and the commas that a formatter puts before a line that closes a list.
fn essence(lines: &[Line<'_>]) -> String {
    let closes = |next: Option<&Line<'_>>| next.is_some_and(|it| it.starts(&[")", "]", "}"]));
    let texts = lines.iter().enumerate().map(|(at, line)| {
        line.text.strip_suffix(',').filter(|_| closes(lines.get(at + 1))).unwrap_or(line.text)
    });
    texts.flat_map(str::split_whitespace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::lines::lines;

    #[test]
    fn a_new_layout_is_no_edit() {
        let edits = |old, new| hunks(&lines(old, &[]), &lines(new, &[])).len();
        let old = "go(a,\n   b);\ngo(\n    c\n);\n";
        assert_eq!(edits(old, "go(\n    a,\n    b,\n);\ngo(c);\n"), 0);
        assert!(edits(old, "go(\n    a,\n    d,\n);\ngo(c);\n") > 0);
    }
}
