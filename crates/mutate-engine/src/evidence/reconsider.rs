//! Gives up on memory where a mutant's search shows that it needs more tests.

use std::collections::BTreeSet;

use super::memory::{Reliance, is_long_search, is_trusted, may_rest_on_memory, needed_by};
use super::reading::Route;
use super::search::Search;
use super::searches::Searches;
use crate::facts::Facts;
use crate::job::TestId;

impl Reliance {
    /// Takes in how these mutants stand, once the likely tests have run. Says whether some of the
    /// `omitted` tests are needed after all.
    pub(super) fn reconsider(
        &mut self,
        facts: &Facts<'_>,
        searches: &Searches,
        omitted: &BTreeSet<TestId>,
        mutants: impl Iterator<Item = usize>,
    ) -> bool {
        if self.needs_every_test || facts.remembered_time.is_zero() {
            return false;
        }
        let mut needs_more = false;
        self.needs_every_test = !is_trusted(facts);
        for number in mutants {
            let mutant = &facts.mutants[number];
            match searches[number] {
                Search::Missed(Route::Switched | Route::Slow)
                    if may_rest_on_memory(facts, mutant) => {}
                Search::Open(..) if is_long_search(mutant) => {}
                _ => {
                    self.needs_every_test |=
                        searches.missed.contains(&number) || searches.undecided.contains(&number);
                    continue;
                }
            }
            needs_more |= self.pursued.insert(number)
                && !omitted.is_empty()
                && needed_by(facts, number).any(|test| omitted.contains(&test));
        }
        self.needs_every_test || needs_more
    }
}
