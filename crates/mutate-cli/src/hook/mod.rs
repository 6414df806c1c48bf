//! `mutate hook`: the gate as a coding agent's stop hook.
//!
//! The gate runs in a process of its own, so that the hook answers even when it crashes or hangs.

mod event;
mod install;
mod reply;
mod start;

use std::process::ExitCode;
use std::time::Duration;

use mutate_core::report::{Outcome, Report};
use mutate_core::{Action, Blocked, plural, some_of};
use mutate_sandbox::{Command, Exit};

use self::event::Event;
pub(crate) use self::install::{Agent, install};
use self::reply::{Answer, let_stop, reply};
use crate::args::{self, CheckArgs};
use crate::{input, interrupt};

/// How often in a row an agent is sent back.
const ROUNDS: u32 = 3;
/// Together they stay under the time limit that `mutate init` gives the hook.
const BUDGET: Duration = Duration::from_secs(540);
const GRACE: Duration = Duration::from_secs(30);
/// Agents cut a hook's output at 10,000 characters. This leaves room for the words around it.
const ROOM: usize = 9_000;
const MOST_REPORT_BYTES: u64 = 1 << 30;

pub(super) fn hook(args: &CheckArgs) -> ExitCode {
    let mut event = Event::default();
    let answer = interrupt::guard(|| {
        interrupt::watch()?;
        event = Event::read()?;
        if !event.is_gated() {
            return Ok(Answer::Stop(None));
        }
        match event.project().as_deref().map(input::enter) {
            Some(Err(blocked)) => Ok(unchecked(&blocked.to_string())),
            _ => run_gate(args, &event),
        }
    });
    reply(&event, answer.unwrap_or_else(|failure| crashed(&failure.to_string())))
}

/// For a call that does not parse. The usual exit code 2 would send the agent back for ever.
pub(super) fn refuse(problem: &str) -> ExitCode {
    let event = Event::read().unwrap_or_default();
    let_stop(&event, Some(unchecked_text(problem)), event.was_sent_back() == Some(false))
}

fn run_gate(args: &CheckArgs, event: &Event) -> Result<Answer, Blocked> {
    let mut words = args::words();
    if let Some(at) = words.iter().position(|word| word == "hook") {
        words.remove(at);
    }
    let budget = args.judging.budget.unwrap_or(BUDGET);
    let own = [
        "--format=json".to_owned(),
        "--fail-fast".to_owned(),
        format!("--budget={}ms", budget.as_millis()),
    ];
    let session = start::Session::of(event, &args.scope);
    let since = session.as_ref().map(|session| format!("--since={}", session.start));
    // Of two values for an option the last holds, and options end at a `--`.
    let options = words.iter().take_while(|word| *word != "--").count();
    words.splice(options..options, since);
    let mut command =
        Command::new([mutate_gate::own_path()?].into_iter().chain(own).chain(words), ".");
    command.env.insert("GITHUB_ACTIONS".to_owned(), None);
    let time = budget.saturating_add(GRACE);
    let reply = mutate_sandbox::converse(&command, b"", time, MOST_REPORT_BYTES)?;
    Ok(match (serde_json::from_slice(&reply.stdout), reply.exit) {
        (Ok(report), _) => {
            session.iter().for_each(|session| session.note(&report));
            answer(&report)
        }
        (_, Exit::Exceeded(limit)) => unchecked(&format!("it ran past the hook's {limit} limit.")),
        (_, exit) => crashed(&format!("it ended without a report ({exit:?}).\n{}", reply.stderr)),
    })
}

fn answer(report: &Report) -> Answer {
    match report.blocked.first() {
        None if report.status == Outcome::Passed => Answer::Stop(for_review(report)),
        None => survivors(report),
        Some(blocker) if blocker.message.starts_with(mutate_gate::CRASHED) => {
            crashed(&blocker.message)
        }
        // After an edit during the run, the agent's next stop is the retry.
        Some(blocker) if blocker.action == Action::FixCode || blocker.code == "source_changed" => {
            Answer::SendBack {
                agent: format!("The mutation gate is blocked: {}", shorten(&blocker.message)),
                person: unchecked_text(&blocker.message),
                rounds: ROUNDS,
            }
        }
        Some(blocker) => unchecked(&blocker.message),
    }
}

/// How a passing change eased its own way, which the agent may not mention.
fn for_review(report: &Report) -> Option<String> {
    let of_the_config = |code: &str| code.starts_with("policy_") || code.starts_with("config_");
    let policy = report.notices.iter().filter(|notice| of_the_config(&notice.code));
    let mut lines: Vec<_> = policy.map(|notice| notice.message.clone()).collect();
    if !report.new_ignores.is_empty() {
        let each =
            report.new_ignores.iter().map(|entry| format!("{} ({})", entry.id, entry.reason));
        lines.push(format!("This change adds ignore entries: {}.", some_of(each)));
    }
    (!lines.is_empty()).then(|| format!("mutate passed. {}", shorten(&lines.join(" "))))
}

fn survivors(report: &Report) -> Answer {
    let lines: Vec<_> = report.mutants.iter().filter_map(|m| m.message.as_deref()).collect();
    let (score, threshold) = (report.score.unwrap_or_default(), report.threshold);
    let missed = plural(lines.len(), "mutant");
    let summary = match report.lost_kills().count() {
        0 if !report.complete => {
            format!("the tests miss {missed} so far, which is too many for {threshold}%.")
        }
        0 => format!("the tests miss {missed}: the score is {score}% and must be {threshold}%."),
        lost => format!("the tests miss {missed}, {lost} of which they killed before this change."),
    };
    let mut shown = String::new();
    let mut left = lines.len();
    for line in lines {
        if shown.len() + line.len() >= ROOM {
            break;
        }
        shown += &format!("{line}\n");
        left -= 1;
    }
    if left > 0 {
        shown += &format!("... and {left} more.\n");
    }
    let agent = format!(
        "The mutation gate failed, because {summary}\n{shown}\
         If a mutant changes no behaviour, ignore it: mutate ignore ID --reason \"...\"\n\
         `mutate show ID` gives a mutant's patch and tests, and `mutate --only ID` judges it again."
    );
    let person =
        format!("mutate still fails after {ROUNDS} rounds: {summary} `mutate` lists them.");
    Answer::SendBack { agent, person, rounds: ROUNDS }
}

fn unchecked(why: &str) -> Answer {
    Answer::Stop(Some(unchecked_text(why)))
}

fn unchecked_text(why: &str) -> String {
    format!("mutate did NOT pass this change: {}", shorten(why))
}

/// The agent hears of it once, so that it cannot take the silence for a pass.
fn crashed(why: &str) -> Answer {
    let person = unchecked_text(why);
    let agent = format!("{person}\nYou cannot fix this. Tell the user that the gate did not run.");
    Answer::SendBack { agent, person, rounds: 1 }
}

fn shorten(text: &str) -> String {
    let text = mutate_report::printable(text.trim_end());
    let kept: String = text.char_indices().take_while(|(at, _)| *at < ROOM).map(|c| c.1).collect();
    if kept.len() < text.len() { format!("{kept}\n... (shortened)") } else { kept }
}
