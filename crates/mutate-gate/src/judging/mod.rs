//! Has the engine judge each project that holds some of the mutants.

mod projects;
mod record;
mod session;
mod site;
mod under_base;

use mutate_core::Blocked;
use mutate_core::report::Report;

pub(crate) use self::projects::{Work, narrowed};
pub(crate) use self::session::{Pass, Session};
pub(crate) use self::site::Side;
use crate::plan::Plan;

impl Session<'_> {
    /// Judges the plan's mutants, which the report already lists.
    pub(crate) fn judge_plan(&self, plan: Plan<'_>, report: &mut Report) -> Result<(), Blocked> {
        let work: Vec<_> =
            plan.files.into_iter().map(|file| (file.language, file.subject)).collect();
        let judged = self.judge(self.pass(), &work, report);
        if matches!(judged, Ok(()) | Err(Blocked::BudgetSpent)) {
            under_base::judge_again(self, &work, report)?;
        }
        judged
    }
}
