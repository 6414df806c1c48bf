//! What is known of the files in a copy, so that one `stat` can tell that a file is right.
//!
//! A record says: a file with this stamp has that content. Any write changes a file's stamp, so a
//! record never becomes false. A manifest that a killed run left out of date, or none at all,
//! costs only a comparison of bytes.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

/// The coarsest step in which a file system counts time.
const TICK: Duration = Duration::from_secs(2);

pub(super) type Digest = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Record {
    Present {
        content: Digest,
        stamp: Digest,
    },
    /// Removed for privacy. The same content gets this time back, so that nothing is rebuilt.
    Withdrawn {
        content: Digest,
        modified: SystemTime,
    },
}

/// Keyed by path.
pub(super) type Manifest = HashMap<String, Record>;

pub(super) fn load(path: &Utf8Path) -> Manifest {
    fs::read(path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

pub(super) fn save(path: &Utf8Path, manifest: &Manifest) {
    if let Ok(json) = serde_json::to_vec(manifest) {
        let _ = crate::write_atomically(path, &json);
    }
}

pub(super) fn stamp(file: &Metadata) -> Digest {
    let times = (file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec());
    digest((file.ino(), file.len(), file.mode(), times))
}

/// A file that changed within the last tick could change again and keep its stamp, so it gets a
/// digest that no later run will give it.
pub(super) fn digest_of_source(file: &Metadata) -> Digest {
    let changed = UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
    let now = SystemTime::now();
    digest((stamp(file), (changed + TICK > now).then_some(now)))
}

pub(super) fn digest_of_bytes(bytes: &[u8], mode: u32) -> Digest {
    digest((blake3::hash(bytes), mode))
}

fn digest(value: impl Hash) -> Digest {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
