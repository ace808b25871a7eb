//! The search index: a SQLite file in the cache folder, and never a source of truth.
//!
//! `file` opens it, and throws it away when it is damaged. `catch_up` finds what the banks have
//! that it lacks, `portions` reads that, `update` writes it, and `read` answers from it. `tokens` has which passages hold a
//! token, under row ids that are [`Posting`]s, and `outline` has what stands around them.
//! `drafts` lets a hook add the new turns of a long conversation without reading the rest.

mod calls;
mod catch_up;
mod drafts;
mod error;
mod extents;
mod file;
mod forks;
mod latest;
mod merging;
mod nearby;
mod outline;
mod portions;
mod posting;
mod prepared;
mod read;
mod scope;
mod sealed;
mod titles;
mod tokens;
mod turns;
mod update;

use std::collections::BTreeSet;
use std::fs::File;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::sessions::SessionId;
use super::{Error, Memory, Result};
use crate::bank;
pub(crate) use calls::{CallKind, CallRow, FileRow, key_of_file};
use error::IndexError;
pub(crate) use error::Indexed;
pub(crate) use extents::Spans;
pub(crate) use outline::{Outline, TurnOutline};
pub(crate) use posting::{Part, PassageId, Place, Posting};
pub(crate) use read::Entry;
pub(crate) use scope::Scope;
pub(crate) use tokens::Pattern;
pub(crate) use turns::IndexedTurn;

/// How long a command waits for another process that is writing the index.
const COMMAND_WAIT: Duration = Duration::from_secs(30);
/// How long a hook does.
const HOOK_WAIT: Duration = Duration::from_millis(30);
/// How long a command waits for the others to close a damaged index, so that it can be replaced.
const DISCARD_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Index {
    db: Connection,
    /// A shared lock, held while the file is open, so that nobody throws it away meanwhile.
    _lock: Option<File>,
}

/// Something that the asker should know of an answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Warning {
    #[error("a bank of conversations is left out: {0}")]
    BankLeftOut(Error),
    #[error("a conversation is left out: {0}")]
    SessionLeftOut(Error),
    #[error("a conversation is read from its other copy: {0}")]
    PartLeftOut(Error),
    #[error("some facts are left out: {0}")]
    FactsLeftOut(Error),
    #[error("the notebook is left out: {0}")]
    NotebookLeftOut(Error),
    #[error("only words are searched: {0}")]
    MeaningLeftOut(Error),
    #[error("{0}; it has been built again")]
    IndexRebuilt(Error),
    #[error("{0}; so each request reads all conversations, which is slow")]
    IndexUnusable(Error),
}

/// Is told how a request goes.
pub(crate) trait Watcher {
    /// `done` conversations have been indexed, and `left` are still to do.
    fn progress(&self, _done: usize, _left: usize) {}

    fn warn(&self, warning: Warning);
}

/// The watcher of a hook, which has nobody to tell.
pub(super) struct Logger;

impl Watcher for Logger {
    fn warn(&self, warning: Warning) {
        log::warn!("{warning}");
    }
}

impl Index {
    /// Answers from an index that has all that is committed. One that is damaged is built again,
    /// and where none can be kept, one is built in memory. `watcher` is told of either.
    pub(super) fn query<T>(
        memory: &Memory,
        watcher: &dyn Watcher,
        ask: impl Fn(&Self) -> Indexed<T>,
    ) -> Result<T> {
        let attempt = |index: Indexed<Self>| {
            let mut index = index?;
            index.catch_up(memory, None, watcher)?;
            index.at_one_moment(&ask)
        };
        let mut answer = attempt(file::open(memory, COMMAND_WAIT));
        if let Err(IndexError::Unusable(cause)) = &answer
            && file::discard(memory, DISCARD_WAIT).is_ok()
        {
            let damage = unusable(memory, cause);
            answer = attempt(file::open(memory, COMMAND_WAIT));
            if answer.is_ok() {
                watcher.warn(Warning::IndexRebuilt(damage));
            }
        }
        if let Err(IndexError::Unusable(cause)) = &answer {
            watcher.warn(Warning::IndexUnusable(unusable(memory, cause)));
        }
        if matches!(answer, Err(IndexError::Unusable(_) | IndexError::Busy)) {
            answer = attempt(file::in_memory());
        }
        answer.map_err(|error| memory_error(memory, error))
    }

    /// Lets `ask` read in several steps, and see none of what another process writes meanwhile.
    fn at_one_moment<T>(&self, ask: impl FnOnce(&Self) -> Indexed<T>) -> Indexed<T> {
        let _snapshot = self.db.unchecked_transaction()?;
        ask(self)
    }

    /// Answers from the index as it is, or not at all. It is for a hook, which may not wait.
    pub(super) fn try_query<T>(
        memory: &Memory,
        ask: impl FnOnce(&Self) -> Indexed<T>,
    ) -> Option<T> {
        Self::try_within(memory, HOOK_WAIT, |index| index.at_one_moment(ask))
    }

    fn try_within<T>(
        memory: &Memory,
        wait: Duration,
        ask: impl FnOnce(&mut Self) -> Indexed<T>,
    ) -> Option<T> {
        let answer = file::open(memory, wait).and_then(|mut index| ask(&mut index));
        if let Err(IndexError::Unusable(_)) = answer {
            let _ = file::discard(memory, Duration::ZERO);
        }
        answer.inspect_err(|error| log::warn!("the search index: {error}")).ok()
    }

    /// Catches the index up until `deadline`. It is only a cache, so a failure is only logged.
    pub(super) fn refresh(memory: &Memory, deadline: Instant) {
        Self::try_within(memory, HOOK_WAIT, |index| {
            index.catch_up(memory, Some(deadline), &Logger)
        });
    }

    /// The same, but where it is known which conversations have been stored, it looks at no other.
    pub(super) fn follow_stores(memory: &Memory, deadline: Instant) {
        Self::try_within(memory, HOOK_WAIT, |index| index.catch_up_with_stores(memory, deadline));
    }

    /// Compares every conversation with the index, if there is one, even if no bank shows a change.
    /// The Python package stores without showing any.
    pub(super) fn review(memory: &Memory) {
        if Self::exists(memory) {
            Self::try_within(memory, COMMAND_WAIT, |index| {
                index.compare_all(memory, None, &Logger)
            });
        }
    }

    /// Whether an index of `memory` has been begun.
    pub(super) fn exists(memory: &Memory) -> bool {
        file::path(memory).exists()
    }

    /// Fails if no index can be kept. One that is merely damaged is thrown away, to be built again.
    pub(super) fn check(memory: &Memory) -> Result {
        let mut opened = file::open(memory, HOOK_WAIT);
        if matches!(opened, Err(IndexError::Unusable(_))) {
            opened = file::discard(memory, HOOK_WAIT).and_then(|()| file::open(memory, HOOK_WAIT));
        }
        match opened {
            Err(IndexError::Unusable(cause)) => Err(unusable(memory, &cause)),
            _ => Ok(()),
        }
    }

    /// Takes these conversations out, and leaves none of their bytes in the file.
    pub(super) fn purge(memory: &Memory, ids: &BTreeSet<SessionId>, wait: Duration) -> Result {
        if !memory.cache.exists() {
            return Ok(());
        }
        let purged = file::open(memory, wait).and_then(|mut index| index.scrub(ids));
        purged.or_else(|_| file::discard(memory, wait)).map_err(|error| memory_error(memory, error))
    }
}

fn unusable(memory: &Memory, cause: &str) -> Error {
    Error::UnusableIndex { path: file::path(memory), cause: cause.into() }
}

fn memory_error(memory: &Memory, error: IndexError) -> Error {
    match error {
        IndexError::Busy => bank::Error::Busy.into(),
        IndexError::Unusable(cause) => unusable(memory, &cause),
        IndexError::Other(error) => error,
    }
}
