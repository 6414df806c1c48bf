//! What a coding agent tells its stop hook.

use std::io::{BufRead, BufReader};
use std::time::SystemTime;

use camino::Utf8PathBuf;
use mutate_core::Blocked;
use mutate_scope::Checkout;
use serde::{Deserialize, Serialize};

use crate::input;

/// Claude Code's own subagents that have no tool to edit with.
const READERS: [&str; 2] = ["Explore", "Plan"];

const PROJECT_VARIABLES: [&str; 3] =
    ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    cwd: Option<Utf8PathBuf>,
    transcript_path: Option<Utf8PathBuf>,
    agent_type: Option<String>,
    session_id: Option<String>,
    agent_id: Option<String>,
    stop_hook_active: Option<bool>,
    /// Codex's.
    turn_id: Option<String>,
    /// Gemini CLI's: all that the agent has said since the person last spoke.
    prompt_response: Option<String>,
    /// Cursor's.
    conversation_id: Option<String>,
    workspace_roots: Vec<Utf8PathBuf>,
    loop_count: Option<u32>,
    status: Option<String>,
}

/// How far an agent's turn had come at one stop.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    loop_count: Option<u32>,
    said_bytes: usize,
    said_digest: String,
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}

impl Event {
    pub(super) fn read() -> Result<Self, Blocked> {
        serde_json::from_slice(&input::read("-".into())?).map_err(|error| {
            Blocked::Usage(format!("standard input must hold the hook's event, as JSON: {error}."))
        })
    }

    /// False for an agent that cannot edit, or that its user has stopped.
    pub(super) fn is_gated(&self) -> bool {
        self.agent_type.as_deref().is_none_or(|kind| !READERS.contains(&kind))
            && self.status.as_deref() != Some("aborted")
    }

    /// Cursor takes its answer as JSON, and has no way to tell the person anything.
    pub(super) fn is_cursors(&self) -> bool {
        self.loop_count.is_some()
    }

    /// Whether even an answer with nothing to say must be JSON.
    pub(super) fn wants_json(&self) -> bool {
        self.is_cursors() || self.turn_id.is_some()
    }

    pub(super) fn progress(&self) -> Progress {
        let said = self.prompt_response.as_deref().unwrap_or_default();
        Progress { loop_count: self.loop_count, said_bytes: said.len(), said_digest: digest(said) }
    }

    /// Whether anything shows that this stop is in the same turn as an earlier one.
    pub(super) fn goes_on(&self, earlier: &Progress) -> bool {
        let said = self.prompt_response.as_deref().unwrap_or_default();
        let says_more = (1..said.len()).contains(&earlier.said_bytes)
            && said.get(..earlier.said_bytes).is_some_and(|it| digest(it) == earlier.said_digest);
        self.stop_hook_active == Some(true) || self.loop_count > earlier.loop_count || says_more
    }

    /// The same for each stop of one agent.
    pub(super) fn agent(&self) -> String {
        format!(
            "{:?} {:?}",
            self.session_id.as_ref().or(self.conversation_id.as_ref()),
            self.agent_id
        )
    }

    /// The folder to gate: the project's, in whichever of its worktrees the agent stands.
    pub(super) fn project(&self) -> Option<Utf8PathBuf> {
        let mut named = PROJECT_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
        let Some(project) = named.find(|it| !it.is_empty()).map(Utf8PathBuf::from) else {
            return self.cwd.as_ref().or(self.workspace_roots.first()).cloned();
        };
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
