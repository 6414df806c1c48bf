//! All that the gate knows of a language.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Judge, Mutator, Project, Role, Screen, Subject, Tree};
use mutate_sandbox::Sandbox;

use crate::config::Config;

pub(crate) trait Language: Send + Sync {
    fn name(&self) -> &str;

    fn mutator(&self) -> &dyn Mutator;

    /// What a file is to this language.
    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        self.mutator().role(tree, path)
    }

    /// How `config` would have its files tested.
    fn tester(&self, config: &Config) -> Tester;

    /// The projects that hold these files, where they are known before any verdict is.
    fn projects<'a>(&self, _files: &Files<'a, '_>) -> Result<Vec<Project<'a>>, Blocked> {
        Ok(Vec::new())
    }

    /// Has the files judged, where the next projects depend on the verdicts so far.
    fn judge_in_rounds(
        &self,
        _files: &Files<'_, '_>,
        _judge: &mut dyn Judge,
    ) -> Result<(), Blocked> {
        Ok(())
    }

    /// Refuses an edit of this file that does not parse, if the tests cannot tell that from a failure.
    fn screen(&self, _path: &Utf8Path) -> Option<Screen<'static>> {
        None
    }

    /// Its part of the file that `mutate init` writes.
    fn first_settings(&self) -> &'static str {
        ""
    }

    /// The paths that an adapter's command may name. A built-in language has none.
    fn scripts(&self) -> Option<Vec<Utf8PathBuf>> {
        None
    }

    fn is_an_adapter(&self) -> bool {
        self.scripts().is_some()
    }
}

/// One way to run tests. Files whose languages have the same are tested together.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tester {
    /// Tells it from others.
    pub(crate) key: String,
    /// The file at the top of one of its projects.
    pub(crate) manifest: Option<&'static str>,
    /// The command that tells one toolchain from another.
    pub(crate) version_command: Option<[&'static str; 2]>,
    /// The program that must be installed. A test command shows whether it works when it is run.
    pub(crate) tool: Option<&'static str>,
    /// A run learns which tests enter a file only if it is given that file.
    pub(crate) watches_given_files_only: bool,
}

/// The files that one [`Tester`] is to judge.
pub(crate) struct Files<'a, 'f> {
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) config: &'f Config,
    pub(crate) subjects: Vec<&'f Subject>,
    /// The `--tests` paths.
    pub(crate) tests: &'f [Utf8PathBuf],
}
