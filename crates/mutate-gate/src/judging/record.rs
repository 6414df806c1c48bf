//! Has the engine judge projects, and merges their verdicts into the report.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Location, Report};
use mutate_core::{Blocked, Judge, MutantId, Notice, Project, Status, Verdict};
use mutate_engine::{Goal, Hints, Judgement, Options, Progress};

use crate::notes::Notes;
use crate::request::Events;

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

/// For each file, the lines whose features a missed mutant is tried with too.
pub(crate) type FeatureLines<'a> = &'a dyn Fn(&Utf8Path) -> Vec<RangeInclusive<u32>>;

pub(super) struct Recorder<'a> {
    report: &'a mut Report,
    options: &'a Options<'a>,
    features_in: FeatureLines<'a>,
    events: &'a dyn Events,
    notes: &'a Notes,
    hints: Hints,
    places: BTreeMap<MutantId, usize>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        report: &'a mut Report,
        options: &'a Options<'a>,
        features_in: FeatureLines<'a>,
        events: &'a dyn Events,
        notes: &'a Notes,
    ) -> Self {
        let places = report.mutants.iter().map(|mutant| mutant.id.clone()).zip(0..).collect();
        Self {
            report,
            options,
            features_in,
            events,
            notes,
            hints: notes.load(HINTS).unwrap_or_default(),
            places,
        }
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
        let wants_all = self.options.goal == Goal::Reach;
        for test in tests.iter().filter(|test| wants_all || named.contains(&test.name)) {
            let file = test.file.as_ref().map(Utf8PathBuf::to_string);
            report.tests.entry(test.name.clone()).or_insert(Location { file, line: test.line });
        }
        report.controls.extend(controls);
        report.stats.tests += tests.len();
    }
}

impl Judge for Recorder<'_> {
    fn judge(&mut self, projects: Vec<Project<'_>>) -> Vec<Result<(), Blocked>> {
        let ids = |project: &Project<'_>| -> Vec<_> {
            project.subjects.iter().flat_map(|it| &it.mutants).map(|it| it.id.clone()).collect()
        };
        let ids: Vec<_> = projects.iter().map(ids).collect();
        let own: BTreeSet<_> = ids.iter().flatten().collect();
        // A mutant counts once, in the last projects that judge it.
        let others = self.report.mutants.iter().filter(|it| !own.contains(&it.id));
        let mut earlier = [0; 3];
        for status in others.map(|it| it.status).filter(|it| *it != Status::Pending) {
            earlier[[status.is_detected(), status.is_missed()]
                .iter()
                .position(|it| *it)
                .unwrap_or(2)] += 1;
        }
        let mut hints = std::mem::take(&mut self.hints);
        let relay = Relay { recorder: self, earlier };
        let judgements = mutate_engine::judge(projects, self.options, &mut hints, &relay);
        // Hints only save time, so losing them is no reason to lose the verdicts.
        let _ = self.notes.save(HINTS, &hints);
        self.hints = hints;

        let record = |(mut judgement, ids): (Judgement, &Vec<MutantId>)| {
            let stats = &mut self.report.stats;
            stats.test_runs += judgement.test_runs;
            stats.builds += judgement.builds;
            for (stage, time) in &judgement.stages {
                *stats.stages.entry((*stage).to_owned()).or_default() += time.as_secs_f64();
            }
            let blocked = judgement.blocked.take();
            let stands = matches!(blocked, None | Some(Blocked::BudgetSpent));
            self.record(if stands { ids } else { &[] }, judgement);
            blocked.map_or(Ok(()), Err)
        };
        judgements.into_iter().zip(&ids).map(record).collect()
    }

    fn status(&self, mutant: &MutantId) -> Status {
        self.report.mutants[self.places[mutant]].status
    }

    fn lines_of_use(&self, file: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        (self.features_in)(file)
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

/// Passes the engine's progress on, in terms of the whole report.
struct Relay<'r> {
    recorder: &'r Recorder<'r>,
    /// Detected, missed and left out by earlier projects.
    earlier: [usize; 3],
}

impl Progress for Relay<'_> {
    fn stage(&self, name: &'static str) {
        self.recorder.events.stage(name);
    }

    fn counts(&self, detected: usize, missed: usize, left_out: usize) {
        let [a, b, c] = self.earlier;
        self.recorder.events.counts(a + detected, b + missed, c + left_out);
    }

    fn missed(&self, mutant: &MutantId, status: Status) {
        let Recorder { report, places, options, events, .. } = self.recorder;
        let entry = &report.mutants[places[mutant]];
        if options.goal == Goal::Verdicts && entry.status == Status::Pending {
            events.survivor(&mutate_report::survivor_line(&Entry { status, ..entry.clone() }));
        }
    }
}
