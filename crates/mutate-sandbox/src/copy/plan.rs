//! What a copy should hold, folder by folder.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use super::manifest::{Digest, digest_of_bytes, digest_of_source};

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Folder,
    File(File),
    Link(Utf8PathBuf),
    /// A link to this path's place in the copy.
    InnerLink(Utf8PathBuf),
    /// Whatever is there stays.
    Anything,
    Nothing,
}

#[derive(Clone, Debug)]
pub(super) struct File {
    pub(super) content: Content,
    pub(super) mode: u32,
    /// Stands for the content and the mode.
    pub(super) digest: Digest,
    /// It may hold a secret, so its copy goes when the run ends.
    pub(super) private: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// That of this file, or else of the checkout's file with the same path.
    Of(Option<Utf8PathBuf>),
    Bytes(Vec<u8>),
}

impl Entry {
    pub(super) fn copy(from: Option<Utf8PathBuf>, source: &Metadata, private: bool) -> Self {
        let (mode, digest) = (source.mode() & 0o777, digest_of_source(source));
        Self::File(File { content: Content::Of(from), mode, digest, private })
    }

    pub(super) fn bytes(bytes: Vec<u8>, mode: u32, private: bool) -> Self {
        let digest = digest_of_bytes(&bytes, mode);
        Self::File(File { content: Content::Bytes(bytes), mode, digest, private })
    }

    /// These bytes, in a file that is otherwise like `old`.
    pub(super) fn replacing(old: Option<&Self>, bytes: Vec<u8>) -> Self {
        match old {
            Some(Self::File(old)) => Self::bytes(bytes, old.mode, old.private),
            _ => Self::bytes(bytes, 0o644, false),
        }
    }
}

pub(super) type Folder = BTreeMap<String, Entry>;

/// Keyed by absolute paths, as they are outside the copy.
#[derive(Default)]
pub(crate) struct Plan {
    pub(super) folders: HashMap<Utf8PathBuf, Folder>,
}

impl Plan {
    pub(super) fn get(&self, path: &Utf8Path) -> Option<&Entry> {
        self.folders.get(path.parent()?)?.get(path.file_name()?)
    }

    /// Also makes folders of the path's ancestors.
    pub(super) fn put(&mut self, path: &Utf8Path, want: Entry) {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return };
        if !matches!(self.get(parent), Some(Entry::Folder)) {
            self.put(parent, Entry::Folder);
        }
        self.folders.entry(parent.to_owned()).or_default().insert(name.to_owned(), want);
    }

    pub(super) fn private_files(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.folders.iter().flat_map(|(path, folder)| {
            let private =
                folder.iter().filter(|(_, want)| matches!(want, Entry::File(f) if f.private));
            private.map(|(name, _)| path.join(name))
        })
    }
}
