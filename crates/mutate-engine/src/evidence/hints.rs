//! What a run leaves for the next, which orders its work by that.

use mutate_core::{Ending, Limit};

use super::review::Review;
use super::test_list::Known;
use crate::options::Hints;

/// A file's hints are started afresh past this many killers, since ids come and go.
const MOST_HINTS: usize = 4096;

pub(super) fn leave(review: Review<'_>, hints: &mut Hints) {
    let Known { facts, list } = review.known;
    // The tests that did not run may be the slow ones.
    let earlier = facts.earlier_pace.filter(|_| list.unknown > 0);
    let pace = review.known.pace().into_iter().chain(earlier).max_by_key(|it| it.time);
    hints.runs = facts.earlier_runs + 1;
    for path in facts.subjects.iter().map(|subject| &subject.source.path) {
        if hints.killers.get(path).is_some_and(|killers| killers.len() > MOST_HINTS) {
            for id in hints.killers.remove(path).unwrap_or_default().keys() {
                hints.hangs.remove(id);
            }
            hints.reach.remove(path);
        }
        hints.paces.extend(pace.map(|pace| (path.clone(), pace)));
    }
    for (number, mutant) in facts.mutants.iter().enumerate() {
        let (id, path) = (&mutant.mutant.id, &facts.subjects[mutant.file].source.path);
        hints.hangs.remove(id);
        let Some(kill) = review.kill(number) else { continue };
        let name = &facts.test(kill.failure.test).test.name;
        hints.killers.entry(path.clone()).or_default().insert(id.clone(), name.clone());
        hints.reach.entry(path.clone()).or_default().insert(name.clone());
        if kill.failure.ending == Ending::Exceeded(Limit::Time) {
            hints.hangs.insert(id.clone());
        }
    }
}
