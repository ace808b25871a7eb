//! `ignore`: keeps the conversations of a folder out of the memory.

use std::path::{Path, PathBuf};

use super::console;
use super::error::{Error, Result};
use crate::memory::env::Env;
use crate::memory::ignore::IgnoredFolders;

#[derive(clap::Args)]
pub(super) struct IgnoreArgs {
    /// The folder, with all that lies below it [default: list the ignored folders]
    dir: Option<PathBuf>,
    /// Stop ignoring DIR
    #[arg(long, requires = "dir")]
    undo: bool,
    /// One JSON object for each folder that is ignored afterwards
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &IgnoreArgs) -> Result {
    let env = Env::of_this_process()?;
    let home = env.memory_home();
    let report = match &args.dir {
        Some(folder) if args.undo => undo(folder, &home, &env)?,
        Some(folder) => add(folder, &home)?,
        None => Vec::new(),
    };
    let folders = IgnoredFolders::of(&home).folders;
    if args.json {
        let json = |folder: &PathBuf| serde_json::json!({"folder": folder.to_string_lossy()});
        return folders.iter().try_for_each(|folder| console::print_json(&json(folder)));
    }
    if args.dir.is_some() {
        return report.iter().try_for_each(console::print);
    }
    if folders.is_empty() {
        console::note_on_terminal("no folder is ignored");
    }
    folders.iter().try_for_each(|folder| console::print(folder.display()))
}

/// Returns the lines that say what was done.
fn add(folder: &Path, home: &Path) -> Result<Vec<String>> {
    if folder.is_file() {
        return Err(Error::IgnoreOfFile(folder.into()));
    }
    let folder = IgnoredFolders::of(home).add(folder)?;
    // A mistyped path would otherwise leave the person believing that they are private.
    if !folder.exists() {
        console::warn(format_args!(
            "{}: there is no such folder now; check the path",
            folder.display()
        ));
    }
    Ok(vec![
        format!(
            "Conversations in {} and below get no context from now on, and are not stored.",
            folder.display()
        ),
        "What is stored already stays; `living-memory sessions --all` lists it, and `forget` deletes.".into(),
    ])
}

fn undo(folder: &Path, home: &Path, env: &Env) -> Result<Vec<String>> {
    let removed = IgnoredFolders::of(home).remove(folder)?;
    let folder = removed.ok_or_else(|| Error::NotIgnored(folder.into()))?;
    if IgnoredFolders::of(home).covers(&folder, env) {
        return Ok(vec![format!(
            "{} is off the list, but lies in another folder that is ignored.",
            folder.display()
        )]);
    }
    Ok(vec![format!(
        "{} is no longer ignored. The conversations that were held there meanwhile stay out.",
        folder.display()
    )])
}
