//! The state of one run as its stages leave it, and the judgement that is drawn from that.

use std::collections::VecDeque;

use mutate_core::{Blocked, Control, ControlKind, Notice, Status, Suite, Verdict};

use crate::case::{Case, Proof};
use crate::roster::{Roster, TestId, Trust, Witness};
use crate::run::Run;
use crate::{Hints, Judgement};

/// A notice names this many tests, and counts the rest.
const NAMED: usize = 10;

/// A file's killer hints are started afresh past this many, since ids come and go.
const MOST_HINTS: usize = 4096;

pub(crate) struct Inquiry<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) roster: Roster,
    /// By mutant number.
    pub(crate) cases: Vec<Case<'a>>,
    /// By file.
    pub(crate) proofs: Vec<Proof>,
    /// Costly suites that have not been needed yet.
    pub(crate) unlisted: VecDeque<Suite>,
    /// The first test that was found to read the source, with its output.
    pub(crate) read_source: Option<(TestId, String)>,
    /// Tests disturb one another, so whatever decides a verdict runs alone.
    pub(crate) crowded: bool,
    /// Kills have been tried in a fresh sandbox.
    pub(crate) cross_examined: bool,
    /// How many lanes can be used, and how many have been.
    pub(crate) most_lanes: usize,
    pub(crate) lanes: usize,
    pub(crate) controls: Vec<Control>,
    pub(crate) notices: Vec<Notice>,
}

impl<'a> Inquiry<'a> {
    pub(crate) fn new(run: &'a Run<'a>) -> Self {
        let cases = run.subjects.iter().enumerate().flat_map(|(file, subject)| {
            subject.mutants.iter().map(move |mutant| Case::new(subject, file, mutant))
        });
        Self {
            run,
            roster: Roster::new(run.options.allowance),
            cases: cases.collect(),
            proofs: vec![Proof::default(); run.subjects.len()],
            unlisted: VecDeque::new(),
            read_source: None,
            crowded: false,
            cross_examined: false,
            most_lanes: 1,
            lanes: 1,
            controls: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(crate) fn all_heard(&self) -> bool {
        self.unlisted.is_empty() && self.roster.trusted(Trust::Unheard).is_empty()
    }

    /// Whether some mutant is missed so far, among the switched ones or among the others.
    pub(crate) fn any_missed(&self, switched: bool) -> bool {
        self.cases.iter().any(|case| case.is_switched() == switched && case.is_missed(&self.roster))
    }

    /// Whether tests that have not run yet could still settle one of those mutants.
    pub(crate) fn wants_more_tests(&self, switched: bool) -> bool {
        let undecided = |case: &Case<'_>| case.is_switched() == switched && case.is_undecided();
        (self.any_missed(switched) || self.cases.iter().any(undecided))
            && !self.all_heard()
            && !self.run.is_closing()
    }

    pub(crate) fn any_claimed(&self, switched: bool) -> bool {
        self.cases.iter().any(|case| case.is_switched() == switched && case.claim().is_some())
    }

    pub(crate) fn remember(&self, hints: &mut Hints) {
        for (file, subject) in self.run.subjects.iter().enumerate() {
            let killers = hints.killers.entry(subject.source.path.clone()).or_default();
            let reach = hints.reach.entry(subject.source.path.clone()).or_default();
            if killers.len() > MOST_HINTS {
                killers.clear();
                reach.clear();
            }
            for case in self.cases.iter().filter(|case| case.file == file) {
                if let Some(claim) = case.claim() {
                    let name = &self.roster[claim.killer].test.name;
                    killers.insert(case.mutant.id.clone(), name.clone());
                    reach.insert(name.clone());
                }
            }
        }
    }

    pub(crate) fn conclude(mut self, mut blocked: Option<Blocked>) -> Judgement {
        let (all_heard, stands) =
            (self.all_heard(), matches!(blocked, None | Some(Blocked::BudgetSpent)));
        let verdict = |case: &Case<'_>| match stands {
            true => case.verdict(&self.roster, self.proofs[case.file], all_heard),
            false => Verdict::new(Status::Pending),
        };
        let verdicts: Vec<Verdict> = self.cases.iter().map(verdict).collect();
        if verdicts.iter().any(|verdict| verdict.status == Status::Pending) {
            blocked.get_or_insert(Blocked::BudgetSpent);
        }
        let mut controls = if stands { self.held_controls(&verdicts) } else { Vec::new() };
        controls.append(&mut self.controls);
        let notices = [self.test_notices(), self.notices, self.run.runner.notices()].concat();
        let tallies = self.run.final_tallies();
        Judgement {
            verdicts,
            blocked,
            tests: self.roster.into_tests(),
            controls,
            notices,
            test_runs: tallies.test_runs,
            builds: tallies.builds,
            stages: tallies.stages,
        }
    }

    fn held_controls(&self, verdicts: &[Verdict]) -> Vec<Control> {
        let green = self.roster.select(|witness| witness.clean_passes > 0).len();
        let detected = verdicts.iter().filter(|verdict| verdict.status.is_detected());
        let least = detected.map(|verdict| verdict.evidence.clean_passes).min();
        let waiting = if self.all_heard() { "" } else { "; the others were not needed" };
        let details = [
            (green > 0).then(|| {
                let tests = if green == 1 { "1 test".to_owned() } else { format!("{green} tests") };
                (ControlKind::Baseline, format!("{tests} passed before any mutation{waiting}"))
            }),
            (green > 0).then(|| {
                (ControlKind::Harmless, "a comment added to each file killed nothing".to_owned())
            }),
            least.map(|least| {
                let detail = format!("each killing test passed unmutated, {least} times or more");
                (ControlKind::Unmutated, detail)
            }),
            least.filter(|_| self.cross_examined).map(|_| {
                let detail = "in a fresh sandbox, kills repeated and their tests passed unmutated";
                (ControlKind::FreshSandbox, detail.to_owned())
            }),
        ];
        let held = details.into_iter().flatten();
        held.map(|(kind, detail)| Control { kind, held: true, detail }).collect()
    }

    fn test_notices(&self) -> Vec<Notice> {
        type Kind = (&'static str, fn(&Witness) -> bool, &'static str);
        let kinds: [Kind; 6] = [
            (
                "flaky_test",
                |w| w.trust == Trust::Flaky,
                "Flaky tests both pass and fail unmutated, so they kill nothing",
            ),
            (
                "source_reading_test",
                |w| w.trust == Trust::ReadsSource,
                "Tests that fail on any change to the source's text kill nothing",
            ),
            (
                "unwoven_test",
                |w| w.trust == Trust::EditsOnly,
                "Tests that fail when switches are woven in judge by one build for each missed mutant",
            ),
            (
                "order_dependent_test",
                |w| w.company.is_some(),
                "Tests that fail alone were run with their suite",
            ),
            (
                "colliding_test",
                |w| w.collides && w.trust != Trust::Flaky,
                "Tests that fail beside other runs, or after their own, were judged alone on a restored tree",
            ),
            (
                "unsteady_test",
                |w| w.wavers && !w.collides && w.trust != Trust::Flaky,
                "Tests failed and then passed with one mutant, as random inputs or a flaky test would, so verdicts may vary",
            ),
        ];
        let notice = |(code, applies, words): Kind| {
            let tests = self.roster.select(applies);
            let name = |test: &TestId| format!("`{}`", self.roster[*test].test.name);
            let mut names: Vec<String> = tests.iter().take(NAMED).map(name).collect();
            if tests.len() > NAMED {
                names.push(format!("and {} more", tests.len() - NAMED));
            }
            (!names.is_empty())
                .then(|| Notice::new(code, format!("{words}: {}.", names.join(", "))))
        };
        kinds.into_iter().filter_map(notice).collect()
    }
}
