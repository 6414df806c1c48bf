//! Has the engine judge each project that holds some of the mutants.

mod projects;
mod record;
mod sandbox;
mod session;
mod under_base;

use mutate_core::Blocked;
use mutate_core::report::Report;

pub(crate) use self::projects::{Work, narrowed};
pub(crate) use self::record::FeatureLines;
pub(crate) use self::sandbox::Side;
pub(crate) use self::session::{Pass, Session};

impl Session<'_> {
    /// Judges a change's mutants, which the report already lists.
    pub(crate) fn judge_change(
        &self,
        pass: Pass<'_>,
        work: &[Work<'_>],
        report: &mut Report,
    ) -> Result<(), Blocked> {
        let judged = self.judge(pass, work, report);
        if matches!(judged, Ok(()) | Err(Blocked::BudgetSpent)) {
            under_base::judge_again(self, work, report)?;
        }
        judged
    }
}
