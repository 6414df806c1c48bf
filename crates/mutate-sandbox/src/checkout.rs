//! The files being judged, which are not always those on disk.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Tree;

/// What a copy is a copy of.
pub struct Checkout {
    pub root: Utf8PathBuf,
    /// The files that git tracks or would track. Whatever else is under `root` is ignored by git.
    pub files: Vec<Utf8PathBuf>,
    /// Contents that take the place of what is on disk.
    pub overlay: BTreeMap<Utf8PathBuf, Vec<u8>>,
    /// Files on disk to leave out.
    pub hidden: Vec<Utf8PathBuf>,
    pub original: Original,
}

/// Gives what a file held at the start of the run, if it has been rewritten or removed since.
pub type Original = Arc<dyn Fn(&Utf8Path) -> Option<Vec<u8>> + Send + Sync>;

impl Checkout {
    /// These files, as they are on disk at any time.
    pub fn on_disk(root: Utf8PathBuf, files: Vec<Utf8PathBuf>) -> Self {
        let (overlay, hidden) = Default::default();
        Self { root, files, overlay, hidden, original: Arc::new(|_| None) }
    }

    /// Whether a copy has this file, tracked or not.
    pub fn has(&self, path: &Utf8Path) -> bool {
        self.overlay.contains_key(path)
            || (self.root.join(path).is_file() || (self.original)(path).is_some())
                && !self.hidden.iter().any(|file| file == path)
    }

    /// By the time of each file's last change of status, which no program can set back.
    pub(crate) fn is_edited_since(&self, start: SystemTime) -> bool {
        let mut on_disk = self.files.iter().filter(|path| !self.overlay.contains_key(*path));
        on_disk.any(|path| {
            self.root.join(path).symlink_metadata().map_or(true, |it| {
                UNIX_EPOCH + Duration::new(it.ctime() as u64, it.ctime_nsec() as u32) >= start
            })
        })
    }

    /// A file's text, to look for words in. One that cannot be read has none.
    pub fn text(&self, path: &Utf8Path) -> String {
        String::from_utf8_lossy(&self.read(path).unwrap_or_default()).into()
    }
}

impl Tree for Checkout {
    fn files(&self) -> &[Utf8PathBuf] {
        &self.files
    }

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.overlay.get(path).cloned().or_else(|| {
            let on_disk = std::fs::read(self.root.join(path)).ok();
            (self.original)(path).or(on_disk)
        })
    }
}
