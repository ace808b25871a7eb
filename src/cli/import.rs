//! `import`: stores the conversations that agents have kept themselves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::advice::Advice;
use super::choices::AgentOrAll;
use super::console::{self, Progress};
use super::copies;
use super::error::{Error, Result};
use super::meaning;
use super::scope::open_memory;
use super::store::lock_wait;
use crate::files::Context;
use crate::memory::env::Env;
use crate::memory::listing::ListRequest;
use crate::memory::store::run::StoreOptions;
use crate::memory::{Memory, SessionBank, status};
use crate::wording::plural::counted;

#[derive(clap::Args)]
pub(super) struct ImportArgs {
    /// Where they are; it is recognised by what it holds [default: each agent's own folder]
    dir: Option<PathBuf>,
    /// Whose conversations [default: those of the first agent, and of each that is installed]
    #[arg(long, value_name = "AGENT")]
    agent: Option<AgentOrAll>,
    /// One JSON object
    #[arg(long)]
    json: bool,
}

/// A history, and the bank that it goes into.
pub(super) struct Import<'m> {
    pub(super) source: &'m SessionBank,
    pub(super) folder: PathBuf,
}

/// What one import came to. Its members are those of `--json`.
#[derive(serde::Serialize)]
struct Imported {
    agent: &'static str,
    folder: String,
    new_lines: u64,
    grown_sessions: u64,
}

pub(super) fn run(args: &ImportArgs) -> Result {
    let memory = open_memory()?;
    let mut sources: Vec<_> =
        memory.banks.iter().filter(|source| source.reader.history().is_some()).collect();
    if let Some(AgentOrAll::One(agent)) = args.agent {
        sources.retain(|source| source.agent.id() == agent.id());
    }
    let imports = match &args.dir {
        Some(folder) => of_named_folder(&sources, folder)?,
        None => of_usual_folders(&memory.env, &sources, args.agent.is_some()),
    };
    import(&memory, &imports, args.json)
}

/// Each of `sources` that recognises `folder`. One that has been named need not.
fn of_named_folder<'m>(sources: &[&'m SessionBank], folder: &Path) -> Result<Vec<Import<'m>>> {
    folder.metadata().context("read", folder)?;
    let mut chosen = sources.to_vec();
    chosen.retain(|source| source.reader.recognises(folder));
    if chosen.is_empty() {
        if folder.is_file() {
            return Err(Error::ImportOfFile(folder.into()));
        }
        folder.read_dir().context("read", folder)?;
        if sources.len() > 1 {
            let faults = faults_in(sources, folder);
            console::report_notices(&faults);
            if !faults.is_empty() || has_strange_files(sources[0], folder) {
                return Err(Error::UnrecognisedHistory(folder.into()));
            }
        }
        chosen.push(sources[0]);
    }
    Ok(chosen.into_iter().map(|source| Import { source, folder: folder.into() }).collect())
}

/// A message for each file in `folder` that is named like a conversation, and cannot be read.
fn faults_in(sources: &[&SessionBank], folder: &Path) -> Vec<String> {
    let mut faults = BTreeSet::new();
    for history in sources.iter().filter_map(|source| source.reader.history()) {
        for session in history.discover(folder).unwrap_or_default() {
            if history.opening(&session).is_none() {
                faults.extend(history.faults(&session));
            }
        }
    }
    faults.into_iter().collect()
}

/// Whether `source` would take files in `folder` for conversations, though none of them says
/// where it was held. They are then some other program's.
fn has_strange_files(source: &SessionBank, folder: &Path) -> bool {
    let Some(history) = source.reader.history() else { return false };
    let sessions = history.discover(folder).unwrap_or_default();
    let has_folder =
        |session| history.opening(session).is_some_and(|opening| opening.folder.is_some());
    !sessions.is_empty() && !sessions.iter().any(has_folder)
}

/// The history of the first of `sources`, and those of the others that have one and either
/// `are_chosen` or are installed.
fn of_usual_folders<'m>(
    env: &Env,
    sources: &[&'m SessionBank],
    are_chosen: bool,
) -> Vec<Import<'m>> {
    let of_source =
        |&source: &&'m SessionBank| Import { source, folder: source.reader.usual_folder(env) };
    let is_wanted = |Import { source, folder }: &Import<'_>| {
        let is_default = source.agent.id() == sources[0].agent.id();
        folder.exists()
            && (is_default || are_chosen || status::installed_line(env, source.agent).is_some())
    };
    let imports: Vec<_> = sources.iter().map(of_source).filter(is_wanted).collect();
    if imports.is_empty() { vec![of_source(&sources[0])] } else { imports }
}

/// Carries out `imports`, builds the index, and says what the memory now holds.
pub(super) fn import(memory: &Memory, imports: &[Import<'_>], json: bool) -> Result {
    let mut outcomes = Vec::new();
    let mut failures = Vec::new();
    let mut told = BTreeSet::new();
    for Import { source, folder } in imports {
        let progress = Progress::of_bytes();
        let options = StoreOptions {
            retries_unreadable: true,
            progress: progress.clone(),
            ..StoreOptions::default()
        };
        let mut report =
            lock_wait(&source.bank.root, |wait| memory.import(source, folder, wait, &options));
        drop(progress);
        // Several readers may come across the same file.
        report.notices.retain(|notice| told.insert(notice.clone()));
        console::report_notices(&report.notices);
        if report.failure.is_none() || report.stored.values > 0 {
            outcomes.push(Imported {
                agent: source.agent.id(),
                folder: folder.display().to_string(),
                new_lines: report.stored.values,
                grown_sessions: report.grown.len() as u64,
            });
        }
        failures.extend(report.failure);
    }
    copies::follow_write(memory);
    let sessions = memory.list_sessions(&ListRequest::default(), &Progress::of_indexing())?;
    meaning::embed_after_import(memory);
    let mut printed = Ok(());
    if failures.is_empty() || !outcomes.is_empty() {
        let turns = sessions.iter().map(|listed| listed.session.turns as u64).sum();
        printed =
            print(memory, &outcomes, &Holdings { sessions: sessions.len() as u64, turns }, json);
    }
    let Some(last) = failures.pop() else { return printed };
    failures.iter().for_each(|failure| console::warn(failure.with_advice()));
    Err(last.into())
}

/// What the memory holds after an import.
struct Holdings {
    sessions: u64,
    turns: u64,
}

fn print(memory: &Memory, outcomes: &[Imported], holdings: &Holdings, json: bool) -> Result {
    let &Holdings { sessions, turns } = holdings;
    if json {
        return console::print_json(&serde_json::json!({
            "new_lines": outcomes.iter().map(|outcome| outcome.new_lines).sum::<u64>(),
            "grown_sessions": outcomes.iter().map(|outcome| outcome.grown_sessions).sum::<u64>(),
            "sessions": sessions,
            "turns": turns,
            "agents": outcomes,
        }));
    }
    for outcome in outcomes {
        console::print(format_args!(
            "Imported {} of {} from {}.",
            counted(outcome.new_lines, "new line"),
            counted(outcome.grown_sessions, "conversation"),
            outcome.folder
        ))?;
    }
    console::print(format_args!(
        "The memory in {} holds {} in {}.",
        memory.home_or_usual().display(),
        counted(turns, "turn"),
        counted(sessions, "conversation")
    ))
}
