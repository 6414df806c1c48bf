//! One verdict for a mutant that is judged under several builds, such as sets of features.

use mutate_core::{Gap, Status};

/// Of two projects' verdicts on one mutant, the later in this list holds. Any kill wins, and a
/// mutant that some project could not judge is not known to be missed.
const PRECEDENCE: [Status; 8] = [
    Status::NotBuilt,
    Status::Unviable,
    Status::Uncovered,
    Status::Survived,
    Status::Undecided,
    Status::Pending,
    Status::Timeout,
    Status::Killed,
];

/// Whether a project's verdict takes the place of what a mutant has so far.
pub fn replaces(new: Status, old: Status) -> bool {
    let rank = |status| PRECEDENCE.iter().position(|it| *it == status);
    old == Status::Pending || rank(new) >= rank(old)
}

/// The status of a mutant that no test has detected, given what it did not meet, with the reason.
pub fn with_gap(gap: Gap) -> (Status, String) {
    match gap {
        Gap::InNoTestBuild => (
            Status::Uncovered,
            "no build of the tests compiles it, though this platform can".to_owned(),
        ),
        Gap::UnknownBuild(why) | Gap::BrokenTests(why) => (Status::Undecided, why),
        Gap::OutOfTime => {
            (Status::Pending, "tests behind a feature have yet to run with it".to_owned())
        }
    }
}
