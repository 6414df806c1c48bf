//! Which lines changed, and which files make up the checkout. Knows nothing of mutants.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]
#![allow(unused_variables, clippy::todo)]

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::Scope;
use mutate_core::{Blocked, Lines, Notice, Tree};

/// A repository's working tree, or a plain folder.
pub struct Checkout;

impl Checkout {
    /// Finds the checkout that holds `dir`. Reads none of its files.
    pub fn open(dir: &Utf8Path) -> Result<Self, Blocked> {
        todo!()
    }
    /// The repository's root, or the folder given where there is no repository. Canonical.
    pub fn root(&self) -> &Utf8Path {
        todo!()
    }
    pub fn head(&self) -> Option<String> {
        todo!()
    }
    pub fn change(&self, selection: &Selection) -> Result<Change, Blocked> {
        todo!()
    }
    /// A file as the change found it: at its base, or at HEAD for a change that has no base.
    pub fn read_before(
        &self,
        change: &Change,
        path: &Utf8Path,
    ) -> Result<Option<Vec<u8>>, Blocked> {
        todo!()
    }
}

/// Which lines to mutate.
pub enum Selection {
    Since(String),
    /// Since the base that CI names, or else the default branch.
    DefaultBase,
    Staged,
    /// The text of a unified diff.
    Diff(Vec<u8>),
    All,
}

pub struct Change {
    pub scope: Scope,
    pub base: Option<String>,
    /// The files that have lines in scope.
    pub files: BTreeMap<Utf8PathBuf, Lines>,
    /// The files that only lost lines, and those that were removed.
    pub reduced: BTreeSet<Utf8PathBuf>,
    pub notices: Vec<Notice>,
    pub tree: Snapshot,
}

/// The files being judged: the working tree, or the index for [`Selection::Staged`].
pub struct Snapshot;

impl Snapshot {
    /// What takes the place of files on disk: staged content that has been edited since.
    pub fn overlay(&self) -> BTreeMap<Utf8PathBuf, Vec<u8>> {
        todo!()
    }
    /// Files on disk that are no part of it: the untracked ones, when the index is judged.
    pub fn hidden(&self) -> Vec<Utf8PathBuf> {
        todo!()
    }
    /// A hash of the tracked files, and of the untracked ones that `matters` accepts. Files that
    /// take this process's standard output or error never count.
    pub fn fingerprint(&self, matters: &dyn Fn(&Utf8Path) -> bool) -> String {
        todo!()
    }
    /// Blocks if a file that counts in the fingerprint was edited, added or removed since.
    pub fn verify(&self, matters: &dyn Fn(&Utf8Path) -> bool) -> Result<(), Blocked> {
        todo!()
    }
}

impl Tree for Snapshot {
    fn files(&self) -> &[Utf8PathBuf] {
        todo!()
    }
    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        todo!()
    }
}
