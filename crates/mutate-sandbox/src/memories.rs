//! Memories on disk. They are found by what they were made from, so any checkout can use one.

use std::fs;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Checkout;

/// How many memories are kept of one project, and of all projects.
const MOST_OF_ONE: usize = 4;
const MOST_KEPT: usize = 24;

/// Those of one project.
pub struct Memories<'a> {
    pub(crate) folder: Utf8PathBuf,
    /// Stands for the tools and the settings.
    pub(crate) project: String,
    pub(crate) checkout: &'a Checkout,
    /// When the run began to copy the checkout.
    pub(crate) since: SystemTime,
}

impl Memories<'_> {
    fn path(&self, name: u64) -> Utf8PathBuf {
        self.folder.join(format!("{}-{name:016x}", self.project))
    }

    fn newest_first(&self) -> Vec<Utf8PathBuf> {
        let entries = self.folder.read_dir_utf8().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.into_path()).collect();
        paths.sort_by_cached_key(|it| {
            std::cmp::Reverse(it.metadata().and_then(|it| it.modified()).ok())
        });
        paths
    }

    fn own(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.newest_first().into_iter().filter(|it| name(it).starts_with(&self.project))
    }

    /// The one of this name first. One that is damaged is left out.
    pub fn load<T: DeserializeOwned>(&self, name: u64) -> impl Iterator<Item = T> {
        let others = self.own().filter(move |it| *it != self.path(name));
        [self.path(name)].into_iter().chain(others).filter_map(|path| {
            let bytes = fs::read(&path).ok()?;
            let (seal, body) = bytes.split_at_checked(blake3::OUT_LEN)?;
            postcard::from_bytes(Some(body).filter(|_| seal == sealed(&path, body))?).ok()
        })
    }

    /// A memory only saves time, so losing it is no error. After an edit during the run, nobody
    /// knows which code it is of.
    pub fn save(&self, name: u64, memory: &impl Serialize) {
        if self.checkout.is_edited_since(self.since) {
            return;
        }
        let (path, body) = (self.path(name), postcard::to_stdvec(memory).unwrap_or_default());
        let _ = crate::write_atomically(&path, &[&sealed(&path, &body), &body[..]].concat());
        let old =
            self.own().skip(MOST_OF_ONE).chain(self.newest_first().into_iter().skip(MOST_KEPT));
        old.for_each(|old| _ = fs::remove_file(old));
    }

    pub fn forget(&self) {
        self.own().for_each(|path| _ = fs::remove_file(path));
    }
}

fn name(path: &Utf8Path) -> &str {
    path.file_name().unwrap_or_default()
}

fn sealed(path: &Utf8Path, body: &[u8]) -> [u8; blake3::OUT_LEN] {
    blake3::Hasher::new().update(name(path).as_bytes()).update(body).finalize().into()
}
