//! When tests may be left out because an earlier run saw that they reach no mutant. That can ask
//! for a test that exists, and can never make a kill.

use mutate_core::{Engine, Standing, Status};

use super::reading::Route;
use super::search::Search;
use crate::facts::{Facts, MutantRecord};
use crate::options::{Goal, Interest};

/// About this many of those tests run all the same, as a control, and no more than one in four.
const CHECKED: usize = 8;
const LEAST_STRIDE: usize = 4;

/// By test: whether the memory would leave it out.
pub(super) fn omissions(facts: &Facts<'_>) -> Vec<bool> {
    let bystanders = || facts.tests.iter().map(|record| record.test.is_bystander);
    let stride = (bystanders().filter(|it| *it).count() / CHECKED).max(LEAST_STRIDE);
    let mut place = facts.earlier_runs;
    let is_omitted = |is_bystander| {
        place += usize::from(is_bystander);
        is_bystander && !place.is_multiple_of(stride)
    };
    bystanders().map(is_omitted).collect()
}

/// Whether only the tests that reach its switch can notice it.
pub(super) fn goes_by_reach(mutant: &MutantRecord<'_>) -> bool {
    mutant.standing != Some(Standing::NeedsEdit) && mutant.lasts_in.is_empty()
}

/// False once the memory has proved wrong, or some mutant needs the whole suite.
pub(super) fn suffices(facts: &Facts<'_>, searches: &[Search]) -> bool {
    let options = facts.options;
    let needs_all = |(search, mutant): (&Search, &MutantRecord<'_>)| match search {
        Search::Missed(Route::Switched | Route::Slow) => {
            !goes_by_reach(mutant)
                || mutant.interest == Interest::Compared
                || options.ignored.get(&mutant.mutant.id) == Some(&true)
        }
        Search::Missed(_) | Search::LeftOut(Status::Undecided, _) => true,
        _ => false,
    };
    options.trusts_memory
        && (options.goal, options.engine) == (Goal::Verdicts, Engine::Fast)
        && !facts.is_memory_wrong
        && !searches.iter().zip(&facts.mutants).any(needs_all)
}
