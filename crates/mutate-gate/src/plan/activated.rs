//! What the lines of a file were before the change: not yet code, or marked to have no mutants.

use std::collections::BTreeSet;

use mutate_core::{Skip, SkipKind, Source};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// By their numbers now.
#[derive(Default)]
pub(super) struct Earlier {
    /// The lines that were a comment, a test or text, or were under a mark.
    pub(super) inactive_lines: BTreeSet<u32>,
    marked: BTreeSet<u32>,
}

impl Earlier {
    /// `skipped` is what the parser said of `before`.
    pub(super) fn new(before: &Source, skipped: &[Skip], now: &Source) -> Self {
        let texts =
            |source| Source::lines(source).map(|(_, text)| text.trim_ascii()).collect::<Vec<_>>();
        let steps = capture_diff_slices(Algorithm::Myers, &texts(before), &texts(now));
        let kept = steps.iter().map(|step| step.as_tag_tuple()).filter(|it| it.0 == DiffTag::Equal);
        let kept: Vec<_> = kept.flat_map(|(_, old, new)| old.zip(new)).collect();
        let moved = |lines: BTreeSet<u32>| {
            let wanted = kept.iter().filter(|(old, _)| lines.contains(&(*old as u32 + 1)));
            wanted.map(|(_, new)| *new as u32 + 1).collect()
        };
        Self {
            inactive_lines: moved(inactive_lines(skipped)),
            marked: moved(of_kind(skipped, SkipKind::Marked)),
        }
    }

    /// Whether the base had this mark.
    pub(super) fn had(&self, mark: &Skip) -> bool {
        !self.marked.is_disjoint(&mark.lines)
    }
}

pub(super) fn inactive_lines(skipped: &[Skip]) -> BTreeSet<u32> {
    &of_kind(skipped, SkipKind::Dormant) | &of_kind(skipped, SkipKind::Marked)
}

pub(super) fn of_kind(skipped: &[Skip], kind: SkipKind) -> BTreeSet<u32> {
    skipped.iter().filter(|skip| skip.kind == kind).flat_map(|skip| &skip.lines).copied().collect()
}
