//! Answers an agent in its own dialect.
//!
//! For Claude Code, Codex and Gemini CLI, exit code 2 sends the agent back with standard error as
//! the reason, and a `systemMessage` is shown to the person. Cursor takes a `followup_message`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::event::Event;
use super::rounds::Rounds;
use crate::console;

pub(super) enum Answer {
    /// Lets the agent stop, perhaps with words for the person.
    Stop(Option<String>),
    /// Sends the agent back, unless it has had `rounds` already. The person is then told instead.
    SendBack { agent: String, person: String, rounds: u32 },
}

pub(super) fn reply(event: &Event, answer: Answer, mut had: Rounds) -> ExitCode {
    let message = match answer {
        Answer::SendBack { agent, rounds, .. } if had.take(rounds) => {
            return send_back(event, &agent);
        }
        Answer::SendBack { person: message, .. } | Answer::Stop(Some(message)) => message,
        Answer::Stop(None) => {
            had.clear();
            return if event.wants_json() { say(&json!({})) } else { ExitCode::SUCCESS };
        }
    };
    if event.is_cursors() && had.take_to_tell() {
        return send_back(event, &format!("Change nothing, and tell the user this: {message}"));
    }
    had.release(event);
    say(&if event.is_cursors() { json!({}) } else { json!({ "systemMessage": message }) })
}

fn send_back(event: &Event, reason: &str) -> ExitCode {
    if event.is_cursors() {
        return say(&json!({ "followup_message": reason }));
    }
    console::remark(reason);
    ExitCode::from(2)
}

fn say(answer: &Value) -> ExitCode {
    let _ = console::result(&format!("{answer}\n"));
    ExitCode::SUCCESS
}
