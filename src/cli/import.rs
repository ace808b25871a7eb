//! `import`: stores the conversations that agents have kept themselves.

use std::path::{Path, PathBuf};

use super::console::{self, Progress};
use super::error::Result;
use super::meaning;
use super::plural::counted;
use super::scope::open_memory;
use super::store::lock_wait;
use crate::files::Context;
use crate::memory::listing::ListRequest;
use crate::memory::store::run::StoreOptions;
use crate::memory::{Memory, SessionBank, status};

#[derive(clap::Args)]
pub(super) struct ImportArgs {
    /// Where they are [default: the client's projects folder]
    dir: Option<PathBuf>,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

/// A history, and the bank that it goes into.
pub(super) struct Import<'m> {
    pub(super) source: &'m SessionBank,
    pub(super) folder: PathBuf,
}

pub(super) fn run(args: &ImportArgs) -> Result {
    let memory = open_memory()?;
    let imports = match &args.dir {
        Some(folder) => vec![of_named_folder(&memory, folder)?],
        None => of_usual_folders(&memory),
    };
    import(&memory, &imports, args.json)
}

fn histories(memory: &Memory) -> Vec<&SessionBank> {
    memory.banks.iter().filter(|source| source.reader.history().is_some()).collect()
}

/// A folder that no reader recognises, such as an empty one, is the first agent's.
fn of_named_folder<'m>(memory: &'m Memory, folder: &Path) -> Result<Import<'m>> {
    folder.read_dir().context("read", folder)?;
    let histories = histories(memory);
    let recognised = histories.iter().find(|source| source.reader.recognises(folder));
    Ok(Import { source: recognised.unwrap_or(&histories[0]), folder: folder.into() })
}

/// The history of the first agent, and of every other that is installed.
fn of_usual_folders(memory: &Memory) -> Vec<Import<'_>> {
    let mut imports = Vec::new();
    for source in histories(memory) {
        if imports.is_empty() || status::installed_line(&memory.env, source.agent).is_some() {
            imports.push(Import { source, folder: source.reader.usual_folder(&memory.env) });
        }
    }
    imports
}

/// Carries out `imports`, builds the index, and says what the memory now holds.
pub(super) fn import(memory: &Memory, imports: &[Import<'_>], json: bool) -> Result {
    let mut new_lines = 0;
    let mut grown = 0;
    let mut failure = None;
    for Import { source, folder } in imports {
        let progress = Progress::of_bytes();
        let options = StoreOptions { progress: progress.clone(), ..StoreOptions::default() };
        let report =
            lock_wait(&source.bank.root, |wait| memory.import(source, folder, wait, &options));
        drop(progress);
        console::report_notices(&report.notices);
        new_lines += report.stored.values;
        grown += report.grown.len() as u64;
        failure = failure.or(report.failure);
    }
    let sessions = memory.list_sessions(&ListRequest::default(), &Progress::of_indexing())?;
    meaning::embed_after_import(memory);
    if let Some(failure) = failure {
        return Err(failure.into());
    }
    let turns: u64 = sessions.iter().map(|listed| listed.session.turns as u64).sum();
    if json {
        return console::print_json(&serde_json::json!({
            "new_lines": new_lines,
            "grown_sessions": grown,
            "sessions": sessions.len(),
            "turns": turns,
        }));
    }
    let folders: Vec<_> =
        imports.iter().map(|import| import.folder.display().to_string()).collect();
    console::print(format_args!(
        "Imported {} of {} from {}.",
        counted(new_lines, "new line"),
        counted(grown, "conversation"),
        folders.join(" and ")
    ))?;
    console::print(format_args!(
        "The memory in {} holds {} in {}.",
        memory.home_or_usual().display(),
        counted(turns, "turn"),
        counted(sessions.len() as u64, "conversation")
    ))
}
