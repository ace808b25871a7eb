//! What the subcommands on the memory home share: opening it, and choosing a project.

use std::path::{Path, PathBuf};

use super::error::Result;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::env::Env;
use crate::memory::index::{Entry, IndexedTurn};
use crate::memory::{Memory, project, time};

#[derive(clap::Args)]
pub(super) struct ScopeArgs {
    /// Another project than the current folder's; it need not exist any more
    #[arg(long, value_name = "DIR", conflicts_with = "all")]
    pub(super) project: Option<PathBuf>,
    /// All projects, and the conversations whose project is unknown
    #[arg(long)]
    pub(super) all: bool,
}

impl ScopeArgs {
    /// The project that is meant, or `None` for all.
    pub(super) fn resolve(&self, env: &Env) -> Option<String> {
        (!self.all).then(|| project_of(self.project.as_deref(), env))
    }
}

/// The project that was named, or else the current folder's.
pub(super) fn project_of(named: Option<&Path>, env: &Env) -> String {
    project::named(named.unwrap_or(Path::new(".")), env)
}

pub(super) fn open_memory() -> Result<Memory> {
    let env = Env::of_this_process()?;
    Ok(lock_wait(&env.memory_home(), |wait| Memory::open(&env, AGENTS, wait))?)
}

/// A time as `--json` gives it.
pub(super) fn json_time(millisecond: i64) -> String {
    format!("{:.3}", time::of_millisecond(millisecond))
}

/// A turn as `--json` gives it, with `text` in place of its own.
pub(super) fn turn_json(session: &Entry, turn: &IndexedTurn, text: &str) -> serde_json::Value {
    serde_json::json!({
        "session": session.key,
        "turn": turn.number,
        "time": json_time(turn.time),
        "role": turn.role.name(),
        "project": session.project,
        "text": text,
    })
}
