//! Which version is built first, and what it means when one with no mutant in it is refused.

use mutate_core::{Blocked, Notice, Refusal};

use crate::facts::{Facts, tail};
use crate::job::{Isolation, Setting, Version};

const LOADING: &str = "loading the tests";

/// If the switches are refused, the run goes on as the plain engine's would. If the harmless edits
/// are refused too, the checkout says whose fault that is.
pub(super) fn first(facts: &Facts<'_>) -> Version {
    let stands = |version: &Version| {
        final_refusal(facts, *version).is_none_or(|it| matches!(it, Refusal::BuildOverran(_)))
    };
    [Version::Woven, Version::Bare].into_iter().find(stands).unwrap_or(Version::Checkout)
}

pub(super) fn fails_to_load(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::FailedToLoad(_) | Refusal::LoadOverran(..))
}

/// Another worker may hold a port or a lock, so a failure to load counts only with none live.
pub(super) fn final_refusal<'f>(facts: &'f Facts<'_>, version: Version) -> Option<&'f Refusal> {
    let (refusal, setting) = facts.refusals(version).last()?;
    (!fails_to_load(refusal) || setting.isolation == Isolation::OnlyWorker).then_some(refusal)
}

/// What the next attempt at a version is kept apart from.
pub(super) fn isolation(facts: &Facts<'_>, version: Version) -> Isolation {
    let has_failed = facts.refusals(version).iter().any(|(refusal, _)| fails_to_load(refusal));
    if has_failed { Isolation::OnlyWorker } else { Isolation::None }
}

/// Why the project can have but one worker: the runner says so, or a version that does load
/// failed to beside another worker.
pub(super) fn one_worker(facts: &Facts<'_>) -> Option<String> {
    let had_other_workers = |(refusal, setting): &(Refusal, Setting)| {
        fails_to_load(refusal) && setting.isolation < Isolation::OnlyWorker
    };
    let mut loaded = facts.builds.values().filter(|build| !build.starts.is_empty());
    let why = "the tests do not load in two places at once. Look for a fixed port or a lock in their helper.";
    let collided =
        || loaded.any(|it| it.refusals.iter().any(had_other_workers)).then(|| why.to_owned());
    facts.shared_state.clone().or_else(collided)
}

pub(super) fn blocked(facts: &Facts<'_>) -> Option<Blocked> {
    let refusal = |version| final_refusal(facts, version).cloned();
    let current = facts.shared.map_or_else(|| first(facts), |(version, _)| version);
    let is_innocent = facts.shared.is_none() && facts.was_started(Version::Checkout);
    let of_harmless = refusal(if is_innocent { Version::Bare } else { Version::Harmless });
    let unmutated = refusal(current).or_else(|| refusal(Version::Checkout)).map(unmutated);
    unmutated.or_else(|| of_harmless.map(harmless_refused))
}

pub(super) fn fallback_notice(facts: &Facts<'_>) -> Option<Notice> {
    let refusal =
        final_refusal(facts, Version::Woven).filter(|_| facts.was_started(Version::Bare))?;
    let message = format!(
        "The project does not work with all mutants in one build, so each mutant gets a build of its own. {}",
        tail(refusal.output())
    );
    Some(Notice::new("plain_fallback", message))
}

/// What a refusal means when the program had no mutant in it.
pub(super) fn unmutated(refusal: Refusal) -> Blocked {
    match refusal {
        Refusal::Rejected(output) => Blocked::BuildFailed { output },
        Refusal::FailedToLoad(output) => Blocked::BaselineFailed { test: LOADING.to_owned(), output },
        Refusal::LoadOverran(limit, output) => {
            Blocked::BaselineHung { test: LOADING.to_owned(), limit: format!("{limit} limit"), output }
        }
        Refusal::BuildOverran(problem) => Blocked::Environment {
            problem,
            fix: "Run again when the machine is less busy, or raise `build-time` under `[limits]` in mutate.toml.".to_owned(),
        },
        Refusal::Blocked(blocked) => blocked,
    }
}

/// What a refusal means when the program had only its harmless edits, and the checkout builds.
fn harmless_refused(refusal: Refusal) -> Blocked {
    match refusal {
        Refusal::Rejected(output) | Refusal::FailedToLoad(output) => {
            harmless_failed("the project does not build or load", output)
        }
        unrelated => unmutated(unrelated),
    }
}

pub(super) fn harmless_failed(what: &str, output: String) -> Blocked {
    Blocked::SuspiciousRun {
        control: format!("{what} once a comment is added to the source, so any mutant would look killed"),
        cause: "a cache, a checksum or a check that is tied to the source's text. Turn it off for this run, for example with `env` under `[sandbox]` in mutate.toml".to_owned(),
        output,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_blocks_by_its_cause() {
        let rejected = unmutated(Refusal::Rejected("no such type".to_owned()));
        assert_eq!(rejected, Blocked::BuildFailed { output: "no such type".to_owned() });
        let load = |output: &str| unmutated(Refusal::FailedToLoad(output.to_owned()));
        let (test, output) = ("loading the tests".to_owned(), "no boot".to_owned());
        assert_eq!(load("no boot"), Blocked::BaselineFailed { test, output });
        assert_eq!(load("x: Permission denied").action(), mutate_core::Action::FixCode);
        let hung = unmutated(Refusal::LoadOverran(mutate_core::Limit::Time, String::new()));
        assert!(matches!(hung, Blocked::BaselineHung { .. }));
        assert_eq!(unmutated(Refusal::BuildOverran("slow".to_owned())).code(), "environment");
    }
}
