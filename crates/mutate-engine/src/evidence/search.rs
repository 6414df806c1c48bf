//! How the search for a test that notices one mutant stands.

use std::time::Duration;

use mutate_core::{Ending, Refusal, Standing, Status};

use super::diagnosis::Trust;
use super::order::{has_tests_left, next_tests, rank};
use super::reading::{Failure, Reading, Retry, Route, read};
use super::test_list::Known;
use super::versions::{fails_to_load, final_refusal};
use crate::facts::{Sighting, tail};
use crate::job::{Action, Isolation, Job, Purpose, TestId, Version};
use crate::options::{Goal, Interest};

/// Once a test seems to hang, others get a chance to fail outright, which is far cheaper than
/// waiting out its limit. They get the first time if they seem to hang too, and else the second.
const SHORT_DETOUR: Duration = Duration::from_millis(200);
const LONG_DETOUR: Duration = Duration::from_millis(1500);

/// A mutant is given up once this many tests give no answer with it.
const MOST_STUCK: usize = 3;

#[derive(Clone, Debug)]
pub(super) enum Search {
    /// Nothing is built yet, or no search is wanted.
    Waiting,
    Open(Route, Step),
    Suspected(Route, Failure),
    /// No test that has had its baseline notices it.
    Missed(Route),
    /// In a survey: this test did not pass with it, once.
    Noticed(TestId),
    /// Unviable, not built or undecided, with the reason.
    LeftOut(Status, Option<String>),
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// With no test to run, only the compiler has anything to say.
    Build,
    Tests(Isolation),
    Retry(Retry),
}

pub(super) fn search(known: Known<'_>, number: usize) -> Search {
    let mutant = &known.facts.mutants[number];
    match &mutant.standing {
        Some(Standing::Unviable(why)) => Search::LeftOut(Status::Unviable, Some(tail(why))),
        Some(Standing::NotBuilt) => Search::LeftOut(Status::NotBuilt, None),
        None => Search::Waiting,
        _ if mutant.interest == Interest::Reach => Search::Waiting,
        Some(Standing::NeedsEdit) => as_edit(known, number, Route::Edited),
        Some(Standing::Switched) => match along(known, number, Route::Switched) {
            None => as_edit(known, number, Route::Slow),
            Some(Search::Missed(_)) if known.all_heard() => {
                if !mutant.switched.fired && !mutant.switched.passed.is_empty() {
                    as_edit(known, number, Route::Edited)
                } else if known.list.has_edits_only {
                    as_edit(known, number, Route::Unwoven)
                } else {
                    Search::Missed(Route::Switched)
                }
            }
            Some(search) => search,
        },
    }
}

fn as_edit(known: Known<'_>, number: usize, route: Route) -> Search {
    let (facts, version) = (known.facts, Version::Mutant(number));
    let is_second = facts.refusals(version).len() > 1;
    match final_refusal(facts, version) {
        Some(Refusal::Rejected(why)) => Search::LeftOut(Status::Unviable, Some(tail(why))),
        Some(Refusal::BuildOverran(what)) if is_second => {
            let why = format!(
                "{what}, twice, so no test has seen it. If it makes the build endless, ignore it with that reason"
            );
            Search::LeftOut(Status::Undecided, Some(why))
        }
        Some(refusal) if is_second && fails_to_load(refusal) => {
            stops_every_test(known, number, refusal)
        }
        _ => match along(known, number, route).expect("only a switch is too slow") {
            Search::Missed(_) if known.all_heard() && !facts.was_started(version) => {
                Search::Open(route, Step::Build)
            }
            search => search,
        },
    }
}

/// No test can pass, twice over. The first that is trusted, and near if any is, answers for all.
fn stops_every_test(known: Known<'_>, number: usize, refusal: &Refusal) -> Search {
    let (facts, printed) = (known.facts, tail(refusal.output()));
    let (ending, output) = match refusal {
        Refusal::LoadOverran(limit, _) => (
            Ending::Exceeded(*limit),
            format!("stopped at the {limit} limit as the tests loaded\n{printed}"),
        ),
        _ => (Ending::Failed, format!("the tests do not build or load with it:\n{printed}")),
    };
    let mut tests: Vec<_> = known.trusted(&[Trust::Full, Trust::EditsOnly]).collect();
    rank(known, &facts.mutants[number], Route::Edited, &mut tests);
    let (Some(&test), [(_, first), .., (_, last)]) =
        (tests.first(), facts.refusals(Version::Mutant(number)))
    else {
        return Search::LeftOut(Status::Undecided, Some(output));
    };
    let (first, last) = (first.ended, *last);
    let failure =
        Failure { test, ending, count: 2, first, last, batch: None, output, repeat: None };
    Search::Suspected(Route::Edited, failure)
}

/// None if it is too slow behind its switch.
fn along(known: Known<'_>, number: usize, route: Route) -> Option<Search> {
    let (facts, mutant) = (known.facts, &known.facts.mutants[number]);
    let tries = route.tries(mutant);
    let is_survey = facts.options.goal == Goal::Survey;
    // A survey may take too many, as when a busy machine pushes a test past its shortest limit.
    let has_not_passed = |run: &Sighting| run.ending != Some(Ending::Passed);
    if let Some((test, _)) =
        tries.sightings.iter().find(|it| is_survey && it.1.iter().any(has_not_passed))
    {
        return Some(Search::Noticed(*test));
    }
    let (mut failures, mut retries, mut suspects, mut stuck) = (vec![], vec![], vec![], vec![]);
    let mut is_too_slow = false;
    for (test, runs) in &tries.sightings {
        match read(known, route, *test, runs) {
            Reading::Clear => {}
            Reading::Retry(retry) => retries.push(retry),
            Reading::Suspect(retry, since) => suspects.push((since, retry)),
            Reading::TooSlow => is_too_slow = true,
            Reading::Fails(failure) => failures.push(failure),
            Reading::Stuck(why) => stuck.push(why),
        }
    }
    if let Some(failure) = failures.into_iter().min_by_key(|it| (it.repeat.is_some(), it.first)) {
        return Some(Search::Suspected(route, failure));
    }
    if is_too_slow {
        return None;
    }

    // A first try may run beside others, if doing without them costs anything.
    let deciding = known.list.deciding;
    let is_free = deciding == Isolation::Restored && !facts.shares_tree;
    let first = if is_free || facts.options.workers == 1 { deciding } else { Isolation::None };
    let left = [first, deciding].into_iter().find(|it| has_tests_left(known, number, route, *it));
    let detour = if suspects.len() > 1 { SHORT_DETOUR } else { LONG_DETOUR };
    let suspect = suspects.into_iter().min_by_key(|(since, _)| *since).filter(|(since, _)| {
        left != Some(first) || route == Route::Slow || tries.elapsed - *since >= detour
    });
    // The longer look behind the switch only asks whether a build is worth while.
    let hangs_again = |(_, it): &(_, Retry)| {
        !it.idles && mutant.last_killer.as_ref() == Some(&facts.test(it.test).test.name)
    };
    let may_skip = route == Route::Switched && mutant.has_hung && !is_survey;
    if may_skip && suspect.as_ref().is_some_and(hangs_again) {
        return None;
    }
    let retry = retries.pop().or(suspect.map(|(_, retry)| retry));
    let step = retry.map(Step::Retry).or(left.map(Step::Tests));
    Some(match step.filter(|_| stuck.len() < MOST_STUCK) {
        Some(step) => Search::Open(route, step),
        None if stuck.is_empty() => Search::Missed(route),
        None => Search::LeftOut(Status::Undecided, stuck.pop()),
    })
}

impl Step {
    /// Whether other tests must stop for it.
    pub(super) fn is_exclusive(&self) -> bool {
        match self {
            Self::Build => false,
            Self::Tests(isolation) | Self::Retry(Retry { isolation, .. }) => {
                *isolation >= Isolation::Exclusive
            }
        }
    }

    pub(super) fn job(&self, known: Known<'_>, mutant: usize, route: Route) -> Job {
        match self {
            Self::Build => known.job(Version::Mutant(mutant), Action::Start, Isolation::None),
            Self::Tests(level) => next_tests(known, mutant, route, *level),
            Self::Retry(retry) => again(known, mutant, route, retry),
        }
    }
}

pub(super) fn again(known: Known<'_>, mutant: usize, route: Route, retry: &Retry) -> Job {
    let Retry { test, patience, isolation, .. } = *retry;
    let version = route.version(known, mutant);
    let purpose = Purpose::Try { mutant, patience, in_order: false };
    let job = match retry.batch.clone() {
        Some(batch) => known.run_among(version, purpose, Some(test), batch, isolation),
        None => known.run(version, purpose, &[test], isolation),
    };
    let limit = job.run().filter(|_| retry.idles).map(|run| run.limits.time);
    Job { sleeps: job.sleeps || retry.idles, time: limit.unwrap_or(job.time), ..job }
}
