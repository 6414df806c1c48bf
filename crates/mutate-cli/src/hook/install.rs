//! `mutate init --hook`: adds the hook to an agent's settings, and the skill beside them.

use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use clap::ValueEnum;
use indexmap::IndexMap;
use mutate_core::Blocked;
use serde_json::value::RawValue;
use serde_json::{Value, json};

const SKILL: &str = include_str!("SKILL.md");

/// After this long, the agent gives up on the hook.
const SECONDS: u64 = 600;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Agent {
    /// Claude Code
    Claude,
    Codex,
    Cursor,
    /// Gemini CLI
    Gemini,
}

/// An object whose members keep their order and their text.
type Object = IndexMap<String, Box<RawValue>>;

impl Agent {
    /// Its settings file, the event at the end of a turn, and our entry for that.
    fn dialect(self, command: &str) -> (&'static str, &'static str, Value) {
        let grouped = |timeout| json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
        match self {
            Self::Claude => (".claude/settings.json", "Stop", grouped(SECONDS)),
            Self::Codex => (".codex/hooks.json", "Stop", grouped(SECONDS)),
            Self::Cursor => {
                (".cursor/hooks.json", "stop", json!({ "command": command, "timeout": SECONDS }))
            }
            Self::Gemini => (".gemini/settings.json", "AfterAgent", grouped(SECONDS * 1000)),
        }
    }
}

/// Says what it did, in the checkout at `root`.
pub(crate) fn install(root: &Utf8Path, agent: Agent) -> Result<String, Blocked> {
    let is_bundled = std::env::var_os("BUNDLE_BIN_PATH").is_some();
    let (file, event, entry) =
        agent.dialect(if is_bundled { "bundle exec mutate hook" } else { "mutate hook" });
    let fresh = if agent == Agent::Cursor { r#"{"version": 1}"# } else { "{}" };
    let old = match std::fs::read_to_string(root.join(file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        old => old.map_err(|error| Blocked::io(format!("read {file}"), error))?,
    };
    let json = Some(old.trim_start_matches('\u{feff}'))
        .filter(|it| !it.trim().is_empty())
        .unwrap_or(fresh);
    let new = with_entry(json, event, &entry).map_err(|error| {
        Blocked::Usage(format!(
            "{file} was left as it is, since it is not plain JSON: {error}. Add this to its list `hooks.{event}`: {entry}"
        ))
    })?;
    let mut said = match new {
        Some(new) if old.contains("\r\n") => {
            write(root, file, &new.replace("\r\n", "\n").replace('\n', "\r\n"))?
        }
        Some(new) => write(root, file, &new)?,
        None => format!("{file} has the hook already.\n"),
    };
    let skill = format!(
        "{}/skills/mutate/SKILL.md",
        if agent == Agent::Claude { ".claude" } else { ".agents" }
    );
    if !root.join(&skill).exists() {
        said += &write(root, &skill, SKILL)?;
    }
    said.extend(
        (agent == Agent::Codex)
            .then_some("Codex runs a hook once you have trusted it, with /hooks.\n"),
    );
    Ok(said)
}

fn write(root: &Utf8Path, file: &str, text: &str) -> Result<String, Blocked> {
    let path: Utf8PathBuf = root.join(file);
    std::fs::create_dir_all(path.with_file_name(""))
        .map_err(|error| Blocked::io(format!("write {file}"), error))?;
    mutate_sandbox::write_atomically(&path, text.as_bytes()).map(|()| format!("Wrote {file}.\n"))
}

/// None if the event has a hook of ours.
fn with_entry(settings: &str, event: &str, entry: &Value) -> serde_json::Result<Option<String>> {
    let mut settings: Object = serde_json::from_str(settings)?;
    let mut hooks: Object =
        serde_json::from_str(settings.get("hooks").map_or("{}", |it| it.get()))?;
    let mut entries: Vec<Box<RawValue>> =
        serde_json::from_str(hooks.get(event).map_or("[]", |it| it.get()))?;
    if entries.iter().any(|it| it.get().contains("mutate hook")) {
        return Ok(None);
    }
    entries.push(RawValue::from_string(format!("{entry:#}").replace('\n', "\n      "))?);
    hooks.insert(event.to_owned(), laid_out("[]", entries.iter().map(ToString::to_string), 2)?);
    settings.insert("hooks".to_owned(), laid_out("{}", members(&hooks), 1)?);
    Ok(Some(format!("{}\n", laid_out("{}", members(&settings), 0)?)))
}

fn members(object: &Object) -> impl Iterator<Item = String> {
    object.iter().map(|(key, value)| format!("{}: {value}", json!(key)))
}

fn laid_out(
    brackets: &str,
    items: impl Iterator<Item = String>,
    depth: usize,
) -> serde_json::Result<Box<RawValue>> {
    let (indent, (open, close)) = ("  ".repeat(depth), brackets.split_at(1));
    let items = Vec::from_iter(items.map(|item| format!("{indent}  {item}")));
    RawValue::from_string(format!("{open}\n{}\n{indent}{close}", items.join(",\n")))
}
