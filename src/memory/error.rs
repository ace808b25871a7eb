//! What can go wrong in the memory. Each error says the place and the cause. What to do about it
//! depends on who asked, so the command words that.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::copies::CopyError;
use super::meaning::MeaningError;
use super::notebook::Refusal;
use crate::bank;
use crate::files::FileError;
use crate::json::write::quoted;

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Bank(#[from] bank::Error),
    #[error(transparent)]
    Meaning(#[from] MeaningError),
    #[error(transparent)]
    Copy(#[from] CopyError),
    #[error(transparent)]
    Notebook(#[from] Refusal),
    #[error("HOME: it is not set")]
    NoHomeFolder,
    #[error("{}: the memory has format {version}, which is newer than this program", path.display())]
    NewerHome { path: PathBuf, version: u64 },
    #[error("{}: no conversation has this id", quoted(prefix))]
    NoSuchSession { prefix: String },
    #[error("{}: {count} conversations begin so, such as {first} and {second}", quoted(prefix))]
    AmbiguousSession { prefix: String, count: usize, first: String, second: String },
    #[error("the owner is empty")]
    EmptyOwner,
    #[error("the {0} is empty")]
    EmptyFactField(&'static str),
    #[error("fact {}: {cause}; nothing was written", quoted(key))]
    FactRefused { key: String, cause: FactError },
    #[error("standard input: {0}")]
    NotAHookEvent(String),
    /// A thread of a hook panicked, or could not be started.
    #[error("the hook: {0}")]
    HookStopped(String),
    /// An agent's settings file is not JSON.
    #[error("{}:{line}: {cause}", path.display())]
    UnreadableSettings { path: PathBuf, line: usize, cause: String },
    /// Where an install would add something, the settings hold a value of another type.
    #[error("{}: {place} is not {expected}", path.display())]
    MisshapenSettings { path: PathBuf, place: String, expected: &'static str },
    #[error("{}: a setting cannot name a path that is not UTF-8", .0.display())]
    PathNotUtf8(PathBuf),
    #[error("a forget is under way, or was stopped half way")]
    HalfForgotten,
    /// The note of a `forget` that is under way cannot be read.
    #[error("{}: damaged", .0.display())]
    DamagedForgetting(PathBuf),
    #[error("{}: it is a symbolic link, and no conversation or fact is stored under that path", link.display())]
    ProjectIsLink { link: PathBuf, target: String },
    #[error("{}: the search index cannot be used: {cause}", path.display())]
    UnusableIndex { path: PathBuf, cause: String },
}

impl Error {
    /// The file or folder that is damaged, if that is what is wrong.
    pub(crate) fn damaged_file(&self) -> Option<&Path> {
        match self {
            Self::Bank(error) => error.damaged_file(),
            Self::DamagedForgetting(path) => Some(path),
            _ => None,
        }
    }

    /// Whether another process holds a lock that this one could not wait for.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self, Self::Bank(bank::Error::Busy))
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Bank(error.into())
    }
}

/// Why a revision of a fact is refused.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FactError {
    #[error("since ({0}) is in the future")]
    SinceInFuture(Timestamp),
    #[error("since ({since}) is before the previous revision's ({previous})")]
    SinceBeforePrevious { since: Timestamp, previous: Timestamp },
    #[error("it was never set, so it cannot be retired")]
    NeverSet,
    #[error("until is beyond the year 9999")]
    UntilTooFar,
    #[error("until ({until}) is not after since ({since})")]
    UntilNotAfterSince { since: Timestamp, until: Timestamp },
    #[error("the current revision is {current}, not {expected}")]
    WrongRevision { current: u64, expected: u64 },
}
