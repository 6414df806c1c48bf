//! What processes wrote in a copy, kept as a plan to go back to.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;

use super::plan::{Entry, Plan};
use super::survey::is_large;
use super::sync::place;
use crate::disk::{self, failed};

pub(super) struct Snapshot {
    pub(super) plan: Plan,
    /// Holds the files as they were, by number.
    folder: Utf8PathBuf,
    count: usize,
}

impl Snapshot {
    pub(super) fn new(folder: Utf8PathBuf) -> Self {
        Self { plan: Plan::default(), folder, count: 0 }
    }

    pub(super) fn clear(&mut self) -> Result<(), Blocked> {
        self.plan = Plan::default();
        disk::remove(&self.folder).map_err(failed("remove", &self.folder))
    }

    /// Plans for `paths` to be as they are now in `tree`.
    pub(super) fn add(&mut self, tree: &Utf8Path, paths: &[Utf8PathBuf]) -> Result<(), Blocked> {
        disk::make_private(&self.folder)?;
        for path in paths {
            self.keep(tree, path).map_err(failed("keep a copy of", &place(tree, path)))?;
        }
        Ok(())
    }

    fn keep(&mut self, tree: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
        let copy = place(tree, path);
        let want = match copy.symlink_metadata() {
            Err(_) => Entry::Nothing,
            Ok(found) if found.is_symlink() => Entry::Link(copy.read_link_utf8()?),
            Ok(found) if found.is_file() => {
                self.count += 1;
                let kept = self.folder.join(self.count.to_string());
                fs::copy(&copy, &kept)?;
                Entry::copy(Some(kept), &found, true)
            }
            Ok(found) if found.is_dir() && !is_large(&copy) => {
                disk::entries(&copy)
                    .try_for_each(|e| self.keep(tree, &path.join(e.file_name())))?;
                Entry::Folder
            }
            Ok(_) => Entry::Anything,
        };
        self.plan.put(path, want);
        Ok(())
    }
}
