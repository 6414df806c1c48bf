//! The files as a change found them: the snapshot, with the change undone.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use git2::Oid;
use mutate_core::Tree;

use crate::entry::{Entry, LARGEST_TEXT};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub(crate) struct Past {
    /// Each file that the change added, edited or moved, with the path that it had.
    origins: BTreeMap<Utf8PathBuf, Option<Utf8PathBuf>>,
    /// What each file that it edited, moved or removed held, by the path that it had.
    contents: BTreeMap<Utf8PathBuf, Content>,
    files: OnceLock<Vec<Utf8PathBuf>>,
}

pub(crate) enum Content {
    Blob(Oid),
    Bytes(Vec<u8>),
}

impl Past {
    /// One file, by its path now and before. It lacks the one if it was removed, and the other if
    /// it is new.
    pub(crate) fn record(&mut self, now: Option<&Utf8Path>, was: Option<(Utf8PathBuf, Content)>) {
        let origin = was.as_ref().map(|(path, _)| path.clone());
        self.origins.extend(now.map(|now| (now.to_owned(), origin)));
        self.contents.extend(was);
    }
}

#[derive(Clone, Copy)]
pub struct Before<'a> {
    pub(crate) past: &'a Past,
    pub(crate) now: &'a Snapshot,
}

impl<'a> Before<'a> {
    /// Its files, in order.
    pub fn paths(self) -> &'a [Utf8PathBuf] {
        self.past.files.get_or_init(|| {
            let kept = self.now.files().iter().filter(|it| !self.past.origins.contains_key(*it));
            let mut files: Vec<_> = kept.chain(self.past.contents.keys()).cloned().collect();
            files.sort();
            files.dedup();
            files
        })
    }

    /// The path that a file of the snapshot had. None if it is new.
    pub fn path_of<'p>(self, path: &'p Utf8Path) -> Option<&'p Utf8Path>
    where
        'a: 'p,
    {
        self.past.origins.get(path).map_or(Some(path), Option::as_deref)
    }

    /// The files of the snapshot that the change added, edited or moved.
    pub fn touched(self) -> impl Iterator<Item = &'a Utf8Path> {
        self.past.origins.keys().map(Utf8PathBuf::as_path)
    }

    /// The paths of the files that the change edited, moved or removed, as they were.
    pub fn replaced(self) -> impl Iterator<Item = &'a Utf8Path> {
        self.past.contents.keys().map(Utf8PathBuf::as_path)
    }
}

impl Tree for Before<'_> {
    fn files(&self) -> &[Utf8PathBuf] {
        self.paths()
    }

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        match self.past.contents.get(path) {
            Some(Content::Blob(id)) => self.now.git.as_ref()?.blob(*id).ok(),
            Some(Content::Bytes(bytes)) => Some(bytes.clone()),
            None if self.past.origins.contains_key(path) => None,
            None => self.now.read(path),
        }
    }
}

/// None for a file that is huge or unreadable. It stays in scope, for its parser to refuse.
pub(crate) fn text(tree: &Snapshot, entry: &Entry) -> Option<Vec<u8>> {
    let is_huge = entry.stamp.is_some_and(|stamp| stamp.size > LARGEST_TEXT);
    if is_huge { None } else { tree.read(&entry.path) }
}
