//! The score, and whether it passes.

use crate::Status;

/// Thresholds are compared exactly to this many parts of a per cent.
const PARTS: u128 = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub detected: usize,
    pub missed: usize,
    /// Undecided or pending: each could still be either.
    pub open: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Passed,
    Failed,
    /// The open mutants could change the outcome.
    Unknown,
}

impl FromIterator<Status> for Tally {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            tally.detected += usize::from(status.is_detected());
            tally.missed += usize::from(status.is_missed());
            tally.open += usize::from(matches!(status, Status::Undecided | Status::Pending));
        }
        tally
    }
}

impl Tally {
    /// A percentage, rounded down to two places. None when nothing was scored.
    pub fn score(&self) -> Option<f64> {
        let hundredths = (self.detected * 10_000).checked_div(self.detected + self.missed)?;
        Some(hundredths as f64 / 100.0)
    }

    pub fn gate(&self, threshold: f64) -> Gate {
        let needed = (threshold * PARTS as f64).round() as u128;
        let total = (self.detected + self.missed + self.open) as u128;
        let reaches = |detected: usize| detected as u128 * 100 * PARTS >= needed * total;
        if reaches(self.detected) {
            Gate::Passed
        } else if reaches(self.detected + self.open) {
            Gate::Unknown
        } else {
            Gate::Failed
        }
    }
}
