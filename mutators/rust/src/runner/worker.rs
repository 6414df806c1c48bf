//! Runs tests, without Cargo, and says how each ended.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use mutate_core::{
    Blocked, Ending, Limits, Number, Observation, Refusal, Test, TestRun, Trial, Usage,
};
use mutate_sandbox::{Command, Exit, Finished};

use super::catalogue::{Kind, Ready};
use super::doctests::{Form, PICK};
use super::libtest;
use super::nextest::{Attempt, SETUP};
use super::program::Built;
use super::worker_dirs::Record;

/// The most of a harness's output that is read, from each end.
const MOST_READ: u64 = 4 << 20;

/// The most of it that is passed on, from each end.
const MOST_SHOWN: usize = 8 << 10;

/// Test names that fit on a command line anywhere, in bytes.
const MOST_NAMED: usize = 96 << 10;

pub(super) struct Tester<'a, 'sandbox> {
    pub(super) built: &'a Built<'a, 'sandbox>,
    pub(super) worker: usize,
}

impl Tester<'_, '_> {
    /// A trial takes one process, unless it is of doctests or of very many tests. With several
    /// mutants on, each test takes one, which shows those that it reaches.
    pub(super) fn observe(&self, trial: &Trial<'_>) -> Result<Observation, Refusal> {
        let mut seen = Observation::default();
        let Some(first) = trial.tests.first() else { return Ok(seen) };
        let ready = self.built.ready(&first.suite)?;
        let longest = trial.tests.iter().map(|test| test.selector.len()).max().unwrap_or(0);
        let suite = self.built.catalogue().suites.iter().find(|it| it.name == first.suite);
        let entry = suite.filter(|_| matches!(ready.kind, Kind::Harness));
        let relisted = entry.map(|it| self.built.relisted(it)).transpose()?.flatten().zip(entry);
        let size = match ready.kind {
            Kind::Harness if relisted.is_none() && trial.others.is_empty() => {
                (MOST_NAMED / (longest + 9)).max(1)
            }
            _ => 1,
        };
        for (number, tests) in trial.tests.chunks(size).enumerate() {
            let names: Vec<_> = tests.iter().map(|test| test.selector.as_str()).collect();
            let time = trial.limits.time.saturating_sub(seen.usage.time);
            let part =
                Trial { limits: Limits { time, ..trial.limits }, tests: Vec::new(), ..*trial };
            let outcome = match ready.kind {
                Kind::Harness => match &relisted {
                    Some((now, was)) => {
                        self.relisted_test(&ready, names[0], [&was.tests, now], &part)?
                    }
                    None => {
                        let is_all = entry.is_some_and(|it| it.tests.len() == names.len());
                        self.harness(&ready, &names, is_all, &part)?
                    }
                },
                Kind::Whole => {
                    let command = self.built.command(&ready.launch, ready.launch.argv.clone());
                    let names = suite.map_or(vec![""], |it| it.names_of(first));
                    self.as_nextest(&ready, &names, &part, command, |command| {
                        self.alone(command, false, &part)
                    })?
                }
                Kind::Doctests(_) => self.doctest(&ready, names[0], &part)?,
            };
            outcome.add_to(&mut seen, number * size, trial);
            let ends = |run: &TestRun| match run.ending {
                Ending::Failed => trial.stop_at_failure,
                ending => matches!(ending, Ending::Exceeded(_)),
            };
            if seen.fault.is_some() || seen.runs.iter().any(ends) {
                break;
            }
        }
        Ok(seen)
    }

    fn execute(
        &self,
        command: Command,
        trial: &Trial<'_>,
    ) -> Result<(Finished, String, Record), Blocked> {
        let Built { standings, renumbering, .. } = self.built;
        let (mutants, count): (Vec<_>, _) = match renumbering {
            Some(numbers) => {
                (trial.switches().map(|it| numbers.theirs(it)).collect(), numbers.unused)
            }
            None => (
                trial.switches().collect(),
                standings.last_key_value().map_or(0, |(last, _)| last + 1),
            ),
        };
        self.built.cargo.worker_dirs.with(self.worker, |worker_dir| {
            let command = worker_dir.connect(command);
            let ((finished, stdout), mut record) =
                worker_dir.switched(&mutants, trial.probe, count as usize, |worker_dir| {
                    worker_dir.capture(command, trial.limits, |path| libtest::ends(path, MOST_READ))
                })?;
            if let Some(numbers) = renumbering {
                (record.reached, record.persistent) =
                    (numbers.ours(&record.reached), numbers.ours(&record.persistent));
            }
            Ok((finished, stdout, record))
        })
    }

    /// Where the project uses nextest, a test gets its variables.
    fn as_nextest<T>(
        &self,
        ready: &Ready,
        names: &[&str],
        trial: &Trial<'_>,
        mut command: Command,
        run: impl FnOnce(Command) -> Result<T, Blocked>,
    ) -> Result<T, Blocked> {
        let Built { cargo, build_dir, .. } = self.built;
        let Some((nextest, binary)) = cargo.nextest.as_ref().zip(ready.binary.as_ref()) else {
            return run(command);
        };
        let attempt = Attempt { binary, launch: &ready.launch, names, worker: self.worker };
        let variables = cargo.nextest_variables(nextest, build_dir, &attempt, trial.group_slot);
        command.env.extend(variables.into_iter().map(|(name, value)| (name, Some(value))));
        let _no_script_runs = SETUP.read();
        run(command)
    }

    fn harness(
        &self,
        ready: &Ready,
        names: &[&str],
        is_all: bool,
        trial: &Trial<'_>,
    ) -> Result<ProcessResult, Blocked> {
        let launch = &ready.launch;
        // A test may parse its own arguments, and pass only with none, as under `cargo test`.
        let command = if is_all && launch.argv.len() == 1 && ready.binary.is_none() {
            self.built.command(launch, launch.argv.clone()).env("RUST_TEST_THREADS", "1")
        } else {
            let words = [launch.argv[0].as_str()].into_iter().chain(libtest::RUN);
            self.built
                .command(launch, words.chain(names.iter().copied()).map(String::from).collect())
        };
        let (finished, stdout, record) =
            self.as_nextest(ready, names, trial, command, |it| self.execute(it, trial))?;
        Ok(ProcessResult::new(
            libtest::endings(names, &stdout, &finished.exit),
            &stdout,
            finished,
            record,
        ))
    }

    /// Runs a test of a suite whose tests are written as it is built. One that the mutant does
    /// away with has not failed, and the suite's first answers for those that the mutant adds.
    fn relisted_test(
        &self,
        ready: &Ready,
        name: &str,
        [was, now]: [&[Test]; 2],
        trial: &Trial<'_>,
    ) -> Result<ProcessResult, Blocked> {
        let is_first = was.first().is_some_and(|first| first.selector == name);
        let is_new = |it: &str| is_first && was.iter().all(|old| old.selector != it);
        let names = now.iter().map(|test| test.selector.as_str());
        let names: Vec<_> = names.filter(|it| *it == name || is_new(it)).collect();
        if names.is_empty() {
            return Ok(ProcessResult::known(Ending::Skipped, ""));
        }
        let mut outcome = self.harness(ready, &names, false, trial)?;
        if let Ok(endings) = &mut outcome.endings {
            let worst = endings.iter().map(|it| it.1).find(|ending| *ending != Ending::Passed);
            *endings = vec![(0, worst.unwrap_or(Ending::Passed))];
        }
        Ok(outcome)
    }

    /// Runs a binary that is one test, and speaks through its exit status.
    fn alone(
        &self,
        command: Command,
        should_fail: bool,
        trial: &Trial<'_>,
    ) -> Result<ProcessResult, Blocked> {
        let (finished, stdout, record) = self.execute(command, trial)?;
        let ending = match &finished.exit {
            Exit::NotStarted(reason) => Err(format!("the test binary did not start: {reason}")),
            Exit::Exceeded(limit) => Ok(Ending::Exceeded(*limit)),
            exit if (*exit == Exit::Code(0)) == should_fail => Ok(Ending::Failed),
            _ => Ok(Ending::Passed),
        };
        Ok(ProcessResult::new(ending.map(|ending| vec![(0, ending)]), &stdout, finished, record))
    }

    fn doctest(
        &self,
        ready: &Ready,
        key: &str,
        trial: &Trial<'_>,
    ) -> Result<ProcessResult, Refusal> {
        let doctests = self.built.doctests(ready)?;
        let (binary, pick, should_panic) = match doctests.get(key).map(|doctest| &doctest.form) {
            Some(Form::Runs { binary, pick, should_panic }) => (binary, pick, *should_panic),
            Some(Form::Compiles(None)) => return Ok(ProcessResult::known(Ending::Passed, "")),
            Some(Form::Compiles(Some(words))) => {
                return Ok(ProcessResult::known(Ending::Failed, words));
            }
            // The edit took away the item that it documents.
            None => return Ok(ProcessResult::known(Ending::Skipped, "")),
        };
        let mut command = self.built.command(&ready.launch, vec![binary.to_string()]);
        command.dir = ready.launch.env["CARGO_MANIFEST_DIR"].as_str().into();
        command.env.extend(pick.map(|pick| (PICK.into(), Some(pick.to_string()))));
        let outcome = self.alone(command, should_panic, trial)?;

        // A merged test can tell that it is merged, by its module or its line.
        let unmutated =
            trial.mutant.is_none() && self.built.edited.as_ref().is_none_or(Vec::is_empty);
        let by_edition = ready.launch.argv.iter().any(|word| word == "--edition=2024");
        if unmutated
            && pick.is_some()
            && !by_edition
            && outcome.endings == Ok(vec![(0, Ending::Failed)])
        {
            self.built.catalogue().unmerged.store(true, Ordering::Relaxed);
            return self.doctest(ready, key, trial);
        }
        Ok(outcome)
    }
}

/// What one process showed.
struct ProcessResult {
    endings: Result<Vec<(usize, Ending)>, String>,
    usage: Usage,
    output: String,
    record: Record,
}

impl ProcessResult {
    fn new(
        endings: Result<Vec<(usize, Ending)>, String>,
        stdout: &str,
        finished: Finished,
        record: Record,
    ) -> Self {
        let output = format!("{}{}", shorten(stdout), finished.output);
        Self { endings, usage: finished.usage, output, record }
    }

    fn known(ending: Ending, words: &str) -> Self {
        let (usage, record) = Default::default();
        Self { endings: Ok(vec![(0, ending)]), usage, output: shorten(words), record }
    }

    /// `offset` is the place in the trial of this process's first test.
    fn add_to(self, seen: &mut Observation, offset: usize, trial: &Trial<'_>) {
        let Self { endings, usage, output, record } = self;
        let has_fired = |it: &Number| record.reached.contains(it) || record.persistent.contains(it);
        let fired = BTreeSet::from_iter(trial.switches().filter(has_fired));
        seen.fired |= !fired.is_empty();
        let (reach, persistent) = match trial.others {
            _ if trial.trace => (record.reached, record.persistent),
            [] => Default::default(),
            _ => (fired.clone(), fired),
        };
        seen.persistent.extend(persistent);
        seen.differed = seen.differed.max(record.differed);
        seen.usage.time += usage.time;
        seen.usage.cpu += usage.cpu;
        seen.usage.memory = seen.usage.memory.max(usage.memory);
        seen.usage.written += usage.written;
        if seen.runs.iter().all(|run| run.ending == Ending::Passed) {
            seen.output = output;
        }
        match endings {
            Err(fault) => seen.fault = Some(fault),
            Ok(endings) => seen.runs.extend(endings.iter().map(|(index, ending)| TestRun {
                reach: reach.clone(),
                values: record.values.clone(),
                ..TestRun::new(offset + index, *ending, (endings.len() == 1).then_some(usage.time))
            })),
        }
    }
}

fn shorten(text: &str) -> String {
    let bytes = text.as_bytes();
    if bytes.len() <= 2 * MOST_SHOWN {
        return text.to_owned();
    }
    let ends = [&bytes[..MOST_SHOWN], b"\n[...]\n", &bytes[bytes.len() - MOST_SHOWN..]];
    String::from_utf8_lossy(&ends.concat()).into_owned()
}
