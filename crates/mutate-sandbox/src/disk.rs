//! File operations that the standard library lacks, and the words for their failures.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Blocked;

/// Whoever is about to exit takes this for good, and so leaves no half-written file.
pub(crate) static WRITING: Mutex<()> = Mutex::new(());

/// Replaces `path` in one step, so that no reader sees half of it. A link is followed, a file
/// keeps its mode, and a device or a pipe is simply written to.
pub fn write_atomically(path: &Utf8Path, bytes: &[u8]) -> Result<(), Blocked> {
    let _writing = crate::locked(&WRITING);
    let write = || {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, bytes);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut draft = tempfile::Builder::new()
            .prefix(".mutate-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(path.parent().unwrap_or(&path))?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(failed("write", path))
}

/// Words an error as in "cannot {doing} {path}".
pub(crate) fn failed(doing: &str, path: &Utf8Path) -> impl FnOnce(io::Error) -> Blocked {
    move |error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => full(path),
        _ => Blocked::io(format_args!("{doing} {path}"), error),
    }
}

pub(crate) fn full(path: &Utf8Path) -> Blocked {
    Blocked::Environment {
        problem: format!("the disk that holds {path} is full"),
        fix: "Free some space, then run again. `mutate clean` removes this checkout's sandboxes, \
              and MUTATE_CACHE_DIR moves them."
            .to_owned(),
    }
}

/// Unknown where the file system states no size.
pub(crate) fn free_bytes(path: &Utf8Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path.as_std_path()).ok().filter(|disk| disk.f_blocks > 0)?;
    let out_of_inodes = disk.f_files > 0 && disk.f_ffree == 0;
    Some(if out_of_inodes { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
}

/// Makes a folder, and its missing ancestors, for this user alone.
pub(crate) fn make_private(path: &Utf8Path) -> Result<(), Blocked> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed("create", path))
}

/// An absolute path with no links in the part of it that exists.
pub(crate) fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    let path = camino::absolute_utf8(path).unwrap_or_else(|_| path.to_owned());
    path.canonicalize_utf8().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.clone(),
    })
}

/// The path that a variable names, resolved.
pub(crate) fn named_by(variable: &str) -> Option<Utf8PathBuf> {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty())?;
    Some(resolve(Utf8Path::new(&value)))
}

/// Removes whatever is at `path`, if anything, and follows no link.
pub(crate) fn remove(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            // Tests leave read-only folders behind.
            fs::set_permissions(path, Permissions::from_mode(0o700))?;
            fs::read_dir(path)?.try_for_each(|entry| remove(entry?.path()))?;
            fs::remove_dir(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Leaves a private folder with nothing in it, as far as it can, whatever a test did to it.
pub(crate) fn empty(folder: &Utf8Path) {
    if !fs::read_dir(folder)
        .is_ok_and(|mut all| all.all(|e| e.and_then(|e| remove(e.path())).is_ok()))
    {
        let _ = remove(folder);
        let _ = make_private(folder);
    }
}

/// The metadata of all that is below a folder, found lazily and following no link.
pub(crate) fn below(folder: &Utf8Path) -> impl Iterator<Item = fs::Metadata> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok())
}

/// The disk space that a folder's contents take. Names of one file share its size.
pub(crate) fn space_taken(folder: &Utf8Path) -> u64 {
    let names = |found: &fs::Metadata| if found.is_dir() { 1 } else { found.nlink().max(1) };
    below(folder).map(|found| found.blocks() * 512 / names(&found)).sum()
}

/// The entries of a folder that can be read and named.
pub(crate) fn entries(folder: &Utf8Path) -> impl Iterator<Item = camino::Utf8DirEntry> + use<> {
    folder.read_dir_utf8().into_iter().flatten().flatten()
}

/// Whether a command printed the system's words for a write that found no room.
pub fn tells_of_a_full_disk(output: &str) -> bool {
    ["No space left on device", "Disk quota exceeded"].iter().any(|words| output.contains(words))
}
