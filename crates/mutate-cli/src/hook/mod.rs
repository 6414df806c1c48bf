//! `mutate hook`: the gate as a coding agent's stop hook.
//!
//! The gate runs in a process of its own, so that the hook answers even when it crashes or hangs.

mod command;
mod event;
mod explaining;
mod install;
mod reply;
mod rounds;
mod start;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use camino::Utf8Path;
use mutate_core::report::{Blocker, Outcome, Report};
use mutate_core::{Action, Blocked, normalise, plural, some_of};
use mutate_sandbox::{Command, Exit};

use self::event::Event;
use self::explaining::Explainer;
use self::reply::{Answer, reply};
use self::rounds::Rounds;
use crate::args::HookArgs;
use crate::{args, input, interrupt};

pub(crate) use self::install::install;
pub(crate) use crate::agent::Agent;

/// How often in a row an agent is sent back.
const ROUNDS: u32 = 3;
/// Together they stay under the time limit that `mutate init` gives the hook.
const BUDGET: Duration = Duration::from_secs(540);
const GRACE: Duration = Duration::from_secs(30);
/// Agents cut a hook's output at 10,000 characters. This leaves room for the words around it.
const ROOM: usize = 9_000;
const MOST_REPORT_BYTES: u64 = 1 << 30;

pub(super) fn hook(args: &HookArgs) -> ExitCode {
    let (mut event, mut rounds) = (Event::default(), Rounds::default());
    let project = args.project.as_deref().map(normalise).unwrap_or_default();
    let answer = interrupt::guard(|| {
        interrupt::watch(|| ())?;
        let read = Event::read().map(|read| event = read);
        let entered = enter(&event, &project);
        rounds = Rounds::of(&event, &project);
        read?;
        match entered {
            _ if !event.is_gated() => Ok(Answer::Stop(None)),
            Err(blocked) => Ok(unchecked(&blocked.to_string())),
            Ok(()) => run_gate(args, &event, &project),
        }
    });
    reply(&event, answer.unwrap_or_else(|failure| crashed(&failure.to_string())), rounds)
}

/// For a call that does not parse. The usual exit code 2 would send the agent back for ever.
pub(super) fn refuse(problem: &str) -> ExitCode {
    let event = Event::read().unwrap_or_default();
    reply(&event, unchecked(problem), Rounds::of(&event, "".into()))
}

/// Makes the folder to gate the working folder.
fn enter(event: &Event, project: &Utf8Path) -> Result<(), Blocked> {
    event.project().as_deref().map(input::enter).transpose()?;
    if project == "" {
        return Ok(());
    }
    let folder = mutate_gate::locate(".".into())?.0.root().join(project);
    std::env::set_current_dir(folder).map_err(|error| {
        Blocked::Usage(format!(
            "cannot work in {project}: {error}. Correct `--project` in the agent's settings."
        ))
    })
}

/// A file name for what is noted about `subject`.
fn note_name(kind: &str, subject: &str) -> String {
    format!("{kind}-{}.json", &blake3::hash(subject.as_bytes()).to_hex()[..16])
}

/// The hook's arguments, without those that only it takes.
fn gate_words() -> Vec<String> {
    let mut words = args::words();
    let is_project = |word: &String| word == "--project" || word.starts_with("--project=");
    if let Some(at) = words.iter().position(is_project)
        && words.remove(at) == "--project"
    {
        words.remove(at);
    }
    if let Some(at) = words.iter().position(|word| word == "hook") {
        words.remove(at);
    }
    words
}

fn run_gate(args: &HookArgs, event: &Event, project: &Utf8Path) -> Result<Answer, Blocked> {
    let (args, mut words) = (&args.check, gate_words());
    // The rest of the checkout may have other settings and other gems.
    words.extend((project != "" && args.scope.paths.is_empty()).then(|| ".".to_owned()));
    let budget = args.judging.budget.unwrap_or(BUDGET);
    let own = [
        "--format=json".to_owned(),
        "--fail-fast".to_owned(),
        "--run-related-tests".to_owned(),
        format!("--budget={}ms", budget.as_millis()),
    ];
    let session = start::Session::of(event, &args.scope, project);
    let since = session.as_ref().map(|session| format!("--since={}", session.start));
    // Of two values for an option the last holds, and options end at a `--`.
    let options = words.iter().take_while(|word| *word != "--").count();
    words.splice(options..options, since);
    let mut command =
        Command::new([mutate_gate::own_path()?].into_iter().chain(own).chain(words), ".");
    command.env.insert("GITHUB_ACTIONS".to_owned(), None);
    let time = budget.saturating_add(GRACE);
    let explainer = Explainer { deadline: Instant::now() + time.min(BUDGET * 100) };
    let reply = mutate_sandbox::converse(&command, b"", time, MOST_REPORT_BYTES)?;
    Ok(match (serde_json::from_slice(&reply.stdout), reply.exit) {
        (Ok(report), _) => {
            let report: Report = report;
            let is_judged = report.status == Outcome::Passed && !args.gate.accept_policy_change;
            let refused = if is_judged { explainer.refused_ignores(&report) } else { Vec::new() };
            if !refused.is_empty() {
                return Ok(refuse_ignores(&refused));
            }
            session.iter().for_each(|session| session.note(&report));
            answer(&report, project, &explainer)
        }
        (_, Exit::Exceeded(limit)) => unchecked(&format!("it ran past the hook's {limit} limit.")),
        (_, exit) => crashed(&format!("it ended without a report ({exit:?}).\n{}", reply.stderr)),
    })
}

fn answer(report: &Report, project: &Utf8Path, explainer: &Explainer) -> Answer {
    match report.blocked.iter().find(|it| is_for_the_agent(it)).or(report.blocked.first()) {
        None if report.status == Outcome::Passed => Answer::Stop(for_review(report)),
        None => survivors(report, project, &explainer.first_tasks(report)),
        Some(blocker) if blocker.message.starts_with(mutate_gate::CRASHED) => {
            crashed(&blocker.message)
        }
        Some(blocker) if blocker.code == Blocked::BudgetSpent.code() => unfinished(report, project),
        Some(blocker) if is_for_the_agent(blocker) => Answer::SendBack {
            agent: format!("The mutation gate is blocked: {}", shorten(&blocker.message)),
            person: unchecked_text(&blocker.message),
            rounds: ROUNDS,
        },
        Some(blocker) => unchecked(&blocker.message),
    }
}

/// A red test is, even where the sandbox may be its cause: the gate sets aside those that were red
/// before. After an edit during the run, the agent's next stop is the retry.
fn is_for_the_agent(blocker: &Blocker) -> bool {
    blocker.action == Action::FixCode
        || matches!(blocker.code.as_str(), "baseline_failed" | "source_changed")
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

fn refuse_ignores(refused: &[String]) -> Answer {
    let (count, lines) = (plural(refused.len(), "new ignore"), shorten(&refused.join("\n")));
    let agent = format!(
        "The mutation gate does not accept {count}, since a test could detect each:\n{lines}\n\
         Remove each from mutate-ignore.toml, and add a test that fails under its change. Only a person may ignore such a mutant."
    );
    let person = unchecked_text(&format!(
        "it rests on {count} that a test could make needless. To accept one, run `mutate ignore` for it yourself.\n{lines}"
    ));
    Answer::SendBack { agent, person, rounds: ROUNDS }
}

fn survivors(report: &Report, project: &Utf8Path, explained: &[String]) -> Answer {
    let (score, threshold) = (report.score.unwrap_or_default(), report.threshold);
    let missed = plural(report.mutants.iter().filter(|it| it.message.is_some()).count(), "mutant");
    let summary = match report.lost_kills().count() {
        0 if !report.complete => {
            format!("the tests miss {missed} so far, which is too many for {threshold}%.")
        }
        0 => format!("the tests miss {missed}: the score is {score}% and must be {threshold}%."),
        lost => format!("the tests miss {missed}, {lost} of which they killed before this change."),
    };
    let agent = format!(
        "The mutation gate failed, because {summary}\n{}",
        tasks(report, project, explained)
    );
    let person =
        format!("mutate still fails after {ROUNDS} rounds: {summary} `mutate` lists them.");
    Answer::SendBack { agent, person, rounds: ROUNDS }
}

/// A slow suite is no reason to let the agent go. Each run goes on from what the last one saw.
fn unfinished(report: &Report, project: &Utf8Path) -> Answer {
    let agent = format!(
        "The mutation gate ran out of time before it had a result, so the change has not passed. \
         When you stop again, it goes on from what it has seen.\n{}",
        tasks(report, project, &[])
    );
    let person = unchecked_text(&format!(
        "it ran out of time in each of {ROUNDS} rounds. Run `mutate` to finish."
    ));
    Answer::SendBack { agent, person, rounds: ROUNDS }
}

/// The missed mutants and the likely ones, as many as there is room for, and what to do about them.
fn tasks(report: &Report, project: &Utf8Path, explained: &[String]) -> String {
    let likely = report.likely_survivors().map(|it| {
        format!(
            "{} (likely, not yet confirmed): add a test that fails under this change",
            mutate_report::label(it)
        )
    });
    let lines =
        Vec::from_iter(report.mutants.iter().filter_map(|it| it.message.clone()).chain(likely));
    if lines.is_empty() {
        return String::new();
    }
    let values = String::from_iter(explained.iter().map(|it| format!("{}\n", shorten(it))));
    let mut shown = String::new();
    let mut left = lines.len();
    for line in lines {
        if shown.len() + line.len() + values.len() >= ROOM {
            break;
        }
        shown += &format!("{line}\n");
        left -= 1;
    }
    if left > 0 {
        shown += &format!("... and {left} more.\n");
    }
    shown += &values;
    if project != "" {
        shown += &format!("Run the commands below in the folder `{project}`.\n");
    }
    shown
        + "If a mutant changes no behaviour, ignore it: mutate ignore ID --reason \"...\"\n\
             `mutate show ID` gives a mutant's patch and tests, `mutate explain ID` the values that they saw, and `mutate --only ID` judges it again."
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
