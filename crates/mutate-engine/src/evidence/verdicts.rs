//! The verdict that the evidence gives each mutant.

use std::collections::BTreeMap;

use mutate_core::{Ending, Engine, Evidence, Standing, Status, Verdict};

use super::memory;
use super::memory::is_long_search;
use super::proof::Proof;
use super::reading::Route;
use super::review::{Review, probed_tests};
use super::search::{Search, Step};
use crate::facts::MutantRecord;
use crate::job::{TestId, Version};
use crate::options::Interest;

/// `proofs` are for the files that need one.
pub(super) fn verdicts(review: Review<'_>, proofs: &BTreeMap<usize, Proof>) -> Vec<Verdict> {
    let (known, facts) = (review.known, review.known.facts);
    let unchecked_from = facts.trees.unchecked.values().min().filter(|_| !facts.trees.are_written);
    let is_examined = !review.needs_fresh_sandbox() && review.to_remake().is_none();
    let verdict = |(number, (search, mutant)): (usize, (&Search, &MutantRecord<'_>))| {
        let is_tidy = unchecked_from.is_none_or(|from| mutant.switched.until < *from);
        let mut verdict = Verdict::new(Status::Pending);
        verdict.covered_by.extend(&mutant.reached_by);
        verdict
            .covered_by
            .extend(remembered_passes(review, number).filter(|_| mutant.persists_in.is_empty()));
        verdict.evidence = evidence(review, number);
        match (search, review.kill(number)) {
            (Search::LeftOut(status, why), _) => {
                (verdict.status, verdict.evidence.detail) = (*status, why.clone());
            }
            (_, Some(kill)) if is_tidy && is_examined && kill.is_confirmed(known) => {
                let (failure, killer) = (kill.failure, facts.test(kill.failure.test));
                let has_failed = failure.ending == Ending::Failed;
                verdict.status = if has_failed { Status::Killed } else { Status::Timeout };
                verdict.killed_by = Some(killer.test.name.clone());
                verdict.covered_by.push(failure.test);
                verdict.evidence.failures = failure.count;
                verdict.evidence.clean_passes = killer.clean_passes;
                verdict.evidence.detail = Some(failure.output.clone());
            }
            (Search::Missed(_), _) if is_tidy && known.all_heard() => {
                verdict.status = match proofs.get(&mutant.file) {
                    Some(Proof::Unloaded) => Status::Uncovered,
                    Some(Proof::Noticed) | None => missed(mutant),
                    Some(_) => Status::Pending,
                };
                if verdict.status == Status::Survived && verdict.covered_by.is_empty() {
                    verdict.covered_by = likely_to_reach(review, mutant);
                }
            }
            (Search::Noticed(test), _) => {
                verdict.status = Status::Undecided;
                verdict.killed_by = Some(facts.test(*test).test.name.clone());
            }
            (Search::Waiting, _) if facts.has_picked => verdict.status = Status::Uncovered,
            _ => {}
        }
        verdict.evidence.likely_survivor =
            verdict.status == Status::Pending && is_likely_missed(review, number);
        verdict.covered_by.sort_unstable();
        verdict.covered_by.dedup();
        tracing::debug!(id = %mutant.mutant.id, "{}: {search:?}", verdict.status.name());
        verdict
    };
    review.searches.iter().zip(&facts.mutants).enumerate().map(verdict).collect()
}

/// Whether a scored mutant has been missed by the tests that were likeliest to notice it.
pub(super) fn is_likely_missed(review: Review<'_>, number: usize) -> bool {
    let mutant = &review.known.facts.mutants[number];
    let is_likely = match review.searches[number] {
        Search::Missed(_) if review.known.all_heard() => true,
        Search::Missed(_) if !review.is_opening => passed(mutant).next().is_some(),
        Search::Missed(_) | Search::Open(_, Step::Tests(_)) => is_long_search(mutant),
        _ => false,
    };
    is_likely && mutant.interest == Interest::Scored
}

/// The tests that did not run with a mutant, because an earlier run saw them pass with it.
fn remembered_passes(review: Review<'_>, number: usize) -> impl Iterator<Item = TestId> {
    let (facts, mutant) = (review.known.facts, &review.known.facts.mutants[number]);
    mutant.remembered_by.iter().copied().filter(move |test| {
        !mutant.switched.passed.contains_key(test) && memory::has_passed(facts, number, *test)
    })
}

/// The status of a mutant that every test has missed.
pub(super) fn missed(mutant: &MutantRecord<'_>) -> Status {
    if passed(mutant).next().is_some() { Status::Survived } else { Status::Uncovered }
}

fn passed<'m>(mutant: &'m MutantRecord<'_>) -> impl Iterator<Item = TestId> + 'm {
    let only_edited =
        mutant.edited.passed.keys().filter(|it| !mutant.switched.passed.contains_key(it));
    mutant.switched.passed.keys().chain(only_edited).copied()
}

fn evidence(review: Review<'_>, number: usize) -> Evidence {
    let (facts, mutant) = (review.known.facts, &review.known.facts.mutants[number]);
    let is_edit = match &review.searches[number] {
        Search::Suspected(route, _) | Search::Missed(route) => *route != Route::Switched,
        _ => facts.builds.contains_key(&Version::Mutant(number)),
    };
    let is_switched = mutant.standing == Some(Standing::Switched);
    let probes = || mutant.probes.iter();
    let is_whole = probes().map(|it| it.0).sum::<usize>() == probed_tests(mutant).count()
        && remembered_passes(review, number).next().is_none();
    let is_known = is_whole && probes().all(|it| it.1.is_some());
    Evidence {
        engine: is_edit.then_some(Engine::Plain).or(is_switched.then_some(Engine::Fast)),
        fired: mutant.switched.fired,
        tests_passed: passed(mutant).chain(remembered_passes(review, number)).count() as u32,
        differed: probes().filter_map(|it| it.1).max().filter(|differed| *differed || is_known),
        ..Evidence::default()
    }
}

/// Where reach cannot be seen: the tests that ran with it, or those of them near its file.
fn likely_to_reach(review: Review<'_>, mutant: &MutantRecord<'_>) -> Vec<TestId> {
    let near = &review.known.facts.files[mutant.file].near;
    let near: Vec<_> = passed(mutant).filter(|test| near.contains(test)).collect();
    if near.is_empty() { passed(mutant).collect() } else { near }
}
