//! What a coding agent tells its stop hook.

use std::io::{BufRead, BufReader};
use std::time::SystemTime;

use camino::Utf8PathBuf;
use mutate_core::Blocked;
use mutate_scope::Checkout;
use serde::Deserialize;

use crate::input;

/// Claude Code's own subagents that have no tool to edit with.
const READERS: [&str; 2] = ["Explore", "Plan"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    cwd: Option<Utf8PathBuf>,
    transcript_path: Option<Utf8PathBuf>,
    agent_type: Option<String>,
    pub(super) session_id: Option<String>,
    pub(super) agent_id: Option<String>,
    /// The agent is still at work because a hook sent it back.
    pub(super) stop_hook_active: Option<bool>,
}

impl Event {
    pub(super) fn read() -> Result<Self, Blocked> {
        serde_json::from_slice(&input::read("-".into())?).map_err(|error| {
            Blocked::Usage(format!("standard input must hold the hook's event, as JSON: {error}."))
        })
    }

    pub(super) fn can_edit(&self) -> bool {
        self.agent_type.as_deref().is_none_or(|kind| !READERS.contains(&kind))
    }

    /// The folder to gate: the project's, in whichever of its worktrees the agent stands.
    pub(super) fn project(&self) -> Option<Utf8PathBuf> {
        let named = std::env::var("CLAUDE_PROJECT_DIR").ok().filter(|it| !it.is_empty());
        let Some(project) = named.map(Utf8PathBuf::from) else { return self.cwd.clone() };
        let in_worktree = || {
            let main = Checkout::open(&project).ok()?;
            let below =
                project.canonicalize_utf8().ok()?.strip_prefix(main.root()).ok()?.to_owned();
            let around = self.cwd.as_ref()?.ancestors().filter(|it| it.join(".git").exists());
            let mut around = around.filter_map(|folder| Checkout::open(folder).ok());
            Some(around.find(|it| it.shares_repository(&main))?.root().join(below))
        };
        in_worktree().or(Some(project))
    }

    /// When the session's transcript starts.
    pub(super) fn began(&self) -> Option<SystemTime> {
        #[derive(Deserialize)]
        struct Entry {
            timestamp: String,
        }
        let transcript = BufReader::new(std::fs::File::open(self.transcript_path.as_ref()?).ok()?);
        let mut lines = transcript.lines().map_while(Result::ok);
        let first: Entry = lines.find_map(|line| serde_json::from_str(&line).ok())?;
        humantime::parse_rfc3339_weak(&first.timestamp).ok()
    }
}
