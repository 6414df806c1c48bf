//! Builds and runs a Cargo workspace's tests in a sandbox.
#![allow(unused_variables)]

use camino::Utf8PathBuf;
use mutate_core::{Blocked, Project};
use mutate_sandbox::Site;

/// The `[rust]` table of `mutate.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub test_args: Vec<String>,
}

/// Does the job of a compiler wrapper or a doctest runner, if Cargo started this process as one.
/// The binary calls it before anything else.
pub fn intercept() -> Option<std::process::ExitCode> {
    None
}

/// One project for each workspace that holds some of `files`. `tests` are the `--tests` paths.
pub fn projects<'a>(
    site: &'a Site,
    settings: &Settings,
    files: &[Utf8PathBuf],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    todo!()
}
