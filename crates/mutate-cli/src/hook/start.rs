//! Where an agent's change starts when it commits on the base branch itself, and no remote keeps
//! that branch as it was.

use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use mutate_core::report::{Outcome, Report};
use mutate_gate::Notes;

use super::event::Event;
use crate::args::ScopeArgs;

/// With nothing else to go by, commits this recent are taken for the agent's.
const LONGEST_SESSION: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Session {
    pub(super) start: String,
    notes: Option<Notes>,
    /// Names the note of the commit at which this project's hook last let a change pass.
    name: String,
}

impl Session {
    /// None where the scope already holds the agent's commits.
    pub(super) fn of(event: &Event, scope: &ScopeArgs, project: &Utf8Path) -> Option<Self> {
        let (checkout, _) = mutate_gate::locate(".".into()).ok()?;
        let by_commit = !scope.staged && !scope.all && scope.diff.is_none();
        let branch = by_commit.then(|| checkout.own_base(scope.since.as_deref()))??;
        let notes = Notes::of(checkout.root()).ok();
        let name = match project.as_str() {
            "" => "hook-passed.json".to_owned(),
            folder => super::note_name("hook-passed", folder),
        };
        let passed = || notes.as_ref()?.load::<String>(&name).filter(|it| checkout.follows(it));
        let began = event.began().and_then(|time| checkout.tip_at(&branch, time));
        let start = began
            .or_else(passed)
            .or_else(|| checkout.tip_at(&branch, SystemTime::now() - LONGEST_SESSION))?;
        Some(Self { start, notes, name })
    }

    /// Until a change passes, its start stays where it is.
    pub(super) fn note(&self, report: &Report) {
        let head = report.checkout.head.as_ref().filter(|_| report.status == Outcome::Passed);
        // Without the note, the next stop only judges more.
        let _ =
            self.notes.as_ref().map(|notes| notes.save(&self.name, head.unwrap_or(&self.start)));
    }
}
