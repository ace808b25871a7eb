//! The readers of sources, and the hosts that are given context. Adding one is a folder and a line
//! here.

pub(crate) mod anthropic;
pub(crate) mod formats;
pub(crate) mod mcp;

use std::path::Path;
use std::time::Instant;

use indicatif::ProgressBar;

use crate::bank::{Input, LockWait, Stored, StoredSchema, Writer};
use crate::convert::batches::Values;
use crate::failure::{Failure, Outcome};
use crate::input::{self, Syntax};
use crate::memory::{Dialect, Memory, SessionBank, forget, sessions};
use anthropic::claude_code::{raw_api_bodies, transcripts};

/// What a source is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Reader {
    /// One JSON value per line (.jsonl, .ndjson)
    Jsonl,
    /// JSON texts laid out in any way, or the elements of one array (.json)
    Json,
    /// A recording of Claude Code's requests (a folder with index.jsonl)
    #[value(name = raw_api_bodies::NAME)]
    Recording,
    /// Claude Code's own transcripts (its projects folder)
    #[value(name = transcripts::NAME)]
    Transcripts,
}

/// A program whose model is given context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    ClaudeCode,
}

/// A reader of a whole folder of conversations, each of which is an input.
pub(crate) struct FolderReader {
    pub(crate) dialect: Dialect,
    store: fn(&mut Writer, &Path, &Job<'_>, &mut Report) -> Outcome,
    /// All its values as one stream. It gives notice of what it leaves out.
    pub(crate) values: for<'a> fn(&Path, &'a dyn Fn(String)) -> Outcome<AllValues<'a>>,
}

pub(crate) type AllValues<'a> = Box<dyn Values<Error = Failure> + 'a>;

pub(crate) static RECORDING: FolderReader = FolderReader {
    dialect: Dialect {
        name: raw_api_bodies::NAME,
        layout: raw_api_bodies::layout,
        said: raw_api_bodies::said,
    },
    store: raw_api_bodies::store,
    values: raw_api_bodies::values,
};
pub(crate) static TRANSCRIPTS: FolderReader = FolderReader {
    dialect: Dialect {
        name: transcripts::NAME,
        layout: transcripts::layout,
        said: transcripts::said,
    },
    store: transcripts::store,
    values: transcripts::values,
};

/// The conversations in a memory home. A session in several banks is read from them in this order.
pub(crate) fn memory_at(home: &Path) -> Outcome<Memory> {
    Memory::at_home(home, &[&TRANSCRIPTS.dialect, &RECORDING.dialect])
}

/// The same, once each `forget` that was begun there is finished.
pub(crate) fn settled_memory(home: &Path, lock_wait: LockWait<'_>) -> Outcome<Memory> {
    let sweep = |shelf: &SessionBank, writer: &Writer, keys: &[String]| match shelf.dialect.name {
        raw_api_bodies::NAME => raw_api_bodies::spent::forget(writer, keys),
        _ => Ok(()),
    };
    let memory = memory_at(home)?;
    forget::finish(&memory, lock_wait, sweep).map(|()| memory)
}

impl Reader {
    /// The reader that `path` calls for: a file by its name, a folder by what it holds.
    pub(crate) fn detect(path: &Path) -> Option<Self> {
        if !path.is_dir() {
            return Some(if input::syntax_of(path)? == Syntax::Lines {
                Self::Jsonl
            } else {
                Self::Json
            });
        }
        if path.join(raw_api_bodies::INDEX).exists() {
            return Some(Self::Recording);
        }
        transcripts::list(path)
            .ok()?
            .iter()
            .take(20)
            .any(|it| it.has_conversation())
            .then_some(Self::Transcripts)
    }

    pub(crate) fn of_folders(self) -> Option<&'static FolderReader> {
        match self {
            Self::Jsonl | Self::Json => None,
            Self::Recording => Some(&RECORDING),
            Self::Transcripts => Some(&TRANSCRIPTS),
        }
    }
}

/// How a folder is to be stored.
pub(crate) struct Job<'a> {
    pub(crate) keep_files: bool,
    /// When to commit what there is, and leave the rest for a later run.
    pub(crate) deadline: Option<Instant>,
    pub(crate) progress: &'a ProgressBar,
}

impl Job<'_> {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// What storing a folder came to.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) stored: Stored,
    /// The keys of the sessions that grew.
    pub(crate) sessions: std::collections::BTreeSet<String>,
    pub(crate) notices: Vec<String>,
    /// The first failure. The other sessions are stored all the same.
    pub(crate) failure: Option<Failure>,
}

impl Report {
    fn add(&mut self, session: &str, stored: Outcome<Stored>) {
        match stored {
            Ok(stored) => {
                self.sessions.extend((stored.values > 0).then(|| sessions::key(session)));
                self.stored.add(stored);
            }
            Err(failure) => drop(self.failure.get_or_insert(failure)),
        }
    }
}

impl FolderReader {
    /// Stores what is new in `folder`, and notes for `status` whether that failed.
    pub(crate) fn store(
        &self,
        folder: &Path,
        bank: &Path,
        lock_wait: LockWait<'_>,
        job: &Job<'_>,
    ) -> Report {
        let mut report = Report::default();
        let folder = crate::memory::project::canonical(folder);
        if let Some(home) =
            self.dialect.home_of(bank).filter(|it| !forget::unfinished(it).is_empty())
        {
            report.failure =
                settled_memory(&home, lock_wait).err().filter(|it| !matches!(it, Failure::Busy));
        }
        let stored = Writer::lock(bank, lock_wait).and_then(|mut writer| {
            (self.store)(&mut writer, &folder, job, &mut report)?;
            transcripts::lend_projects(&writer, report.sessions.iter().map(String::as_str));
            Ok(())
        });
        match (stored, &report.failure) {
            (Err(Failure::Busy), _) => return report,
            (Err(failure), _) => report.failure = Some(failure),
            // A run that was cut short has not shown that an earlier failure is over.
            (Ok(()), None) if job.is_late() => return report,
            (Ok(()), _) => {}
        }
        anthropic::claude_code::problems::note(bank, report.failure.as_ref());
        report
    }

    /// The memory that `bank` is part of: its home's if it has its usual place there, else its own.
    pub(crate) fn memory_around(&'static self, bank: &Path) -> Outcome<Memory> {
        match self.dialect.home_of(bank) {
            Some(home) => memory_at(&home),
            None => Memory::alone(bank, &self.dialect),
        }
    }
}

/// The schema of an input. The reference stored nothing but recordings, and kept no schema.
pub(crate) fn layout_of(input: &Input) -> Outcome<StoredSchema> {
    Ok(input.layout()?.unwrap_or_else(|| raw_api_bodies::layout().clone()))
}
