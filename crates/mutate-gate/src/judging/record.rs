//! Has the engine judge projects, and merges their verdicts into the report.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use mutate_core::report::{Entry, Location, Report};
use mutate_core::{Blocked, Gap, Judge, MutantId, Notice, Project, Status, Test, Verdict};
use mutate_engine::{Baseline, Goal, Hints, Interest, Judgement, Options, Progress, Snapshot};

use crate::notes::Notes;
use crate::request::Events;

const HINTS: &str = "hints.json";

/// How many test names all of a report's `covered_by` lists may hold. Many mutants that many tests
/// reach would otherwise take gigabytes.
const MOST_NAMES: usize = 200_000;

/// For each file, the lines whose tests a missed mutant must meet, whatever features they need.
pub(crate) type FeatureLines<'a> = &'a dyn Fn(&Utf8Path) -> Vec<RangeInclusive<u32>>;

/// What a pass came to, and all that the engine said of each of its projects.
pub(crate) struct Judged {
    pub(crate) ended: Result<(), Blocked>,
    pub(crate) judgements: Vec<Judgement>,
}

impl From<Result<(), Blocked>> for Judged {
    fn from(ended: Result<(), Blocked>) -> Self {
        Self { ended, judgements: Vec::new() }
    }
}

/// What a test is known by on both sides of a change. A test with no name of its own is named
/// after its line, which any edit above it changes.
pub(crate) fn test_key(test: &Test) -> String {
    let Some(line) = test.line else { return test.name.clone() };
    let name = test.name.strip_suffix(&format!(":{line}")).unwrap_or(&test.name);
    name.replace(&format!(" {line})"), ")")
}

pub(super) struct Recorder<'a> {
    pub(super) judgements: Vec<Judgement>,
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
            judgements: Vec::new(),
            report,
            options,
            features_in,
            events,
            notes,
            hints: notes.load(HINTS).unwrap_or_default(),
            places,
        }
    }

    fn record(&mut self, judgement: &Judgement) {
        let Judgement { ids, verdicts, tests, baselines, controls, notices, .. } = judgement;
        let stands = matches!(judgement.blocked, None | Some(Blocked::BudgetSpent));
        let is_scored = |id: &MutantId| !self.options.interests.contains_key(id);
        let scored = self.places.keys().filter(|id| is_scored(id)).count();
        // Shards share the allowance, since `mutate merge` holds them all at once.
        let mutants = self.report.shard.as_ref().map_or(scored, |shard| shard.mutants);
        let most_each = (MOST_NAMES / mutants.max(1)).max(1);
        if ids.iter().zip(verdicts).any(|it| is_scored(it.0) && it.1.covered_by.len() > most_each) {
            let message =
                format!("`covered_by` names at most {most_each} tests for each mutant here.");
            self.notice(Notice::new("covered_by_shortened", message));
        }
        notices.iter().for_each(|notice| self.notice(notice.clone()));
        let report = &mut *self.report;
        for (id, verdict) in ids.iter().zip(verdicts).filter(|_| stands) {
            let mutant = &mut report.mutants[self.places[id]];
            if mutate_engine::replaces(verdict.status, mutant.status) {
                let covering = verdict.covering(tests);
                let is_idle = self.options.goal == Goal::Survey
                    || self.options.interests.get(id) == Some(&Interest::Reach);
                let covering = covering.take(if is_idle { 0 } else { most_each });
                let covered_by = covering.map(|test| test.name.clone()).collect();
                let Verdict { status, killed_by, evidence, .. } = verdict.clone();
                (mutant.status, mutant.killed_by) = (status, killed_by);
                (mutant.covered_by, mutant.evidence) = (covered_by, evidence);
            }
        }
        let named: BTreeSet<_> = report.mutants.iter().flat_map(named_tests).collect();
        for test in tests.iter().filter(|test| named.contains(&test.name)) {
            let file = test.file.as_ref().map(Utf8PathBuf::to_string);
            report.tests.entry(test.name.clone()).or_insert(Location { file, line: test.line });
        }
        report.controls.extend(controls.iter().cloned());
        report.stats.tests += tests.len();
        let run = baselines.iter().filter(|it| **it != Baseline::NotRun).count();
        *report.stats.tests_run.get_or_insert(0) += run;
    }
}

impl Judge for Recorder<'_> {
    fn judge(&mut self, projects: Vec<Project<'_>>) -> Vec<Result<(), Blocked>> {
        let mutants = projects.iter().flat_map(|it| &it.subjects).flat_map(|it| &it.mutants);
        let own: BTreeSet<_> = mutants.map(|it| &it.id).collect();
        // A mutant counts once, in the last projects that judge it.
        let others = self.report.mutants.iter().filter(|it| !own.contains(&it.id));
        let others = others.filter(|it| !self.options.interests.contains_key(&it.id));
        let missed = others.clone().filter(|it| it.status.is_missed());
        let (mut earlier, missed_earlier) =
            ([0; 3], missed.map(|it| self.places[&it.id]).collect());
        for status in others.map(|it| it.status).filter(|it| *it != Status::Pending) {
            earlier[[status.is_detected(), status.is_missed()]
                .iter()
                .position(|it| *it)
                .unwrap_or(2)] += 1;
        }
        let mut hints = std::mem::take(&mut self.hints);
        let relay = Relay { recorder: self, earlier, missed_earlier };
        let judgements = mutate_engine::judge(projects, self.options, &mut hints, &relay);
        // Hints only save time, so losing them is no reason to lose the verdicts.
        let _ = self.notes.save(HINTS, &hints);
        self.hints = hints;

        let record = |judgement: Judgement| {
            let stats = &mut self.report.stats;
            stats.test_runs += judgement.test_runs;
            stats.builds += judgement.builds;
            for (stage, time) in &judgement.stages {
                stats.add_time(stage, time.as_secs_f64());
            }
            let blocked = judgement.blocked.clone();
            self.record(&judgement);
            self.judgements.push(judgement);
            blocked.map_or(Ok(()), Err)
        };
        judgements.into_iter().map(record).collect()
    }

    fn status(&self, mutant: &MutantId) -> Status {
        self.report.mutants[self.places[mutant]].status
    }

    /// A lost kill fails a run by itself, so any test may save a compared mutant.
    fn lines_of_use(&self, mutant: &MutantId, file: &Utf8Path) -> Vec<RangeInclusive<u32>> {
        match self.options.interests.get(mutant) {
            Some(Interest::Compared) => vec![0..=u32::MAX],
            _ => (self.features_in)(file),
        }
    }

    fn seeks_any_test(&self) -> bool {
        self.options.goal == Goal::Verdicts
    }

    fn note_gap(&mut self, mutant: &MutantId, gap: Gap) {
        let (mutant, (status, why)) =
            (&mut self.report.mutants[self.places[mutant]], mutate_engine::with_gap(gap));
        mutant.evidence.likely_survivor = status == Status::Pending && mutant.status.is_missed();
        (mutant.status, mutant.evidence.detail) = (status, Some(why));
    }

    fn notice(&mut self, notice: Notice) {
        self.report.notice(notice);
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
    /// The places in the report of those that were missed.
    missed_earlier: Vec<usize>,
}

impl Progress for Relay<'_> {
    fn stage(&self, name: &'static str) {
        if self.recorder.options.goal == Goal::Verdicts {
            self.recorder.events.stage(name);
        }
    }

    fn stands(&self, snapshot: &Snapshot<'_>) {
        let Recorder { report, places, options, events, .. } = self.recorder;
        if let Some(activity) = &snapshot.activity {
            let side =
                if options.goal == Goal::Verdicts { "" } else { "comparing with the base: " };
            events.waiting(&format!("{side}{activity}"));
        }
        if options.goal == Goal::Verdicts {
            let [a, b, c] = self.earlier;
            events.counts(a + snapshot.detected, b + snapshot.missed, c + snapshot.left_out);
            let earlier = self.missed_earlier.iter().map(|it| &report.mutants[*it]);
            let own = snapshot.survivors.iter().map(|id| &report.mutants[places[*id]]);
            let survivors = earlier.chain(own).filter(|it| !options.ignored.contains_key(&it.id));
            events.survivors(&Vec::from_iter(survivors));
        }
    }
}
