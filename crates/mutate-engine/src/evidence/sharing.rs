//! Lets mutants that are likely to survive share their runs, since each must meet every test that
//! reaches it. Two mutants could hide each other, which would at worst ask for a test that exists.

use mutate_core::{Batching, Number};

use super::memory::is_long_search;
use super::order::{next_whole_suite, untried};
use super::reading::Route;
use super::search::{Search, Step};
use super::searches::Searches;
use super::test_list::Known;
use crate::job::{Action, Job, Patience, Purpose};

/// This many open mutants are asked to join a run.
const MOST_ASKED: usize = 200;

/// A test is worth a process of its own if it takes this many times what one costs.
const WORTH_A_PROCESS: u32 = 2;

/// The job, with each other likely survivor on that has yet to meet some of its tests.
pub(super) fn with_partners(known: Known<'_>, searches: &Searches, mut job: Job) -> Job {
    let (facts, Some(run)) = (known.facts, job.run()) else { return job };
    let Purpose::Try { mutant: first, in_order, .. } = run.purpose else { return job };
    let suite = facts.test(run.tests[0]).suite;
    let level = |number: usize| match searches[number] {
        Search::Open(Route::Switched, Step::Tests(level)) => Some(level),
        _ => None,
    };
    let may_share = |number: usize| {
        let mutant = &facts.mutants[number];
        let mut running = mutant.running.iter().flat_map(|tests| tests.iter());
        (if in_order { !mutant.runs_suites_alone } else { is_long_search(mutant) })
            && !mutant.tests_to_meet_alone.iter().any(|it| !mutant.switched.passed.contains_key(it))
            && !running.any(|it| run.tests.contains(it))
    };
    let has_setup_tests = run.focus.is_some() && run.tests.len() > 1;
    // Where reach is known only for a process, each test of a shared run takes one.
    let processes = facts.overhead.unwrap_or_default() * run.tests.len() as u32;
    let pays = facts.batching != Batching::Untraced
        || run.tests.len() == 1
        || job.time >= processes * WORTH_A_PROCESS;
    let can_share = facts.can_share_runs && pays && !has_setup_tests && may_share(first);
    let Some(wanted) = level(first).filter(|_| can_share) else { return job };

    let mut members = vec![first];
    for other in searches.open_switched().filter(|it| may_share(*it)).take(MOST_ASKED) {
        let needs_it = || match in_order {
            true => next_whole_suite(known, other, Route::Switched, wanted) == Some(suite),
            false => {
                untried(known, other, Route::Switched, wanted).any(|it| run.tests.contains(&it))
            }
        };
        if level(other) == Some(wanted)
            && members.iter().all(|it| go_together(known, *it, other))
            && needs_it()
        {
            members.push(other);
        }
    }
    if let (Action::Run(run), [_, partners @ ..]) = (&mut job.action, &members[..])
        && !partners.is_empty()
    {
        run.partners = partners.iter().map(|it| *it as Number).collect();
        (run.limits, run.stop_at_failure) = (known.limits(&run.tests, Patience::Some), true);
    }
    job
}

/// A switch that is on hides those inside it.
fn go_together(known: Known<'_>, one: usize, other: usize) -> bool {
    let [a, b] = [one, other].map(|it| &known.facts.mutants[it]);
    let spans = a.mutant.switch.as_ref().zip(b.mutant.switch.as_ref());
    let overlap = spans.is_none_or(|(a, b)| a.span.start < b.span.end && b.span.start < a.span.end);
    let are_rivals = a.rivals.contains(&other) || b.rivals.contains(&one);
    !(one == other || are_rivals || a.file == b.file && overlap)
}
