//! `forget`: deletes a conversation, or all of a project.

use std::path::{Path, PathBuf};

use super::console::{self, Progress};
use super::copies;
use super::error::Result;
use super::scope::open_memory;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::Memory;
use crate::memory::copies::places::{self, Kind, Place};
use crate::memory::forget::Forgetting;
use crate::memory::install::hook_line::shell_word;
use crate::memory::project::Project;
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct ForgetArgs {
    /// The conversation's id, or a start of it that no other has
    #[arg(required_unless_present = "project", conflicts_with = "project")]
    session: Option<String>,
    /// All the conversations and facts of this project
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

struct Plan {
    forgetting: Forgetting,
    /// What is to go, in words.
    description: String,
    /// It is `None` unless a whole project goes.
    notebook: Option<LeftInNotebook>,
}

/// Its members are those of `notebook` in `--json`.
#[derive(serde::Serialize)]
struct LeftInNotebook {
    /// The names of the notebook's projects that belong to the forgotten one.
    projects: Vec<String>,
    /// A clause that says how to delete them.
    advice: String,
}

pub(super) fn run(args: &ForgetArgs) -> Result {
    let memory = open_memory()?;
    let Plan { forgetting, description, notebook } = plan(&memory, args)?;
    let mut forks = Vec::new();
    let places = places::known(&memory.env, &memory.home_or_usual());
    if !forgetting.is_empty() {
        if !args.yes {
            reach_of_copies(&memory).iter().for_each(console::warn);
            notebook.iter().for_each(|notebook| console::warn(&notebook.advice));
        }
        if !args.yes && !console::ask(&format!("Delete {description} for good?"))? {
            return console::print("Nothing was changed.");
        }
        forks = lock_wait(&memory.home_or_usual(), |wait| {
            memory.forget(&forgetting, wait, &Progress::of_indexing())
        })?;
        copies::follow_write(&memory);
    }

    let held =
        AGENTS.iter().filter(|agent| forgetting.sessions.iter().any(|id| id.agent == agent.id()));
    let transcripts: String =
        held.map(|agent| format!("{}'s own transcripts, ", agent.name())).collect();
    let may_remain = format!("{transcripts}your backups, and what other conversations quoted");
    if args.json {
        let keys: Vec<_> = forgetting.sessions.iter().map(|id| &id.key).collect();
        return console::print_json(&serde_json::json!({
            "sessions": keys,
            "facts": !forgetting.facts.is_empty(),
            "forks": forks,
            "copies": Vec::from_iter(places.iter().map(|place| &place.folder)),
            "may_remain": may_remain,
            "notebook": notebook,
        }));
    }
    let tell_of_notebook = || match &notebook {
        Some(notebook) => console::print(format_args!("Note that {}.", notebook.advice)),
        None => Ok(()),
    };
    if forgetting.is_empty() {
        console::print(format_args!("Nothing was forgotten: there are {description}."))?;
        return tell_of_notebook();
    }
    console::print(format_args!("Forgot {description}."))?;
    for fork in forks {
        console::print(format_args!(
            "The fork {fork} has a copy of its beginning; forget that one too to be rid of it."
        ))?;
    }
    for place in &places {
        console::print(format_args!("Besides, {}.", reach_of(place)))?;
    }
    tell_of_notebook()?;
    console::print(format_args!("These may still hold the text: {may_remain}."))
}

/// When a forgetting reaches each copy of the memory, in clauses.
pub(super) fn reach_of_copies(memory: &Memory) -> Vec<String> {
    places::known(&memory.env, &memory.home_or_usual()).iter().map(reach_of).collect()
}

/// When the forgetting reaches a copy, as a clause.
fn reach_of(place: &Place) -> String {
    let folder = place.folder.display();
    let when = if place.automatic { "with the automatic" } else { "at the next" };
    match place.kind {
        Kind::Backup => format!("it is deleted from {folder} {when} backup"),
        Kind::Sync => format!(
            "it is deleted from {folder} {when} sync, and from each other machine when that syncs"
        ),
    }
}

fn plan(memory: &Memory, args: &ForgetArgs) -> Result<Plan> {
    if let Some(session) = &args.session {
        let forgetting = memory.plan_to_forget_session(session)?;
        let description = format!("the conversation {}", forgetting.sessions[0].key);
        return Ok(Plan { forgetting, description, notebook: None });
    }
    let (project, forgetting) =
        memory.plan_to_forget_project(args.project.as_deref().unwrap_or(Path::new(".")))?;
    let conversations = counted(forgetting.sessions.len() as u64, "conversation");
    let facts = if forgetting.facts.is_empty() { "" } else { " and all facts" };
    let description = format!("{conversations}{facts} of {}", project.paths().join(" and "));
    Ok(Plan { forgetting, description, notebook: Some(left_in_notebook(memory, &project)) })
}

fn left_in_notebook(memory: &Memory, project: &Project) -> LeftInNotebook {
    let projects = memory.notebook_projects_of(project).unwrap_or_else(|error| {
        console::warn(format_args!("the notebook's projects cannot be named: {error}"));
        Vec::new()
    });
    let command_for =
        |name: &String| format!("`living-memory note forget {}`", shell_word(Path::new(name)));
    let remedy = if projects.is_empty() {
        "`living-memory note forget PROJECT` deletes a project of it".into()
    } else {
        let commands = Vec::from_iter(projects.iter().map(command_for));
        format!("to delete what it has of this project, run {}", commands.join(" and "))
    };
    LeftInNotebook { projects, advice: format!("the notebook is not covered; {remedy}") }
}
