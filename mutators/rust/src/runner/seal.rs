//! Notices when what a build dir has built was damaged between two runs. Cargo trusts its files by
//! their times, and would go on with one that is cut short.

use std::fs;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

/// In the build dir's tools, while no run has the build dir.
const SEAL: &str = "seal";

/// The compiler checks its own cache, which is also most of the files.
const UNSEALED: &str = "incremental";

/// Notes what `folders` hold now. If that fails there is no seal, as after a run that was killed.
pub(super) fn close(tools: &Utf8Path, folders: &[Utf8PathBuf]) {
    fs::write(tools.join(SEAL), digest(folders)).ok();
}

/// Takes the seal off, and says whether `folders` differ from what it noted.
pub(super) fn is_broken(tools: &Utf8Path, folders: &[Utf8PathBuf]) -> bool {
    let Ok(noted) = fs::read(tools.join(SEAL)) else { return false };
    fs::remove_file(tools.join(SEAL)).is_err() || noted != digest(folders).as_bytes()
}

/// Of each file's path, size and time, in any order.
fn digest(folders: &[Utf8PathBuf]) -> String {
    let mut next = folders.to_vec();
    let mut sum = 0_u64;
    while let Some(folder) = next.pop() {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name() != UNSEALED) {
            match entry.metadata() {
                Ok(found) if found.is_dir() => next.push(entry.into_path()),
                Ok(found) => {
                    let numbers = [found.size() as i64, found.mtime(), found.mtime_nsec()];
                    let numbers = numbers.map(i64::to_le_bytes).concat();
                    let parts = [entry.path().as_str().as_bytes(), &numbers];
                    sum = sum.wrapping_add(mutate_core::fingerprint(&parts));
                }
                Err(_) => {}
            }
        }
    }
    format!("{sum:016x}")
}
