//! Turns claims into kills: failures are repeated, and their tests must pass unmutated, among the
//! repeats and after them. A test that does not loses its kills.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use mutate_core::Refusal;

use crate::case::{Case, State};
use crate::controls::{Results, control};
use crate::crew::{Crew, Seat};
use crate::inquiry::Inquiry;
use crate::roster::{Roster, TestId, Trust};
use crate::search::Search;

/// A killing test passes unmutated at least this often, and up to the second figure while that is
/// cheap. The chances of a false kill in the docs are worked out from these.
const LEAST_PASSES: u32 = 6;
const MOST_PASSES: u32 = 16;

/// The time that all the killers may spend on passes beyond the least.
const PASS_TIME: Duration = Duration::from_millis(600);

/// Controls share a process up to this much test time.
const BATCH_TIME: Duration = Duration::from_millis(200);

enum Job<'j, 'a> {
    Repeat(&'j mut Case<'a>),
    /// These tests must pass.
    Control(Vec<TestId>),
    /// The test must pass in the batch in which it killed.
    Among(TestId, Vec<TestId>),
}

impl Inquiry<'_> {
    /// Does one round of repeats and controls for the switched mutants, or for the others. Says
    /// whether there was nothing left to do.
    pub(crate) fn confirm(&mut self, crew: &Crew<'_>, switched: bool) -> Result<bool, Refusal> {
        let Self { run, roster, cases, crowded, .. } = self;
        let (run, roster, crowded) = (*run, &*roster, *crowded);
        let alone = |test: TestId| crowded || roster[test].wavers;
        let (mut killers, mut controls) = (BTreeSet::new(), Vec::new());
        let (mut repeats, mut lone_repeats) = (Vec::new(), Vec::new());
        for case in cases.iter_mut().filter(|case| case.is_switched() == switched) {
            let Some(claim) = case.claim_mut() else { continue };
            let (killer, repeat) =
                (claim.killer, switched && claim.needs_repeat(alone(claim.killer)));
            claim.vouched &= !repeat;
            if !claim.vouched {
                killers.insert(killer);
            }
            match (&claim.batch, repeat) {
                (Some(batch), false) if !claim.vouched => {
                    controls.push(Job::Among(killer, batch.clone()))
                }
                (_, true) if alone(killer) => lone_repeats.push(Job::Repeat(case)),
                (_, true) => repeats.push(Job::Repeat(case)),
                (_, false) => {}
            }
        }
        let repeated: Vec<_> =
            repeats.iter().chain(&lone_repeats).filter_map(Job::number).collect();
        // A test that wavered is checked like a killer, so that a flaky one gets its name.
        killers.extend(roster.select(|witness| {
            witness.wavers && witness.trust == Trust::Full && witness.clean_passes < LEAST_PASSES
        }));
        if killers.is_empty() {
            return Ok(true);
        }
        run.ledger.stage("confirm");
        let killers: Vec<TestId> = killers.into_iter().collect();
        controls.extend(plan_controls(roster, &killers, crew.len()).into_iter().map(Job::Control));

        let work = |alone: bool| {
            move |seat: &mut Seat<'_>, job: Job<'_, '_>| match job {
                Job::Repeat(case) => {
                    let surprise = Search { run, roster, seat, case }.repeat(alone)?;
                    Ok(Results { passes: Vec::new(), surprises: surprise.into_iter().collect() })
                }
                Job::Control(tests) => control(seat, roster, &tests, alone),
                Job::Among(test, batch) => {
                    let hearing = seat.hear_among(roster, test, batch, seat.unmutated(alone))?;
                    Ok(Results::of_control(&hearing, &[test]))
                }
            }
        };
        let mut results = crew.share(crowded, interleave(repeats, controls), work(crowded))?;
        results.extend(crew.share(true, lone_repeats, work(true))?);
        results.extend(self.closing_controls(crew, &killers, switched)?);
        if self.weigh(crew, results)? {
            self.vouch(switched, &repeated);
        }
        Ok(false)
    }

    fn vouch(&mut self, switched: bool, repeated: &[usize]) {
        let repeated: BTreeSet<usize> = repeated.iter().copied().collect();
        for (number, case) in self.cases.iter_mut().enumerate() {
            let ours = case.is_switched() == switched;
            let Some(claim) = case.claim_mut().filter(|_| ours) else { continue };
            let witness = &self.roster[claim.killer];
            // A kill that needs its batch is vouched for once that batch has had its control.
            let batch_unchecked = claim.batch.is_some() && repeated.contains(&number);
            let needs_repeat = claim.needs_repeat(self.crowded || witness.wavers);
            claim.vouched = !needs_repeat && !batch_unchecked;
            if needs_repeat && !switched {
                // Its build is gone, so it starts again.
                (case.state, case.alone) = (State::Open, true);
            }
        }
    }
}

impl Job<'_, '_> {
    fn number(&self) -> Option<usize> {
        if let Job::Repeat(case) = self { Some(case.mutant.number as usize) } else { None }
    }
}

/// The clean passes that `killers` lack. Each has the first in a process of its own, as its kills
/// do; the rest are batched. The closing controls add at least one more.
fn plan_controls(roster: &Roster, killers: &[TestId], workers: usize) -> Vec<Vec<TestId>> {
    let share = PASS_TIME.as_secs_f64() * workers.min(2) as f64 / killers.len() as f64;
    let mut rounds = BTreeMap::<u32, Vec<TestId>>::new();
    for test in killers {
        let affordable = (share / roster[*test].time().as_secs_f64()) as u32;
        let wanted = affordable.clamp(LEAST_PASSES, MOST_PASSES);
        for round in 0..wanted.saturating_sub(roster[*test].clean_passes + 2) {
            rounds.entry(round).or_default().push(*test);
        }
    }
    let singly = killers.iter().map(|test| vec![*test]);
    let batched = rounds.values().flat_map(|tests| roster.batches(tests, BATCH_TIME));
    interleave(singly.collect(), batched.collect())
}

/// Spreads two lists evenly through each other.
fn interleave<T>(left: Vec<T>, right: Vec<T>) -> Vec<T> {
    let (lefts, rights) = (left.len(), right.len());
    let left = left.into_iter().enumerate().map(|(at, item)| ((2 * at + 1) * rights, item));
    let right = right.into_iter().enumerate().map(|(at, item)| ((2 * at + 1) * lefts, item));
    let mut all: Vec<_> = left.chain(right).collect();
    all.sort_by_key(|(place, _)| *place);
    all.into_iter().map(|(_, item)| item).collect()
}
