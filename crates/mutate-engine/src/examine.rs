//! Finds out why a test failed with no mutant in effect.

use std::time::Duration;

use mutate_core::{Batching, Refusal};

use crate::crew::Seat;
use crate::roster::{Roster, TestId};

/// A test is taken to be red after this many failures in a row, and steady after this many passes.
/// One that fails one run in three does either about once in a hundred thousand, and once in a
/// hundred, and the second mistake is put right by its next failure.
const RUNS: u32 = 11;

/// A slow test is examined for about this long, and at least [`LEAST_RUNS`] times.
const PATIENCE: Duration = Duration::from_secs(10);
const LEAST_RUNS: u32 = 4;

pub(crate) enum Finding {
    /// Alone on a restored tree, it always passes.
    Steady,
    /// It passes among these tests, and not without them.
    NeedsCompany(Vec<TestId>),
    Flaky,
    /// It does not pass, or no longer does. Holds its output.
    Red(String),
}

pub(crate) fn examine(
    seat: &mut Seat<'_>,
    roster: &Roster,
    test: TestId,
) -> Result<Finding, Refusal> {
    let finding = sample(seat, roster, test, &roster.party(test))?;
    if !matches!(finding, Finding::Red(_)) || roster.batching == Batching::Never {
        return Ok(finding);
    }
    let own = &roster[test].test;
    let mut companies = vec![
        roster.select(|other| other.test.suite == own.suite && other.test.file == own.file),
        roster.select(|other| other.test.suite == own.suite),
    ];
    companies.dedup();
    let known = roster.party(test).len();
    for company in companies.into_iter().filter(|company| company.len() > known) {
        let manner = seat.unmutated(true);
        if seat.hear_among(roster, test, company.clone(), manner)?.passes(test) {
            return Ok(Finding::NeedsCompany(company));
        }
    }
    Ok(finding)
}

fn sample(
    seat: &mut Seat<'_>,
    roster: &Roster,
    test: TestId,
    party: &[TestId],
) -> Result<Finding, Refusal> {
    let (mut streak, mut spent, mut failure) = (0, Duration::ZERO, None);
    while streak < LEAST_RUNS || (streak < RUNS && spent < PATIENCE) {
        let hearing = seat.hear_among(roster, test, party.to_vec(), seat.unmutated(true))?;
        match (hearing.passes(test), &failure) {
            (true, Some(_)) => return Ok(Finding::Flaky),
            (false, None) => (streak, failure) = (0, Some(hearing.output())),
            _ => {}
        }
        streak += 1;
        spent += hearing.seen.usage.time;
    }
    Ok(failure.map_or(Finding::Steady, Finding::Red))
}
