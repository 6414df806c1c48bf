//! What `Cargo.lock` says about the packages that come from a registry or from git.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde::Deserialize;

#[derive(Default, Deserialize)]
pub(super) struct LockFile {
    package: Vec<Package>,
    #[serde(skip)]
    pub(super) digest: String,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    source: Option<String>,
    /// Each starts with a name.
    #[serde(default)]
    dependencies: Vec<String>,
}

pub(super) fn digest(path: &Utf8Path) -> String {
    blake3::hash(&std::fs::read(path).unwrap_or_default()).to_string()
}

impl LockFile {
    /// A missing or broken one names no package.
    pub(super) fn read(path: &Utf8Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        Self { digest: digest(path), ..toml::from_str(&text).unwrap_or_default() }
    }

    /// The names of the packages from a registry or from git.
    pub(super) fn foreign(&self) -> BTreeSet<String> {
        let foreign = self.package.iter().filter(|package| package.source.is_some());
        foreign.map(|package| package.name.clone()).collect()
    }

    /// The foreign packages that none of `members` depends on.
    pub(super) fn unneeded<'a>(&'a self, mut members: Vec<&'a str>) -> BTreeSet<String> {
        let mut needed = BTreeSet::new();
        while let Some(name) = members.pop() {
            if needed.insert(name) {
                let versions = self.package.iter().filter(|package| package.name == name);
                let dependencies = versions.flat_map(|package| &package.dependencies);
                members.extend(dependencies.filter_map(|text| text.split(' ').next()));
            }
        }
        self.foreign().into_iter().filter(|name| !needed.contains(name.as_str())).collect()
    }
}
