//! macOS: no watcher, so a copy is always compared in full.

use camino::{Utf8Path, Utf8PathBuf};

use super::Touched;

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
