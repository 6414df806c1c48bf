//! macOS: no watcher, so a copy is always compared in full.

use camino::{Utf8Path, Utf8PathBuf};

use super::Touched;
use crate::confinement::Confinement;

pub(crate) enum Watcher {}

impl Watcher {
    pub(crate) fn new() -> Option<Self> {
        None
    }

    pub(crate) fn watch(&mut self, _: &Utf8Path, _: Utf8PathBuf) -> Option<()> {
        match *self {}
    }

    pub(crate) fn touched(&mut self) -> Option<Touched> {
        match *self {}
    }
}

/// Nor can a refused write be seen.
pub(crate) fn watch_refusals(_: &Confinement, _: &Utf8Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
