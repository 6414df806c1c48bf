//! Runs tests unmutated, to learn that they pass, what they cost and what they reach.
//!
//! Likely tests come first. The rest of a slow suite, and costly suites, wait for a missed mutant.

use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Batching, Usage};

use super::diagnosis::{Open, Trust};
use super::searches::Searches;
use super::test_list::{Known, wants_all};
use crate::job::{Action, Isolation, Job, Purpose, TestId, Version};
use crate::options::{CostlySuites, Interest};

/// A traced process holds about this many tests, so that the workers end together.
const SMALLEST_BATCH: usize = 8;
const LARGEST_BATCH: usize = 400;

/// It holds fewer while tests may be slow, or take longer than this together.
const FIRST_BATCH: usize = 2;
const BATCH_TIME: Duration = Duration::from_millis(200);

/// A process takes about half as long as all before it, within these bounds, so that the first
/// results come soon and the last ones come cheaply.
const SHORT_BATCH: Duration = Duration::from_secs(2);
const LONG_BATCH: Duration = Duration::from_secs(30);

/// The last processes get shorter, but take at least this share of all before them, since each has
/// its own start to pay for.
const LEAST_SHARE: u32 = 50;

/// Where reach is known only for a process, tests share one while so few reach a mutant that it
/// is likely to reach none. It holds this share of the tests that there are for each that does.
const SHARE_OF_A_GAP: usize = 4;

fn wants_costly(known: Known<'_>) -> bool {
    wants_all(known.facts) || known.facts.options.costly_suites == CostlySuites::AtStart
}

/// The tests so far may have been the quick ones, so what earlier runs saw counts too.
fn is_quick(known: Known<'_>) -> bool {
    let facts = known.facts;
    let each = known.pace().iter().chain(&facts.earlier_pace).map(|it| it.time).max();
    let whole = (each.unwrap_or_default() * facts.tests.len() as u32).max(known.suite_time());
    // Only a scored mutant is likely to be missed, and so to need the other tests.
    facts.files.iter().any(|file| file.has_scored)
        && whole / facts.options.processors as u32 <= facts.options.quick_suite
}

/// Whether the tests near the change are too slow to run before the mutants are tried.
pub(super) fn are_likely_tests_slow(known: Known<'_>) -> bool {
    let (facts, each) = (known.facts, known.pace().unwrap_or_default().time);
    each * known.list.likely.len() as u32 / facts.options.processors as u32
        > facts.options.quick_suite
}

/// Whether tests that run at the start have yet to, or a test is being examined. Slow ones are
/// left out once every mutant looks killed.
pub(super) fn is_opening(known: Known<'_>, searches: &Searches) -> bool {
    let Known { facts, list } = known;
    let is_searching = searches.open.len() + searches.missed.len() + searches.undecided.len() > 0;
    facts.shared.is_none()
        || facts
            .suites
            .iter()
            .any(|it| it.tests.is_none() && (wants_costly(known) || !it.suite.costly))
        || list.first.len() + list.examined > 0
        || !list.likely.is_empty() && (is_searching || !are_likely_tests_slow(known))
        || list.unlikely.len() + list.omitted.len() > 0 && is_quick(known)
}

/// What runs before any mutant does.
pub(super) fn first(known: Known<'_>) -> impl Iterator<Item = Job> {
    lists(known, wants_costly(known)).chain(baselines(known, &known.list.first))
}

pub(super) fn opening(known: Known<'_>) -> impl Iterator<Item = Job> {
    let list = known.list;
    let others = [&list.unlikely, &list.omitted].into_iter().filter(move |_| is_quick(known));
    [&list.likely].into_iter().chain(others).flat_map(move |tests| baselines(known, tests))
}

/// For a mutant that is missed so far. Costly suites are prepared once they are sure to be next.
pub(super) fn widening(known: Known<'_>) -> impl Iterator<Item = Job> {
    let sets = [&known.list.first, &known.list.likely, &known.list.unlikely].into_iter();
    let mut rest = sets.flat_map(move |tests| baselines(known, tests)).peekable();
    let is_next = rest.peek().is_none();
    rest.chain(lists(known, is_next))
}

pub(super) fn lists(known: Known<'_>, costly: bool) -> impl Iterator<Item = Job> {
    let suites = known.facts.suites.iter().filter(|it| it.tests.is_none() && !it.is_running);
    suites.filter(move |it| costly || !it.suite.costly).map(move |it| {
        known.job(known.shared(), Action::List(it.suite.name.clone()), Isolation::None)
    })
}

fn baselines<'k>(known: Known<'k>, tests: &'k BTreeSet<TestId>) -> impl Iterator<Item = Job> {
    let facts = known.facts;
    let Usage { time: spent, .. } = known.list.measured.1;
    let within =
        |time: Duration| known.pace().map(|it| (time.div_duration_f64(it.time) as usize).max(1));
    let in_time = within(BATCH_TIME);
    let least = in_time.map_or(FIRST_BATCH, |it| it.min(SMALLEST_BATCH));
    let least = least.max(within((spent / LEAST_SHARE).min(SHORT_BATCH * 2)).unwrap_or_default());
    let most = match known.pace().filter(|_| known.list.measured.0 > 0) {
        Some(pace) => {
            (spent / 2).clamp(SHORT_BATCH, LONG_BATCH).div_duration_f64(pace.time) as usize
        }
        None => 0,
    };
    // The tests so far may have been the quick ones.
    let most = most.min(known.list.measured.0 as usize).clamp(SMALLEST_BATCH, LARGEST_BATCH);
    let gap = known.list.measured.0 as usize / (facts.reaching_tests + 1);
    let size = match facts.batching {
        Batching::Never => 1,
        _ if known.is_plain() => usize::MAX,
        Batching::Traced => tests.len().div_ceil(facts.options.workers).max(least).min(most),
        Batching::Untraced => (gap / SHARE_OF_A_GAP).clamp(1, in_time.unwrap_or(1).min(most)),
    };
    let mut tests = tests.iter().copied().filter(|test| facts.test(*test).running == 0).peekable();
    std::iter::from_fn(move || {
        let first = tests.next()?;
        let shares = |test: TestId| {
            !facts.test(test).needs_own_process && facts.test(test).suite == facts.test(first).suite
        };
        let others = std::iter::from_fn(|| tests.next_if(|test| shares(first) && shares(*test)));
        let batch = Vec::from_iter([first].into_iter().chain(others).take(size));
        Some(known.run(known.shared(), Purpose::Baseline, &batch, Isolation::None))
    })
}

/// Sends one cheap test down the mutants' path. That shows what a process costs, and whether the
/// baseline wrote into the tree.
pub(super) fn first_control(known: Known<'_>) -> Option<Job> {
    let facts = known.facts;
    let steady = || known.trusted(&[Trust::Full]).map(|test| (test, facts.test(test)));
    let has_mutants = || facts.mutants.iter().any(|it| it.interest != Interest::Reach);
    let is_wanted = facts.overhead.is_none() && (wants_all(facts) || has_mutants());
    if !is_wanted || steady().any(|(_, record)| record.running > 0) {
        return None;
    }
    let (test, _) = steady().min_by_key(|(_, record)| (record.near.is_empty(), record.time()))?;
    Some(known.run(known.shared(), Purpose::Control, &[test], Isolation::Restored))
}

/// The next run that an examination wants. A suite that is simply red is found out from its first
/// test; after that, tests go through each version together.
pub(super) fn diagnosis(known: Known<'_>) -> Option<Job> {
    let facts = known.facts;
    let open = known.list.troubled.iter().copied().filter_map(|test| {
        match known.reliability(test).open.as_deref()? {
            Open::Rerun { version, tests, traced } => Some((test, *version, tests, *traced)),
            Open::GoneRed(..) => None,
        }
    });
    let open: Vec<_> = open.collect();
    let (first, ..) = *open.first()?;
    let order = |(test, version, ..): &&(TestId, Version, _, _)| {
        (!(*test == first && *version == Version::Checkout), *version)
    };
    let (test, version, tests, traced) = *open.iter().min_by_key(order)?;
    let purpose = Purpose::Diagnosis { traced };
    let job = known.run_among(version, purpose, Some(test), tests.clone(), Isolation::Exclusive);
    open.iter().all(|it| facts.test(it.0).running == 0).then_some(job)
}
