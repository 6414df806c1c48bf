//! `--only` and `--shard`: a part of the mutants in scope.

use std::collections::BTreeSet;

use mutate_core::report::Shard;
use mutate_core::{Blocked, MutantId, some_of};

use super::Plan;

/// The `K/N` of `--shard`.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub index: u32,
    pub count: u32,
}

impl Part {
    /// Deals out mutants that are only found as the run goes, by their ids alone.
    pub(crate) fn holds(self, id: &MutantId) -> bool {
        u64::from_str_radix(&id.0, 16)
            .is_ok_and(|it| it % u64::from(self.count) == u64::from(self.index - 1))
    }
}

/// A prefix that does not name one mutant.
pub(crate) enum Unmatched {
    Missing(String),
    Ambiguous(String, Vec<MutantId>),
}

impl From<Unmatched> for Blocked {
    fn from(unmatched: Unmatched) -> Self {
        Self::Usage(match unmatched {
            Unmatched::Missing(prefix) => format!(
                "no mutant in scope has the id {prefix}. An id goes when its code is edited or renamed: `mutate list` gives the current ones."
            ),
            Unmatched::Ambiguous(prefix, ids) => {
                format!("{prefix} starts several ids: {}. Give more digits.", some_of(ids))
            }
        })
    }
}

/// The one id that starts with `prefix`.
pub(crate) fn matching<'a>(
    prefix: &str,
    ids: impl Iterator<Item = &'a MutantId>,
) -> Result<MutantId, Unmatched> {
    let mut found: Vec<_> = ids.filter(|id| id.0.starts_with(prefix)).cloned().collect();
    match found.len() {
        0 => Err(Unmatched::Missing(prefix.to_owned())),
        1 => Ok(found.remove(0)),
        _ => Err(Unmatched::Ambiguous(prefix.to_owned(), found)),
    }
}

impl Plan<'_> {
    pub(crate) fn ids(&self) -> impl Iterator<Item = &MutantId> {
        self.files.iter().flat_map(|file| &file.subject.mutants).map(|mutant| &mutant.id)
    }

    pub(crate) fn only(&mut self, prefixes: &[String]) -> Result<(), Unmatched> {
        let named = prefixes.iter().map(|prefix| matching(prefix, self.ids()));
        let named = named.collect::<Result<BTreeSet<_>, _>>()?;
        self.retain(|id| named.contains(id));
        Ok(())
    }

    /// Deals the mutants out in order of position. Neighbours cost about the same, so each shard
    /// gets its share of the slow ones, and every machine deals alike.
    pub(crate) fn shard(&mut self, Part { index, count }: Part) -> Shard {
        let mut hasher = blake3::Hasher::new();
        for id in self.ids() {
            hasher.update(id.0.as_bytes());
        }
        let plan = hasher.finalize().to_hex()[..32].to_owned();
        let shard = Shard { index, count, mutants: self.ids().count(), plan };
        let mut turns = (1..=count).cycle();
        self.retain(|_| turns.next() == Some(index));
        shard
    }

    fn retain(&mut self, mut keep: impl FnMut(&MutantId) -> bool) {
        for file in &mut self.files {
            file.subject.mutants.retain(|mutant| keep(&mutant.id));
        }
        self.files.retain(|file| !file.subject.mutants.is_empty());
    }
}
