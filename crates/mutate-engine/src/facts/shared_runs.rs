//! Files what a run with several mutants on showed. It can show that a test misses a mutant. A
//! failure is nobody's yet: the test then meets each mutant alone.

use std::collections::BTreeSet;

use mutate_core::{Ending, Number, TestRun};

use super::project::{Facts, News};
use super::runs::RunResult;
use crate::job::Isolation;

impl RunResult<'_> {
    /// With `in_order`, its tests were a whole suite.
    pub(super) fn shared_try(&self, facts: &mut Facts<'_>, in_order: bool) -> News {
        let Self { job, run, setting, seen, .. } = *self;
        let members = Vec::from_iter(job.mutants());
        let results = if seen.fault.is_none() { &seen.runs[..] } else { &[] };
        if results.is_empty() {
            facts.mutants[members[0]].tests_to_meet_alone.extend(run.tests.iter());
        }
        let to_meet = |facts: &Facts<'_>, it: usize| facts.mutants[it].tests_to_meet_alone.len();
        let before = Vec::from_iter(members.iter().map(|it| to_meet(facts, *it)));
        let has_failed = results.iter().any(|it| it.ending == Ending::Failed);
        let mut unanswered = BTreeSet::new();
        results.iter().for_each(|it| unanswered.extend(self.shared_test(facts, &members, it)));
        let suite = facts.test(run.tests[0]).suite;
        for (member, before) in members.iter().zip(before) {
            // Once the test that failed has met each alone, those that are left can try together again.
            let has_new_cause = has_failed && to_meet(facts, *member) > before;
            let mutant = &mut facts.mutants[*member];
            mutant.switched.fired |= seen.persistent.contains(&(*member as Number));
            mutant.switched.count_run(job, setting, seen);
            let is_whole = results.len() == run.tests.len() && !unanswered.contains(member);
            mutant
                .switched
                .in_order
                .extend((in_order && is_whole).then_some((suite, setting.isolation)));
            mutant.runs_suites_alone |= in_order && !is_whole && !has_new_cause;
        }
        facts.trees.note_use(job, setting);
        News::Mutants(members)
    }

    /// Gives the members of which one test's result says nothing.
    fn shared_test(
        &self,
        facts: &mut Facts<'_>,
        members: &[usize],
        result: &TestRun,
    ) -> Vec<usize> {
        let (test, mutants) = (self.run.tests[result.index], &facts.mutants);
        let reaches = |it: Number| mutants[it as usize].reached_by.contains(&test);
        let persists = |it: Number| !mutants[it as usize].persists_in.is_empty();
        let is_as_alone = result.passes_as_usual(|it| reaches(it) || persists(it));
        let has_passed = matches!(result.ending, Ending::Passed | Ending::Skipped);
        let mut unanswered = Vec::new();
        for member in members.iter().copied() {
            let mutant = &mut facts.mutants[member];
            let (persists, fired) =
                (!mutant.persists_in.is_empty(), result.reach.contains(&(member as Number)));
            if is_as_alone && (fired || persists) {
                let best = mutant.switched.passed.entry(test).or_insert(Isolation::None);
                *best = self.setting.isolation.max(*best);
                continue;
            }
            unanswered.push(member);
            let is_expected = persists || mutant.reached_by.contains(&test);
            let others = result.reach.iter().map(|it| *it as usize).filter(|it| *it != member);
            if has_passed && fired != is_expected && others.clone().next().is_some() {
                mutant.rivals.extend(others);
            } else if is_expected && (!has_passed || !fired) {
                mutant.tests_to_meet_alone.insert(test);
            } else if !is_expected && fired {
                mutant.rivals.extend(members.iter().filter(|it| **it != member));
            }
        }
        unanswered
    }
}
