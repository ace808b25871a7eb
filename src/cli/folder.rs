//! Folders of conversations as sources: storing one, `import`, and `requests`.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::console::{self, Progress};
use super::convert;
use super::error::Result as Outcome;
use super::plural::counted;
use super::store::lock_wait;
use crate::bank::Bank;
use crate::convert::Misfits;
use crate::failure::{Context, Failure};
use crate::integrations::anthropic::claude_code::{raw_api_bodies, status, transcripts};
use crate::integrations::{self, FolderReader, Job, Report, TRANSCRIPTS};
use crate::memory::index::Index;
use crate::memory::sessions;

/// `-` as OUTPUT.
pub(super) fn print(reader: &FolderReader, folder: &Path) -> Outcome {
    let mut values = (reader.values)(folder, &console::warn)?;
    let refusal = |_: &_, error: &crate::Error| Failure::at(folder.display(), error);
    convert::convert(&(reader.dialect.layout)().plan, &mut *values, Misfits::Refused, refusal)?
        .print()
}

fn store_all(
    reader: &'static FolderReader,
    folder: &Path,
    bank: &Path,
    keep_files: bool,
) -> Report {
    let progress = Progress::of_bytes();
    let report = lock_wait(bank, |lock_wait| {
        reader.store(
            folder,
            bank,
            lock_wait,
            &Job { keep_files, deadline: None, progress: &progress },
        )
    });
    drop(progress);
    report.notices.iter().take(100).for_each(console::warn);
    if let rest @ 1.. = report.notices.len().saturating_sub(100) {
        console::warn(format_args!("{rest} more notices are left out"));
    }
    report
}

pub(super) fn store(
    reader: &'static FolderReader,
    folder: &Path,
    bank: &Path,
    keep_files: bool,
) -> Outcome {
    let began = Instant::now();
    let report = store_all(reader, folder, bank, keep_files);
    // The store after an answer keeps the index ready for the next prompt, in about its own time.
    if let Some(memory) =
        reader.memory_around(bank).ok().filter(|it| it.home.is_some() || Index::exists(it))
    {
        Index::refresh(&memory, Instant::now() + began.elapsed().max(Duration::from_millis(500)));
    }
    report.failure.map_or(Ok(()), Err)?;
    let (values, sessions) = (
        counted(report.stored.values, "new value"),
        counted(report.sessions.len() as u64, "conversation"),
    );
    console::note_on_terminal(format_args!("stored {values} of {sessions} in {}", bank.display()));
    Ok(())
}

pub(super) fn import(folder: Option<PathBuf>, home: &Path, json: bool) -> Outcome {
    if let Some(folder) = &folder {
        folder.read_dir().context("read", folder)?;
    }
    let (folder, bank) =
        (folder.map_or_else(transcripts::usual_folder, Ok)?, TRANSCRIPTS.dialect.bank_in(home));
    let report = store_all(&TRANSCRIPTS, &folder, &bank, false);
    let memory = integrations::memory_at(home)?;
    transcripts::lend_to_all(&memory);
    let held = Index::query(&memory, &Progress::of_indexing(), |index| index.entries(None))?;
    report.failure.map_or(Ok(()), Err)?;
    let (lines, grown, turns) = (
        report.stored.values,
        report.sessions.len(),
        held.iter().map(|it| it.turns).sum::<usize>(),
    );
    if json {
        return console::print_json(
            &serde_json::json!({"new_lines": lines, "grown_sessions": grown, "sessions": held.len(), "turns": turns}),
        );
    }
    let (new, all) =
        (counted(grown as u64, "conversation"), counted(held.len() as u64, "conversation"));
    console::print(format_args!(
        "Imported {} of {new} from {}.",
        counted(lines, "new line"),
        folder.display()
    ))?;
    console::print(format_args!(
        "The memory in {} holds {} in {all}.",
        home.display(),
        counted(turns as u64, "turn")
    ))
}

pub(super) fn requests(session: &str, root: Option<PathBuf>) -> Outcome {
    let bank = Bank::open_existing(&root.map_or_else(status::recording_bank, Ok)?)?;
    let names = bank.names()?;
    let keys: Vec<_> = names.iter().map(|name| sessions::key_of(name)).collect();
    let name = match names.iter().find(|name| *name == session) {
        Some(name) => name,
        None => {
            let key = sessions::choose(session, keys.iter().map(String::as_str))
                .map_err(|it| Failure::at(bank.root.display(), it))?;
            &names[keys.iter().position(|it| it == key).unwrap_or_default()]
        }
    };
    let input = bank.input(name)?;
    if !integrations::layout_of(&input)?.is_same(raw_api_bodies::layout()) {
        return Err(Failure::at(
            bank.root.display(),
            "it is not the bank of a recording; use `living-memory rebuild`",
        )
        .into());
    }
    raw_api_bodies::requests::write_all(&input, &mut BufWriter::new(io::stdout().lock()))?;
    Ok(())
}
