//! Runs a gem's or an application's tests in a sandbox.
//!
//! Each worker has a [`seat`]: a copy of the checkout, and a [`server`] for each suite. The server
//! is the Ruby in `harness/`, and tells what happened through a [`journal`].

mod environment;
mod harness;
mod journal;
mod layout;
mod program;
mod project;
mod seat;
mod server;
#[cfg(test)]
mod tests;
mod views;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Project, Runner};
use mutate_sandbox::Site;

use layout::Layout;
use project::RubyRunner;

/// The `[ruby]` table of `mutate.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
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
    let origin = site.origin();
    let mut homes = BTreeMap::<&Utf8Path, &Utf8Path>::new();
    let mut groups = BTreeMap::<&Utf8Path, Vec<Utf8PathBuf>>::new();
    for file in files {
        let folder = file.parent().unwrap_or(Utf8Path::new(""));
        let home = homes.entry(folder).or_insert_with(|| match settings.test_command {
            Some(_) => layout::config_folder(origin, folder),
            None => layout::project_folder(origin, folder, tests),
        });
        groups.entry(home).or_default().push(file.clone());
    }
    let project = |(dir, files): (&Utf8Path, Vec<Utf8PathBuf>)| {
        let runner: Box<dyn Runner + 'a> = match settings.test_command.clone() {
            Some(command) => mutate_external::command_runner(site, "ruby", command, dir, tests)?,
            None => Box::new(RubyRunner::new(site, Layout::of(origin, dir, tests))?),
        };
        Ok(Project { runner: Box::new(views::Screened(runner)), files })
    };
    groups.into_iter().map(project).collect()
}
