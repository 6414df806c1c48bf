//! Runs a project's own test command as one test, in a replica for each worker.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{
    Batching, Blocked, Build, Ending, Loading, Number, Observation, Place, Program, Refusal,
    Runner, Standing, Suite, Test, TestRun, Trial, Worker, weave,
};
use mutate_sandbox::{Cell, Command, Exit, Replica, Site};

use crate::mentions;

/// Runs `command` in `dir`, which is relative to the checkout's root, as one test.
/// `tests` are the `--tests` paths, from the checkout's root, to pass on to it.
pub fn command_runner<'a>(
    site: &'a Site,
    name: &str,
    mut command: Vec<String>,
    dir: &Utf8Path,
    tests: &[Utf8PathBuf],
) -> Result<Box<dyn Runner + 'a>, Blocked> {
    if command.is_empty() {
        return Err(Blocked::Environment {
            problem: format!("the `test-command` for {name} is empty"),
            fix: "Give the program and its arguments in mutate.toml.".to_owned(),
        });
    }
    command.extend(tests.iter().map(|test| seen_from(dir, test)));
    let (name, dir) = (name.to_owned(), dir.to_owned());
    Ok(Box::new(TestCommand { site, name, argv: command, dir, set_up: Mutex::default() }))
}

fn seen_from(dir: &Utf8Path, path: &Utf8Path) -> String {
    let shared = dir.iter().zip(path).take_while(|(a, b)| a == b).count();
    let ups = dir.iter().skip(shared).map(|_| "..");
    let relative: Utf8PathBuf = ups.chain(path.iter().skip(shared)).collect();
    if relative == "" { ".".to_owned() } else { relative.into_string() }
}

struct TestCommand<'a> {
    site: &'a Site,
    name: String,
    argv: Vec<String>,
    dir: Utf8PathBuf,
    /// The workers that have had their `[sandbox] setup`.
    set_up: Mutex<BTreeSet<usize>>,
}

impl TestCommand<'_> {
    /// The setup runs on the checkout as it is, so that no mutant can break it or linger in it.
    fn replica(&self, worker: usize, fresh: bool) -> Result<Replica<'_>, Blocked> {
        let name = format!("command-{}-{}-{worker}", self.name, self.dir);
        let replica = self.site.replica(&name.replace(|c: char| !c.is_alphanumeric(), "-"), &[])?;
        if fresh {
            replica.renew()?;
        }
        let first = self.set_up.lock().expect("nothing panics under this lock").insert(worker);
        if (first || fresh) && !self.site.policy().setup.is_empty() {
            replica.hold(BTreeMap::new())?;
            self.site.set_up(worker, &replica, &self.dir)?;
        }
        Ok(replica)
    }
}

impl Runner for TestCommand<'_> {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        place: Place,
    ) -> Result<Box<dyn Build + 'a>, Refusal> {
        let files = match program {
            Program::Woven(subjects) => subjects
                .iter()
                .map(|s| (s.source.path.clone(), weave(s, |_| false).bytes))
                .collect(),
            Program::Edited(edits) => {
                edits.iter().map(|(s, edit)| (s.path.clone(), edit.apply(s.bytes()))).collect()
            }
        };
        Ok(Box::new(CommandBuild { runner: self, files, fresh: place.fresh }))
    }
}

struct CommandBuild<'a> {
    runner: &'a TestCommand<'a>,
    files: BTreeMap<Utf8PathBuf, Vec<u8>>,
    fresh: bool,
}

impl Build for CommandBuild<'_> {
    fn standing(&self, _: Number) -> Standing {
        Standing::NeedsEdit
    }

    fn suites(&self) -> Vec<Suite> {
        vec![Suite { name: self.runner.name.clone(), costly: false }]
    }

    fn tests(&self, suite: &str) -> Result<Vec<Test>, Refusal> {
        let (name, suite) = (self.runner.argv.join(" "), suite.to_owned());
        Ok(vec![Test { name, suite, ..Test::default() }])
    }

    fn batching(&self) -> Batching {
        Batching::Never
    }

    fn worker(&self, index: usize) -> Result<Box<dyn Worker + '_>, Blocked> {
        let TestCommand { site, argv, dir, .. } = self.runner;
        let replica = self.runner.replica(index, self.fresh)?;
        // Each write gets a second that its path has not had, so a cache keyed on time and size,
        // such as Python's, never serves another version of the file.
        replica.hold(self.files.clone())?;
        let command = Command::new(argv, replica.root().join(dir));
        Ok(Box::new(CommandWorker { cell: site.cell(index)?, replica, command }))
    }

    fn loading(&self, path: &Utf8Path) -> Loading {
        let origin = self.runner.site.origin();
        mentions::loading(path, &self.runner.argv, &origin.files, |file| origin.text(file))
    }
}

struct CommandWorker<'a> {
    cell: Cell<'a>,
    replica: Replica<'a>,
    command: Command,
}

impl Worker for CommandWorker<'_> {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        let finished = self.cell.run(&self.command, trial.limits)?;
        let ending = match finished.exit {
            Exit::Code(0) => Ending::Passed,
            Exit::Code(_) | Exit::Signal(_) => Ending::Failed,
            Exit::Exceeded(limit) => Ending::Exceeded(limit),
            Exit::NotStarted(why) => {
                return Err(Blocked::Environment {
                    problem: format!("cannot start `{}`: {why}", self.command.argv[0]),
                    fix: "Install it, or correct `test-command` in mutate.toml.".to_owned(),
                });
            }
        };
        let time = Some(finished.usage.time);
        let runs = vec![TestRun { index: 0, ending, time, reach: BTreeSet::new() }];
        let (usage, output) = (finished.usage, finished.output);
        Ok(Observation { runs, usage, output, ..Observation::default() })
    }

    fn restore(&mut self) -> Result<bool, Blocked> {
        Ok(!self.replica.restore()?.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::seen_from;

    #[test]
    fn test_paths_are_given_from_the_commands_folder() {
        let paths = [("", "a/b"), ("a", "a/b"), ("a", "a"), ("a/b", "a/c")];
        assert_eq!(
            paths.map(|(dir, path)| seen_from(dir.into(), path.into())),
            ["a/b", "b", ".", "../c"]
        );
    }
}
