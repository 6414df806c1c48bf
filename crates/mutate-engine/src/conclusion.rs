//! Draws the judgement from an inquiry: verdicts, the controls that held, and notices.

use mutate_core::{Blocked, Control, ControlKind, Notice, Status, Verdict, plural};

use crate::Judgement;
use crate::case::Case;
use crate::inquiry::Inquiry;
use crate::roster::{TestId, Trust, Witness};

/// A notice names this many tests, and counts the rest.
const NAMED: usize = 10;

impl Inquiry<'_> {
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
        let tallies = self.run.ledger.close();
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
                let tests = plural(green, "test");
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
