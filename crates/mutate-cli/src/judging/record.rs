//! Has the engine judge one project after another, and merges their verdicts into the report.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use mutate_core::report::{Entry, Location, Report};
use mutate_core::{Blocked, Judge, MutantId, Notice, Runner, Status, Subject, Verdict};
use mutate_engine::{Hints, Judgement, Options};

use crate::notes::Notes;
use crate::progress::Meter;

const HINTS: &str = "hints.json";

/// How many test names all of a report's `covered_by` lists may hold. Many mutants that many tests
/// reach would otherwise take gigabytes.
const MOST_NAMES: usize = 200_000;

/// Of two projects' verdicts on one mutant, the later in this list holds. Any kill wins, and a
/// mutant that some project could not judge is not known to be missed.
const PRECEDENCE: [Status; 8] = [
    Status::NotBuilt,
    Status::Unviable,
    Status::Uncovered,
    Status::Survived,
    Status::Undecided,
    Status::Pending,
    Status::Timeout,
    Status::Killed,
];

pub(super) struct Recorder<'a> {
    report: &'a mut Report,
    options: &'a Options,
    meter: &'a Meter,
    notes: &'a Notes,
    hints: Hints,
    places: BTreeMap<MutantId, usize>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        report: &'a mut Report,
        options: &'a Options,
        meter: &'a Meter,
        notes: &'a Notes,
    ) -> Self {
        let places = report.mutants.iter().map(|mutant| mutant.id.clone()).zip(0..).collect();
        Self { report, options, meter, notes, hints: notes.load(HINTS).unwrap_or_default(), places }
    }

    fn record(
        &mut self,
        ids: &[MutantId],
        Judgement { verdicts, tests, controls, notices, .. }: Judgement,
    ) {
        // Shards share the allowance, since `mutate merge` holds them all at once.
        let mutants = self.report.shard.as_ref().map_or(self.places.len(), |shard| shard.mutants);
        let most_each = (MOST_NAMES / mutants).max(1);
        if verdicts.iter().any(|verdict| verdict.covered_by.len() > most_each) {
            let message =
                format!("`covered_by` names at most {most_each} tests for each mutant here.");
            self.notice(Notice::new("covered_by_shortened", message));
        }
        notices.into_iter().for_each(|notice| self.notice(notice));
        let report = &mut *self.report;
        let rank = |status| PRECEDENCE.iter().position(|it| *it == status);
        for (id, verdict) in ids.iter().zip(verdicts) {
            let mutant = &mut report.mutants[self.places[id]];
            if mutant.status == Status::Pending || rank(verdict.status) >= rank(mutant.status) {
                let covering = verdict.covering(&tests).take(most_each);
                let covered_by = covering.map(|test| test.name.clone()).collect();
                let Verdict { status, killed_by, evidence, .. } = verdict;
                (mutant.status, mutant.killed_by) = (status, killed_by);
                (mutant.covered_by, mutant.evidence) = (covered_by, evidence);
            }
        }
        let named: BTreeSet<_> = report.mutants.iter().flat_map(named_tests).collect();
        for test in tests.iter().filter(|test| named.contains(&test.name)) {
            let file = test.file.as_ref().map(Utf8PathBuf::to_string);
            report.tests.entry(test.name.clone()).or_insert(Location { file, line: test.line });
        }
        report.controls.extend(controls);
        report.stats.tests += tests.len();
    }
}

impl Judge for Recorder<'_> {
    fn judge(&mut self, runner: &dyn Runner, subjects: Vec<Subject>) -> Result<(), Blocked> {
        let mutants = subjects.iter().flat_map(|subject| &subject.mutants);
        let mut ids: Vec<_> = mutants.map(|mutant| mutant.id.clone()).collect();
        let own: BTreeSet<_> = ids.iter().collect();
        // The meter counts a mutant once, in the last project that judges it.
        let others = self.report.mutants.iter().filter(|it| !own.contains(&it.id));
        self.meter.next_project(others.map(|mutant| mutant.status));
        let mut judgement =
            mutate_engine::judge(runner, subjects, self.options, &mut self.hints, self.meter);
        // Hints only save time, so losing them is no reason to lose the verdicts.
        let _ = self.notes.save(HINTS, &self.hints);

        let stats = &mut self.report.stats;
        stats.test_runs += judgement.test_runs;
        stats.builds += judgement.builds;
        for (stage, time) in &judgement.stages {
            *stats.stages.entry((*stage).to_owned()).or_default() += time.as_secs_f64();
        }
        let blocked = judgement.blocked.take();
        if !matches!(blocked, None | Some(Blocked::BudgetSpent)) {
            ids.clear();
        }
        self.record(&ids, judgement);
        blocked.map_or(Ok(()), Err)
    }

    fn status(&self, mutant: &MutantId) -> Status {
        self.report.mutants[self.places[mutant]].status
    }

    fn settle(&mut self, mutant: &MutantId, status: Status, why: &str) {
        let mutant = &mut self.report.mutants[self.places[mutant]];
        (mutant.status, mutant.evidence.detail) = (status, Some(why.to_owned()));
    }

    fn notice(&mut self, notice: Notice) {
        if !self.report.notices.contains(&notice) {
            self.report.notices.push(notice);
        }
    }
}

fn named_tests(mutant: &Entry) -> impl Iterator<Item = &String> {
    mutant.covered_by.iter().chain(&mutant.killed_by)
}
