//! Reads what the harness noted. The notes outlast the process, so they say where it stopped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::{Blocked, Ending, Number, TestRun, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A switch was reached: the mutant's, or while tracing any.
    Hit(Number),
    /// Whether the sides of a mutated comparison were equal, if they are plain values.
    Equal(Option<bool>),
    Value(Value),
    /// A process stayed behind, this many steps into the boot.
    Link(usize),
    /// A file that does not parse, with the interpreter's words.
    Rejected(Utf8PathBuf, String),
    /// Selector, name, file and line.
    Test(String, String, Option<Utf8PathBuf>, Option<u32>),
    /// The project's threads, processes or servers are running at the end of the boot.
    Live,
    /// The project has hooks that check something after the last test.
    SuiteHooks,
    /// One of those has failed.
    SuiteFailed,
    /// A hook around these tests failed after they had passed.
    Spoiled(Vec<usize>),
    /// A test reached these switches, and then left state behind for other tests.
    Persistent(Vec<Number>),
    /// The framework runs only the tests that are marked as in focus.
    Focus,
    Start(usize),
    /// With its seconds.
    End(usize, TestEnd, f64),
    /// The mutant has done away with this test.
    Gone(usize),
    Done,
    /// Names in libraries that the run had to load.
    Autoloaded(Vec<String>),
    /// The same for the project's own.
    OwnAutoloaded(Vec<String>),
    /// A test ran again: the switches whose count changed, and the seconds that it saved.
    Again(usize, Vec<Number>, f64),
    /// Something that a test or the boot used. It has the next number.
    Unit(Seen),
    /// A test, the numbers of the units that it used, and whether it ran another process.
    Used(usize, Vec<usize>, bool),
    /// An edited file, and the place that its code really came from.
    Copy(Utf8PathBuf, String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    /// The method or the block that starts at this line ran.
    Line(Utf8PathBuf, u32),
    AnyLine(Utf8PathBuf),
    Loaded(Utf8PathBuf),
    Read(Utf8PathBuf),
    /// The loader of templates, translations or fixtures read it, or code that this called.
    ReadByFramework(Utf8PathBuf),
    /// A class, a table, a translation or an environment variable.
    Name(String),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestEnd {
    Passed,
    Failed,
    Skipped,
}

/// Empties the journal in `folder`.
pub fn take(folder: &Utf8Path) -> Result<Vec<Event>, Blocked> {
    drain(&folder.join("journal"))
}

/// Empties a file of JSON lines. A line that a kill cut short is left out.
pub fn drain<T: DeserializeOwned>(path: &Utf8Path) -> Result<Vec<T>, Blocked> {
    let bytes = fs::read(path).and_then(|bytes| fs::write(path, "").map(|()| bytes));
    let bytes = bytes.map_err(|error| Blocked::io(format!("read {path}"), error))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

/// What a run's events add up to.
#[derive(Debug, Default)]
pub struct Account {
    pub runs: Vec<TestRun>,
    pub persistent: BTreeSet<Number>,
    /// The most that a test spent on its first run and not on its second.
    pub lazy_time: Duration,
    pub done: bool,
    running: Option<usize>,
    reach: BTreeSet<Number>,
    values: Vec<Value>,
}

impl Account {
    pub fn of(events: &[Event]) -> Self {
        let mut account = Self::default();
        let mut unchecked = BTreeMap::new();
        for event in events {
            match *event {
                Event::Hit(_) if account.done => {}
                Event::Hit(number) if account.running.is_some() => _ = account.reach.insert(number),
                Event::Hit(number) => _ = account.persistent.insert(number),
                Event::Start(index) => account.running = Some(index),
                Event::End(index, outcome, seconds) => {
                    unchecked.insert(index, account.reach.clone());
                    account.end(index, outcome.into(), Duration::try_from_secs_f64(seconds).ok());
                }
                Event::Gone(index) => account.end(index, Ending::Skipped, None),
                Event::Spoiled(ref indexes) => account.spoil(indexes),
                Event::Persistent(ref numbers) => account.persistent.extend(numbers),
                Event::Value(ref value) => account.values.push(value.clone()),
                Event::Done => account.done = true,
                Event::Again(index, ref persistent, seconds) => {
                    unchecked.remove(&index);
                    account.persistent.extend(persistent);
                    let saved = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                    account.lazy_time = account.lazy_time.max(saved);
                }
                _ => {}
            }
        }
        // With no second run to go by, any of a test's switches may feed a cache.
        account.persistent.extend(unchecked.into_values().flatten());
        account
    }

    /// Lays a process's early end on the test that was running, or else was next of `count`.
    pub fn cut_short(&mut self, count: usize, ending: Ending) {
        let ended: BTreeSet<_> = self.runs.iter().map(|run| run.index).collect();
        match self.running.or_else(|| (0..count).find(|index| !ended.contains(index))) {
            Some(index) => self.end(index, ending, None),
            // It was in the hooks that follow the last test.
            None => self.runs.last_mut().into_iter().for_each(|run| run.ending = ending),
        }
    }

    pub fn spoil(&mut self, indexes: &[usize]) {
        let spoiled = self.runs.iter_mut().filter(|run| indexes.contains(&run.index));
        spoiled.for_each(|run| run.ending = Ending::Failed);
    }

    /// A test that answers for new ones too ends several times in a row, and its worst counts.
    fn end(&mut self, index: usize, ending: Ending, time: Option<Duration>) {
        self.running = None;
        let earlier = self.runs.pop_if(|run| run.index == index).map(|run| run.ending);
        let ending = earlier.filter(|it| *it == Ending::Failed).unwrap_or(ending);
        let (reach, values) = (std::mem::take(&mut self.reach), std::mem::take(&mut self.values));
        self.runs.push(TestRun { reach, values, ..TestRun::new(index, ending, time) });
    }
}

impl From<TestEnd> for Ending {
    fn from(outcome: TestEnd) -> Self {
        match outcome {
            TestEnd::Passed => Self::Passed,
            TestEnd::Failed => Self::Failed,
            TestEnd::Skipped => Self::Skipped,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(journal: &str) -> Account {
        let events = journal.split(' ').map(|line| serde_json::from_str(line).unwrap());
        Account::of(&events.collect::<Vec<_>>())
    }

    #[test]
    fn switches_last_when_reached_between_tests_or_less_often_the_second_time() {
        let account = account(concat!(
            r#"{"hit":1} {"start":0} {"hit":2} {"hit":3} {"end":[0,"passed",0.5]} "#,
            r#"{"done":null} {"hit":4} {"again":[0,[3],0.25]} {"again":[0,[],-1]}"#
        ));
        assert_eq!(account.runs[0].reach, [2, 3].into());
        assert_eq!(account.persistent, [1, 3].into());
        assert_eq!(account.lazy_time, Duration::from_millis(250));
    }

    #[test]
    fn switches_last_when_the_second_run_never_ends() {
        let account = account(r#"{"start":0} {"hit":2} {"end":[0,"passed",0.5]} {"done":null}"#);
        assert_eq!(account.persistent, [2].into());
    }

    #[test]
    fn a_crash_between_tests_falls_on_the_next() {
        let mut account = account(r#"{"start":0} {"end":[0,"passed",0.5]}"#);
        account.cut_short(3, Ending::Failed);
        let endings: Vec<_> = account.runs.iter().map(|run| (run.index, run.ending)).collect();
        assert_eq!(endings, [(0, Ending::Passed), (1, Ending::Failed)]);
    }
}
