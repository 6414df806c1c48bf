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

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check([detected, missed, open]: [usize; 3], threshold: f64, score: Option<f64>, gate: Gate) {
        let tally = Tally { detected, missed, open };
        assert_eq!((tally.score(), tally.gate(threshold)), (score, gate));
    }

    #[test]
    fn score_is_compared_exactly_and_shown_rounded_down() {
        check([9, 1, 0], 90.0, Some(90.0), Gate::Passed);
        check([2249, 251, 0], 90.0, Some(89.96), Gate::Failed);
        check([2, 1, 0], 66.66, Some(66.66), Gate::Passed);
        check([2, 1, 0], 66.666, Some(66.66), Gate::Passed);
        check([2, 1, 0], 66.67, Some(66.66), Gate::Failed);
        check([8_199_999, 91_800_001, 0], 8.2, Some(8.19), Gate::Failed);
        check([29, 71, 0], 29.0, Some(29.0), Gate::Passed);
    }

    #[test]
    fn nothing_scored_passes_with_no_score() {
        check([0, 0, 0], 100.0, None, Gate::Passed);
    }

    #[test]
    fn open_mutants_matter_only_when_they_could_change_the_outcome() {
        check([9, 0, 1], 90.0, Some(100.0), Gate::Passed);
        check([8, 1, 1], 90.0, Some(88.88), Gate::Unknown);
        check([7, 2, 1], 90.0, Some(77.77), Gate::Failed);
        check([0, 0, 1], 90.0, None, Gate::Unknown);
    }

    #[test]
    fn each_status_counts_where_it_belongs() {
        use Status::*;
        let all = [
            Killed, Killed, Timeout, Survived, Uncovered, Ignored, Unviable, NotBuilt, Undecided,
            Pending,
        ];
        assert_eq!(Tally::from_iter(all), Tally { detected: 3, missed: 2, open: 2 });
    }
}
