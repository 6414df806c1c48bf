//! Which parser reads a file, and which runner tests it.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Mutator, Role, Tree};

use crate::config::{Config, Pattern};

pub(crate) struct Language {
    pub(crate) name: String,
    pub(crate) mutator: Box<dyn Mutator>,
    pub(crate) adapter: Option<Adapter>,
    /// Unless a config says otherwise: see [`Language::tester`].
    tester: Tester,
}

/// An adapter in `mutate.toml`.
pub(crate) struct Adapter {
    pub(crate) command: Vec<String>,
    /// Where its command and its patterns start.
    pub(crate) folder: Utf8PathBuf,
    files: Vec<Pattern>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tester {
    Cargo,
    Ruby(mutate_ruby::Settings),
    Command { name: String, argv: Vec<String>, folder: Utf8PathBuf },
}

impl Tester {
    /// The file at the top of one of its projects.
    pub(crate) fn manifest(&self) -> Option<&'static str> {
        match self {
            Self::Cargo => Some(mutate_rust::MANIFEST),
            Self::Ruby(_) => Some(mutate_ruby::MANIFEST),
            Self::Command { .. } => None,
        }
    }

    /// The command that tells one toolchain from another.
    pub(crate) fn version_command(&self) -> Option<[&'static str; 2]> {
        match self {
            Self::Cargo => Some(mutate_rust::VERSION_COMMAND),
            Self::Ruby(_) => Some(mutate_ruby::VERSION_COMMAND),
            Self::Command { .. } => None,
        }
    }
}

impl Language {
    pub(crate) fn is_an_adapter(&self) -> bool {
        self.adapter.is_some()
    }

    /// How `config` would have its files tested.
    pub(crate) fn tester(&self, config: &Config) -> Tester {
        let configured = self.adapter.as_ref().and(config.adapters.get(&self.name));
        match (configured.map(|adapter| adapter.test_command.clone()), &self.tester) {
            (Some(Some(argv)), _) => Tester::Command {
                name: self.name.clone(),
                argv,
                folder: config.folder().to_owned(),
            },
            (Some(None), _) | (None, Tester::Ruby(_)) => Tester::Ruby(config.ruby.clone()),
            (None, tester) => tester.clone(),
        }
    }
}

/// A value serves one tree, since mutators remember what they have read.
pub(crate) struct Languages {
    /// These take their files before the built-in languages do.
    adapters: Vec<Language>,
    rust: Language,
    ruby: Language,
    /// The adapters of a change that may not loosen its gate. They take what is left.
    newcomers: Vec<Language>,
}

/// Whether a built-in language reads the file, to judge by its name.
pub(crate) fn is_built_in(path: &Utf8Path) -> bool {
    let mutators = [mutate_rust::mutator(), mutate_ruby::mutator(Vec::new(), "".into())];
    mutators.iter().any(|it| it.reads(&mutate_core::Source::new(path, "")))
}

/// This binary, to start again.
pub fn own_path() -> Result<String, Blocked> {
    let path = std::env::current_exe().map_err(|error| Blocked::io("find mutate itself", error))?;
    Ok(path.to_string_lossy().into_owned())
}

impl Languages {
    /// A file that `base` has a parser for keeps that parser.
    pub(crate) fn new(
        head: &Config,
        base: Option<&Config>,
        root: &Utf8Path,
    ) -> Result<Self, Blocked> {
        let built_in = |name: &str, mutator, tester| Language {
            name: name.to_owned(),
            mutator,
            adapter: None,
            tester,
        };
        let ruby_adapter = vec![own_path()?, "adapter".to_owned(), "ruby".to_owned()];
        Ok(Self {
            adapters: adapters(base.unwrap_or(head), root),
            rust: built_in("rust", mutate_rust::mutator(), Tester::Cargo),
            ruby: built_in(
                "ruby",
                mutate_ruby::mutator(ruby_adapter, root),
                Tester::Ruby(head.ruby.clone()),
            ),
            newcomers: base.map(|_| adapters(head, root)).unwrap_or_default(),
        })
    }

    pub(crate) fn built_in(&self) -> [&Language; 2] {
        [&self.rust, &self.ruby]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Language> {
        self.adapters.iter().chain([&self.rust, &self.ruby]).chain(&self.newcomers)
    }

    /// The file's language and what it is there, unless it is foreign to all.
    pub(crate) fn claim(&self, tree: &dyn Tree, path: &Utf8Path) -> Option<(&Language, Role)> {
        let role_in = |language: &Language| {
            Some(language.mutator.role(tree, path)).filter(|role| *role != Role::Foreign)
        };
        self.all().find_map(|language| {
            let role = match &language.adapter {
                None => role_in(language)?,
                // Another parser for Ruby keeps Ruby's idea of what is a test or a migration.
                Some(it) if it.files.iter().any(|pattern| pattern.matches(&it.folder, path)) => {
                    role_in(&self.ruby).or_else(|| role_in(language))?
                }
                Some(_) => return None,
            };
            Some((language, role))
        })
    }
}

fn adapters(config: &Config, root: &Utf8Path) -> Vec<Language> {
    let folder = config.folder();
    let languages = config.adapters.iter().map(|(name, adapter)| {
        let (command, files) = (adapter.command.clone(), adapter.files.clone());
        let language = Language {
            name: name.clone(),
            mutator: Box::new(mutate_external::Adapter::new(
                name,
                command.clone(),
                &root.join(folder),
            )),
            adapter: Some(Adapter { command, folder: folder.to_owned(), files }),
            tester: Tester::Cargo,
        };
        Language { tester: language.tester(config), ..language }
    });
    languages.collect()
}
