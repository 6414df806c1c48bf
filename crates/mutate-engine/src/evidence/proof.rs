//! Before a mutant is called missed, shows that the tests run the sandbox's copy of its file: they
//! must fail once it is poisoned.

use std::collections::VecDeque;
use std::time::Duration;

use mutate_core::{Blocked, Control, ControlKind, Loading, Refusal, Standing};

use super::diagnosis::{FLAKY_CHANCES, Trust};
use super::test_list::Known;
use super::versions::{final_refusal, unmutated};
use crate::job::{Action, Isolation, Job, Purpose, TestId, Version};
use crate::options::Goal;

/// Poison, like a mutant, must fail the tests twice.
const CHANCES: usize = 2;

/// In a slower suite than the first, poison meets tests that take about the second, where all that
/// depends on it is the reason why no test reaches a file.
const SLOW_SUITE: Duration = Duration::from_secs(30);
const SAMPLE_TIME: Duration = Duration::from_secs(5);

pub(super) enum Proof {
    Wanted(Job),
    Noticed,
    Unloaded,
    /// They pass, and may be running another copy. Holds what points to that.
    Elsewhere(String),
    Blocked(Blocked),
}

pub(super) fn by_poison(known: Known<'_>, file: usize) -> Proof {
    let (facts, version) = (known.facts, Version::Poisoned(file));
    match final_refusal(facts, version) {
        Some(Refusal::Rejected(_) | Refusal::FailedToLoad(_)) => return Proof::Noticed,
        Some(refusal) => return Proof::Blocked(unmutated(refusal.clone())),
        None => {}
    }
    let steady = known.batches(tests_for(known, file), Duration::MAX).map(|batch| (batch, CHANCES));
    let flaky = known.troubled(Trust::Flaky).map(|test| (vec![test], FLAKY_CHANCES));
    let mut batches = steady.chain(flaky).peekable();
    if batches.peek().is_none() {
        return Proof::Unloaded;
    }
    let mut results = facts.files[file].poisoned.iter();
    for (batch, chances) in batches {
        let made = results.len();
        if !results.by_ref().take(chances).any(|passed| *passed) {
            let run = || known.run(version, Purpose::Poison(file), &batch, Isolation::OnlyWorker);
            return if made < chances { Proof::Wanted(run()) } else { Proof::Noticed };
        }
    }
    match &facts.files[file].loading {
        None => Proof::Wanted(known.job(version, Action::Locate(file), Isolation::OnlyWorker)),
        Some(Loading::Nowhere) => Proof::Unloaded,
        Some(Loading::Elsewhere(output)) => Proof::Elsewhere(output.clone()),
    }
}

/// The steady tests that meet a file's poison, those near it first.
fn tests_for(known: Known<'_>, file: usize) -> VecDeque<TestId> {
    let facts = known.facts;
    let steady = known.trusted(&[Trust::Full, Trust::EditsOnly]);
    let (mut tests, others): (VecDeque<_>, VecDeque<_>) =
        steady.partition(|test| facts.test(*test).near.contains(&file));
    if !is_sampled(known, file) {
        tests.extend(others);
        return tests;
    }
    for part in [std::mem::take(&mut tests), others] {
        let time: Duration = part.iter().map(|test| facts.test(*test).time()).sum();
        let stride = time.div_duration_f64(SAMPLE_TIME / 2).ceil() as usize;
        tests.extend(part.into_iter().step_by(stride.max(1)));
    }
    tests
}

/// With a switch for each of its mutants, and none reached, they are uncovered whatever poison shows.
fn is_sampled(known: Known<'_>, file: usize) -> bool {
    let facts = known.facts;
    let mut own = facts.mutants.iter().filter(|it| it.file == file);
    facts.options.goal == Goal::Verdicts
        && known.list.measured.1.time > SLOW_SUITE
        && !known.list.has_edits_only
        && !facts.files[file].is_reached
        && own.all(|it| it.standing != Some(Standing::NeedsEdit))
}

impl Proof {
    /// It holds if the tests notice the poison.
    pub(super) fn control(&self, known: Known<'_>, file: usize) -> Option<Control> {
        let path = &known.facts.subjects[file].source.path;
        let detail = match self {
            Self::Noticed => format!("breaking {path} on purpose failed the tests"),
            Self::Unloaded if is_sampled(known, file) => {
                format!(
                    "no test reaches the mutants in {path}, and a sample of the tests does not load it"
                )
            }
            Self::Unloaded => format!("no test loads {path}"),
            Self::Elsewhere(_) => format!(
                "the tests pass even when {path} is broken on purpose, so no mutant in it could be killed"
            ),
            Self::Wanted(_) | Self::Blocked(_) => return None,
        };
        Some(Control { kind: ControlKind::Poisoned, held: matches!(self, Self::Noticed), detail })
    }

    pub(super) fn blocked(
        self,
        known: Known<'_>,
        file: usize,
    ) -> Option<(Blocked, Option<Control>)> {
        match (self.control(known, file), self) {
            (Some(failed), Self::Elsewhere(output)) => {
                let cause = "they run an installed or cached copy of the code. Make them load it from the project, by a relative path".to_owned();
                Some((
                    Blocked::SuspiciousRun { control: failed.detail.clone(), cause, output },
                    Some(failed),
                ))
            }
            (_, Self::Blocked(blocked)) => Some((blocked, None)),
            _ => None,
        }
    }
}
