//! `mutate init --hook`: adds the hook to an agent's settings, and the skill beside them.

use std::io::ErrorKind;

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use mutate_core::{Blocked, normalise};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::command;
use super::command::Project;
use crate::agent::Agent;

const SKILL: &str = include_str!("SKILL.md");

/// After this long, the agent gives up on the hook.
const SECONDS: u64 = 600;

/// An object whose members keep their order and their text.
type Object = IndexMap<String, Box<RawValue>>;

impl Agent {
    /// Its settings file, the event at the end of a turn, and our entry for that.
    fn dialect(self, command: &str) -> (&'static str, &'static str, Value) {
        let grouped = |timeout| json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
        match self {
            Self::Claude => (".claude/settings.json", "Stop", grouped(SECONDS)),
            Self::Codex => (".codex/hooks.json", "Stop", grouped(SECONDS)),
            // Cursor's own limit is on a whole conversation, whose later turns it would leave ungated.
            Self::Cursor => {
                let entry = json!({ "command": command, "timeout": SECONDS, "loop_limit": null });
                (".cursor/hooks.json", "stop", entry)
            }
            Self::Gemini => (".gemini/settings.json", "AfterAgent", grouped(SECONDS * 1000)),
        }
    }
}

/// For the project that holds the working folder. Says what it did.
pub(crate) fn install(here: &Utf8Path, agent: Agent) -> Result<String, Blocked> {
    let (checkout, dir) = mutate_gate::locate(here)?;
    let root = checkout.root();
    let folder = mutate_gate::existing_config(here)?.unwrap_or_default().with_file_name("");
    let project = Project { folder: normalise(&folder), bundle: bundle(root) };
    let root_has_config = mutate_gate::existing_config(root)?.is_some();
    let nearest_gemfile = dir.ancestors().find(|it| root.join(it).join("Gemfile").is_file());
    let nearest_gemfile = nearest_gemfile.map(Utf8Path::to_owned);
    let hook = Hook { agent, project, root_has_config, nearest_gemfile };
    let (file, event, entry) = agent.dialect(&command::write(agent, &hook.project, ""));
    let fresh = if agent == Agent::Cursor { r#"{"version": 1}"# } else { "{}" };
    let old = match std::fs::read_to_string(root.join(file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        old => old.map_err(|error| Blocked::io(format!("read {file}"), error))?,
    };
    let json = Some(old.trim_start_matches('\u{feff}'))
        .filter(|it| !it.trim().is_empty())
        .unwrap_or(fresh);
    let new = with_entry(json, event, &entry, &hook).map_err(|error| {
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
    if hook.project.folder != "" {
        let folder = &hook.project.folder;
        said += &format!(
            "The hook gates {folder}/. Start the agent at the repository's root, where its settings are.\n"
        );
    }
    Ok(said)
}

/// If Bundler started this process: the folder of its Gemfile, or the root for one that lies outside.
fn bundle(root: &Utf8Path) -> Option<Utf8PathBuf> {
    std::env::var_os("BUNDLE_BIN_PATH")?;
    let folder = || {
        let gemfile = Utf8PathBuf::from(std::env::var("BUNDLE_GEMFILE").ok()?);
        let folder = Utf8Path::new(".").join(gemfile).parent()?.canonicalize_utf8().ok()?;
        Some(folder.strip_prefix(root).ok()?.to_owned())
    };
    Some(folder().unwrap_or_default())
}

struct Hook {
    agent: Agent,
    project: Project,
    root_has_config: bool,
    /// Its folder, from the working folder up.
    nearest_gemfile: Option<Utf8PathBuf>,
}

impl Hook {
    /// An entry of the settings as it should read now, if it holds this project's hook.
    fn renewed(&self, entry: &RawValue, depth: usize) -> Option<Box<RawValue>> {
        let mut object: Object = serde_json::from_str(entry.get()).ok()?;
        let changes = match object.get("hooks") {
            Some(group) => {
                let mut group: Vec<Box<RawValue>> = serde_json::from_str(group.get()).ok()?;
                let (old, new) = group.iter_mut().find_map(|old| {
                    let new = self.renewed(old, depth + 2)?;
                    Some((old, new))
                })?;
                let changes = old.get() != new.get();
                *old = new;
                let group =
                    laid_out("[]", group.iter().map(ToString::to_string), depth + 1).ok()?;
                object.insert("hooks".to_owned(), group);
                changes
            }
            None => self.renew_command(&mut object)?,
        };
        if changes { laid_out("{}", members(&object), depth).ok() } else { Some(entry.to_owned()) }
    }

    /// Says whether anything changed, or None for a command that is not this project's hook.
    fn renew_command(&self, object: &mut Object) -> Option<bool> {
        let old: String = serde_json::from_str(object.get("command")?.get()).ok()?;
        let existing = command::read(&old)?;
        let is_this_projects = match &existing.folder {
            Some(folder) => *folder == self.project.folder,
            // Earlier releases named no folder, wherever `mutate.toml` lay.
            None => self.project.folder == "" || !self.root_has_config,
        };
        is_this_projects.then_some(())?;
        // A team's hook stays with Bundler, however this one person started `init`.
        let kept = || self.nearest_gemfile.clone().filter(|_| existing.is_bundled);
        let bundle = self.project.bundle.clone().or_else(kept);
        let project = Project { folder: self.project.folder.clone(), bundle };
        let new = existing.options.as_ref().map(|it| command::write(self.agent, &project, it));
        let new = new.filter(|new| *new != old);
        let lacks_limit = self.agent == Agent::Cursor && !object.contains_key("loop_limit");
        if let Some(new) = &new {
            object.insert("command".to_owned(), to_raw_value(new).ok()?);
        }
        object.extend(lacks_limit.then(|| ("loop_limit".to_owned(), RawValue::NULL.to_owned())));
        Some(new.is_some() || lacks_limit)
    }
}

fn write(root: &Utf8Path, file: &str, text: &str) -> Result<String, Blocked> {
    let path: Utf8PathBuf = root.join(file);
    std::fs::create_dir_all(path.with_file_name(""))
        .map_err(|error| Blocked::io(format!("write {file}"), error))?;
    mutate_sandbox::write_atomically(&path, text.as_bytes()).map(|()| format!("Wrote {file}.\n"))
}

/// None if the event has the hook, as it should be.
fn with_entry(
    settings: &str,
    event: &str,
    entry: &Value,
    hook: &Hook,
) -> serde_json::Result<Option<String>> {
    let mut settings: Object = serde_json::from_str(settings)?;
    let mut hooks: Object =
        serde_json::from_str(settings.get("hooks").map_or("{}", |it| it.get()))?;
    let mut entries: Vec<Box<RawValue>> =
        serde_json::from_str(hooks.get(event).map_or("[]", |it| it.get()))?;
    match entries.iter().enumerate().find_map(|(at, old)| Some((at, hook.renewed(old, 3)?))) {
        Some((at, new)) if new.get() == entries[at].get() => return Ok(None),
        Some((at, new)) => entries[at] = new,
        None => {
            entries.push(RawValue::from_string(format!("{entry:#}").replace('\n', "\n      "))?)
        }
    }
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
