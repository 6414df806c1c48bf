//! Modification times for caches that count whole seconds, as Bootsnap and Python do.

use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use camino::Utf8Path;

/// A time in a second that no file of the copy has had, from us or from a test. It is on disk
/// before it is used, so that this holds after a crash too.
pub(super) fn next_second(clock: &Utf8Path) -> io::Result<SystemTime> {
    let now = SystemTime::now();
    let second = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let last = fs::read_to_string(clock).ok().and_then(|text| text.parse::<u64>().ok());
    let next = last.map_or(second, |last| last.max(second) + 1);
    let draft = clock.with_file_name(format!(".{}", clock.file_name().unwrap_or_default()));
    fs::write(&draft, next.to_string())?;
    fs::rename(draft, clock)?;
    Ok(now.max(UNIX_EPOCH + Duration::from_secs(next)))
}
