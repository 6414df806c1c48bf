//! The one comparison of the base with the change, over the files of a checkout.

mod project;
mod risks;

use std::collections::BTreeSet;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_compare::{Edited, Matching, Side, View};
use mutate_core::{Restore, Tree};

use crate::change::Change;
use crate::memo::Memo;

pub(crate) use mutate_compare::Risk;

#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub(crate) change: &'a Change,
    pub(crate) memo: &'a Memo,
}

impl Change {
    /// The base, matched with the change. Each answer is worked out when it is first asked for.
    pub(crate) fn comparison(&self) -> Comparison<'_> {
        Comparison { change: self, memo: &self.compared }
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn view(self) -> View<'a> {
        let matching = self.memo.matching.get_or_init(|| Matching::new(self.change, &self.edits()));
        View { matching, project: self.change }
    }

    fn edits(self) -> Vec<Edited<'a>> {
        let Some(before) = self.change.diff.before() else { return Vec::new() };
        let mut edits = Vec::from_iter(before.touched().map(|it| [before.path_of(it), Some(it)]));
        let remaining = BTreeSet::from_iter(edits.iter().filter_map(|it| it[0]));
        edits.extend(
            before.replaced().filter(|it| !remaining.contains(it)).map(|it| [Some(it), None]),
        );
        edits
    }

    /// What would put back the code that the change takes from a source file.
    pub(crate) fn restores(self, path: &Utf8Path) -> &'a [Restore] {
        let all = self.memo.restores.get_or_init(|| self.view().restores());
        all.get(path).map_or(&[], Vec::as_slice)
    }

    /// Empty if no test can notice less than it did.
    pub(crate) fn risks(self) -> &'a [Risk] {
        self.memo.risks.get_or_init(|| {
            let others = self.edits().into_iter().flat_map(|edit| self.risks_outside_code(edit));
            let bounded = |risk: Risk| {
                let mut languages = self.change.languages.built_in();
                let tree = self.change.tree();
                let folder = languages.find_map(|it| it.mutator().served_folder(tree, &risk.cause));
                Risk { folder: folder.unwrap_or("".into()).to_owned(), ..risk }
            };
            self.view().risks().into_iter().map(bounded).chain(others).collect()
        })
    }

    /// Where these bytes of a source file stood at the base, if they were kept.
    pub(crate) fn origin(
        self,
        path: &Utf8Path,
        range: &Range<usize>,
    ) -> Option<(Utf8PathBuf, Range<usize>)> {
        let before = self.change.diff.before()?;
        if before.touched().any(|it| it == path) && self.view().has_outline(Side::Head, path) {
            return self.view().origin(path, range);
        }
        // Without an outline, only what lies before or after every edit is known to be kept.
        let was = before.path_of(path)?;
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
        let Some(line) = line else { return false };
        let is_changed = || self.change.diff.files.get(path).is_some_and(|it| it.contains(line));
        self.view().edits_test(path, line).unwrap_or_else(is_changed)
    }
}
