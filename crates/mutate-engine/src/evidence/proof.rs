//! Before a mutant is called missed, shows that the tests run the sandbox's copy of its file: they
//! must fail once it is poisoned.

use std::time::Duration;

use mutate_core::{Blocked, Control, ControlKind, Loading, Refusal};

use super::diagnosis::{FLAKY_CHANCES, Trust};
use super::test_list::Known;
use super::versions::{final_refusal, unmutated};
use crate::job::{Action, Isolation, Job, Purpose, Version};

/// Poison, like a mutant, must fail the tests twice.
const CHANCES: usize = 2;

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
    let mut steady: Vec<_> = known.trusted(&[Trust::Full, Trust::EditsOnly]).collect();
    steady.sort_by_key(|test| !facts.test(*test).near.contains(&file));
    let steady = known.batches(steady.into(), Duration::MAX).map(|batch| (batch, CHANCES));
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

impl Proof {
    /// It holds if the tests notice the poison.
    pub(super) fn control(&self, known: Known<'_>, file: usize) -> Option<Control> {
        let path = &known.facts.subjects[file].source.path;
        let detail = match self {
            Self::Noticed => format!("breaking {path} on purpose failed the tests"),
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
