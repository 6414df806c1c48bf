//! Which parser reads a file, and which runner tests it.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Mutator, Role, Tree};

use crate::config::{Config, Pattern};

pub(crate) struct Language {
    pub(crate) name: String,
    pub(crate) mutator: Box<dyn Mutator>,
    /// The command of an adapter in `mutate.toml`.
    pub(crate) adapter: Option<Vec<String>>,
    pub(crate) tester: Tester,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tester {
    Cargo,
    Ruby,
    Command { name: String, argv: Vec<String> },
}

pub(crate) struct Languages {
    /// Where the adapters' patterns start.
    folder: Utf8PathBuf,
    adapters: Vec<(Vec<Pattern>, Language)>,
    rust: Language,
    ruby: Language,
}

/// This binary, to start again.
pub(crate) fn own_path() -> Result<String, Blocked> {
    let path = std::env::current_exe().map_err(|error| Blocked::io("find mutate itself", error))?;
    Ok(path.to_string_lossy().into_owned())
}

impl Languages {
    pub(crate) fn new(config: &Config, root: &Utf8Path) -> Result<Self, Blocked> {
        let language = |name: &str, mutator, adapter, tester| Language {
            name: name.to_owned(),
            mutator,
            adapter,
            tester,
        };
        let dir = root.join(config.folder());
        let adapters = config.adapters.iter().map(|(name, adapter)| {
            let command = |argv| Tester::Command { name: name.clone(), argv };
            let tester = adapter.test_command.clone().map_or(Tester::Ruby, command);
            let mutator = mutate_external::adapter(name, adapter.command.clone(), &dir);
            (adapter.files.clone(), language(name, mutator, Some(adapter.command.clone()), tester))
        });
        let ruby_adapter = vec![own_path()?, "adapter".to_owned(), "ruby".to_owned()];
        Ok(Self {
            folder: config.folder().to_owned(),
            adapters: adapters.collect(),
            rust: language("rust", mutate_rust::mutator(), None, Tester::Cargo),
            ruby: language("ruby", mutate_ruby::mutator(ruby_adapter, root), None, Tester::Ruby),
        })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Language> {
        self.adapters.iter().map(|(_, language)| language).chain([&self.rust, &self.ruby])
    }

    /// The file's language and what it is there, unless it is foreign to all.
    pub(crate) fn claim(&self, tree: &dyn Tree, path: &Utf8Path) -> Option<(&Language, Role)> {
        let role_in = |language: &Language| {
            Some(language.mutator.role(tree, path)).filter(|role| *role != Role::Foreign)
        };
        let adapter = self.adapters.iter().find(|(patterns, _)| {
            patterns.iter().any(|pattern| pattern.matches(&self.folder, path))
        });
        match adapter {
            // Another parser for Ruby keeps Ruby's idea of what is a test or a migration.
            Some((_, language)) => {
                let role = role_in(&self.ruby).or_else(|| role_in(language));
                Some((language, role.unwrap_or(Role::Source)))
            }
            None => [&self.rust, &self.ruby].into_iter().find_map(|l| Some((l, role_in(l)?))),
        }
    }
}
