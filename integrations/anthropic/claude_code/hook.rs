//! `--add-context`: storing and answering against the clock. All that can be slow runs on a thread
//! that the hook does not wait for beyond its time; a bank and the index both survive being left.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::context::{self, Context};
use super::transcripts;
use crate::bank::{Bank, LockWait};
use crate::failure::{Failure, Outcome};
use crate::files::Durability;
use crate::integrations::{FolderReader, Job};
use crate::json::Tape;
use crate::memory::index::Index;
use crate::memory::{Memory, project, sessions};

/// Milliseconds from the start until the hook stops waiting for its input, for the lock, for
/// storing to take up new work, for it to commit, for the index, and for the context.
const INPUT: u64 = 500;
const LOCK: u64 = 100;
const STORING: u64 = 350;
const COMMIT: u64 = 500;
const INDEX: u64 = 200;
const ANSWER: u64 = 900;

/// The hook's line.
pub(crate) struct Hook {
    pub(crate) reader: &'static FolderReader,
    pub(crate) folder: PathBuf,
    pub(crate) bank: PathBuf,
    pub(crate) keep_files: bool,
}

pub(super) enum Moment {
    Start { is_after_compaction: bool },
    Prompt(String),
    Other,
}

/// What the client says on standard input.
pub(super) struct Event {
    pub(super) moment: Moment,
    /// The session's key.
    pub(super) session: Option<String>,
    pub(super) project: String,
}

/// What `work` gives, unless it is not done by `deadline`.
fn by<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Option<Outcome<T>> {
    let (reply, result) = mpsc::channel();
    let thread =
        std::thread::Builder::new().stack_size(8 << 20).spawn(move || drop(reply.send(work())));
    match result.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(result) => Some(result),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => {
            let cause = thread
                .err()
                .map_or("it stopped on a fault of its own; please report this".into(), |it| {
                    it.to_string()
                });
            Some(Err(Failure::at("the hook", cause)))
        }
    }
}

fn not_an_event(why: impl std::fmt::Display) -> Failure {
    Failure::at(
        "standard input",
        format_args!("{why}; --add-context is for a hook, which is given a JSON object there"),
    )
}

/// The value on standard input, which need not be closed once that is whole.
fn read_input() -> Outcome<Tape> {
    let (mut text, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
    while let count @ 1.. = io::stdin().read(&mut chunk).map_err(not_an_event)? {
        text.extend_from_slice(&chunk[..count]);
        if count < chunk.len()
            && text.trim_ascii_end().ends_with(b"}")
            && let Ok(tape) = Tape::of(&text)
        {
            return Ok(tape);
        }
    }
    if text.trim_ascii().is_empty() {
        return Err(not_an_event("it is empty"));
    }
    Tape::of(&text).map_err(|fault| not_an_event(fault.problem))
}

fn read_event() -> Outcome<Event> {
    let tape = read_input()?;
    let member = |name| tape.root().lossy_text_of(name);
    let moment = match member("hook_event_name").as_deref() {
        Some("SessionStart") => {
            Moment::Start { is_after_compaction: member("source").as_deref() == Some("compact") }
        }
        Some("UserPromptSubmit") => Moment::Prompt(member("prompt").unwrap_or_default()),
        Some(_) => Moment::Other,
        None => return Err(not_an_event("it has no hook_event_name")),
    };
    let cwd = PathBuf::from(member("cwd").filter(|it| !it.is_empty()).unwrap_or(".".into()));
    Ok(Event {
        moment,
        session: member("session_id").map(|id| sessions::key(&id)),
        project: project::of(&cwd),
    })
}

impl Hook {
    fn store(&self, lock_by: Instant, deadline: Instant) -> Outcome {
        let job = Job {
            keep_files: self.keep_files,
            deadline: Some(deadline),
            progress: &ProgressBar::hidden(),
        };
        let report = self.reader.store(&self.folder, &self.bank, LockWait::Until(lock_by), &job);
        report.failure.map_or(Ok(()), Err)
    }

    /// Notes the session's project. A session that has one keeps it, wherever it has moved since.
    fn place(&self, event: &mut Event, memory: Option<&Memory>) {
        let Some(key) = &event.session else { return };
        if let Some(project) = memory.and_then(|it| it.project_of(key)) {
            event.project = project;
        }
        // If the bank cannot be written, storing says so.
        let _ = Bank::open(&self.bank).and_then(|bank| {
            sessions::note(&bank, key, || event.project.clone(), Durability::Cache)
        });
    }

    /// Stores what is new, and has `print` give the context. Returns why storing failed, if it did.
    pub(crate) fn run(self, print: impl FnOnce(&str) -> Outcome) -> Outcome<Option<Failure>> {
        let began = Instant::now();
        let after = move |milliseconds| began + Duration::from_millis(milliseconds);
        let hook = Arc::new(self);
        let mut event =
            by(after(INPUT), read_event).unwrap_or_else(|| Err(not_an_event("nothing came")));
        let memory = hook.reader.memory_around(&hook.bank).ok();
        event.iter_mut().for_each(|event| hook.place(event, memory.as_ref()));

        let own = hook.clone();
        let failure =
            by(after(COMMIT), move || own.store(after(LOCK), after(STORING))).and_then(Result::err);
        let event = Arc::new(event?);
        if let (Some(memory), Moment::Start { .. } | Moment::Prompt(_)) =
            (memory.clone(), &event.moment)
        {
            let is_start = matches!(event.moment, Moment::Start { .. });
            by(after(INDEX + 100), move || {
                if is_start {
                    transcripts::lend_to_all(&memory);
                }
                Index::refresh(&memory, after(INDEX));
                Ok(())
            });
        }

        let (own, asked, failed) = (hook.clone(), event.clone(), failure.clone());
        let full = by(after(ANSWER), move || {
            Ok(context::of(&own, memory.as_ref(), &asked, failed.as_ref(), after(ANSWER - 100)))
        });
        let Context { text, told } = full
            .transpose()?
            .unwrap_or_else(|| context::of(&hook, None, &event, failure.as_ref(), began));
        print(&text)?;
        told.into_iter().for_each(|told| told.save());
        Ok(failure)
    }
}
