//! The files through which a harness is told what to do.

use std::fs;

use camino::Utf8Path;
use mutate_core::Blocked;

/// Makes the file's folder too.
pub fn write(path: &Utf8Path, bytes: impl AsRef<[u8]>) -> Result<(), Blocked> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all);
    written
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| Blocked::io(format!("write {path}"), error))
}

pub fn remove(folder: &Utf8Path) -> Result<(), Blocked> {
    if !folder.is_dir() {
        return Ok(());
    }
    fs::remove_dir_all(folder).map_err(|error| Blocked::io(format!("remove {folder}"), error))
}
