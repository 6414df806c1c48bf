//! Make's protocol for sharing processors, which Cargo speaks too: a pipe with a byte for each.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Write};

use camino::Utf8PathBuf;

use crate::{Command, disk};

pub(crate) struct Jobserver {
    path: Utf8PathBuf,
    /// The bytes last while it is open.
    _pipe: File,
}

impl Jobserver {
    /// Each tool has one processor without asking.
    pub(crate) fn new(path: Utf8PathBuf, processors: usize) -> io::Result<Self> {
        disk::remove(&path)?;
        let name = CString::new(path.as_str())?;
        // SAFETY: the name ends in a zero, and outlives the call.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        let mut pipe = File::options().read(true).write(true).open(&path)?;
        pipe.write_all(&vec![b'+'; processors.saturating_sub(1).min(4096)])?;
        Ok(Self { path, _pipe: pipe })
    }

    /// The pipe goes by its descriptors, since Make before 4.4 refuses one that goes by name.
    pub(crate) fn serve(&self, mut command: Command) -> Command {
        let opener = ["/bin/sh", "-c", r#"exec "$@" 8<>"$0" 9>&8"#, self.path.as_str()];
        command.argv.splice(0..0, opener.map(String::from));
        command.env("CARGO_MAKEFLAGS", "-j --jobserver-fds=8,9 --jobserver-auth=8,9")
    }
}

impl Drop for Jobserver {
    /// Tools that archive the cache stumble over a pipe.
    fn drop(&mut self) {
        let _ = disk::remove(&self.path);
    }
}
