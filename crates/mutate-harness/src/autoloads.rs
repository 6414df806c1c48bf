//! The names that runs have had to load, for a link to load once.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub(crate) struct Autoloads {
    seen: BTreeSet<String>,
    unloaded: Vec<String>,
}

impl Autoloads {
    pub(crate) fn note(&mut self, names: &[String]) {
        let new = names.iter().filter(|name| self.seen.insert((*name).clone()));
        self.unloaded.extend(new.cloned());
    }

    /// Those that are new since the last call, in the order seen.
    pub(crate) fn take_new(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unloaded)
    }
}
