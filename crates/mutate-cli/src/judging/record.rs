//! Puts one project's verdicts into the report.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use mutate_core::report::{Entry, Location, Report};
use mutate_core::{MutantId, Notice, Verdict};
use mutate_engine::Judgement;

/// How many test names all of a report's `covered_by` lists may hold. Many mutants that many tests
/// reach would otherwise take gigabytes.
const MOST_NAMES: usize = 200_000;

pub(super) fn record(report: &mut Report, ids: &[MutantId], judgement: Judgement) {
    let Judgement { verdicts, tests, .. } = judgement;
    // Shards share the allowance, since `mutate merge` holds them all at once.
    let mutants = report.shard.as_ref().map_or(report.mutants.len(), |shard| shard.mutants);
    let most_each = (MOST_NAMES / mutants).max(1);
    if verdicts.iter().any(|verdict| verdict.covered_by.len() > most_each) {
        let message = format!("`covered_by` names at most {most_each} tests for each mutant here.");
        report.notices.push(Notice::new("covered_by_shortened", message));
    }
    let mut verdicts: BTreeMap<_, _> = ids.iter().zip(verdicts).collect();
    for mutant in &mut report.mutants {
        let Some(verdict) = verdicts.remove(&mutant.id) else { continue };
        let covering = verdict.covering(&tests).take(most_each);
        let covered_by = covering.map(|test| test.name.clone()).collect();
        let Verdict { status, killed_by, evidence, .. } = verdict;
        (mutant.status, mutant.killed_by) = (status, killed_by);
        (mutant.covered_by, mutant.evidence) = (covered_by, evidence);
    }
    let named: BTreeSet<_> = report.mutants.iter().flat_map(named_tests).collect();
    for test in tests.iter().filter(|test| named.contains(&test.name)) {
        let file = test.file.as_ref().map(Utf8PathBuf::to_string);
        report.tests.entry(test.name.clone()).or_insert(Location { file, line: test.line });
    }
    report.controls.extend(judgement.controls);
    report.notices.extend(judgement.notices);
    report.stats.tests += tests.len();
    report.stats.test_runs += judgement.test_runs;
    report.stats.builds += judgement.builds;
    for (stage, time) in judgement.stages {
        *report.stats.stages.entry(stage.to_owned()).or_default() += time.as_secs_f64();
    }
}

fn named_tests(mutant: &Entry) -> impl Iterator<Item = &String> {
    mutant.covered_by.iter().chain(&mutant.killed_by)
}
