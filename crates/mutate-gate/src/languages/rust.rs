//! Rust, tested through Cargo.

use mutate_core::{Blocked, Judge, Mutator};

use super::language::{Files, Language, Tester};
use crate::config::Config;

const FIRST_SETTINGS: &str = r#"
[rust]
# skip-features = ["cuda"]          # never turned on; any other feature that a changed line needs is
# test-args = ["--skip", "slow"]
"#;

pub(super) struct Rust(Box<dyn Mutator>);

impl Rust {
    pub(super) fn new() -> Self {
        Self(mutate_rust::mutator())
    }
}

impl Language for Rust {
    fn name(&self) -> &str {
        "rust"
    }

    fn mutator(&self) -> &dyn Mutator {
        &*self.0
    }

    fn tester(&self, _: &Config) -> Tester {
        Tester {
            key: "cargo".to_owned(),
            manifest: Some("Cargo.toml"),
            version_command: Some(["rustc", "-vV"]),
            tool: Some("cargo"),
            watches_given_files_only: true,
        }
    }

    fn judge_in_rounds(&self, files: &Files<'_, '_>, judge: &mut dyn Judge) -> Result<(), Blocked> {
        mutate_rust::judge(files.sandbox, &files.config.rust, &files.subjects, files.tests, judge)
    }

    fn first_settings(&self) -> &'static str {
        FIRST_SETTINGS
    }
}
