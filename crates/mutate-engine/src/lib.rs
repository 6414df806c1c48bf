//! Judges mutants, and knows no language and no format.
//!
//! One loop, in `dispatch`, owns a run. `facts` hold what has been seen. From them, `evidence` says
//! which jobs are still wanted, or gives the verdicts. `schedule` picks the job that starts next,
//! and `execute` has a runner do it, which gives new facts.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod activity;
mod combine;
mod dispatch;
mod evidence;
mod execute;
mod facts;
mod job;
mod options;
mod pool;
mod schedule;

use mutate_core::{Engine, Project};

pub use crate::combine::{replaces, with_gap};
pub use crate::dispatch::{Done, judge_on};
pub use crate::options::{
    Allowance, Baseline, CostlySuites, Goal, Hints, Interest, Judgement, Options, Progress,
    Snapshot,
};
pub use crate::pool::{Pool, Task};

/// Judges the mutants of each project with that project's tests, all in one queue.
pub fn judge(
    mut projects: Vec<Project<'_>>,
    options: &Options<'_>,
    hints: &mut Hints,
    progress: &dyn Progress,
) -> Vec<Judgement> {
    projects.iter_mut().for_each(|project| number(project, options.engine));
    pool::with_threads(options.workers.max(options.processors), |pool| {
        judge_on(pool, &projects, options, hints, progress)
    })
}

/// Numbers a project's mutants, and takes away their switches for the plain engine.
pub fn number(project: &mut Project<'_>, engine: Engine) {
    for (number, mutant) in (0..).zip(project.subjects.iter_mut().flat_map(|it| &mut it.mutants)) {
        mutant.number = number;
        mutant.switch.take_if(|_| engine == Engine::Plain);
    }
}
