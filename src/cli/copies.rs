//! What `backup`, `merge` and `sync` share: the folder's argument, the report, and the runs that
//! follow a write by themselves.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use indicatif::HumanBytes;
use nix::sys::signal::SigSet;

use super::advice::Advice;
use super::console::{self, Progress};
use super::error::{Error, Result, usage};
use super::meaning;
use super::store::lock_wait;
use crate::integrations::agents::AGENTS;
use crate::memory::copies::places::{self, Ending, Kind, Run};
use crate::memory::copies::{Counts, Manner, Summary};
use crate::memory::env::{self, Env};
use crate::memory::install::hook_line::shell_word;
use crate::memory::listing::ListRequest;
use crate::memory::{self, Memory, home, owners};
use crate::wording::plural::counted;
use crate::{bank, files};

/// So many inputs that are waiting or damaged are named.
const MOST_NAMED: usize = 10;
/// An automatic run yields the processor to the person's own work.
pub(super) const LOW_PRIORITY: i32 = 10;

#[derive(clap::Args)]
pub(super) struct FolderArgs {
    /// The folder; it is made if the one around it exists
    #[arg(required_unless_present = "auto")]
    dir: Option<PathBuf>,
    /// Also do it by itself, after each answer of an agent and each other write; off: stop that
    #[arg(long, value_name = "DIR|off")]
    auto: Option<Option<PathBuf>>,
    /// One JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) enum Wish<'a> {
    Run { folder: &'a Path, is_automatic: bool },
    TurnOff,
}

impl FolderArgs {
    pub(super) fn wish(&self) -> Result<Wish<'_>> {
        match (&self.dir, &self.auto) {
            (None, Some(Some(word))) if word.as_os_str() == "off" => Ok(Wish::TurnOff),
            (Some(word), None | Some(None)) if word.as_os_str() == "off" => usage(
                "give --auto off to stop the automatic runs, or ./off for a folder of that name",
            ),
            (None, Some(Some(folder))) | (Some(folder), Some(None)) => {
                Ok(Wish::Run { folder, is_automatic: true })
            }
            (Some(folder), None) => Ok(Wish::Run { folder, is_automatic: false }),
            _ => usage("name one folder, or give --auto off"),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct OwnerArgs {
    /// Your user name on the other machine; its facts and yours count as one owner's from now on
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) same_owner: Option<String>,
}

impl OwnerArgs {
    pub(super) fn apply(&self, memory: &Memory, manner: Manner<'_>) -> memory::Result {
        let Some(name) = &self.same_owner else { return Ok(()) };
        owners::join(&memory.home_or_usual(), &env::user_name(), name, manner.wait)
    }
}

/// Does `work` for a person, who is told of its progress and of any wait for a lock.
pub(super) fn watched<T>(memory: &Memory, work: impl FnOnce(Manner<'_>) -> T) -> T {
    let progress = Progress::of_bytes();
    lock_wait(&memory.home_or_usual(), |wait| {
        work(Manner { wait, progress: &|bytes| progress.inc(bytes) })
    })
}

/// A copy that has vanished is what a disk looks like that is not mounted.
pub(super) fn warn_if_vanished(run: &Run<'_>) {
    if run.is_known() && files::names_in(run.folder).is_empty() && !home::is_at(run.folder, AGENTS)
    {
        console::warn(format_args!(
            "{}: the copy that was there is gone, so this starts a new one; if its disk is not mounted, \
             delete the new one and mount that",
            run.folder.display()
        ));
    }
}

/// Notes for `status`, `forget` and `repair` how `run` has ended, and passes that on.
pub(super) fn noted<T>(
    run: &Run<'_>,
    is_automatic: bool,
    outcome: memory::Result<T>,
    ending: impl Fn(&T) -> Ending,
) -> Result<T> {
    let outcome = outcome.inspect_err(|error| {
        let _ = run.note_failure(&error.to_string());
    })?;
    match run.note_end(ending(&outcome)) {
        // The copy is good without its note.
        Err(error) if !is_automatic => console::warn(error.with_advice()),
        noted => noted?,
    }
    if is_automatic {
        run.make_automatic()?;
    }
    Ok(outcome)
}

pub(super) fn turn_off(memory: &Memory, kind: Kind, json: bool) -> Result {
    let folder = places::turn_off(&memory.env, &memory.home_or_usual(), kind)?;
    let command = kind.command();
    match folder {
        _ if json => console::print_json(&Counts::default()),
        Some(folder) => console::print(format_args!(
            "The automatic {command} is off. What is in {} stays there.",
            folder.display()
        )),
        None => console::print(format_args!("There was no automatic {command}.")),
    }
}

/// What was copied, such as "2 conversations and 1 revision of facts (3.1 KiB)".
pub(super) fn amount(counts: &Counts) -> String {
    let mut parts = Vec::new();
    if counts.sessions > 0 {
        parts.push(counted(counts.sessions as u64, "conversation"));
    }
    if counts.fact_revisions > 0 {
        parts.push(counted(counts.fact_revisions as u64, "revision") + " of facts");
    }
    if counts.notes > 0 {
        parts.push(counted(counts.notes as u64, "event") + " of the notebook");
    }
    match (parts.is_empty(), counts.bytes) {
        (true, 0) => "nothing new".into(),
        (true, bytes) => HumanBytes(bytes).to_string(),
        (false, 0) => parts.join(" and "),
        (false, bytes) => format!("{} ({})", parts.join(" and "), HumanBytes(bytes)),
    }
}

/// Prints what a person should know beyond the amounts.
pub(super) fn print_details(summary: &Summary, is_dry_run: bool) -> Result {
    if summary.counts.forgotten > 0 {
        let verb = if is_dry_run { "It would delete" } else { "Deleted" };
        let count = summary.counts.forgotten;
        console::print(format_args!(
            "{verb} what was forgotten: {count} of the conversations, revisions and notes."
        ))?;
    }
    for key in &summary.conflicts {
        console::print(format_args!(
            "The fact {} was revised differently in two places; `living-memory fact get` shows \
             both, and `fact set` settles it.",
            memory::secrets::masked(key.clone())
        ))?;
    }
    Ok(())
}

/// Tells on standard error of what was left out, and fails if that needs doing something about.
pub(super) fn conclude(summary: &Summary) -> Result {
    for name in &summary.other_owners {
        console::warn(format_args!(
            "the other memory has the owner {name}, and you are {} here, so you are not given those \
             facts; if that is you, run this again with --same-owner={}",
            env::user_name(),
            shell_word(Path::new(name))
        ));
    }
    if !summary.forgotten_there.is_empty() {
        summary.remark().inspect(|remark| console::warn(remark));
    }
    for error in summary.waiting.iter().take(MOST_NAMED) {
        match error {
            bank::Error::Damaged { path, how } => {
                console::warn(format_args!("waiting for {}: {how}", path.display()));
            }
            other => console::warn(format_args!("waiting for {other}")),
        }
    }
    if !summary.waiting.is_empty() {
        console::warn(format_args!(
            "{} not taken; if that folder is still arriving, run this again later, and if not, it \
             is damaged",
            counted(summary.waiting.len() as u64, "input")
        ));
    }
    for error in summary.damage.iter().take(MOST_NAMED) {
        console::warn(error.with_advice());
    }
    if summary.damage.is_empty() {
        return Ok(());
    }
    let faults = counted(summary.damage.len() as u64, "fault");
    console::warn(format_args!("{faults} found; all that is sound was copied"));
    Err(Error::Reported)
}

/// Has the next prompt find what a merge has brought.
pub(super) fn index_arrivals(memory: &Memory, counts: &Counts) -> Result {
    if counts.sessions > 0 {
        let none = ListRequest { limit: Some(0), ..ListRequest::default() };
        memory.list_sessions(&none, &Progress::of_indexing())?;
        meaning::embed_in_background(memory);
    }
    Ok(())
}

/// Starts a process that brings the automatic copies up to date, if there are any. Nobody waits for
/// it, and nothing that becomes of it fails the write that it follows.
pub(super) fn follow_write(memory: &Memory) {
    let start = || -> memory::Result<()> {
        if !memory.mark_copies_due()? {
            return Ok(());
        }
        let spawn = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg("copy-due").arg(std::path::absolute(memory.home_or_usual())?);
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            command.process_group(0).spawn()
        };
        match spawn() {
            // A server lives on, and must not collect processes that have ended.
            Ok(mut child) => drop(std::thread::spawn(move || child.wait())),
            Err(error) => log::warn!("no process can be started for the copies: {error}"),
        }
        Ok(())
    };
    if let Err(error) = start() {
        log::warn!("the copies are not brought up to date: {error}");
    }
}

/// What follows the writing of a fact or a note. A store of conversations notes its own time.
pub(super) fn after_write(memory: &Memory) {
    home::name::note_write(&memory.env, &memory.home_or_usual());
    follow_write(memory);
}

/// What the process of [`follow_write`] does.
pub(super) fn run_due(home: &Path) -> Result {
    // The hook that stores puts off SIGTERM, and this process has inherited that.
    let _ = SigSet::empty().thread_set_mask();
    let _ = rustix::process::nice(LOW_PRIORITY);
    let began = Instant::now();
    let memory = Memory::at_home(&Env::of_this_process()?, AGENTS, home);
    if memory.run_due_copies().inspect_err(|error| log::warn!("copying failed: {error}"))? {
        memory.index_after_store(began);
        meaning::embed_in_background(&memory);
    }
    Ok(())
}
