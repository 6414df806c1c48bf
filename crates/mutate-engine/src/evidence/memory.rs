//! When tests may be left out because of what an earlier run saw: that they do not reach a mutant,
//! or that they pass with it. That can ask for a test that exists, and can never make a kill.

use std::collections::BTreeSet;
use std::time::Duration;

use mutate_core::{Engine, Number, Standing};

use crate::facts::{Facts, MutantRecord};
use crate::job::TestId;
use crate::options::{Goal, Interest};

/// About this many of those tests run all the same, as a control, and no more than one in four.
const CHECKED: usize = 8;
const LEAST_STRIDE: usize = 4;

/// A mutant's remembered passes are seen again if they take less than this together.
const WORTH_SKIPPING: Duration = Duration::from_millis(500);

/// How far a run leans on memory. It only ever leans less, or the same tests would be wanted and
/// dropped by turns.
#[derive(Default)]
pub(super) struct Reliance {
    /// The memory has proved wrong, or some mutant needs the whole suite.
    pub(super) needs_every_test: bool,
    /// The mutants that their first tests have missed. Each must meet all that may notice it.
    pub(super) pursued: BTreeSet<usize>,
}

impl Reliance {
    /// The tests that need not run.
    pub(super) fn omissions(&self, facts: &Facts<'_>) -> BTreeSet<TestId> {
        if self.needs_every_test || !is_trusted(facts) {
            return BTreeSet::new();
        }
        let remembered = facts.test_ids().filter(|it| facts.test(*it).test.remembered.is_some());
        let remembered = Vec::from_iter(remembered);
        let stride = (remembered.len() / CHECKED).max(LEAST_STRIDE);
        let unchecked = (facts.earlier.runs + 1..).zip(&remembered).filter(|it| it.0 % stride != 0);
        let mut omitted = BTreeSet::from_iter(unchecked.map(|it| *it.1).filter(|test| {
            let record = facts.test(*test);
            !record.is_required
                && !record.is_first_choice
                && record.usage.is_none()
                && record.incidents.is_empty()
                && record.hang.is_none()
        }));
        for number in &self.pursued {
            needed_by(facts, *number).for_each(|test| _ = omitted.remove(&test));
        }
        omitted
    }
}

/// The remembered tests that a pursued mutant must meet in this run.
pub(super) fn needed_by(facts: &Facts<'_>, number: usize) -> impl Iterator<Item = TestId> {
    let mutant = &facts.mutants[number];
    let is_anyones = !mutant.persists_in.is_empty() && mutant.dependents.is_none();
    let any = facts.test_ids().take_while(move |_| is_anyones);
    let tests = mutant.remembered_by.iter().copied().chain(any);
    tests.filter(move |test| !has_passed(facts, number, *test))
}

pub(super) fn is_trusted(facts: &Facts<'_>) -> bool {
    let options = facts.options;
    options.trusts_memory
        && (options.goal, options.engine) == (Goal::Verdicts, Engine::Fast)
        && !facts.is_memory_wrong
}

/// A lost kill fails a run by itself, and a new ignore entry excuses a mutant for good.
pub(super) fn may_rest_on_memory(facts: &Facts<'_>, mutant: &MutantRecord<'_>) -> bool {
    mutant.interest == Interest::Scored
        && facts.options.ignored.get(&mutant.mutant.id) != Some(&true)
}

/// Whether an earlier run's pass of the test with this mutant stands for one in this run.
pub(super) fn has_passed(facts: &Facts<'_>, number: usize, test: TestId) -> bool {
    let (mutant, known) = (&facts.mutants[number], &facts.test(test).test.remembered);
    mutant.remembered_passes >= WORTH_SKIPPING
        && known.as_ref().is_some_and(|it| it.passed.contains(&(number as Number)))
        && is_trusted(facts)
        && may_rest_on_memory(facts, mutant)
}

/// Whether only the tests that reach its switch can notice it.
pub(super) fn goes_by_reach(mutant: &MutantRecord<'_>) -> bool {
    mutant.standing != Some(Standing::NeedsEdit) && mutant.persists_in.is_empty()
}

/// A mutant is likely to survive once its likeliest tests have passed in this many runs, which
/// took this long. Quicker searches end by themselves.
const LONG_RUNS: u32 = 3;

const LONG_TIME: Duration = Duration::from_millis(400);

pub(super) fn is_long_search(mutant: &MutantRecord<'_>) -> bool {
    mutant.switched.runs >= LONG_RUNS && mutant.switched.expected >= LONG_TIME
}
