//! Runs a gem's or an application's tests in a sandbox.
#![allow(unused_variables)]

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Project};
use mutate_sandbox::Site;

/// The `[ruby]` table of `mutate.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub test_command: Option<Vec<String>>,
}

/// One project for each gem or application that holds some of `files`. `tests` are the `--tests` paths.
pub fn projects<'a>(
    site: &'a Site,
    settings: &Settings,
    files: &[Utf8PathBuf],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    todo!()
}
