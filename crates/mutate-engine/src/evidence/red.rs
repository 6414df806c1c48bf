//! Tests that are red with nothing mutated. A few are set aside, unless the caller wants the run
//! to stop at one. Many end the run.

use mutate_core::{Blocked, Control};

use super::baseline;
use super::diagnosis::{Failures, Open, Trust};
use super::test_list::Known;
use super::versions::harmless_failed;
use crate::job::{Job, TestId};
use crate::options::{Baseline, Goal};

/// A suite cannot judge if more than one test in this many is red.
const ONE_IN: usize = 10;

/// Where only some tests judge, any number may be red, unless this many are and none has passed.
const MOST_WITH_NONE_GREEN: usize = 20;

/// Once this many failures were examined and all were red, the others are taken to be red too.
const EXAMINED: usize = 3;

fn most_red(known: Known<'_>) -> usize {
    match known.facts.options.goal {
        Goal::Verdicts | Goal::Controls => known.facts.tests.len() / ONE_IN,
        _ if known.list.measured.0 == 0 => MOST_WITH_NONE_GREEN,
        _ => usize::MAX,
    }
}

fn are_too_many(known: Known<'_>) -> bool {
    let Failures { red, unexamined, explained } = known.list.failures;
    let presumed = if red >= EXAMINED && explained == 0 { red + unexamined } else { red };
    presumed > most_red(known) && known.facts.suites.iter().all(|it| it.tests.is_some())
}

/// While over a tenth of the tests so far have failed, more run, to see whether that holds for the suite.
pub(super) fn counting(known: Known<'_>) -> impl Iterator<Item = Job> {
    let Failures { red, unexamined, .. } = known.list.failures;
    let failed = red + unexamined;
    let is_high = red > 0 && failed * ONE_IN > failed + known.list.measured.0 as usize;
    let is_enough = failed > most_red(known);
    let lists = (is_high && is_enough).then(|| baseline::lists(known, true));
    let runs = (is_high && !is_enough).then(|| baseline::widening(known));
    lists.into_iter().flatten().chain(runs.into_iter().flatten())
}

pub(super) fn blocked(known: Known<'_>) -> Option<Blocked> {
    let facts = known.facts;
    let stops = |test: &TestId| {
        let record = facts.test(*test);
        let is_related = record.fails_after_reach
            || record.near.iter().any(|file| facts.files[*file].has_scored);
        are_too_many(known) || (facts.options.stops_at)(&record.test, is_related)
    };
    known.reliability(known.troubled(Trust::Red).find(stops)?).red.as_deref().cloned()
}

/// One for each test.
pub(super) fn baselines(known: Known<'_>) -> Vec<Baseline> {
    let are_presumed_red = known.list.failures.red >= EXAMINED && are_too_many(known);
    let baseline = |test| {
        let (record, found) = (known.facts.test(test), known.reliability(test));
        match (&found.red, found.trust) {
            (Some(error), _) => Baseline::Red(Blocked::clone(error)),
            (_, Trust::EditsOnly) => Baseline::Untraced,
            _ if record.has_skipped => Baseline::Skipped,
            _ if record.usage.is_some() => Baseline::Passed,
            (_, Trust::Unknown) if are_presumed_red && !record.incidents.is_empty() => {
                let test = format!("`{}`", record.test.name);
                Baseline::Red(Blocked::BaselineFailed { test, output: String::new() })
            }
            (_, Trust::Flaky | Trust::ReadsSource) => Baseline::Passed,
            _ => Baseline::NotRun,
        }
    };
    known.facts.test_ids().map(baseline).collect()
}

/// Why the tests cannot judge, with the control that failed.
pub(super) fn unfit(known: Known<'_>) -> Option<(Blocked, Option<Control>)> {
    let gone_red = |test| match known.reliability(test).open.as_deref()? {
        Open::GoneRed(blocked @ Blocked::SuspiciousRun { control, .. }, kind) => {
            let control = Control { kind: *kind, held: false, detail: control.clone() };
            Some((blocked.clone(), Some(control)))
        }
        _ => None,
    };
    let other = || Some((blocked(known).or_else(|| only_source_readers(known))?, None));
    known.list.troubled.iter().copied().find_map(gone_red).or_else(other)
}

/// A few tests that read the source are set aside. When they are all that runs the code, it is
/// more likely that every edit breaks the project.
fn only_source_readers(known: Known<'_>) -> Option<Blocked> {
    let reader = known.facts.test(known.troubled(Trust::ReadsSource).next()?);
    let has_others = known.trusted(&[Trust::Full]).next().is_some()
        && (!known.facts.has_switches || known.facts.files.iter().any(|file| file.is_reached));
    if has_others || !known.all_heard() || known.list.has_edits_only {
        return None;
    }
    let output = reader.incidents.last()?.reruns.first()?.failure.clone()?;
    let what = format!("no test of this code is left to judge it: `{}` fails", reader.test.name);
    Some(harmless_failed(&what, output))
}
