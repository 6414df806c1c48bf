//! One path of a checkout: what the index holds for it, and what the disk does.

use std::fs::{self, File, Metadata};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::{LazyLock, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use git2::{FileMode, IndexEntry, IndexEntryExtendedFlag, ObjectFormat, ObjectType, Oid};

use crate::text::with_line_ends;

/// A larger file is never read whole. It is far above what any parser accepts.
pub(crate) const LARGEST_TEXT: u64 = 32 << 20;

/// The bits of an index entry's flags that are set during a merge conflict.
const STAGE: u16 = 0x3000;

/// The files that take this process's output. They grow during a run, and are no part of it.
static OWN_OUTPUT: LazyLock<Vec<(u64, u64)>> = LazyLock::new(|| {
    let identify = |stream: BorrowedFd<'_>| {
        let metadata = File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
        Some((metadata.dev(), metadata.ino()))
    };
    [std::io::stdout().as_fd(), std::io::stderr().as_fd()]
        .into_iter()
        .filter_map(identify)
        .collect()
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Link,
    /// Tracked, with its content kept elsewhere: a submodule, or outside a sparse checkout.
    Elsewhere,
}

/// What the file system says of a file. While it stays the same, so does the content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    pub(crate) inode: u64,
    pub(crate) modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    /// None unless `file` is a file or a link.
    pub(crate) fn of(file: &Utf8Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(file).ok().filter(|it| !is_own_output(it))?;
        (metadata.is_file() || metadata.is_symlink()).then(|| Self {
            kind: if metadata.is_file() { Kind::File } else { Kind::Link },
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// The index keeps the low 32 bits of each number.
    fn is_recorded_in(&self, entry: &IndexEntry) -> bool {
        let same = |(seconds, nanoseconds): (i64, i64), time: git2::IndexTime| {
            (seconds as i32, nanoseconds as u32) == (time.seconds(), time.nanoseconds())
        };
        (self.size as u32, self.inode as u32) == (entry.file_size, entry.ino)
            && same(self.modified, entry.mtime)
            && same(self.changed, entry.ctime)
    }
}

fn is_own_output(metadata: &Metadata) -> bool {
    OWN_OUTPUT.contains(&(metadata.dev(), metadata.ino()))
}

/// What the index holds for a path.
#[derive(Clone, Copy)]
pub(crate) struct Staged {
    pub(crate) id: Oid,
    pub(crate) kind: Kind,
    /// The size on disk when git last looked, which counts converted line ends.
    pub(crate) size: u32,
    /// The stamp on disk is the one that git saw then.
    pub(crate) untouched: bool,
}

pub(crate) struct Entry {
    pub(crate) path: Utf8PathBuf,
    /// None for a file that is untracked, in conflict, or only announced by `git add -N`.
    pub(crate) staged: Option<Staged>,
    pub(crate) stamp: Option<Stamp>,
    /// The id of the content on disk, once it is needed.
    pub(crate) on_disk: OnceLock<Option<Oid>>,
    /// The content, of a file that git could not give back.
    pub(crate) held: OnceLock<Vec<u8>>,
}

impl Entry {
    pub(crate) fn untracked(root: &Utf8Path, path: Utf8PathBuf) -> Self {
        let (on_disk, held) = Default::default();
        Self { stamp: Stamp::of(&root.join(&path)), path, staged: None, on_disk, held }
    }

    /// None for a name that is not UTF-8.
    pub(crate) fn tracked(root: &Utf8Path, record: &IndexEntry) -> Option<Self> {
        let mut entry = Self::untracked(root, str::from_utf8(&record.path).ok()?.into());
        let flags = IndexEntryExtendedFlag::from_bits_truncate(record.flags_extended);
        let is_sparse = flags.is_skip_worktree() && entry.stamp.is_none();
        let kind = match record.mode {
            mode if is_sparse || mode == u32::from(FileMode::Commit) => Kind::Elsewhere,
            mode if mode == u32::from(FileMode::Link) => Kind::Link,
            _ => Kind::File,
        };
        if !is_conflict(record) && !flags.is_intent_to_add() {
            let untouched = entry.stamp.is_some_and(|stamp| stamp.is_recorded_in(record));
            entry.staged = Some(Staged { id: record.id, kind, size: record.file_size, untouched });
        }
        Some(entry)
    }

    pub(crate) fn is_rewritten(&self, root: &Utf8Path) -> bool {
        Stamp::of(&root.join(&self.path)) != self.stamp
    }

    /// The id of what is on disk now. That is `known` if only carriage returns set them apart,
    /// which is how git checks text out under `core.autocrlf` and `eol=crlf`.
    pub(crate) fn hash(
        &self,
        root: &Utf8Path,
        format: ObjectFormat,
        known: Option<Oid>,
    ) -> Option<Oid> {
        let (file, stamp) = (root.join(&self.path), self.stamp?);
        let hash = |bytes: &[u8]| Oid::hash_object_ext(ObjectType::Blob, bytes, format).ok();
        if stamp.kind == Kind::Link {
            return hash(fs::read_link(file).ok()?.as_os_str().as_bytes());
        }
        if stamp.size > LARGEST_TEXT {
            return Oid::hash_file_ext(ObjectType::Blob, file, format).ok();
        }
        let bytes = fs::read(file).ok()?;
        let id = hash(&bytes);
        let is_converted = || hash(&with_line_ends(&bytes, b"\n")) == known;
        if known.is_some() && id != known && is_converted() { known } else { id }
    }
}

pub(crate) fn is_conflict(record: &IndexEntry) -> bool {
    record.flags & STAGE != 0
}
