//! Gives up on memory where a mutant's search shows that it needs more tests.

use super::memory::{Reliance, is_long_search, is_trusted, may_rest_on_memory};
use super::reading::Route;
use super::search::Search;
use super::searches::Searches;
use crate::facts::Facts;

impl Reliance {
    /// Takes in how these mutants stand, once the likely tests have run. Says whether more tests are needed.
    pub(super) fn reconsider(
        &mut self,
        facts: &Facts<'_>,
        searches: &Searches,
        mutants: impl Iterator<Item = usize>,
    ) -> bool {
        if self.needs_every_test || facts.remembered_time.is_zero() {
            return false;
        }
        let count = self.pursued.len();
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
            self.pursued.insert(number);
        }
        self.needs_every_test || self.pursued.len() > count
    }
}
