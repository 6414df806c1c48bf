//! Answers an agent in its own dialect, and counts its rounds.
//!
//! For Claude Code, Codex and Gemini CLI, exit code 2 sends the agent back with standard error as
//! the reason, and a `systemMessage` is shown to the person. Cursor takes a `followup_message`.

use std::process::ExitCode;

use mutate_gate::Notes;
use serde_json::{Value, json};

use super::event::Event;
use crate::console;

pub(super) enum Answer {
    /// Lets the agent stop, perhaps with words for the person.
    Stop(Option<String>),
    /// Sends the agent back, unless it has had `rounds` already. The person is then told instead.
    SendBack { agent: String, person: String, rounds: u32 },
}

/// Stands for the count of rounds once Cursor's agent has been asked to tell the person.
const TOLD: u32 = u32::MAX;

pub(super) fn reply(event: &Event, answer: Answer) -> ExitCode {
    let notes =
        mutate_gate::locate(".".into()).and_then(|(checkout, _)| Notes::of(checkout.root())).ok();
    let name = format!("rounds-{}.json", &blake3::hash(event.agent().as_bytes()).to_hex()[..16]);
    let first_stop = event.was_sent_back() == Some(false);
    let had: u32 = notes.as_ref().filter(|_| !first_stop).and_then(|n| n.load(&name)).unwrap_or(0);
    // A round that cannot be counted could be one of endless many, unless it is the first.
    let count =
        |rounds: u32| notes.as_ref().is_some_and(|n| n.save(&name, &rounds).is_ok()) || first_stop;
    let (message, stays_counted) = match answer {
        Answer::SendBack { agent, rounds, .. } if had < rounds && count(had + 1) => {
            return send_back(event, &agent);
        }
        // Another hook may still hold the agent, and the two must not take turns for ever.
        Answer::SendBack { person, .. } => (Some(person), event.was_sent_back() == Some(true)),
        Answer::Stop(message) => (message, false),
    };
    if event.is_cursors() && message.is_some() {
        return let_stop(event, message, had != TOLD && count(TOLD));
    }
    notes.iter().filter(|_| !stays_counted).for_each(|notes| notes.remove(&name));
    let_stop(event, message, false)
}

fn send_back(event: &Event, reason: &str) -> ExitCode {
    if event.is_cursors() {
        return say(&json!({ "followup_message": reason }));
    }
    console::remark(reason);
    ExitCode::from(2)
}

/// `may_follow_up` lets Cursor's agent have one more turn, in which to pass the message on.
pub(super) fn let_stop(event: &Event, message: Option<String>, may_follow_up: bool) -> ExitCode {
    match message {
        Some(message) if !event.is_cursors() => say(&json!({ "systemMessage": message })),
        Some(message) if may_follow_up => {
            send_back(event, &format!("Change nothing, and tell the user this: {message}"))
        }
        _ if event.wants_json() => say(&json!({})),
        _ => ExitCode::SUCCESS,
    }
}

fn say(answer: &Value) -> ExitCode {
    let _ = console::result(&format!("{answer}\n"));
    ExitCode::SUCCESS
}
