//! The search index: a SQLite file in the cache folder, and never a source of truth.
//!
//! `file` opens it and throws it away when it is damaged, `update` catches it up from the banks,
//! and `read` answers from it. FTS5 holds which turns have a token; a [`Posting`] is its row id.

mod file;
mod posting;
mod read;
mod update;

use std::fs::File;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::Memory;
use crate::failure::{Failure, Outcome};
pub(crate) use posting::{Place, Posting};
pub(crate) use read::{Entry, Pattern, Scope, Stored};

pub(crate) struct Index {
    db: Connection,
    /// Shared while the file is open, so that nobody throws it away meanwhile.
    _lock: Option<File>,
}

/// Why the index gave no answer.
#[derive(Debug)]
pub(crate) enum IndexError {
    /// Another process has it for longer than this one may wait.
    Busy,
    /// It is damaged, or cannot be written.
    Unusable(String),
    /// The index is not the cause.
    Other(Failure),
}

pub(crate) type Indexed<T> = Result<T, IndexError>;

impl From<rusqlite::Error> for IndexError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            _ => Self::Unusable(error.to_string()),
        }
    }
}

impl From<Failure> for IndexError {
    fn from(failure: Failure) -> Self {
        Self::Other(failure)
    }
}

/// Is told how catching up goes.
pub(crate) trait Watcher {
    /// So many sessions are read, and so many are still to read.
    fn progress(&self, _done: usize, _left: usize) {}
    /// Why a session cannot be read.
    fn left_out(&self, _why: Failure) {}
}

/// Nobody.
impl Watcher for () {}

/// How long a command waits for another process that is building the index.
const PATIENCE: Duration = Duration::from_secs(30);

impl Index {
    /// Answers from an index that has all that is committed. One that is damaged is built again,
    /// and where none can be kept, one is built in memory.
    pub(crate) fn query<T>(
        memory: &Memory,
        watcher: &dyn Watcher,
        ask: impl Fn(&Self) -> Indexed<T>,
    ) -> Outcome<T> {
        let attempt = |index: Indexed<Self>| {
            let mut index = index?;
            index.catch_up(memory, None, watcher)?;
            // What `ask` reads in several steps is then of one moment.
            let _snapshot = index.db.unchecked_transaction()?;
            ask(&index)
        };
        let mut answer = attempt(file::open(memory, PATIENCE));
        if matches!(answer, Err(IndexError::Unusable(_)))
            && file::discard(memory, Duration::from_secs(2)).is_ok()
        {
            answer = attempt(file::open(memory, PATIENCE));
        }
        if matches!(answer, Err(IndexError::Unusable(_) | IndexError::Busy)) {
            answer = attempt(file::in_memory());
        }
        answer.map_err(|error| error.worded(memory))
    }

    /// Answers from the index as it is, or not at all: for a hook, which may not wait.
    pub(crate) fn try_query<T>(
        memory: &Memory,
        ask: impl FnOnce(&mut Self) -> Indexed<T>,
    ) -> Option<T> {
        let answer =
            file::open(memory, Duration::from_millis(30)).and_then(|mut index| ask(&mut index));
        if let Err(IndexError::Unusable(_)) = answer {
            let _ = file::discard(memory, Duration::ZERO);
        }
        answer.ok()
    }

    /// Catches the index up until `deadline`. It is only a cache, so a failure is nobody's concern.
    pub(crate) fn refresh(memory: &Memory, deadline: Instant) {
        Self::try_query(memory, |index| index.catch_up(memory, Some(deadline), &()));
    }

    /// Whether an index of `memory` has been begun.
    pub(crate) fn exists(memory: &Memory) -> bool {
        file::path(memory).is_ok_and(|path| path.exists())
    }

    /// Takes these sessions out, and leaves none of their bytes in the file.
    pub(super) fn purge(memory: &Memory, keys: &[String], lock_wait: Duration) -> Outcome {
        if !memory.cache().is_ok_and(|it| it.exists()) {
            return Ok(());
        }
        let purged = file::open(memory, lock_wait).and_then(|mut index| index.scrub(keys));
        purged.or_else(|_| file::discard(memory, lock_wait)).map_err(|error| error.worded(memory))
    }
}

impl IndexError {
    fn worded(self, memory: &Memory) -> Failure {
        match self {
            Self::Busy => Failure::Busy,
            Self::Unusable(why) => {
                let path = file::path(memory).unwrap_or_default();
                Failure::at(
                    path.display(),
                    format_args!("{why}; delete its folder, and it is built again"),
                )
            }
            Self::Other(failure) => failure,
        }
    }
}
