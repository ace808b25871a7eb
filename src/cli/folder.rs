//! A folder of conversations as INPUT: printing its sheets, and storing it.

use std::path::Path;
use std::time::Instant;

use super::choices::AgentReader;
use super::console::{self, Progress};
use super::convert;
use super::copies;
use super::error::Result;
use super::meaning;
use super::store::lock_wait;
use crate::bank::{self, Bank};
use crate::convert::Misfits;
use crate::integrations::agents::AGENTS;
use crate::memory::env::Env;
use crate::memory::reader::Reader;
use crate::memory::store::run::StoreOptions;
use crate::memory::{Memory, SessionBank, store};
use crate::wording::plural::counted;

/// `-` as OUTPUT.
pub(super) fn print(reader: &dyn Reader, folder: &Path) -> Result {
    let mut values = store::all_values(reader, folder, &console::warn)?;
    let refusal = |_: &_, cause: &crate::Error| bank::Error::RefusedIn {
        path: folder.into(),
        cause: cause.clone(),
    };
    convert::convert(&reader.schema().plan, &mut *values, Misfits::Loose, refusal)?.print()
}

pub(super) fn store(from: AgentReader, folder: &Path, bank: &Path, keep_files: bool) -> Result {
    let began = Instant::now();
    let source =
        SessionBank { bank: Bank { root: bank.into() }, agent: from.agent, reader: from.reader };
    let memory = Memory::around(&Env::of_this_process()?, AGENTS, &source);
    let progress = Progress::of_bytes();
    let options =
        StoreOptions { keep_files, progress: progress.clone(), ..StoreOptions::default() };
    let report = lock_wait(bank, |wait| memory.store(&source, folder, wait, &options));
    drop(progress);
    console::report_notices(&report.notices);
    memory.index_after_store(began);
    meaning::embed_in_background(&memory);
    copies::follow_write(&memory);
    if let Some(failure) = report.failure {
        return Err(failure.into());
    }
    let values = counted(report.stored.values, "new value");
    let conversations = counted(report.grown.len() as u64, "conversation");
    console::note_on_terminal(format_args!(
        "stored {values} of {conversations} in {}",
        bank.display()
    ));
    Ok(())
}
