//! The files being judged, as they were when the run began.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use git2::{IndexEntry, ObjectFormat, Oid};
use mutate_core::{Blocked, Notice, Tree, some_of};
use rayon::prelude::*;

use crate::entry::{Entry, Kind, Stamp, is_conflict};
use crate::git::Git;
use crate::text::with_line_ends;
use crate::walk::walk;

/// How much of the uncommitted files is kept in memory, the smallest first.
const MOST_HELD: u64 = 32 << 20;

/// Whose content is judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Disk,
    Index,
}

/// The files being judged: the working tree, or the index for [`crate::Selection::Staged`].
pub struct Snapshot {
    pub(crate) root: Utf8PathBuf,
    pub(crate) git: Option<Arc<Git>>,
    side: Side,
    /// In order of path.
    pub(crate) entries: Vec<Entry>,
    files: Vec<Utf8PathBuf>,
    /// When the index was written. An edit in that same instant may have left a stamp as it was.
    indexed: (i64, i64),
    pub(crate) notice: Option<Notice>,
}

impl Snapshot {
    pub(crate) fn take(
        root: &Utf8Path,
        git: Option<Arc<Git>>,
        side: Side,
    ) -> Result<Self, Blocked> {
        let indexed = git.as_ref().and_then(|git| Stamp::of(&git.index_file));
        let (tracked, found) =
            rayon::join(|| tracked(root, git.as_deref(), side), || walk(root, git.as_deref()));
        let (records, mut entries) = tracked?;
        let (untracked, misnamed) = untracked(found, &records);

        let mut untracked: Vec<_> =
            untracked.into_par_iter().map(|path| Entry::untracked(root, path)).collect();
        if git.as_ref().is_some_and(|git| git.folds_case()) {
            let inodes: HashSet<_> =
                entries.iter().filter_map(|it| Some(it.stamp?.inode)).collect();
            untracked.retain(|entry| entry.stamp.is_some_and(|it| !inodes.contains(&it.inode)));
        }
        entries.extend(untracked);
        entries.sort_by(|a, b| path_order(&a.path, &b.path));
        entries.dedup_by(|a, b| a.path.as_str() == b.path.as_str());

        let notice = (!misnamed.is_empty()).then(|| {
            let names = some_of(&misnamed);
            let message = format!("Left out, since their names are not UTF-8: {names}.");
            Notice::new("files_left_out", message)
        });
        let indexed = indexed.map_or((0, 0), |stamp| stamp.modified);
        let mut snapshot =
            Self { root: root.to_owned(), git, side, entries, files: Vec::new(), indexed, notice };
        let is_here =
            |entry: &&Entry| matches!(snapshot.kind(entry), Some(Kind::File | Kind::Link));
        snapshot.files =
            snapshot.entries.iter().filter(is_here).map(|it| it.path.clone()).collect();
        snapshot.entries.par_iter().filter(|it| it.staged.is_some()).for_each(|entry| {
            snapshot.id_on_disk(entry);
        });
        Ok(snapshot)
    }

    /// Reads the files that exist only on disk, so that `git stash` cannot take them from the run.
    pub(crate) fn hold_uncommitted(&self) {
        let is_unsaved = |it: &&Entry| it.staged.is_none_or(|s| self.id_on_disk(it) != Some(s.id));
        let entries = self.entries.iter().filter(|_| self.side == Side::Disk && self.git.is_some());
        let sized = |it: &Entry| it.stamp.filter(|it| it.kind == Kind::File).map(|it| it.size);
        let mut unsaved =
            Vec::from_iter(entries.filter(is_unsaved).filter_map(|it| Some((sized(it)?, it))));
        unsaved.sort_by_key(|it| it.0);
        let mut total = 0;
        for (size, entry) in unsaved {
            total += size;
            let bytes = (total <= MOST_HELD).then(|| fs::read(self.root.join(&entry.path)).ok());
            if let Some(bytes) = bytes.flatten().filter(|_| !entry.is_rewritten(&self.root)) {
                entry.held.get_or_init(|| bytes);
            }
        }
    }

    /// What a file held when the snapshot was taken, if it has been rewritten or removed since.
    /// Ask after reading the file, so that no write falls between the two.
    pub fn original(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        let entry = self.entry(path).filter(|it| it.is_rewritten(&self.root))?;
        let is_saved = entry.staged.is_some_and(|it| self.id_on_disk(entry) == Some(it.id));
        entry.held.get().cloned().or_else(|| is_saved.then(|| self.checked_out(entry))?)
    }

    /// The staged content, with the line ends that git gave it on disk. Only git can undo a filter.
    fn checked_out(&self, entry: &Entry) -> Option<Vec<u8>> {
        let staged =
            entry.staged.filter(|it| it.kind == Kind::File && !self.is_filtered(&entry.path))?;
        let bytes = self.git.as_ref()?.blob(staged.id).ok()?;
        let converted = with_line_ends(&bytes, b"\r\n");
        Some(if converted.len() == staged.size as usize { converted } else { bytes })
    }

    /// What takes the place of files on disk: staged content that has been edited since.
    pub fn overlay(&self) -> BTreeMap<Utf8PathBuf, Vec<u8>> {
        let checked_out = |entry: &Entry| Some((entry.path.clone(), self.checked_out(entry)?));
        self.entries.iter().filter(|it| self.is_overlaid(it)).filter_map(checked_out).collect()
    }

    /// Files on disk that are no part of it: the untracked ones, when the index is judged.
    pub fn hidden(&self) -> Vec<Utf8PathBuf> {
        let is_hidden = |entry: &&Entry| entry.stamp.is_some() && self.kind(entry).is_none();
        self.entries.iter().filter(is_hidden).map(|entry| entry.path.clone()).collect()
    }

    /// A hash of the tracked files, and of the untracked ones that `matters` accepts. Files that
    /// take this process's standard output or error never count.
    pub fn fingerprint(&self, matters: &dyn Fn(&Utf8Path) -> bool) -> String {
        let counted: Vec<_> = self.entries.iter().filter(|it| self.counts(it, matters)).collect();
        let ids: Vec<_> = counted.par_iter().map(|entry| self.id(entry)).collect();
        let mut listing = Vec::new();
        for (entry, id) in counted.iter().zip(&ids) {
            listing.extend_from_slice(entry.path.as_str().as_bytes());
            listing.push(0);
            listing.extend_from_slice(id.as_ref().map_or(&[], Oid::as_bytes));
        }
        blake3::hash(&listing).to_string()
    }

    /// Blocks if a file that counts in the fingerprint was edited, added or removed since. To tell
    /// a touch from an edit of an untracked file, the fingerprint must have been taken before.
    pub fn verify(&self, matters: &dyn Fn(&Utf8Path) -> bool) -> Result<(), Blocked> {
        let now = Self::take(&self.root, self.git.clone(), self.side)?;
        let mut counted = self.entries.iter().filter(|entry| self.counts(entry, matters));
        let edited = counted.find(|entry| !self.is_same_in(&now, entry));
        let is_new = |entry: &&Entry| {
            now.counts(entry, matters)
                && self.entry(&entry.path).is_none_or(|it| self.kind(it).is_none())
        };
        match edited.or_else(|| now.entries.iter().find(is_new)) {
            Some(entry) => Err(Blocked::SourceChanged { path: entry.path.clone() }),
            None => Ok(()),
        }
    }

    pub(crate) fn entry(&self, path: &Utf8Path) -> Option<&Entry> {
        let place = self.entries.binary_search_by(|entry| path_order(&entry.path, path));
        Some(&self.entries[place.ok()?])
    }

    /// None for a path that is not among the files judged.
    pub(crate) fn kind(&self, entry: &Entry) -> Option<Kind> {
        match entry.staged.map(|staged| staged.kind) {
            Some(Kind::Elsewhere) => Some(Kind::Elsewhere),
            staged if self.side == Side::Index => staged,
            _ => entry.stamp.map(|stamp| stamp.kind),
        }
    }

    /// The id of the content judged. None if it cannot be read.
    pub(crate) fn id(&self, entry: &Entry) -> Option<Oid> {
        match entry.staged {
            Some(it) if self.side == Side::Index || it.kind == Kind::Elsewhere => Some(it.id),
            _ => self.id_on_disk(entry),
        }
    }

    pub(crate) fn is_filtered(&self, path: &Utf8Path) -> bool {
        self.git.as_ref().is_some_and(|git| git.filters(path))
    }

    fn id_on_disk(&self, entry: &Entry) -> Option<Oid> {
        *entry.on_disk.get_or_init(|| {
            let is_settled = || entry.stamp.is_some_and(|stamp| stamp.modified < self.indexed);
            match entry.staged {
                Some(it) if it.untouched && (is_settled() || self.is_filtered(&entry.path)) => {
                    Some(it.id)
                }
                staged => {
                    let id = entry.hash(&self.root, self.format(), staged.map(|it| it.id));
                    id.filter(|_| !entry.is_rewritten(&self.root))
                }
            }
        })
    }

    fn format(&self) -> ObjectFormat {
        self.git.as_ref().map_or(ObjectFormat::Sha1, |git| git.format)
    }

    /// The blob to read in place of the file. Only git can undo a filter.
    fn staged_blob(&self, entry: &Entry) -> Option<Oid> {
        let staged = entry.staged.filter(|it| self.side == Side::Index && it.kind == Kind::File)?;
        (!self.is_filtered(&entry.path)).then_some(staged.id)
    }

    fn is_overlaid(&self, entry: &Entry) -> bool {
        entry.staged.is_some_and(|staged| self.id_on_disk(entry) != Some(staged.id))
            && self.staged_blob(entry).is_some()
    }

    fn counts(&self, entry: &Entry, matters: &dyn Fn(&Utf8Path) -> bool) -> bool {
        self.kind(entry).is_some() && (entry.staged.is_some() || matters(&entry.path))
    }

    /// Sandboxes copy from the disk all that is not overlaid, so the disk counts for the index too.
    fn is_same_in(&self, now: &Self, entry: &Entry) -> bool {
        let Some(later) = now.entry(&entry.path) else { return false };
        let size = |entry: &Entry| entry.stamp.map(|stamp| stamp.size);
        let is_only_touched = || {
            let id = self.id_on_disk(entry);
            size(entry) == size(later)
                && id.is_some()
                && later.hash(&self.root, self.format(), id) == id
        };
        (self.side == Side::Disk || self.id(entry) == now.id(later))
            && (entry.stamp == later.stamp || self.is_overlaid(entry) || is_only_touched())
    }
}

impl Tree for Snapshot {
    fn files(&self) -> &[Utf8PathBuf] {
        &self.files
    }

    /// Reads ignored files too, since tests see them.
    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        if let Some(entry) = self.entry(path) {
            self.kind(entry).filter(|kind| *kind != Kind::Elsewhere)?;
            if let (Some(git), Some(blob)) = (&self.git, self.staged_blob(entry)) {
                return git.blob(blob).ok();
            }
        }
        let file = Some(self.root.join(path)).filter(|file| file.is_file());
        let on_disk = file.and_then(|file| fs::read(file).ok());
        self.original(path).or(on_disk)
    }
}

fn tracked(
    root: &Utf8Path,
    git: Option<&Git>,
    side: Side,
) -> Result<(Vec<IndexEntry>, Vec<Entry>), Blocked> {
    let records = git.map(Git::index).transpose()?.unwrap_or_default();
    if let Some(record) = records.iter().find(|it| side == Side::Index && is_conflict(it)) {
        return Err(Blocked::Usage(format!(
            "{} has a merge conflict, so the index cannot be judged. Resolve it, and `git add` it.",
            String::from_utf8_lossy(&record.path)
        )));
    }
    let entries = records.par_iter().filter_map(|record| Entry::tracked(root, record)).collect();
    Ok((records, entries))
}

/// Those of the files found that the index lacks, and the names that are not UTF-8.
fn untracked(found: Vec<PathBuf>, records: &[IndexEntry]) -> (Vec<Utf8PathBuf>, Vec<String>) {
    let known: HashSet<&[u8]> = records.iter().map(|record| &record.path[..]).collect();
    let (mut untracked, mut misnamed) = (Vec::new(), Vec::new());
    for path in found {
        match Utf8PathBuf::from_path_buf(path) {
            Ok(path) if known.contains(path.as_os_str().as_bytes()) => {}
            Ok(path) => untracked.push(path),
            Err(path) => misnamed.push(path.display().to_string()),
        }
    }
    (untracked, misnamed)
}

/// The order of paths, without the cost of splitting them into components.
fn path_order(a: &Utf8Path, b: &Utf8Path) -> Ordering {
    let (a, b) = (a.as_str().as_bytes(), b.as_str().as_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let rank = |path: &[u8]| path.get(shared).map(|byte| (*byte != b'/', *byte));
    rank(a).cmp(&rank(b))
}
