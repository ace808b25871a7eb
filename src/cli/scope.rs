//! What the subcommands on the memory home share: opening it, and choosing a project.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::Result;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::elsewhere::Elsewhere;
use crate::memory::env::Env;
use crate::memory::index::{Entry, IndexedTurn};
use crate::memory::install::hook_line::shell_word;
use crate::memory::project::{self, Project};
use crate::memory::selection::Selection;
use crate::memory::time::When;
use crate::memory::{Memory, PROGRAM, time};
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct ScopeArgs {
    /// Another project than the current folder's; it need not exist any more
    #[arg(long, value_name = "DIR", conflicts_with = "all")]
    pub(super) project: Option<PathBuf>,
    /// All projects, and the conversations whose project is unknown
    #[arg(long)]
    pub(super) all: bool,
    /// Only the conversations of this agent
    #[arg(long, value_name = "AGENT", value_parser = agent_ids())]
    pub(super) agent: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct PeriodArgs {
    /// From then on: a date, a time, today, yesterday, or how long ago, such as 7d
    #[arg(long, value_name = "WHEN", value_parser = When::parse)]
    pub(super) since: Option<When>,
    /// Up to and including then
    #[arg(long, value_name = "WHEN", value_parser = When::parse)]
    pub(super) until: Option<When>,
}

fn agent_ids() -> PossibleValuesParser {
    PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id()))
}

impl ScopeArgs {
    pub(super) fn selection(&self, memory: &Memory) -> Selection {
        let project = (!self.all).then(|| whole_project(self.project.as_deref(), memory));
        Selection { project, agent: self.agent.clone() }
    }

    /// The conversations among which an id is looked for. An id names one wherever it is, so the
    /// current folder does not count.
    pub(super) fn selection_for_id(&self, memory: &Memory) -> Selection {
        let project = self.project.as_deref().map(|folder| whole_project(Some(folder), memory));
        Selection { project, agent: self.agent.clone() }
    }
}

/// Tells a person at a terminal that there is `nothing`, such as "no command matches", and where
/// else there is something. That the project may have moved is told without a terminal too.
pub(super) fn explain_empty(memory: &Memory, selection: &Selection, nothing: impl Display) {
    let project = selection.project.as_ref();
    if project.is_some_and(|project| tell_of_lookalike(memory, project)) || !console::is_watched() {
        return;
    }
    let place = project.map(|project| format!(" in {}", project.path())).unwrap_or_default();
    let others =
        |count: usize| format!("--all takes in {}", counted(count as u64, "other project"));
    let note = match memory.elsewhere(selection, &Progress::of_indexing()) {
        Ok(Elsewhere::NothingStored) => {
            format!(
                "no conversation is stored yet; `{PROGRAM} import` stores those that you have had"
            )
        }
        Ok(Elsewhere::OtherAgents) => {
            format!("only other agents have conversations{place}; leave out --agent")
        }
        Ok(Elsewhere::SimilarProject(similar)) => {
            format!(
                "no conversation is stored{place}; try --project={}, or --all",
                shell_word(Path::new(&similar))
            )
        }
        Ok(Elsewhere::OtherProjects { count, is_selection_empty: true }) => {
            format!("no conversation is stored{place}; {}", others(count))
        }
        Ok(Elsewhere::OtherProjects { count, .. }) => {
            format!("{nothing}{place}; {}", others(count))
        }
        Ok(Elsewhere::Nowhere) | Err(_) => format!("{nothing}{place}"),
    };
    console::note_on_terminal(note);
}

/// Says so if `project` has no memory, and one that looks like it is gone. Returns whether it did.
pub(super) fn tell_of_lookalike(memory: &Memory, project: &Project) -> bool {
    if console::is_quiet() {
        return false;
    }
    let lookalike = memory.lookalike(project);
    lookalike.inspect(|lookalike| console::warn(lookalike)).is_some()
}

/// The project that was named, or else the current folder's, with all its paths.
pub(super) fn whole_project(named: Option<&Path>, memory: &Memory) -> Project {
    let path = project_of(named, &memory.env);
    memory.try_project(&path).unwrap_or_else(|error| {
        console::warn(format_args!(
            "the project's other paths are left out: {}",
            error.with_advice()
        ));
        Project::alone(&path)
    })
}

/// The path of that project.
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
        "abandoned": turn.is_abandoned,
        "subagent": turn.of_subagent,
    })
}
