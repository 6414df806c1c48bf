//! Linux: a supervisor confines itself, and its commands inherit that.

use std::io;
use std::path::Path;
use std::process::Command;

use super::{landlock, refusals, seccomp, signals};
use crate::confinement::SignalGuard;
use crate::protocol::Settings;

pub(crate) fn launcher(program: &Path, _: &Settings) -> Command {
    Command::new(program)
}

/// Binds the calling thread, and all that it starts.
pub(crate) fn confine(settings: &Settings) -> io::Result<()> {
    let watched = settings.confinement.as_ref().zip(settings.refusals.as_ref());
    let logger = watched.map(|(rules, log)| refusals::logger(rules, log)).transpose()?;
    let mut calls = Vec::from_iter(logger.iter().flat_map(|_| refusals::calls()));
    if settings.signals == Some(SignalGuard::Seccomp) {
        calls.extend(signals::CALLS);
    }
    if !calls.is_empty() {
        let stays_inside = signals::stays_inside();
        seccomp::intercept(&calls, move |call| {
            logger.iter().for_each(|log| log(call));
            !signals::CALLS.contains(&call.data.nr.into()) || stays_inside(call)
        })?;
    }
    settings.confinement.as_ref().map_or(Ok(()), landlock::confine_writes)
}
