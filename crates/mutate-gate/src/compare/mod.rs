//! The one comparison of the base with the change: what was kept and where it stood, and which of
//! the base's tests may notice less now.
#![allow(dead_code)]

mod additions;
mod hunks;
mod lines;
mod risks;

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Tree;

use self::risks::Risks;
use crate::change::Change;

/// One edit by which some of the base's tests may notice less.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Risk {
    /// The edited file, by its path at the base, or now if it is new.
    pub(crate) cause: Utf8PathBuf,
    /// The edited place in it at the base.
    pub(crate) lines: RangeInclusive<u32>,
    pub(crate) effect: Effect,
    /// The base's tests that start on these lines. If there are none, any test may be affected.
    pub(crate) tests: Vec<(Utf8PathBuf, RangeInclusive<u32>)>,
    /// Whether doctests may be among them.
    pub(crate) doctests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// Only inserts into a test, a helper or data, and leaves each check and the control flow
    /// around it.
    Inserts,
    /// Removes, replaces or stops something.
    Replaces,
    /// May only keep tests from running.
    Selects,
}

/// What a [`Comparison`] has worked out so far.
#[derive(Default)]
pub(crate) struct Memo {
    risks: OnceLock<Vec<Risk>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub(crate) change: &'a Change,
    pub(crate) memo: &'a Memo,
}

impl<'a> Comparison<'a> {
    /// Empty if no test can notice less than it did.
    pub(crate) fn risks(self) -> &'a [Risk] {
        self.memo.risks.get_or_init(|| {
            let Risks { places, shared, selecting, doctests, .. } = Risks::of(self.change);
            let risk = |cause, lines, effect, tests| Risk { cause, lines, effect, tests, doctests };
            let own = places.into_iter().flat_map(|(path, places)| {
                places.into_iter().map(move |lines| {
                    risk(path.clone(), lines.clone(), Effect::Replaces, vec![(path.clone(), lines)])
                })
            });
            let whole = |effect| move |path| risk(path, 0..=u32::MAX, effect, Vec::new());
            let shared = shared.into_iter().map(whole(Effect::Replaces));
            own.chain(shared).chain(selecting.into_iter().map(whole(Effect::Selects))).collect()
        })
    }

    /// Where these bytes of a source file stood at the base, if their logic is kept.
    pub(crate) fn origin(
        self,
        path: &Utf8Path,
        range: &Range<usize>,
    ) -> Option<(Utf8PathBuf, Range<usize>)> {
        let before = self.change.diff.before()?;
        let was = before.path_of(path)?;
        if !before.touched().any(|it| it == path) {
            return Some((was.to_owned(), range.clone()));
        }
        let (old, new) = (before.read(was)?, self.change.tree().read(path)?);
        let from_end = |offset: usize| (offset + old.len()).checked_sub(new.len());
        let range = match old.get(..range.end) == new.get(..range.end) {
            true => range.clone(),
            false if old.ends_with(&new[range.start..]) => {
                from_end(range.start)?..from_end(range.end)?
            }
            false => return None,
        };
        Some((was.to_owned(), range))
    }

    /// Whether the change adds or edits the test that starts on this line of a file.
    pub(crate) fn edits_test(self, path: &Utf8Path, line: Option<u32>) -> bool {
        let lines = self.change.diff.files.get(path);
        lines.zip(line).is_some_and(|(lines, line)| lines.contains(line))
    }

    /// Whether the change takes the last caller from the function at this offset of a source file,
    /// and nothing outside the project can call it.
    pub(crate) fn is_orphaned(self, _path: &Utf8Path, _offset: usize) -> bool {
        false
    }
}
