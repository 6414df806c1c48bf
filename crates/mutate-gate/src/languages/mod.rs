//! The list of languages, and which of them a file belongs to.

mod adapter;
mod language;
mod ruby;
mod rust;

use std::sync::LazyLock;

use camino::Utf8Path;
use mutate_core::{Blocked, Role, Source, Tree};

use self::adapter::Adapter;
pub(crate) use self::language::{Files, Language, Tester};
use self::ruby::Ruby;
use self::rust::Rust;
use crate::config::Config;

fn built_in(own_path: &str, root: &Utf8Path) -> Vec<Box<dyn Language>> {
    vec![Box::new(Rust::new()), Box::new(Ruby::new(own_path, root))]
}

/// Whether a built-in language reads the file, to judge by its name.
pub(crate) fn is_built_in(path: &Utf8Path) -> bool {
    static READERS: LazyLock<Vec<Box<dyn Language>>> = LazyLock::new(|| built_in("", "".into()));
    READERS.iter().any(|it| it.mutator().reads(&Source::new(path, "")))
}

/// This binary, to start again.
pub fn own_path() -> Result<String, Blocked> {
    let path = std::env::current_exe().map_err(|error| Blocked::io("find mutate itself", error))?;
    Ok(path.to_string_lossy().into_owned())
}

/// In the order in which they take files. A value serves one tree, since mutators remember what they have read.
pub(crate) struct Languages(Vec<Box<dyn Language>>);

impl Languages {
    /// `base` is given if the change may not loosen its gate. A file that the base has a parser for
    /// then keeps that parser, and the change's adapters take what is left.
    pub(crate) fn new(
        head: &Config,
        base: Option<&Config>,
        root: &Utf8Path,
    ) -> Result<Self, Blocked> {
        let own_path = own_path()?;
        let adapters = |config: &Config| {
            let host = || Box::new(Ruby::new(&own_path, root));
            let adapter = |name: &String| -> Box<dyn Language> {
                Box::new(Adapter::new(config, name, root, host()))
            };
            Vec::from_iter(config.adapters.keys().map(adapter))
        };
        let newcomers = base.map(|_| adapters(head)).unwrap_or_default();
        Ok(Self(
            [adapters(base.unwrap_or(head)), built_in(&own_path, root), newcomers]
                .into_iter()
                .flatten()
                .collect(),
        ))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &dyn Language> {
        self.0.iter().map(|it| &**it as &dyn Language)
    }

    pub(crate) fn built_in(&self) -> impl Iterator<Item = &dyn Language> {
        self.all().filter(|it| !it.is_an_adapter())
    }

    /// The file's language and what it is there, unless it is foreign to all.
    pub(crate) fn claim(&self, tree: &dyn Tree, path: &Utf8Path) -> Option<(&dyn Language, Role)> {
        self.all().map(|it| (it, it.role(tree, path))).find(|(_, role)| *role != Role::Foreign)
    }
}
