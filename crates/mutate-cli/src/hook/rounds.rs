//! Counts how often an agent has been sent back.
//!
//! What an agent says about its turn can end the rounds, and never adds one: Gemini CLI reports a
//! first stop after every tool call. The count starts again only after the hook has let it stop.

use camino::Utf8Path;
use mutate_gate::Notes;
use serde::{Deserialize, Serialize};

use super::event::{Event, Progress};

#[derive(Default, Serialize, Deserialize)]
struct Count {
    sent_back: u32,
    /// Cursor's agent has been asked to tell the person.
    has_told: bool,
    /// How far the turn had come, if the hook then let the agent stop.
    released_at: Option<Progress>,
}

/// By default, rounds that cannot be counted. None is taken, since they could be endless.
#[derive(Default)]
pub(super) struct Rounds {
    file: Option<(Notes, String)>,
    count: Count,
}

impl Rounds {
    /// For this agent in the working folder's checkout, and the hook of one project there.
    pub(super) fn of(event: &Event, project: &Utf8Path) -> Self {
        // Apart from the checkout's own notes, which an agent can remove with `mutate clean`.
        let notes = mutate_gate::locate(".".into())
            .and_then(|(checkout, _)| Notes::of(&checkout.root().join("mutate hook")));
        let Ok(notes) = notes else { return Self::default() };
        let name = super::note_name("rounds", &format!("{} {project}", event.agent()));
        // Another hook may have held the agent, and the two must not take turns for ever.
        let still_holds = |it: &Count| it.released_at.as_ref().is_none_or(|at| event.goes_on(at));
        let count = notes.load(&name).filter(still_holds).unwrap_or_default();
        Self { file: Some((notes, name)), count }
    }

    /// Takes one more round, unless the agent has had `most`.
    pub(super) fn take(&mut self, most: u32) -> bool {
        self.count.sent_back < most && {
            self.count.sent_back += 1;
            self.save(None)
        }
    }

    /// Takes the one round in which Cursor's agent passes a message on.
    pub(super) fn take_to_tell(&mut self) -> bool {
        !std::mem::replace(&mut self.count.has_told, true) && self.save(None)
    }

    /// The agent stops, and the count holds for the rest of its turn.
    pub(super) fn release(mut self, event: &Event) {
        self.save(Some(event.progress()));
    }

    pub(super) fn clear(self) {
        if let Some((notes, name)) = self.file {
            notes.remove(&name);
        }
    }

    fn save(&mut self, released_at: Option<Progress>) -> bool {
        self.count.released_at = released_at;
        self.file.as_ref().is_some_and(|(notes, name)| notes.save(name, &self.count).is_ok())
    }
}
