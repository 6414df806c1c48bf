//! Keeps the cache folder within its size, from sizes that each run writes down for its own part.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use super::{Cache, KEY_DIGITS, is_ours};
use crate::disk;

/// How long a measured size is believed.
const SIZE_LASTS: Duration = Duration::from_secs(600);
/// A longer run may have built much, and hides the cost of measuring again.
const SHORT_RUN: Duration = Duration::from_secs(10);

impl Cache {
    /// Removes the parts of checkouts that no run holds, the least recently used first, until the
    /// cache is within `limit`. A part that is too large by itself keeps only its notes.
    /// Needs the lock.
    pub(crate) fn trim(&self, limit: u64, run_time: Duration) {
        let measured = self.kept.join("size").metadata().and_then(|size| size.modified());
        let is_recent = measured.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < SIZE_LASTS));
        let mut total =
            if is_recent && run_time < SHORT_RUN { self.size() } else { self.measure() };
        if total > limit {
            for part in [&self.copies, &self.kept.join("stores"), &self.kept.join("size")] {
                let _ = disk::remove(part);
            }
            total = disk::space_taken(&self.kept);
        }

        let mut others: Vec<_> = self.others().map(|other| (other.size(), other)).collect();
        total += others.iter().map(|(size, _)| size).sum::<u64>();
        others.sort_by_cached_key(|(_, other)| other.last_used());
        for (size, other) in others {
            if total > limit && other.evict() {
                total -= size;
            }
        }
    }

    pub(super) fn measure(&self) -> u64 {
        let size = disk::space_taken(&self.kept) + disk::space_taken(&self.copies);
        let _ = fs::write(self.kept.join("size"), size.to_string());
        size
    }

    fn size(&self) -> u64 {
        let known = fs::read_to_string(self.kept.join("size")).ok();
        known.and_then(|size| size.parse().ok()).unwrap_or_else(|| self.measure())
    }

    fn others(&self) -> impl Iterator<Item = Self> {
        let shelves = || self.shelves.iter().filter(|shelf| is_ours(shelf));
        let folders = shelves().map(AsRef::as_ref).chain(self.kept.parent());
        let names = folders.flat_map(disk::entries).map(|part| part.file_name().to_owned());
        let is_key = |name: &String| {
            name.len() == KEY_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let keys: BTreeSet<_> = names.filter(is_key).collect();
        keys.into_iter().filter(|key| !self.kept.ends_with(key)).map(move |key| {
            let copies = shelves().map(|shelf| shelf.join(&key)).find(|copies| copies.exists());
            let copies = copies.unwrap_or_else(|| self.copies.with_file_name(&key));
            Self { kept: self.kept.with_file_name(key), copies, ..self.clone() }
        })
    }

    fn last_used(&self) -> Option<SystemTime> {
        self.kept.join("lock").metadata().and_then(|lock| lock.modified()).ok()
    }

    fn evict(&self) -> bool {
        let _ = disk::make_private(&self.kept);
        let Ok(lock) = File::create(self.kept.join("lock")) else { return false };
        lock.try_lock().is_ok()
            && lock.metadata().is_ok_and(|lock| lock.nlink() > 0)
            && self.remove().is_ok()
    }
}
