//! The cache folder: where each checkout's part lies, who holds it, and keeping it all in size.
//!
//! ```text
//! kept/KEY/     lock, size, notes/, stores/, clocks/   nothing here is copied from the checkout
//! copies/KEY/   one folder for each replica
//! ```

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;

use crate::disk::{self, failed, named_by};

const KEY_DIGITS: usize = 12;
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
/// How long a measured size is believed. A longer run measures again, at a cost that it hides.
const SIZE_LASTS: Duration = Duration::from_secs(600);
const SHORT_RUN: Duration = Duration::from_secs(10);
/// Longer temporary folders leave too little of the 104 bytes that a socket's path may have.
const LONGEST_TEMPORARY: usize = 24;
/// Cargo looks for these in every folder above a project, and cannot be told where to stop.
const FOUND_FROM_BELOW: &[&str] =
    &["Cargo.toml", ".cargo/config.toml", "rust-toolchain", "rust-toolchain.toml"];

/// One checkout's part of the cache folder.
#[derive(Clone)]
pub struct Cache {
    pub(crate) kept: Utf8PathBuf,
    pub(crate) copies: Utf8PathBuf,
    /// Its cells' temporary folders have paths that start with this.
    pub(crate) temporary: Utf8PathBuf,
}

impl Cache {
    /// Under `MUTATE_CACHE_DIR`, or the user's cache folder. Takes no lock.
    pub fn of(checkout: &Utf8Path) -> Result<Self, Blocked> {
        let at_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let users = || named_by("XDG_CACHE_HOME").or_else(|| Some(named_by("HOME")?.join(at_home)));
        let top = named_by("MUTATE_CACHE_DIR").or_else(|| Some(users()?.join("mutate")));
        let top = top.ok_or_else(|| Blocked::Environment {
            problem: "there is no cache folder, since HOME is not set".to_owned(),
            fix: "Set MUTATE_CACHE_DIR to a folder for sandboxes.".to_owned(),
        })?;
        Ok(Self::under(&top, checkout))
    }

    /// As [`Cache::of`], with `top` for the cache folder.
    pub fn under(top: &Utf8Path, checkout: &Utf8Path) -> Self {
        let (top, checkout) = (disk::resolve(top), disk::resolve(checkout));
        let key = &digest(&checkout)[..KEY_DIGITS];
        let outside =
            named_by("TMPDIR").filter(|path| !path.starts_with(&checkout) && path.is_dir());
        let system = || disk::resolve("/tmp".into());
        let copies = if lies_in_a_project(&top, &checkout) {
            let user = rustix::process::geteuid().as_raw();
            let name = format!("mutate-copies-{user}-{}", &digest(&top)[..6]);
            outside.clone().unwrap_or_else(system).join(name)
        } else {
            top.join("copies")
        };
        let kept = top.join("kept").join(key);
        let short = outside.filter(|path| path.as_str().len() <= LONGEST_TEMPORARY);
        let temporary =
            short.unwrap_or_else(system).join(format!("mutate-{}-", &digest(&kept)[..8]));
        Self { kept, copies: copies.join(key), temporary }
    }

    /// A private folder, made on demand, for small files: hints, and the last report.
    pub fn notes(&self) -> Result<Utf8PathBuf, Blocked> {
        let notes = self.kept.join("notes");
        make_part(&self.kept)?;
        disk::make_private(&notes)?;
        Ok(notes)
    }

    /// Removes this checkout's sandboxes and notes, and says how many bytes that freed.
    pub fn clean(&self, on_wait: &dyn Fn()) -> Result<u64, Blocked> {
        if !self.kept.exists() && !self.copies.exists() {
            return Ok(0);
        }
        let _lock = self.lock(on_wait)?;
        let freed = self.measure();
        self.remove()?;
        Ok(freed)
    }

    /// Waits until no other run, and no supervisor of one, is left. Then clears up after them.
    pub(crate) fn lock(&self, on_wait: &dyn Fn()) -> Result<File, Blocked> {
        let path = self.kept.join("lock");
        let mut on_wait = Some(on_wait);
        loop {
            make_part(&self.kept)?;
            let lock = File::create(&path).map_err(failed("create", &path))?;
            match lock.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    on_wait.take().inspect(|tell| tell());
                    lock.lock().map_err(failed("lock", &path))?;
                }
                Err(TryLockError::Error(error)) => return Err(failed("lock", &path)(error)),
            }
            // Its last holder may have removed it.
            if lock.metadata().map_err(failed("lock", &path))?.nlink() > 0 {
                let _ = lock.set_modified(SystemTime::now());
                self.remove_temporary();
                return make_part(&self.copies).map(|()| lock);
            }
        }
    }

    pub(crate) fn remove_temporary(&self) {
        for entry in self.temporary.parent().into_iter().flat_map(disk::entries) {
            if entry.path().as_str().starts_with(self.temporary.as_str()) && is_ours(entry.path()) {
                let _ = disk::remove(entry.path());
            }
        }
    }

    /// Removes the parts of checkouts that no run holds, the least recently used first, until the
    /// cache is within `limit`. The last to go is this one, which keeps its notes. Needs the lock.
    pub(crate) fn trim(&self, limit: u64, run_time: Duration) {
        let age = self.kept.join("size").metadata().and_then(|size| size.modified());
        let is_recent = age.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < SIZE_LASTS));
        let own = if is_recent && run_time < SHORT_RUN { self.size() } else { self.measure() };

        let mut others: Vec<_> = self.others().map(|other| (other.size(), other)).collect();
        let mut total = own + others.iter().map(|(size, _)| size).sum::<u64>();
        others.sort_by_cached_key(|(_, other)| other.last_used());
        for (size, other) in others {
            if total > limit && other.evict() {
                total -= size;
            }
        }
        if own > limit {
            for part in [&self.copies, &self.kept.join("stores"), &self.kept.join("size")] {
                let _ = disk::remove(part);
            }
        }
    }

    fn others(&self) -> impl Iterator<Item = Self> {
        let is_key = |name: &str| {
            name.len() == KEY_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let parts = self.kept.parent().into_iter().flat_map(disk::entries);
        parts.filter(move |part| is_key(part.file_name()) && part.path() != self.kept).map(|part| {
            let copies = self.copies.with_file_name(part.file_name());
            Self { kept: part.into_path(), copies, temporary: self.temporary.clone() }
        })
    }

    fn last_used(&self) -> Option<SystemTime> {
        self.kept.join("lock").metadata().and_then(|lock| lock.modified()).ok()
    }

    fn size(&self) -> u64 {
        let known = fs::read_to_string(self.kept.join("size")).ok();
        known.and_then(|size| size.parse().ok()).unwrap_or_else(|| self.measure())
    }

    fn measure(&self) -> u64 {
        let size = disk::space_taken(&self.kept) + disk::space_taken(&self.copies);
        let _ = fs::write(self.kept.join("size"), size.to_string());
        size
    }

    fn evict(&self) -> bool {
        let lock = File::create(self.kept.join("lock"));
        lock.is_ok_and(|lock| lock.try_lock().is_ok() && self.remove().is_ok())
    }

    /// The lock goes last, so that no run starts among what is half removed.
    fn remove(&self) -> Result<(), Blocked> {
        let lock = self.kept.join("lock");
        let mut parts: Vec<_> = disk::entries(&self.kept).map(|entry| entry.into_path()).collect();
        parts.push(self.copies.clone());
        parts.sort_by_key(|part| *part == lock);
        parts.iter().try_for_each(|part| disk::remove(part).map_err(failed("remove", part)))?;
        // This fails if the next run has already moved in.
        let _ = fs::remove_dir(&self.kept);
        Ok(())
    }
}

fn digest(path: &Utf8Path) -> String {
    blake3::hash(path.as_str().as_bytes()).to_string()
}

fn is_ours(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.uid() == rustix::process::geteuid().as_raw())
}

/// Whether tools in a copy under `top` would find settings above it that they do not find from
/// the checkout, or would find the checkout's own twice.
fn lies_in_a_project(top: &Utf8Path, checkout: &Utf8Path) -> bool {
    let home = named_by("HOME");
    let is_foreign =
        |folder: &&Utf8Path| !checkout.starts_with(folder) && Some(*folder) != home.as_deref();
    let has_settings = |folder: &Utf8Path| FOUND_FROM_BELOW.iter().any(|n| folder.join(n).exists());
    top.starts_with(checkout) || top.ancestors().filter(is_foreign).any(has_settings)
}

/// Makes a checkout's part, in a folder that git and backup tools pass over.
fn make_part(part: &Utf8Path) -> Result<(), Blocked> {
    let all = part.parent().unwrap_or(part);
    disk::make_private(all)?;
    // A CI system that restores it may have changed its mode. Only its owner can change it back.
    fs::set_permissions(all, Permissions::from_mode(0o700)).map_err(failed("take over", all))?;
    for (name, text) in [(".gitignore", "*\n"), ("CACHEDIR.TAG", CACHE_TAG)] {
        let path = all.join(name);
        if !path.exists() {
            fs::write(&path, text).map_err(failed("write", &path))?;
        }
    }
    disk::make_private(part)
}
