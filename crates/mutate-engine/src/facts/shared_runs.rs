//! Files what a run with several mutants on showed. It can show that a test misses a mutant. A
//! failure is nobody's yet: the test then meets each mutant alone.

use mutate_core::{Ending, Number, Observation};

use super::project::{Facts, News};
use crate::job::{Isolation, Job, Run, Setting};

pub(super) fn record(
    facts: &mut Facts<'_>,
    job: &Job,
    run: &Run,
    setting: Setting,
    seen: &Observation,
) -> News {
    let members = Vec::from_iter(job.mutants());
    let results = if seen.fault.is_none() { &seen.runs[..] } else { &[] };
    if results.is_empty() {
        facts.mutants[members[0]].tests_to_meet_alone.extend(run.tests.iter());
    }
    for result in results {
        let (test, mutants) = (run.tests[result.index], &facts.mutants);
        let reaches = |it: Number| mutants[it as usize].reached_by.contains(&test);
        let persists = |it: Number| !mutants[it as usize].persists_in.is_empty();
        let missed = seen.missed_together(result, reaches, persists);
        let has_passed = matches!(result.ending, Ending::Passed | Ending::Skipped);
        let keeps_its_path = result.reach.iter().all(|it| reaches(*it) || persists(*it));
        for member in members.iter().copied() {
            let (number, mutant) = (member as Number, &mut facts.mutants[member]);
            let (persists, fired) =
                (!mutant.persists_in.is_empty(), result.reach.contains(&number));
            let is_expected = persists || mutant.reached_by.contains(&test);
            let others = result.reach.iter().map(|it| *it as usize).filter(|it| *it != member);
            if missed.contains(&number) || persists && has_passed && keeps_its_path {
                let best = mutant.switched.passed.entry(test).or_insert(Isolation::None);
                *best = setting.isolation.max(*best);
            } else if has_passed && fired != is_expected && others.clone().next().is_some() {
                mutant.rivals.extend(others);
            } else if is_expected && (!has_passed || !fired) {
                mutant.tests_to_meet_alone.insert(test);
            } else if !is_expected && fired {
                mutant.rivals.extend(members.iter().filter(|it| **it != member));
            }
        }
    }
    for member in &members {
        let tries = &mut facts.mutants[*member].switched;
        tries.fired |= seen.persistent.contains(&(*member as Number));
        tries.count_run(job, setting, seen);
    }
    facts.trees.note_use(job, setting);
    News::Mutants(members)
}
