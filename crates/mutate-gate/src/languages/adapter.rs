//! A language that an `[adapters]` table of `mutate.toml` describes.

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Mutator, Project, Role, Screen, Tree, normalise};

use super::language::{Files, Language, Tester};
use crate::config::{self, Config};

pub(super) struct Adapter {
    name: String,
    settings: config::Adapter,
    /// Where its command and its patterns start, from the checkout's root and in full.
    folder: Utf8PathBuf,
    dir: Utf8PathBuf,
    parser: mutate_external::Adapter,
    /// Runs the tests if there is no test command, and knows which of its own files are tests.
    host: Box<dyn Language>,
}

impl Adapter {
    pub(super) fn new(
        config: &Config,
        name: &str,
        root: &Utf8Path,
        host: Box<dyn Language>,
    ) -> Self {
        let (settings, dir) = (config.adapters[name].clone(), root.join(config.folder()));
        let parser = mutate_external::Adapter::new(name, settings.command.clone(), &dir);
        Self {
            name: name.to_owned(),
            settings,
            folder: config.folder().to_owned(),
            dir,
            parser,
            host,
        }
    }

    /// The test command that `config` gives it, or else its own, with the folder where that runs.
    fn test_command<'c>(&'c self, config: &'c Config) -> Option<(&'c [String], &'c Utf8Path)> {
        let configured = config.adapters.get(&self.name).map(|it| (it, config.folder()));
        let (settings, folder) = configured.unwrap_or((&self.settings, &self.folder));
        Some((settings.test_command.as_deref()?, folder))
    }
}

impl Language for Adapter {
    fn name(&self) -> &str {
        &self.name
    }

    fn mutator(&self) -> &dyn Mutator {
        &self.parser
    }

    fn role(&self, tree: &dyn Tree, path: &Utf8Path) -> Role {
        if !self.settings.files.iter().any(|pattern| pattern.matches(&self.folder, path)) {
            return Role::Foreign;
        }
        match self.host.role(tree, path) {
            Role::Foreign => self.parser.role(tree, path),
            role => role,
        }
    }

    fn tester(&self, config: &Config) -> Tester {
        match self.test_command(config) {
            Some(command) => Tester {
                key: format!("test command {} {command:?}", self.name),
                ..Tester::default()
            },
            None => self.host.tester(config),
        }
    }

    fn projects<'a>(&self, files: &Files<'a, '_>) -> Result<Vec<Project<'a>>, Blocked> {
        let Some((argv, folder)) = self.test_command(files.config) else {
            return self.host.projects(files);
        };
        let place = (folder, files.tests);
        let runner = mutate_external::command_runner(
            files.sandbox,
            &self.name,
            argv.to_vec(),
            place,
            Box::new(()),
        )?;
        Ok(vec![Project::new(runner, files.subjects.iter().copied().cloned().collect())])
    }

    fn screen(&self, path: &Utf8Path) -> Option<Screen<'static>> {
        let parser =
            mutate_external::Adapter::new(&self.name, self.settings.command.clone(), &self.dir);
        Some(mutate_external::screen(parser, path.to_owned()))
    }

    fn scripts(&self) -> Option<Vec<Utf8PathBuf>> {
        Some(self.settings.command.iter().map(|word| normalise(&self.folder.join(word))).collect())
    }
}
