//! The coding agents that the hook can be installed for.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Agent {
    /// Claude Code
    Claude,
    Codex,
    Cursor,
    /// Gemini CLI
    Gemini,
}
