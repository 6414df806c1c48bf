//! Says what a job is doing, for a person who waits.

use mutate_core::plural;

use crate::evidence::Findings;
use crate::facts::Facts;
use crate::job::{Action, Job, Purpose, Run, Version};

pub(crate) fn activity(facts: &Facts<'_>, findings: &Findings, job: &Job) -> String {
    let file = |index: usize| &facts.subjects[index].source.path;
    let place = |number: usize| {
        let mutant = &facts.mutants[number];
        format!("{}:{}", file(mutant.file), mutant.mutant.position.line)
    };
    let test = |run: &Run| &facts.test(run.focus.unwrap_or(run.tests[0])).test.name;
    match (&job.action, job.version) {
        (_, Version::Poisoned(index)) => {
            format!("checking that the tests load {}", file(index))
        }
        (Action::Start, Version::Mutant(number)) => {
            format!("building the mutant at {}", place(number))
        }
        (Action::Start | Action::Renew, _) => "building or loading the tests".to_owned(),
        (Action::List(suite), _) => format!("preparing the tests of `{suite}`"),
        (Action::CheckTree | Action::Locate(_), _) => "checking the sandbox".to_owned(),
        (Action::Run(run), _) => match run.purpose {
            Purpose::Baseline => {
                let (done, all) = findings.baselines();
                format!("learning which tests reach the change, {done} of {all} run")
            }
            Purpose::Diagnosis { .. } => {
                format!("finding out why `{}` fails without a mutant", test(run))
            }
            Purpose::Try { mutant, .. } | Purpose::Probe(mutant) => {
                format!(
                    "running {} with the mutant at {}",
                    plural(run.tests.len(), "test"),
                    place(mutant)
                )
            }
            Purpose::Control | Purpose::Poison(_) => {
                format!("confirming that `{}` passes without a mutant", test(run))
            }
        },
    }
}
