//! Claude Code: its recording and its transcripts as sources, and its hooks as a host.

mod blocks;
mod context;
pub(crate) mod hook;
pub(crate) mod install;
mod own_calls;
pub(crate) mod problems;
pub(crate) mod raw_api_bodies;
pub(crate) mod status;
pub(crate) mod transcripts;

use std::path::PathBuf;

use crate::failure::Outcome;
use crate::memory::home;

/// The client's configuration folder.
fn config_folder() -> Outcome<PathBuf> {
    home::variable("CLAUDE_CONFIG_DIR").map_or_else(|| Ok(home::user()?.join(".claude")), Ok)
}

/// The client's own file of state, where its MCP servers are listed.
fn state_file() -> Outcome<PathBuf> {
    Ok(home::variable("CLAUDE_CONFIG_DIR").map_or_else(home::user, Ok)?.join(".claude.json"))
}
