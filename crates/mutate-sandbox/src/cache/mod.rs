//! The cache folder: where each checkout's part lies, and who holds it.
//!
//! ```text
//! kept/KEY/     lock, size, notes/, stores/, clocks/   nothing here is copied from the checkout
//! kept/reach/   what tests were seen to use, for any checkout
//! copies/KEY/   one folder for each copy
//! ```

mod eviction;

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;
use rustix::process::geteuid;

use crate::disk::{self, failed, named_by};

const KEY_DIGITS: usize = 12;
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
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
    /// Its worker dirs' temporary folders have paths that start with this.
    pub(crate) temporary: Utf8PathBuf,
    /// The two places where checkouts that share this cache folder may have their copies.
    shelves: [Utf8PathBuf; 2],
    /// What `kept` is for a run that may write to the user's cache folder, if this one may not.
    outside: Option<Utf8PathBuf>,
}

impl Cache {
    /// Under `MUTATE_CACHE_DIR`, or the user's cache folder. Where that cannot be written, as in a
    /// coding agent's sandbox, under the temporary folder. Takes no lock.
    pub fn of(checkout: &Utf8Path) -> Result<Self, Blocked> {
        let can_write = |top: &Utf8PathBuf| {
            disk::make_private(top).is_ok() && tempfile::tempfile_in(top).is_ok()
        };
        if let Some(top) = named_by("MUTATE_CACHE_DIR").or_else(|| usual_top().filter(can_write)) {
            return Ok(Self::under(&top, checkout));
        }
        let name = format!("mutate-cache-{}", geteuid().as_raw());
        let mut others =
            named_by("TMPDIR").into_iter().chain(["/tmp".into()]).map(|it| it.join(&name));
        let top = others.find(|top| can_write(top) && is_ours(top)).ok_or_else(|| {
            Blocked::Environment {
                problem: "neither the cache folder nor the temporary folder can be written"
                    .to_owned(),
                fix: "Set MUTATE_CACHE_DIR to a folder for sandboxes.".to_owned(),
            }
        })?;
        let outside = usual_top().map(|usual| Self::under(&usual, checkout).kept);
        Ok(Self { outside, ..Self::under(&top, checkout) })
    }

    /// As [`Cache::of`], with `top` for the cache folder.
    pub fn under(top: &Utf8Path, checkout: &Utf8Path) -> Self {
        let (top, checkout) = (disk::resolve(top), disk::resolve(checkout));
        let key = &digest(&checkout)[..KEY_DIGITS];
        let outside =
            named_by("TMPDIR").filter(|path| !path.starts_with(&checkout) && path.is_dir());
        let system = || disk::resolve("/tmp".into());
        let apart = format!("mutate-copies-{}-{}", geteuid().as_raw(), &digest(&top)[..6]);
        let shelves = [top.join("copies"), outside.clone().unwrap_or_else(system).join(apart)];
        let copies = shelves[usize::from(lies_in_a_project(&top, &checkout))].join(key);
        let kept = top.join("kept").join(key);
        // An agent's sandbox may allow no other temporary folder.
        let is_short = |path: &Utf8PathBuf| path.as_str().len() <= LONGEST_TEMPORARY;
        let short =
            outside.filter(|path| is_short(path) || tempfile::tempfile_in(system()).is_err());
        let temporary =
            short.unwrap_or_else(system).join(format!("mutate-{}-", &digest(&kept)[..8]));
        Self { kept, copies, temporary, shelves, outside: None }
    }

    /// A private folder, made on demand, for small files: hints, and the last report.
    pub fn notes(&self) -> Result<Utf8PathBuf, Blocked> {
        let notes = self.kept.join("notes");
        make_part(&self.kept)?;
        disk::make_private(&notes)?;
        Ok(notes)
    }

    /// The notes that runs outside an agent's sandbox have left, such as its hook. They can be read.
    pub fn outside_notes(&self) -> Option<Utf8PathBuf> {
        Some(self.outside.as_ref()?.join("notes"))
    }

    pub(crate) fn shared(&self) -> Utf8PathBuf {
        self.kept.with_file_name("reach")
    }

    /// Removes this checkout's sandboxes and notes, and what is remembered of any. Says how many bytes that freed.
    pub fn clean(&self, on_wait: &dyn Fn()) -> Result<u64, Blocked> {
        disk::remove(self.shared()).map_err(failed("remove", &self.shared()))?;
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
                return self.make_copies().map(|()| lock);
            }
        }
    }

    /// Whoever owns the folder around the copies could read them, or swap them for others.
    fn make_copies(&self) -> Result<(), Blocked> {
        let shelf = self.copies.parent().unwrap_or(&self.copies);
        disk::make_private(shelf)?;
        if !is_ours(shelf) {
            return Err(Blocked::Environment {
                problem: format!("{shelf} belongs to another user"),
                fix: "Remove it, or set MUTATE_CACHE_DIR to a folder of your own.".to_owned(),
            });
        }
        make_part(&self.copies)
    }

    pub(crate) fn remove_temporary(&self) {
        for entry in self.temporary.parent().into_iter().flat_map(disk::entries) {
            if entry.path().as_str().starts_with(self.temporary.as_str()) && is_ours(entry.path()) {
                let _ = disk::remove(entry.path());
            }
        }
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

fn usual_top() -> Option<Utf8PathBuf> {
    let at_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    Some(
        named_by("XDG_CACHE_HOME")
            .or_else(|| Some(named_by("HOME")?.join(at_home)))?
            .join("mutate"),
    )
}

fn digest(path: &Utf8Path) -> String {
    blake3::hash(path.as_str().as_bytes()).to_string()
}

fn is_ours(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.uid() == geteuid().as_raw())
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
    // A CI system that restores it may have changed its mode, and its owner too.
    let _ = fs::set_permissions(all, Permissions::from_mode(0o700));
    for (name, text) in [(".gitignore", "*\n"), ("CACHEDIR.TAG", CACHE_TAG)] {
        let path = all.join(name);
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            fs::write(&path, text).map_err(failed("write", &path))?;
        }
    }
    disk::make_private(part)
}
