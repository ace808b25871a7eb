//! The transcripts that Claude Code keeps of its own accord. They are only ever read.
//!
//! `listing` finds each session's files, `lines` reads the conversation lines that are new in them,
//! and `turns` reads a stored line as part of a conversation.

mod lines;
mod listing;
mod turns;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::bank::{Bank, OnRefusal, StoredSchema, Writer};
use crate::failure::Outcome;
use crate::files::Durability;
use crate::integrations::{AllValues, Job, Report};
use crate::memory::sessions::{self, Inputs};
use crate::memory::{Memory, project};
use lines::Lines;
use listing::Transcript;
pub(crate) use listing::list;
pub(crate) use turns::said;

pub(crate) const NAME: &str = "anthropic/claude_code/transcripts";

/// It must give the same sheets for good: all else in a line is loose.
const SCHEMA: &str = r#"{"title": "transcripts", "type": "object", "required": ["uuid", "type", "timestamp"],
    "properties": {"uuid": {"type": "string"}, "type": {"type": "string"}, "timestamp": {"type": "string"}}}"#;

pub(crate) fn layout() -> &'static StoredSchema {
    static LAYOUT: LazyLock<StoredSchema> = LazyLock::new(|| StoredSchema::built_in(SCHEMA));
    &LAYOUT
}

/// Where the client keeps them.
pub(crate) fn usual_folder() -> Outcome<PathBuf> {
    Ok(super::config_folder()?.join("projects"))
}

/// By session, the stamp that its files had when they were last read to their ends.
type Reading = BTreeMap<String, u32>;

pub(crate) fn store(
    writer: &mut Writer,
    folder: &Path,
    job: &Job<'_>,
    report: &mut Report,
) -> Outcome {
    let before: Reading = writer.reading()?.unwrap_or_default();
    let (unchanged, mut changed): (Vec<_>, Vec<_>) =
        list(folder)?.into_iter().partition(|it| before.get(&it.session) == Some(&it.stamp));
    let mut reading: Reading = unchanged.into_iter().map(|it| (it.session, it.stamp)).collect();
    listing::sort_by_age(&mut changed);
    job.progress.set_length(changed.iter().map(|it| it.bytes).sum());
    let mut inputs = Inputs::of(writer.inputs());
    for transcript in changed.into_iter().take_while(|_| !job.is_late()) {
        let (key, opening) = (sessions::key(&transcript.session), transcript.opening());
        let mut is_read = true;
        if let Some(opening) = opening.filter(|_| !writer.is_forgotten(&key)) {
            let name = inputs.name(&transcript.session, &opening.timestamp, writer.inputs());
            let mut lines = Lines::new(vec![transcript.clone()], job.deadline);
            let stored = writer.open_input(&name).and_then(|mut input| {
                if let Some(cwd) = &opening.cwd {
                    sessions::note(writer, &key, || project::of(cwd), Durability::Synced)?;
                }
                writer.store(&mut input, layout(), &mut lines, OnRefusal::STORE_NOTHING)
            });
            is_read = stored.is_ok() && lines.is_finished();
            report.notices.append(&mut lines.notices);
            report.add(&transcript.session, stored);
        }
        job.progress.inc(transcript.bytes);
        reading.extend(is_read.then_some((transcript.session, transcript.stamp)));
    }
    if reading == before { Ok(()) } else { writer.save_reading(&reading) }
}

/// Gives each of these sessions that has no project in `bank` that of its transcript.
pub(crate) fn lend_projects<'a>(bank: &Bank, keys: impl Iterator<Item = &'a str>) {
    let mut lacking = keys.filter(|key| sessions::project(bank, key).is_none()).peekable();
    if lacking.peek().is_none() {
        return;
    }
    let transcripts = usual_folder().and_then(|folder| list(&folder)).unwrap_or_default();
    let by_key: BTreeMap<_, _> =
        transcripts.iter().map(|it| (sessions::key(&it.session), it)).collect();
    for key in lacking {
        if let Some(cwd) = by_key.get(key).and_then(|it| it.opening()?.cwd) {
            // Without its note a session is still found, under `--all`.
            let _ = sessions::note(bank, key, || project::of(&cwd), Durability::Cache);
        }
    }
}

/// The same for every stored session that has no project in any bank, as those of the reference.
pub(crate) fn lend_to_all(memory: &Memory) {
    let sessions = memory.sessions().unwrap_or_default();
    let lacking: Vec<_> =
        sessions.iter().filter(|it| memory.project_of(&it.key).is_none()).collect();
    for shelf in &memory.shelves {
        let held = lacking.iter().filter(|it| std::ptr::eq(it.parts[0].0, shelf));
        lend_projects(&shelf.bank, held.map(|it| it.key.as_str()));
    }
}

/// Every conversation line in `folder`, for output that is not a bank.
pub(crate) fn values<'a>(folder: &Path, notice: &'a dyn Fn(String)) -> Outcome<AllValues<'a>> {
    Ok(Box::new(lines::Noticed(Lines::new(list(folder)?, None), notice)))
}
