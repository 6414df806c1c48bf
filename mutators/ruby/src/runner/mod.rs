//! Runs a gem's or an application's tests in a sandbox.
//!
//! Each worker has a [`worker`]: a copy of the checkout, and a server for each suite. The server
//! is the Ruby in `harness/`, and tells what happened through a journal.

mod command;
mod environment;
mod harness;
mod isolation;
mod layout;
mod memory;
mod program;
mod project;
mod sharing;
#[cfg(test)]
mod tests;
mod text;
mod worker;

use mutate_core::lock;
use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Edit, Project, Refusal, Runner, Source, Subject};
use mutate_sandbox::Sandbox;

use self::command::CommandGuard;
use self::layout::Layout;
use self::project::RubyRunner;
use crate::syntax::view_error;

/// The `[ruby]` table of `mutate.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub test_command: Option<Vec<String>>,
}

/// One project for each gem or application that holds some of `subjects`. `tests` are the `--tests` paths.
pub fn projects<'a>(
    sandbox: &'a Sandbox,
    settings: &Settings,
    subjects: &[&Subject],
    tests: &[Utf8PathBuf],
) -> Result<Vec<Project<'a>>, Blocked> {
    let checkout = sandbox.checkout();
    let mut homes = BTreeMap::<&Utf8Path, &Utf8Path>::new();
    let mut groups = BTreeMap::<&Utf8Path, Vec<Subject>>::new();
    for subject in subjects {
        let folder = subject.source.path.parent().unwrap_or(Utf8Path::new(""));
        let home = homes.entry(folder).or_insert_with(|| match settings.test_command {
            Some(_) => layout::config_folder(checkout, folder),
            None => layout::project_folder(checkout, folder, tests),
        });
        groups.entry(home).or_default().push(Subject::clone(subject));
    }
    let project = |(dir, subjects): (&Utf8Path, Vec<Subject>)| {
        let runner: Box<dyn Runner + 'a> = match settings.test_command.clone() {
            Some(command) => {
                let guard = Box::new(CommandGuard::new(sandbox, dir)?);
                mutate_external::command_runner(sandbox, "ruby", command, (dir, tests), guard)?
            }
            None => Box::new(RubyRunner::new(sandbox, Layout::of(checkout, dir, tests))?),
        };
        Ok(Project { runner, subjects, screens: vec![Box::new(screen_view)] })
    };
    groups.into_iter().map(project).collect()
}

/// Ruby finds that a view does not parse only as a test renders it, which looks like a kill.
fn screen_view(source: &Source, edit: &Edit) -> Result<(), Refusal> {
    let error = view_error(&Source::new(&source.path, edit.apply(source.bytes())));
    error.filter(|_| view_error(source).is_none()).map_or(Ok(()), |it| Err(Refusal::Rejected(it)))
}
