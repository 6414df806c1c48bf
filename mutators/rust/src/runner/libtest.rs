//! Rust's standard test harness: how to ask it for tests, and how to read its answers.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::Ending;
use mutate_sandbox::Exit;

/// Only this form of a listing says where tests are, and which are ignored.
pub(super) const LIST: [&str; 3] = ["--list", "--format=json", "-Zunstable-options"];

/// On one thread, the harness prints a test's name before it starts the test.
pub(super) const RUN: [&str; 5] =
    ["--exact", "--include-ignored", "--test-threads=1", "--format=pretty", "--color=never"];

#[derive(serde::Deserialize)]
pub(super) struct Listed {
    pub(super) name: String,
    ignore: bool,
    pub(super) source_path: Utf8PathBuf,
    pub(super) start_line: u32,
}

/// The tests of a listing that would run. Two test attributes on one function list it twice.
pub(super) fn listed(listing: &str) -> impl Iterator<Item = Listed> {
    let tests = listing.lines().filter_map(|line| serde_json::from_str::<Listed>(line).ok());
    let mut seen = HashSet::new();
    tests.filter(move |test| !test.ignore && seen.insert(test.name.clone()))
}

/// The start and the end of a file, each of at most `most` bytes.
pub(super) fn ends(path: &Utf8Path, most: u64) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(most).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == most {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most).max(most)))?;
        file.take(most).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// How each of `names` ended, by its place among them, or why that cannot be told.
pub(super) fn endings(
    names: &[&str],
    stdout: &str,
    exit: &Exit,
) -> Result<Vec<(usize, Ending)>, String> {
    if let Exit::NotStarted(reason) = exit {
        return Err(format!("the test binary did not start: {reason}"));
    }
    if let Some(endings) = summarised(names, stdout, exit) {
        return endings;
    }
    let mut endings = started(names, stdout);
    let ending = match exit {
        // `cargo test` is green when a test ends the process with success.
        Exit::Code(0) if endings.is_empty() => return Err("the test binary ran no test".into()),
        Exit::Code(0) => Ending::Passed,
        Exit::Exceeded(limit) => Ending::Exceeded(*limit),
        _ => Ending::Failed,
    };
    let last = endings.pop().map_or(0, |(index, _)| index);
    endings.push((last, ending));
    // A test that is listed twice runs twice in a row, and its worse ending counts.
    endings.dedup_by(|second, first| {
        if second.0 == first.0 && first.1 == Ending::Passed {
            first.1 = second.1;
        }
        second.0 == first.0
    });
    Ok(endings)
}

/// Goes by the harness's summary, if it came to print one and then to exit.
fn summarised(
    names: &[&str],
    stdout: &str,
    exit: &Exit,
) -> Option<Result<Vec<(usize, Ending)>, String>> {
    let Exit::Code(code) = exit else { return None };
    let (before, summary) = stdout.rsplit_once("\ntest result: ")?;
    let mut counts = summary.split(' ').filter_map(|word| word.parse::<usize>().ok());
    let (passed, failed) = (counts.next()?, counts.next()?);
    let list = before.rsplit_once("\nfailures:\n").filter(|_| failed > 0).map_or("", |(_, l)| l);
    let failures: Vec<_> = list.lines().map(str::trim).filter(|n| names.contains(n)).collect();
    Some(if passed + failed < names.len() || failures.len() != failed {
        Err(format!("the test binary ran {} of {} tests", passed + failed, names.len()))
    } else if (*code == 0) != (failed == 0) {
        Err(format!("the tests' results do not match their exit status, {code}"))
    } else {
        let ending = |name| if failures.contains(name) { Ending::Failed } else { Ending::Passed };
        Ok(names.iter().map(ending).enumerate().collect())
    })
}

/// The tests that were started, in order. The last one's ending means nothing.
fn started(names: &[&str], stdout: &str) -> Vec<(usize, Ending)> {
    let places: HashMap<_, _> = names.iter().copied().zip(0..).collect();
    let mut endings: Vec<(usize, Ending)> = Vec::new();
    let mut previous = "";
    for line in stdout.lines() {
        let name = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... "));
        let name = name.map(|(name, _)| name.trim_end_matches(" - should panic"));
        if let Some(index) = name.and_then(|name| places.get(name)) {
            if let Some((_, ending)) = endings.last_mut().filter(|_| previous.ends_with("FAILED")) {
                *ending = Ending::Failed;
            }
            endings.push((*index, Ending::Passed));
        }
        previous = line;
    }
    endings
}

#[cfg(test)]
mod tests {
    use mutate_core::Ending::{Exceeded, Failed, Passed};
    use mutate_core::Limit;

    use super::*;

    fn check(stdout: &str, exit: Exit, expected: Option<&[(usize, Ending)]>) {
        assert_eq!(endings(&["c", "b", "a"], stdout, &exit).ok().as_deref(), expected);
    }

    #[test]
    fn the_summary_names_the_failures() {
        let stdout = "test a ... noise\nok\n\nfailures:\n\n---- b stdout ----\n    c\n\n\
            failures:\n    b\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored";
        check(stdout, Exit::Code(101), Some(&[(0, Passed), (1, Failed), (2, Passed)]));
    }

    #[test]
    fn a_crash_or_a_limit_falls_on_the_test_that_was_running() {
        let stdout = "\nrunning 3 tests\ntest a ... FAILED\ntest b - should panic ... ";
        check(stdout, Exit::Signal(11), Some(&[(2, Failed), (1, Failed)]));
        check(
            stdout,
            Exit::Exceeded(Limit::Time),
            Some(&[(2, Failed), (1, Exceeded(Limit::Time))]),
        );
    }

    #[test]
    fn a_test_that_runs_twice_fails_if_either_run_does() {
        let stdout = "\nfailures:\n    b\n\ntest result: FAILED. 3 passed; 1 failed; 0 ignored";
        check(stdout, Exit::Code(101), Some(&[(0, Passed), (1, Failed), (2, Passed)]));
        check("test a ... ok\ntest a ... ", Exit::Signal(6), Some(&[(2, Failed)]));
        check("test a ... FAILED\ntest a ... ", Exit::Code(0), Some(&[(2, Failed)]));
    }

    #[test]
    fn a_test_that_ends_the_process_with_success_has_passed() {
        check("test a ... ok\ntest b ... ", Exit::Code(0), Some(&[(2, Passed), (1, Passed)]));
    }

    #[test]
    fn what_a_test_prints_is_not_taken_for_the_summary() {
        let stdout = "\ntest result: ok. 3 passed; 0 failed\nfailures:\n    a\n    other\n\n\
            test result: FAILED. 2 passed; 1 failed";
        check(stdout, Exit::Code(101), Some(&[(0, Passed), (1, Passed), (2, Failed)]));
        let stdout = "\nfailures:\n    a\ntest result: ok. 3 passed; 0 failed";
        check(stdout, Exit::Code(0), Some(&[(0, Passed), (1, Passed), (2, Passed)]));
    }

    #[test]
    fn a_failure_before_a_crash_stays_with_its_test() {
        let stdout = "test a ... ok\ntest b ... so ... FAILED\ntest c ... ";
        check(stdout, Exit::Signal(6), Some(&[(2, Passed), (1, Failed), (0, Failed)]));
    }

    #[test]
    fn a_crash_before_any_test_falls_on_the_first() {
        check("", Exit::Code(1), Some(&[(0, Failed)]));
    }

    #[test]
    fn a_listing_gives_each_test_that_would_run_once() {
        let line = |name, ignore| {
            format!(r#"{{"name":"{name}","ignore":{ignore},"source_path":"a","start_line":1}}"#)
        };
        let lines = [line("a", false), "{}".to_owned(), line("b", true), line("a", false)];
        assert_eq!(Vec::from_iter(listed(&lines.join("\n")).map(|test| test.name)), ["a"]);
    }

    #[test]
    fn only_the_ends_of_a_long_file_are_read() {
        let scene = mutate_testbed::Scene::new(&[("out", "abcdefg")]);
        let read = |most| ends(&scene.root.join("out"), most).unwrap();
        assert_eq!([2, 4, 9].map(read), ["abfg", "abcdefg", "abcdefg"]);
    }

    #[test]
    fn a_fault_says_what_is_amiss() {
        let fault = |stdout, exit| endings(&["a", "b"], stdout, &exit).unwrap_err();
        let unnamed = "\ntest result: FAILED. 1 passed; 2 failed";
        assert_eq!(fault(unnamed, Exit::Code(101)), "the test binary ran 3 of 2 tests");
        assert_eq!(fault("", Exit::NotStarted("no".into())), "the test binary did not start: no");
    }

    #[test]
    fn a_run_that_fails_for_its_own_reasons_is_a_fault() {
        check("\ntest result: ok. 0 passed; 0 failed; 0 ignored", Exit::Code(0), None);
        check("\ntest result: ok. 3 passed; 0 failed; 0 ignored", Exit::Code(1), None);
        check("", Exit::Code(0), None);
    }
}
