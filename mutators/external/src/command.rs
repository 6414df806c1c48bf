//! Runs a project's own test command as one test, in a copy for each worker.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{
    Batching, Blocked, Build, Ending, Limits, Loading, Notice, Number, Observation, Program,
    Refusal, Runner, Standing, Suite, Test, TestRun, Trial, Worker, weave,
};
use mutate_sandbox::{Command, Exit, Finished, Sandbox, TreeCopy, WorkerDir};

use crate::guard::{CommandRun, Guard};
use crate::mentions::{self, Mention};

/// Runs `command` in `dir`, which is relative to the checkout's root, as one test.
/// `tests` are the `--tests` paths, from the checkout's root, to pass on to it.
pub fn command_runner<'a>(
    sandbox: &'a Sandbox,
    name: &str,
    mut command: Vec<String>,
    (dir, tests): (&Utf8Path, &[Utf8PathBuf]),
    guard: Box<dyn Guard + 'a>,
) -> Result<Box<dyn Runner + 'a>, Blocked> {
    if command.is_empty() {
        return Err(Blocked::Environment {
            problem: format!("the `test-command` for {name} is empty"),
            fix: "Give the program and its arguments in mutate.toml.".to_owned(),
        });
    }
    command.extend(tests.iter().map(|test| seen_from(dir, test)));
    let (name, dir) = (name.to_owned(), dir.to_owned());
    let worker_dirs = Mutex::default();
    Ok(Box::new(TestCommand { sandbox, name, argv: command, dir, worker_dirs, guard }))
}

fn seen_from(dir: &Utf8Path, path: &Utf8Path) -> String {
    let shared = dir.iter().zip(path).take_while(|(a, b)| a == b).count();
    let ups = dir.iter().skip(shared).map(|_| "..");
    let relative: Utf8PathBuf = ups.chain(path.iter().skip(shared)).collect();
    if relative == "" { ".".to_owned() } else { relative.into_string() }
}

struct TestCommand<'a> {
    sandbox: &'a Sandbox,
    name: String,
    argv: Vec<String>,
    dir: Utf8PathBuf,
    /// By worker, while it runs nothing.
    worker_dirs: Mutex<HashMap<usize, WorkerDir<'a>>>,
    guard: Box<dyn Guard + 'a>,
}

impl TestCommand<'_> {
    fn copy(&self, worker: Worker) -> Result<TreeCopy<'_>, Blocked> {
        let name = format!("command-{}-{}-{}", self.name, self.dir, worker.index);
        self.sandbox
            .copy(&name.replace(|c: char| !c.is_alphanumeric(), "-"), &self.guard.own_paths())
    }
}

impl Runner for TestCommand<'_> {
    fn build<'a>(
        &'a self,
        program: Program<'_>,
        _: Worker,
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
        let is_edited = matches!(program, Program::Edited([_, ..]));
        Ok(Box::new(CommandBuild { runner: self, files, is_edited }))
    }

    fn shared_state(&self) -> Option<String> {
        self.guard.shared_state()
    }

    fn notices(&self) -> Vec<Notice> {
        self.guard.notices()
    }
}

struct CommandBuild<'b, 'a> {
    runner: &'b TestCommand<'a>,
    files: BTreeMap<Utf8PathBuf, Vec<u8>>,
    is_edited: bool,
}

impl CommandBuild<'_, '_> {
    /// Each write gets a second that its path has not had, so a cache keyed on time and size, such
    /// as Python's, never serves another version of the file.
    fn load(&self, worker: Worker) -> Result<(), Blocked> {
        self.runner.copy(worker)?.load(worker, [], &self.runner.dir, self.files.clone())
    }

    fn run_command(&self, started: Worker, limits: Limits) -> Result<Finished, Blocked> {
        let TestCommand { sandbox, argv, dir, worker_dirs, guard, .. } = self.runner;
        let worker_dirs = || worker_dirs.lock().expect("nothing panics under this lock");
        guard.run(started, &|worker| {
            if worker != started {
                self.load(worker)?;
            }
            let idle = worker_dirs().remove(&worker.index);
            let mut worker_dir = idle.map_or_else(|| sandbox.worker_dir(worker.number), Ok)?;
            let copy = self.runner.copy(worker)?;
            let (root, files) = (copy.root(), self.files.keys().collect());
            let run = CommandRun { root, files, is_edited: self.is_edited };
            let command = guard.amend(Command::new(argv, root.join(dir)), &run, &mut worker_dir)?;
            let finished = worker_dir.run(&command, limits)?;
            worker_dirs().insert(worker.index, worker_dir);
            Ok(finished)
        })
    }
}

impl Build for CommandBuild<'_, '_> {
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

    fn start(&self, worker: Worker) -> Result<(), Refusal> {
        Ok(self.load(worker)?)
    }

    /// A file that is only loaded on demand may simply never be. That holds if the file which would
    /// load it is this copy's, and so fails the tests once it has the poisoned text.
    fn loading(&self, worker: Worker, path: &Utf8Path) -> Result<Loading, Blocked> {
        let TestCommand { sandbox, argv, .. } = self.runner;
        let checkout = sandbox.checkout();
        let loader = match mentions::of(path, argv, &checkout.files, |file| checkout.text(file)) {
            Mention::None => return Ok(Loading::Nowhere),
            Mention::Outright(why) => return Ok(Loading::Elsewhere(why)),
            Mention::OnDemand(loader) => loader,
        };
        let poisoned = self.files.get(path).cloned().unwrap_or_default();
        self.runner.copy(worker)?.hold([(loader.clone(), poisoned)].into())?;
        Ok(match self.run_command(worker, Limits::time(sandbox.policy().build_time))?.exit {
            Exit::Code(0) => Loading::Elsewhere(format!(
                "{loader} mentions it, and may be broken on purpose too"
            )),
            _ => Loading::Nowhere,
        })
    }

    fn run(&self, worker: Worker, trial: &Trial<'_>) -> Result<Observation, Blocked> {
        let finished = self.run_command(worker, trial.limits)?;
        let ending = match finished.exit {
            Exit::Code(0) => Ending::Passed,
            Exit::Code(_) | Exit::Signal(_) => Ending::Failed,
            Exit::Exceeded(limit) => Ending::Exceeded(limit),
            Exit::NotStarted(why) => {
                return Err(Blocked::Environment {
                    problem: format!("cannot start `{}`: {why}", self.runner.argv[0]),
                    fix: "Install it, or correct `test-command` in mutate.toml.".to_owned(),
                });
            }
        };
        let time = Some(finished.usage.time);
        let runs = vec![TestRun::new(0, ending, time)];
        let (usage, output) = (finished.usage, finished.output);
        Ok(Observation { runs, usage, output, ..Observation::default() })
    }

    fn restore(&self, worker: Worker) -> Result<bool, Blocked> {
        Ok(!self.runner.copy(worker)?.restore()?.is_empty())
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
