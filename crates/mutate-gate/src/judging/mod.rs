//! Has the engine judge each project that holds some of the mutants.

mod extras;
mod projects;
mod record;
mod red;
mod sandbox;
mod session;
mod set_aside;
pub(crate) mod sources;
mod under_base;

use mutate_core::Blocked;
use mutate_core::report::Report;

pub(crate) use self::extras::Extras;
pub(crate) use self::projects::{Work, judge_each, narrowed};
pub(crate) use self::record::{FeatureLines, Judged, test_key};
pub(crate) use self::sandbox::{Side, is_unbuildable};
pub(crate) use self::session::{Pass, Session};

impl Session<'_> {
    /// Judges a change's mutants, which the report already lists, in one run with the extras.
    /// Gives a report of those too.
    pub(crate) fn judge_change(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        extras: &Extras<'_>,
        report: &mut Report,
    ) -> (Judged, Report) {
        let all = extras.join(work, report);
        // One of the required tests may have another name now.
        let may_be_renamed = |test: &_| !extras.required.is_empty() && self.edits(test);
        let required =
            |test: &_| extras.requires(test) || may_be_renamed(test) || (pass.required)(test);
        let costly_suites = extras.costly_suites();
        let pass =
            Pass { interests: &extras.interests, required: &required, costly_suites, ..pass };
        let mut judged = self.judge_past_red_tests(pass, &all, report);
        let others = extras.take_from(report);
        if matches!(judged.ended, Ok(()) | Err(Blocked::BudgetSpent)) {
            judged.ended = under_base::judge_again(self, work, report).and(judged.ended);
        }
        (judged, others)
    }
}
