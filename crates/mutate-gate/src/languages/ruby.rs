//! Ruby, tested through Minitest, test-unit, RSpec or a command.

use camino::Utf8Path;
use mutate_core::{Blocked, Mutator, Project};

use super::language::{Files, Language, Tester};
use crate::config::Config;

const FIRST_SETTINGS: &str = r#"
[ruby]
# test-command = ["bin/test"]       # only where Minitest, test-unit or RSpec do not run by themselves
"#;

pub(super) struct Ruby(Box<dyn Mutator>);

impl Ruby {
    /// Its parser runs in another process of the binary at `own_path`.
    pub(super) fn new(own_path: &str, root: &Utf8Path) -> Self {
        Self(mutate_ruby::mutator([own_path, "adapter", "ruby"].map(String::from).into(), root))
    }
}

impl Language for Ruby {
    fn name(&self) -> &str {
        "ruby"
    }

    fn mutator(&self) -> &dyn Mutator {
        &*self.0
    }

    fn tester(&self, config: &Config) -> Tester {
        Tester {
            key: format!("ruby {:?}", config.ruby),
            manifest: Some("Gemfile"),
            version_command: Some(["ruby", "-v"]),
            tool: config.ruby.test_command.is_none().then_some("ruby"),
            watches_given_files_only: false,
        }
    }

    fn projects<'a>(&self, files: &Files<'a, '_>) -> Result<Vec<Project<'a>>, Blocked> {
        mutate_ruby::projects(files.sandbox, &files.config.ruby, &files.subjects, files.tests)
    }

    fn first_settings(&self) -> &'static str {
        FIRST_SETTINGS
    }
}
