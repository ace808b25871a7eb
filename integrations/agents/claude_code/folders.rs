//! Where the client keeps its own files.

use std::path::PathBuf;

use crate::memory::env::Env;

const VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// The client's configuration folder.
pub(super) fn config(env: &Env) -> PathBuf {
    env.path_variable(VARIABLE).unwrap_or_else(|| env.user_home.join(".claude"))
}

/// The client's file of state, where its MCP servers are listed.
pub(super) fn state_file(env: &Env) -> PathBuf {
    env.path_variable(VARIABLE).unwrap_or_else(|| env.user_home.clone()).join(".claude.json")
}

/// Where early versions kept that state. If this file exists, the client still uses it instead.
pub(super) fn legacy_state_file(env: &Env) -> PathBuf {
    config(env).join(".config.json")
}
