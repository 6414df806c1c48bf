//! The shell command with which an agent starts the hook, on any teammate's machine.

use camino::{Utf8Path, Utf8PathBuf};

use super::Agent;
use crate::args::values;

const CALL: &str = "mutate hook";

/// Gemini CLI takes a shell's "not found", and Bundler's, as an order to go on working. So every
/// exit code but the hook's own two lets the agent stop, and the person is told.
const ENDING: &str = "); case $? in 0) ;; 2) exit 2 ;; *) echo '{\"systemMessage\":\"mutate did NOT \
    check this change, since it did not run. Install it, or run bundle install.\"}' ;; esac";

/// What a hook gates, as paths from the checkout's root.
pub(super) struct Project {
    pub(super) folder: Utf8PathBuf,
    /// If Bundler starts `mutate`, the folder in which it does.
    pub(super) bundle: Option<Utf8PathBuf>,
}

/// The `options` are those that a person has added, as shell words.
pub(super) fn write(agent: Agent, project: &Project, options: &str) -> String {
    // The agent may stand in any folder, and Claude Code's even outside the checkout.
    let git = if agent == Agent::Claude { r#"git -C "${CLAUDE_PROJECT_DIR:-.}""# } else { "git" };
    let start = project.bundle.as_ref().map_or_else(String::new, |folder| {
        let enter = format!(" && cd {}", quoted(&format!("./{folder}")));
        let enter = if folder == "" { "" } else { &enter };
        // A shell's own exit code for a missing folder may be 2.
        format!(r#"cd "$({git} rev-parse --show-toplevel)"{enter} || exit 1; bundle exec "#)
    });
    let is_implied = project.folder == "" || folder_in(options).is_some();
    let folder = format!(" --project={}", quoted(project.folder.as_str()));
    let folder = if is_implied { "" } else { &folder };
    let script = format!("({start}{CALL}{folder}{options}{ENDING}");
    // Codex uses the person's own shell, which may have another syntax.
    if agent == Agent::Codex { format!("sh -c {}", quoted(&script)) } else { script }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).expect("no path holds a zero byte").into_owned()
}

/// A command that starts the hook, as it stands in an agent's settings.
pub(super) struct Existing {
    /// The project that it names.
    pub(super) folder: Option<Utf8PathBuf>,
    /// What follows `mutate hook`. None if a person wrote the command around that.
    pub(super) options: Option<String>,
    pub(super) is_bundled: bool,
}

pub(super) fn read(command: &str) -> Option<Existing> {
    let words = shlex::split(command).unwrap_or_default();
    let script = match &words[..] {
        [shell, flag, script] if shell == "sh" && flag == "-c" => script,
        _ => command,
    };
    let (start, rest) = script.split_once(CALL)?;
    // Earlier releases wrote the bare call.
    let is_bare =
        matches!(start, "" | "bundle exec ") && !rest.contains([';', '|', '&', '#', '\n']);
    let options = rest.strip_suffix(ENDING).or(is_bare.then_some(rest));
    let entered = || values(&words, "cd").last().map(|it| it.trim_end_matches(';').into());
    Some(Existing {
        folder: options.map_or_else(|| folder_in(rest).or_else(entered), folder_in),
        options: options.map(str::to_owned),
        is_bundled: start.ends_with("bundle exec "),
    })
}

fn folder_in(options: &str) -> Option<Utf8PathBuf> {
    let words = shlex::split(options)?;
    let named = values(&words, "--project").chain(values(&words, "-C")).next()?;
    Some(mutate_core::normalise(Utf8Path::new(named)))
}
