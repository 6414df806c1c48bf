//! Finds mutants by their ids, wherever they are: no scope and no policy narrows a search.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Lines, MutantId, Role};

use super::{Plan, Unmatched, parse};
use crate::change::Change;
use crate::languages::Language;

pub(crate) struct Found<'a> {
    pub(crate) plan: Plan<'a>,
    /// The files that could not be searched, and why.
    pub(crate) unread: BTreeMap<Utf8PathBuf, Blocked>,
}

pub(crate) fn search<'a, 'p>(
    change: &'a Change,
    paths: impl IntoIterator<Item = &'p Utf8Path>,
    wanted: &dyn Fn(&MutantId) -> bool,
) -> Found<'a> {
    let source = |path| match change.claim(path)? {
        (language, Role::Source) => Some((language, path, &Lines::All)),
        _ => None,
    };
    let sources: Vec<_> = paths.into_iter().filter_map(source).collect();
    let mut found = Found { plan: Plan::default(), unread: BTreeMap::new() };
    sources.chunks(parse::BATCH).for_each(|batch| found.add(change, batch, wanted));
    found
}

/// The mutants that `prefixes` name, one each.
pub(crate) fn find<'a>(
    change: &'a Change,
    files: &[Utf8PathBuf],
    prefixes: &[String],
) -> Result<Plan<'a>, Blocked> {
    let wanted = |id: &MutantId| prefixes.iter().any(|prefix| id.0.starts_with(prefix));
    let Found { mut plan, unread } =
        search(change, files.iter().map(Utf8PathBuf::as_path), &wanted);
    match (plan.only(prefixes), unread.into_values().next()) {
        // It may well be in the file that could not be searched.
        (Err(Unmatched::Missing(_)), Some(unread)) => Err(unread),
        (named, _) => Ok(named.map(|()| plan)?),
    }
}

impl<'a> Found<'a> {
    /// Halves a batch that fails, so that one broken file does not hide the others.
    fn add(
        &mut self,
        change: &'a Change,
        batch: &[(&dyn Language, &Utf8Path, &Lines)],
        wanted: &dyn Fn(&MutantId) -> bool,
    ) {
        let mut files = Vec::new();
        let parsed = parse::each(change, batch, |mut file| {
            file.subject.mutants.retain(|mutant| wanted(&mutant.id));
            files.extend(Some(file).filter(|file| !file.subject.mutants.is_empty()));
            Ok(())
        });
        match parsed {
            Ok(()) => self.plan.files.extend(files),
            Err(blocked)
                if batch.len() == 1 || matches!(blocked, Blocked::AdapterFailed { .. }) =>
            {
                self.unread.extend(batch.iter().map(|file| (file.1.to_owned(), blocked.clone())));
            }
            Err(_) => {
                batch
                    .chunks(batch.len().div_ceil(2))
                    .for_each(|half| self.add(change, half, wanted));
            }
        }
    }
}
