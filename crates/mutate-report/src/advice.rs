//! What someone needs in order to act on a missed mutant.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mutate_core::report::{Advice, Entry, Location, Report};

use crate::change::survivor_line;
use crate::patch::patch;
use crate::verdict::meaning;
use crate::{code, tasks};

/// Gives each missed mutant its survivor line and its advice. `rerun` is the words of a command
/// that judges the same scope; `test_file` suggests a file for a source path that no test reaches.
pub fn advise(report: &mut Report, rerun: &[String], test_file: &dyn Fn(&str) -> Option<String>) {
    let leads = tasks::of(report).into_iter().flat_map(|task| {
        let lead = task.lead();
        task.mutants.into_iter().map(|mutant| (mutant.id.clone(), lead.id.clone()))
    });
    let mut leads: BTreeMap<_, _> = leads.collect();
    let files = code::index(&report.files);
    let rerun: Vec<_> = rerun.iter().map(String::as_str).collect();
    // The changed lines of a test file are all listed as skipped.
    let changed = BTreeSet::from_iter(report.skipped.iter().map(|it| it.path.as_str()));
    let mut suggestions = BTreeMap::new();
    for mutant in &mut report.mutants {
        if !mutant.status.is_missed() {
            (mutant.message, mutant.advice) = (None, None);
            continue;
        }
        let path = mutant.path.as_str();
        let suggested = suggestions.entry(path.to_owned()).or_insert_with(|| test_file(path));
        mutant.advice = Some(Advice {
            task: leads.remove(&mutant.id),
            why: meaning(mutant).to_owned(),
            patch: files.get(path).and_then(|code| patch(code, mutant)).unwrap_or_default(),
            test_file: best_test_file(mutant, &report.tests, &changed, suggested.as_deref()),
            recheck_command: recheck_command(&rerun, &mutant.id.0),
            ignore_command: ignore_command(&rerun, &mutant.id.0),
        });
        mutant.message = Some(survivor_line(mutant));
    }
}

/// A file whose tests already reach the mutant: one that is `changed`, else the suggested one, else
/// the one with most.
fn best_test_file(
    mutant: &Entry,
    tests: &BTreeMap<String, Location>,
    changed: &BTreeSet<&str>,
    suggested: Option<&str>,
) -> Option<String> {
    let mut reach = BTreeMap::<&str, usize>::new();
    for file in mutant.covered_by.iter().filter_map(|test| tests.get(test)?.file.as_deref()) {
        *reach.entry(file).or_default() += 1;
    }
    let rank = |(file, count): &(&str, usize)| {
        (!changed.contains(file), Some(*file) != suggested, Reverse(*count))
    };
    reach.into_iter().min_by_key(rank).map(|(file, _)| file).or(suggested).map(str::to_owned)
}

fn recheck_command(rerun: &[&str], id: &str) -> String {
    let options = rerun.iter().take_while(|word| **word != "--").count();
    shell(&[&rerun[..options], &["--only", id], &rerun[options..]].concat())
}

/// Its reason is one that `mutate ignore` refuses, so that pasting it unchanged ignores nothing.
fn ignore_command(rerun: &[&str], id: &str) -> String {
    let program = rerun.get(..1).unwrap_or(&["mutate"]);
    let folder = rerun.windows(2).find(|pair| pair[0] == "-C").unwrap_or_default();
    format!("{} --reason \"TODO\"", shell(&[program, &["ignore"], folder, &[id]].concat()))
}

fn shell(words: &[&str]) -> String {
    // Only a NUL cannot be quoted, and no command line holds one.
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}
