//! Why the index gave no answer.

use rusqlite::ErrorCode;

use crate::files::FileError;
use crate::memory::Error;

pub(crate) type Indexed<T> = Result<T, IndexError>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum IndexError {
    #[error("another process has it for longer than this one may wait")]
    Busy,
    /// It is damaged, or cannot be written.
    #[error("{0}")]
    Unusable(String),
    /// The index is not the cause.
    #[error(transparent)]
    Other(#[from] Error),
}

impl From<rusqlite::Error> for IndexError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            _ => Self::Unusable(error.to_string()),
        }
    }
}

impl From<FileError> for IndexError {
    fn from(error: FileError) -> Self {
        Self::Unusable(error.to_string())
    }
}
