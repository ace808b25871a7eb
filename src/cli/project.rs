//! `project move` and `project list`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::{self, Progress, escape_controls};
use super::copies;
use super::error::Result;
use super::scope::{json_time, open_memory};
use super::store::lock_wait;
use crate::memory::project::list::ListedPath;
use crate::memory::{Memory, PROGRAM};
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct ProjectArgs {
    #[command(subcommand)]
    command: ProjectCommand,
    /// One JSON object per line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum ProjectCommand {
    /// Say that two paths are one project, for good; nothing stored is rewritten
    Move {
        /// The path that it had, or has on another machine; it need not exist
        old: PathBuf,
        /// The path that it has now
        new: PathBuf,
    },
    /// List the projects, each with its paths
    List,
}

pub(super) fn run(args: &ProjectArgs) -> Result {
    let memory = open_memory()?;
    match &args.command {
        ProjectCommand::Move { old, new } => run_move(&memory, old, new, args.json),
        ProjectCommand::List => {
            let projects = memory.list_projects(&Progress::of_indexing())?;
            if projects.is_empty() {
                console::note_on_terminal("no project has a conversation or a fact yet");
            }
            let entry = if args.json { json_entry } else { text_entry };
            console::write_output(projects.iter().map(|paths| entry(paths)).collect::<String>())
        }
    }
}

fn run_move(memory: &Memory, old: &Path, new: &Path, json: bool) -> Result {
    let moved = lock_wait(&memory.home_or_usual(), |wait| {
        memory.move_project(old, new, wait, &Progress::of_indexing())
    })?;
    copies::follow_write(memory);
    let old = &moved.old;
    let new = moved.project.path();
    if json {
        return console::print_json(&json!({
            "old": old,
            "new": new,
            "paths": moved.project.paths(),
            "sessions": moved.sessions,
            "fact_revisions": moved.fact_revisions,
            "notes": 0,
            "forgotten": 0,
            "conflicts": moved.conflicts,
            "waiting": 0,
            "bytes": moved.bytes,
        }));
    }
    if moved.was_one {
        return console::print(format_args!("{old} and {new} are one project already."));
    }
    console::print(format_args!("{old} and {new} are one project now."))?;
    if moved.sessions == 0 && moved.fact_revisions == 0 {
        return console::print(format_args!(
            "Nothing is stored under {old}; `{PROGRAM} project list` gives the paths that have a memory."
        ));
    }
    console::print(format_args!(
        "{new} gains {}.",
        contents(moved.sessions, moved.fact_revisions)
    ))?;
    if moved.conflicts > 0 {
        console::print(format_args!(
            "The two disagree on {}; `{PROGRAM} fact list` shows both sides.",
            counted(moved.conflicts, "fact")
        ))?;
    }
    Ok(())
}

fn contents(sessions: u64, revisions: u64) -> String {
    format!("{} and {} of facts", counted(sessions, "conversation"), counted(revisions, "revision"))
}

fn json_entry(paths: &[ListedPath]) -> String {
    let mut remotes: Vec<_> = paths.iter().flat_map(|path| &path.remotes).collect();
    remotes.sort();
    remotes.dedup();
    let gone = paths.iter().filter(|path| !path.exists);
    console::json_line(&json!({
        "project": paths[0].path,
        "paths": paths.iter().map(|path| &path.path).collect::<Vec<_>>(),
        "gone": gone.map(|path| &path.path).collect::<Vec<_>>(),
        "remotes": remotes,
        "sessions": paths.iter().map(|path| path.sessions).sum::<u64>(),
        "fact_revisions": paths.iter().map(|path| path.fact_revisions).sum::<u64>(),
        "last": paths.iter().filter_map(|path| path.last).max().map(json_time),
    }))
}

fn text_entry(paths: &[ListedPath]) -> String {
    let mut entry = String::new();
    for (position, listed) in paths.iter().enumerate() {
        let mut line = format!("{}{}", if position == 0 { "" } else { "  also " }, listed.path);
        if !listed.exists {
            line += " (not here)";
        }
        line += &format!(": {}", contents(listed.sessions, listed.fact_revisions));
        if !listed.remotes.is_empty() {
            line += &format!("; from {}", listed.remotes.join(" and "));
        }
        entry += &(escape_controls(&line) + "\n");
    }
    entry
}
