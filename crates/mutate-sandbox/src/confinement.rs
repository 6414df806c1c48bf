//! Which folders a worker dir's commands may write to, and what keeps their signals inside the run.
//! Each platform enforces it in its own way.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::disk::{make_private, named_by, resolve};

const SYSTEM: &[&str] = &["/dev", "/proc", "/tmp", "/var/tmp"];
const CACHES_AT_HOME: &[&str] = &[
    ".bundle/cache",
    ".cache",
    ".cargo",
    ".ccache",
    ".gradle",
    ".m2/repository",
    ".npm",
    ".rustup",
    "Library/Caches",
    "go/pkg",
];
const CACHE_VARIABLES: &[&str] = &[
    "CARGO_HOME",
    "CCACHE_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "RUSTUP_HOME",
    "SCCACHE_DIR",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
];

/// What keeps commands from signalling a process outside the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SignalGuard {
    Landlock,
    Seccomp,
    /// Each worker dir has a sandbox of its own, from which no rule can reach the daemons of `setup`.
    SandboxExec,
}

/// Of the folders here that hold a path, the innermost decides. Any other path is read-only.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub(crate) open: Vec<Utf8PathBuf>,
    pub(crate) guarded: Vec<Utf8PathBuf>,
}

impl Confinement {
    /// `repository` is the checkout and its git folders, and `ours` the sandbox's own folders.
    pub(crate) fn new(
        repository: Vec<Utf8PathBuf>,
        ours: Vec<Utf8PathBuf>,
        writable: &[Utf8PathBuf],
    ) -> Self {
        let home = named_by("HOME");
        let at_home =
            home.iter().flat_map(|home| CACHES_AT_HOME.iter().map(|name| home.join(name)));
        let shared = SYSTEM.iter().map(Utf8PathBuf::from).chain(named_by("TMPDIR")).chain(at_home);
        let outside = |path: &Utf8PathBuf| !repository.iter().any(|part| path.starts_with(part));
        let mut open: Vec<_> =
            shared.chain(writable.iter().cloned()).map(|p| resolve(&p)).filter(outside).collect();
        // CI systems that cache only what is in the checkout make people put Cargo's home there.
        open.extend(CACHE_VARIABLES.iter().filter_map(|name| named_by(name)).chain(ours));
        open.retain(|path| !repository.contains(path));
        open.sort();
        open.dedup();

        let home = home.filter(|home| !open.contains(home));
        Self { open, guarded: repository.into_iter().chain(home).collect() }
    }

    /// Whether some guarded folder lies inside `folder`.
    #[cfg(target_os = "linux")]
    pub(crate) fn guards_part_of(&self, folder: &Utf8Path) -> bool {
        self.guarded.iter().any(|guarded| guarded.starts_with(folder))
    }
}

/// Makes the folders that the user has named and that do not exist yet: a rule needs a folder.
pub(crate) fn make_missing(writable: &[Utf8PathBuf], checkout: &Utf8Path) {
    let caches = CACHE_VARIABLES.iter().filter_map(|name| named_by(name));
    let named = writable.iter().map(|path| resolve(path)).chain(caches);
    for path in named.filter(|path| !path.starts_with(checkout)) {
        // One that cannot be made could not have been made by a test either.
        let _ = make_private(&path);
    }
}
