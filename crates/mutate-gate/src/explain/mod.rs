//! `mutate explain`: runs the tests that reach a mutant, with it and without, and says what they saw.
//! These runs decide nothing.

mod reading;
mod watcher;

use std::collections::BTreeSet;
use std::time::Instant;

use mutate_core::explanation::Explanation;
use mutate_core::report::{Entry, Report, ScopeKind};
use mutate_core::{Blocked, Mutant, MutantId, Status, Subject, Switch};
use mutate_scope::Selection;

use self::watcher::Watcher;
use crate::change::locate;
use crate::judging::{Session, judge_each};
use crate::notes::Notes;
use crate::request::{Events, Request};
use crate::run;

/// The request names the mutant as `--only` does. With no scope, it has that of the mutant's last run.
pub fn explain(mut request: Request, events: &dyn Events) -> Result<Explanation, Blocked> {
    let notes = Notes::of(locate(&request.dir)?.0.root())?;
    let saved = notes.recall(&request.only[0])?;
    if let (Selection::DefaultBase, Some(Report { scope, .. })) = (&request.lines, &saved) {
        request.lines = match (scope.kind, &scope.reference) {
            (ScopeKind::Since, Some(base)) => Selection::Since(base.clone()),
            (ScopeKind::Staged, _) => Selection::Staged,
            _ => Selection::DefaultBase,
        };
    }
    run::with_mutant(&request, events, |change, report, file| {
        let is_current = |it: &Report| it.checkout.fingerprint == report.checkout.fingerprint;
        let entry = match saved.filter(is_current) {
            Some(mut saved) => saved.mutants.remove(0),
            None => judged(&request, events)?,
        };
        let (subject, session) =
            (&file.subject, Session::new(change, &request, events, Instant::now())?);
        let switch = subject.mutants[0].switch.as_ref().filter(|_| !entry.covered_by.is_empty());
        let probes = switch.map(|it| file.language.mutator().probes(&subject.source, it));
        let names = BTreeSet::from_iter(entry.covered_by.iter().map(String::as_str));
        let mut watcher = Watcher { names, sightings: Vec::new() };
        for probes in probes.into_iter().flatten() {
            events.waiting("running the tests that reach the mutant, with it and without");
            let (pass, work) = (session.pass(), [(file.language, probed(subject, probes))]);
            judge_each(&session.open_sandbox(pass)?, pass.config, &work, &[], &mut watcher)?;
            if !watcher.sightings.is_empty() {
                break;
            }
        }
        Ok(reading::explanation(entry.clone(), &watcher.sightings))
    })
}

fn judged(request: &Request, events: &dyn Events) -> Result<Entry, Blocked> {
    let mut report = crate::run(request, events);
    match (report.mutants.pop(), report.blocked.pop()) {
        (Some(entry), _) if entry.status != Status::Pending => Ok(entry),
        (_, blocker) => Err(Blocked::Incomplete(blocker.map(|it| it.message).unwrap_or_default())),
    }
}

/// The probes go along as mutants, before the true one and so around it.
fn probed(subject: &Subject, probes: Vec<Switch>) -> Subject {
    let mutant = &subject.mutants[0];
    let probe = |(switch, place): (Switch, usize)| Mutant {
        id: MutantId(format!("probe {place}")),
        switch: Some(switch),
        ..mutant.clone()
    };
    let mutants = probes.into_iter().zip(0..).map(probe).chain([mutant.clone()]).collect();
    Subject { mutants, ..subject.clone() }
}
