//! What a runner is asked, and what it answers, in few words.

use std::time::Duration;

use mutate_core::{Limits, Observation, Refusal, Test, Trial, Worker};
use mutate_sandbox::Command;

pub const FIRST: Worker = worker(0);

pub const fn worker(index: usize) -> Worker {
    Worker { index, number: index, epoch: 0 }
}

/// With no mutant, no tracing, and time to spare.
pub fn trial<'a>(tests: impl IntoIterator<Item = &'a Test>) -> Trial<'a> {
    let (tests, limits) = (tests.into_iter().collect(), Limits::time(Duration::from_secs(60)));
    Trial {
        tests,
        mutant: None,
        others: &[],
        trace: false,
        probe: false,
        stop_at_failure: false,
        limits,
        group_slot: 0,
    }
}

/// All but its usage and its output, as in `0 Passed {1, 2}, 1 Failed, fired`.
pub fn summary(seen: &Observation) -> String {
    let runs = seen.runs.iter().map(|run| match run.reach.is_empty() {
        true => format!("{} {:?}", run.index, run.ending),
        false => format!("{} {:?} {:?}", run.index, run.ending, run.reach),
    });
    let rest = [
        seen.fired.then(|| "fired".to_owned()),
        seen.differed.map(|differed| if differed { "differed" } else { "agreed" }.to_owned()),
        (!seen.persistent.is_empty()).then(|| format!("persistent {:?}", seen.persistent)),
        seen.fault.as_ref().map(|fault| format!("fault: {fault}")),
    ];
    runs.chain(rest.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}

/// Its folder and its arguments, then a line for each variable that it sets or removes.
pub fn spelled_out(command: &Command) -> String {
    let variable = |(name, value): (_, &Option<_>)| match value {
        Some(value) => format!("{name}={value}\n"),
        None => format!("no {name}\n"),
    };
    let variables: String = command.env.iter().map(variable).collect();
    format!("{}$ {}\n{variables}", command.dir, command.argv.join(" "))
}

/// The error of a result whose value cannot be printed.
#[track_caller]
pub fn unwrap_err<T, E>(result: Result<T, E>) -> E {
    result.err().expect("it should have failed")
}

#[track_caller]
pub fn refusal<T>(result: Result<T, Refusal>) -> String {
    match unwrap_err(result) {
        Refusal::Rejected(words) => format!("rejected: {words}"),
        Refusal::FailedToLoad(words) => format!("failed to load: {words}"),
        Refusal::LoadOverran(limit, words) => {
            format!("loading ran past the {limit} limit: {words}")
        }
        Refusal::BuildOverran(words) => format!("overran: {words}"),
        Refusal::Blocked(blocked) => format!("blocked: {blocked}"),
    }
}
