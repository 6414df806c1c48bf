//! Every mutant's search, sorted by how it stands, so that no job costs a look at them all.

use std::collections::BTreeSet;
use std::ops::Index;

use mutate_core::Status;

use super::reading::Route;
use super::search::Search;
use crate::facts::Facts;
use crate::options::Interest;

#[derive(Default)]
pub(super) struct Searches {
    all: Vec<Search>,
    /// Those that have hung before go first, since they take longest, and then the scored ones.
    open_switched: BTreeSet<(bool, bool, usize)>,
    /// Those that are judged as plain edits, whether or not they have ended. The scored go first.
    edited: BTreeSet<(bool, usize)>,
    /// Those that any new baseline may bear on.
    pub(super) inexact: BTreeSet<usize>,
    pub(super) open: BTreeSet<usize>,
    pub(super) suspected: BTreeSet<usize>,
    pub(super) missed: BTreeSet<usize>,
    pub(super) undecided: BTreeSet<usize>,
    /// How many of the scored mutants look detected, missed and left out.
    pub(super) counts: [usize; 3],
}

impl Index<usize> for Searches {
    type Output = Search;

    fn index(&self, number: usize) -> &Search {
        &self.all[number]
    }
}

fn mark<T: Ord>(set: &mut BTreeSet<T>, item: T, is_in: bool) {
    if is_in {
        set.insert(item)
    } else {
        set.remove(&item)
    };
}

fn column(search: &Search) -> Option<usize> {
    match search {
        Search::Suspected(..) => Some(0),
        Search::Missed(_) => Some(1),
        Search::LeftOut(..) => Some(2),
        _ => None,
    }
}

impl Searches {
    pub(super) fn of(facts: &Facts<'_>, search: impl Fn(usize) -> Search) -> Self {
        let count = facts.mutants.len();
        let mut searches = Self { all: vec![Search::Waiting; count], ..Self::default() };
        (0..count).for_each(|number| searches.set(facts, number, search(number)));
        searches
    }

    pub(super) fn set(&mut self, facts: &Facts<'_>, number: usize, search: Search) {
        let mutant = &facts.mutants[number];
        let is_scored = mutant.interest == Interest::Scored;
        if is_scored {
            column(&self.all[number]).into_iter().for_each(|it| self.counts[it] -= 1);
            column(&search).into_iter().for_each(|it| self.counts[it] += 1);
        }
        let route = match search {
            Search::Open(route, _) | Search::Suspected(route, _) | Search::Missed(route) => {
                Some(route)
            }
            _ => None,
        };
        let (is_open, is_missed) =
            (matches!(search, Search::Open(..)), matches!(search, Search::Missed(_)));
        let is_switched = route == Some(Route::Switched);
        let is_undecided = matches!(search, Search::LeftOut(Status::Undecided, _));
        let is_exact = is_switched && mutant.persists_in.is_empty();
        mark(
            &mut self.open_switched,
            (!mutant.has_hung, !is_scored, number),
            is_open && is_switched,
        );
        mark(&mut self.edited, (!is_scored, number), route.is_some() && !is_switched);
        mark(&mut self.inexact, number, (is_open || is_missed) && !is_exact || is_undecided);
        mark(&mut self.open, number, is_open);
        mark(&mut self.suspected, number, matches!(search, Search::Suspected(..)));
        mark(&mut self.missed, number, is_missed);
        mark(&mut self.undecided, number, is_undecided);
        self.all[number] = search;
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Search> {
        self.all.iter()
    }

    pub(super) fn open_switched(&self) -> impl Iterator<Item = usize> {
        self.open_switched.iter().map(|it| it.2)
    }

    pub(super) fn edited(&self) -> impl Iterator<Item = usize> {
        self.edited.iter().map(|it| it.1)
    }
}
