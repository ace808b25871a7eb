//! The coding agents. To add one, give it a folder here and a line in [`AGENTS`].

mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod shared;

use crate::bank::{self, Input, StoredSchema};
use crate::memory::agent::Agents;
pub(crate) use shared::edits::{Edit, edits_in, replaces_all};

pub(crate) const AGENTS: Agents = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &gemini::Gemini,
    &opencode::Opencode,
    &copilot::Copilot,
];

/// The schema of an input. The Python package kept none, but all that it stored were recordings of
/// Claude Code.
pub(crate) fn schema_of(input: &Input) -> bank::Result<StoredSchema> {
    Ok(input.layout()?.unwrap_or_else(|| claude_code::recording_schema().clone()))
}
