//! Which tests might leave behind what a test needs, when that test fails alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::facts::Facts;
use crate::job::TestId;

/// A run with this many of a test's neighbours shows what larger ones would take.
const NEIGHBOURS: usize = 20;

/// One test from each of this many nearby files is tried, before one from each file is.
const NEARBY_FILES: [usize; 2] = [8, 48];

/// The orders to try it in, the cheaper first: after the tests that others have `needed`, after its
/// neighbours, and among those of its file. With `other_files`, then after one test from each of
/// more and more files, and at last in its whole suite.
pub(super) fn likely_orders(
    facts: &Facts<'_>,
    test: TestId,
    needed: &[TestId],
    other_files: bool,
) -> Vec<Arc<[TestId]>> {
    let own = facts.test(test);
    let suite = facts.suites[own.suite].tests.clone().unwrap_or_default();
    let file_of = |it: &TestId| &facts.test(*it).test.file;
    let file = Vec::from_iter(suite.clone().filter(|it| *file_of(it) == own.test.file));
    let place = file.iter().position(|it| *it == test).unwrap_or_default();
    let after = |others: &[TestId]| {
        let others = others.iter().copied().filter(|it| suite.contains(it) && *it != test);
        BTreeSet::from_iter(others).into_iter().chain([test]).collect()
    };
    let neighbours = &file[place.saturating_sub(NEIGHBOURS)..place];
    let mut orders = vec![after(needed), after(neighbours), file[..].into()];
    if other_files {
        let mut seen = BTreeSet::from([&own.test.file]);
        let firsts = Vec::from_iter(suite.clone().filter(|it| seen.insert(file_of(it))));
        let mut nearest = firsts.clone();
        let own_rank = firsts.partition_point(|it| *it < test);
        nearest.sort_by_key(|it| firsts.partition_point(|other| other < it).abs_diff(own_rank));
        let counts = NEARBY_FILES.into_iter().filter(|count| *count < firsts.len());
        orders.extend(counts.map(|count| after(&nearest[..count])));
        orders.extend([[firsts, file].concat().into(), suite.clone().collect()]);
    }
    orders
}
