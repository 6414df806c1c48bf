//! A tree in memory.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Tree;

#[derive(Default)]
pub struct Files {
    paths: Vec<Utf8PathBuf>,
    texts: BTreeMap<Utf8PathBuf, String>,
}

impl Files {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let texts =
            BTreeMap::from_iter(files.iter().map(|&(path, text)| (path.into(), text.into())));
        Self { paths: texts.keys().cloned().collect(), texts }
    }
}

impl Tree for Files {
    fn files(&self) -> &[Utf8PathBuf] {
        &self.paths
    }

    fn read(&self, path: &Utf8Path) -> Option<Vec<u8>> {
        self.texts.get(path).map(|text| text.clone().into_bytes())
    }
}
