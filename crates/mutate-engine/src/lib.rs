//! Baseline, scheduling, verdicts and controls. Knows no language and no format.
//!
//! Internal: the `mutate` command is the supported interface.
#![doc(hidden)]

mod baseline;
mod blocks;
mod case;
mod conclusion;
mod confirm;
mod controls;
mod crew;
mod edited;
mod examine;
mod inquiry;
mod job;
mod ledger;
mod order;
mod poison;
mod roster;
mod run;
mod search;
mod switched;
mod triage;

use mutate_core::{Blocked, Control, Engine, Runner, Subject};

use crate::inquiry::Inquiry;
pub use crate::job::{Allowance, Hints, Judgement, Options, Progress};
use crate::run::Run;

/// Judges the mutants of `subjects` with one project's tests.
pub fn judge(
    runner: &dyn Runner,
    mut subjects: Vec<Subject>,
    options: &Options,
    hints: &mut Hints,
    progress: &dyn Progress,
) -> Judgement {
    for (number, mutant) in (0..).zip(subjects.iter_mut().flat_map(|s| &mut s.mutants)) {
        mutant.number = number;
        if options.engine == Engine::Plain {
            mutant.switch = None;
        }
    }
    let run = Run::new(runner, &subjects, options, hints.clone(), progress);
    let mut inquiry = Inquiry::new(&run);
    let ended = inquiry
        .judge_switched()
        .and_then(|()| inquiry.judge_edited())
        .and_then(|()| inquiry.prove_files());
    inquiry.remember(hints);
    inquiry.conclude(ended.err().map(blocks::unmutated))
}

/// Plants two changes in one file: one that the tests must not notice, and one that they must.
pub fn probe(
    runner: &dyn Runner,
    subject: &Subject,
    options: &Options,
) -> Result<Vec<Control>, Blocked> {
    let subjects = [Subject { mutants: Vec::new(), ..subject.clone() }];
    let options = Options { engine: Engine::Plain, ..options.clone() };
    let run = Run::new(runner, &subjects, &options, Hints::default(), &());
    let mut inquiry = Inquiry::new(&run);
    let poisoned = inquiry.judge_switched().and_then(|()| inquiry.poison(0));
    let poisoned = poisoned.map_err(blocks::unmutated)?;
    Ok([inquiry.conclude(None).controls, vec![poisoned]].concat())
}
