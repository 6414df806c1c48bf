//! Asks `mutate explain` about the first tasks, and about the mutants that the change ignores.

use std::time::{Duration, Instant};

use mutate_core::Status;
use mutate_core::explanation::{Case, Explanation};
use mutate_core::report::{Entry, Report};
use mutate_gate::Notes;
use mutate_sandbox::Command;

const MOST_TASKS: usize = 3;
const TIME_FOR_ONE: Duration = Duration::from_secs(60);
const MOST_BYTES: u64 = 1 << 26;

pub(super) struct Explainer {
    /// None is asked for that might not be there by then.
    pub(super) deadline: Instant,
}

impl Explainer {
    fn explain(&self, mutant: &Entry) -> Option<Explanation> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        let words =
            [&mutate_gate::own_path().ok()?, "explain", &mutant.id.0, "--format=json", "-q"];
        let command =
            Some(Command::new(words, ".")).filter(|_| mutant.evidence.fired && !left.is_zero())?;
        let reply =
            mutate_sandbox::converse(&command, b"", left.min(TIME_FOR_ONE), MOST_BYTES).ok()?;
        serde_json::from_slice(&reply.stdout).ok()
    }

    /// A line for each of the first tasks whose values can be shown.
    pub(super) fn first_tasks(&self, report: &Report) -> Vec<String> {
        let leads_a_task = |it: &&Entry| {
            it.advice.as_ref().is_some_and(|advice| advice.task.as_ref() == Some(&it.id))
        };
        let survivors = report.mutants.iter().filter(|it| it.status == Status::Survived);
        let explained =
            survivors.filter(leads_a_task).take(MOST_TASKS).filter_map(|it| self.explain(it));
        let known = explained.filter(|it| it.case != Case::Unknown);
        known.map(|it| format!("[{}] {} {}", it.mutant.id, it.summary, it.advice)).collect()
    }

    /// A line for each new ignore entry that only a person may add.
    pub(super) fn refused_ignores(&self, report: &Report) -> Vec<String> {
        let notes = mutate_gate::locate(".".into()).and_then(|it| Notes::of(it.0.root())).ok();
        let is_the_agents = |it: &&Entry| {
            it.status == Status::Ignored
                && report.new_ignores.iter().any(|entry| entry.id == it.id)
                && !notes.as_ref().is_some_and(|notes| mutate_gate::is_a_persons(notes, &it.id))
        };
        let refusal = |mutant: &Entry| {
            let why = match mutant.is_unreached() {
                true => "No test reaches it.".to_owned(),
                false => {
                    self.explain(mutant).filter(|it| it.case == Case::UncheckedResult)?.summary
                }
            };
            Some(format!("{}: {why}", mutate_report::label(mutant)))
        };
        report.mutants.iter().filter(is_the_agents).filter_map(refusal).collect()
    }
}
