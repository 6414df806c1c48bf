//! What a run leaves for the next, which orders its work by that.

use std::collections::{BTreeMap, BTreeSet};

use mutate_core::{Ending, Limit};

use super::diagnosis::Trust;
use super::review::Review;
use super::search::Search;
use super::test_list::Known;
use crate::job::TestId;
use crate::options::{Goal, Hints, Interest};

/// A file's hints are started afresh past this many killers, since ids come and go. So are the
/// hints about tests, whose names do.
const MOST_HINTS: usize = 4096;

pub(super) fn leave(review: Review<'_>, hints: &mut Hints) {
    let Known { facts, list } = review.known;
    // The tests that did not run may be the slow ones.
    let earlier = facts.earlier_pace.filter(|_| list.awaited() + list.omitted.len() > 0);
    let pace = review.known.pace().into_iter().chain(earlier).max_by_key(|it| it.time);
    hints.runs = facts.earlier.runs + 1;
    for path in facts.subjects.iter().map(|subject| &subject.source.path) {
        if hints.killers.get(path).is_some_and(|killers| killers.len() > MOST_HINTS) {
            for id in hints.killers.remove(path).unwrap_or_default().keys() {
                hints.hangs.remove(id);
            }
            hints.reach.remove(path);
            hints.callers.remove(path);
        }
        hints.paces.extend(pace.map(|pace| (path.clone(), pace)));
    }
    if facts.earlier.orders.len() + facts.earlier.red.len() > MOST_HINTS {
        (hints.orders, hints.red) = Default::default();
    }
    for (test, record) in (0..).zip(&facts.tests) {
        if let Some(order) = &review.known.reliability(test).runs_after {
            let names = order.iter().map(|it| facts.test(*it).test.name.clone());
            hints.orders.insert(record.test.name.clone(), names.collect());
        } else if record.controls.iter().any(|pass| pass.batch.is_none()) {
            hints.orders.remove(&record.test.name);
        }
        match review.known.trust(test) {
            Trust::Red => _ = hints.red.insert(record.test.name.clone()),
            _ if record.usage.is_some() => _ = hints.red.remove(&record.test.name),
            _ => {}
        }
    }
    let mut callers = BTreeMap::<_, BTreeSet<TestId>>::new();
    for (number, mutant) in facts.mutants.iter().enumerate() {
        let (id, path) = (&mutant.mutant.id, &facts.subjects[mutant.file].source.path);
        if mutant.interest == Interest::Scored {
            let function = mutant.mutant.function.as_deref().unwrap_or_default();
            callers.entry((path, function)).or_default().extend(&mutant.reached_by);
        }
        if mutant.interest != Interest::Reach && facts.options.goal != Goal::Survey {
            hints.hangs.remove(id);
        }
        let (test, ending) = match &review.searches[number] {
            Search::Suspected(_, failure) => (failure.test, Some(failure.ending)),
            Search::Noticed(test) => (*test, None),
            _ => continue,
        };
        let name = &facts.test(test).test.name;
        hints.killers.entry(path.clone()).or_default().insert(id.clone(), name.clone());
        hints.reach.entry(path.clone()).or_default().insert(name.clone());
        if ending == Some(Ending::Exceeded(Limit::Time)) {
            hints.hangs.insert(id.clone());
        }
    }
    for ((path, function), tests) in callers {
        let known = hints.callers.entry(path.clone()).or_default();
        let names = tests.into_iter().map(|test| facts.test(test).test.name.clone());
        known.entry(function.to_owned()).or_default().extend(names);
    }
}
