//! Memories on disk. They are found by what they were made from, so any checkout can use one.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How many of a project's memories are tried, and how many of all projects' are kept.
const MOST_TRIED: usize = 4;
const MOST_KEPT: usize = 24;

pub(super) struct Store {
    pub(super) folder: Utf8PathBuf,
    /// Stands for the tools and the settings.
    pub(super) project: String,
    /// Stands for the code.
    pub(super) fingerprint: u64,
}

impl Store {
    fn own(&self) -> Utf8PathBuf {
        self.folder.join(format!("{}-{:016x}", self.project, self.fingerprint))
    }

    fn newest_first(&self) -> Vec<Utf8PathBuf> {
        let entries = self.folder.read_dir_utf8().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.into_path()).collect();
        paths.sort_by_cached_key(|it| {
            std::cmp::Reverse(it.metadata().and_then(|it| it.modified()).ok())
        });
        paths
    }

    /// The one of this very code first. One that is damaged, or is another project's, is left out.
    pub(super) fn load<T: DeserializeOwned>(&self) -> impl Iterator<Item = T> {
        let is_other = |it: &Utf8PathBuf| *it != self.own() && name(it).starts_with(&self.project);
        let others = self.newest_first().into_iter().filter(is_other).take(MOST_TRIED);
        [self.own()].into_iter().chain(others).filter_map(|path| {
            let bytes = fs::read(&path).ok()?;
            let (seal, json) = bytes.split_at_checked(blake3::OUT_LEN)?;
            serde_json::from_slice(Some(json).filter(|_| seal == sealed(&path, json))?).ok()
        })
    }

    /// A memory only saves time, so losing it is no error.
    pub(super) fn save(&self, memory: &impl Serialize) {
        let (path, json) = (self.own(), serde_json::to_vec(memory).unwrap_or_default());
        let _ =
            mutate_sandbox::write_atomically(&path, &[&sealed(&path, &json), &json[..]].concat());
        self.newest_first().iter().skip(MOST_KEPT).for_each(|old| _ = fs::remove_file(old));
    }
}

fn name(path: &Utf8Path) -> &str {
    path.file_name().unwrap_or_default()
}

fn sealed(path: &Utf8Path, json: &[u8]) -> [u8; blake3::OUT_LEN] {
    blake3::Hasher::new().update(name(path).as_bytes()).update(json).finalize().into()
}
