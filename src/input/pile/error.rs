//! Why a pile could not be read.

use std::path::PathBuf;

use crate::files::FileError;
use crate::input::{self, Location};
use crate::json::Problem;
use crate::json::write::quoted;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// A file could not be read or decoded.
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error("{}: there is no JSON file in it", .0.display())]
    NoFiles(PathBuf),
    #[error("{location}: {problem}")]
    NotJson {
        location: Location,
        problem: Problem,
        /// Whether the work would have gone on, had faults been skipped.
        can_be_skipped: bool,
    },
    /// A record does not fit the schema.
    #[error("{location}: {}: {}", cause.pointer(), cause.reason())]
    Invalid { location: Location, cause: crate::Error },
    /// The `pointer` to the records leads to no list in a text, which has these `lists`.
    #[error("{location}: there is no list at {}", quoted(pointer))]
    NoList { location: Location, pointer: String, lists: Vec<String> },
    /// A value has to be held whole, and is too large. If it is a list in a record, `list` points to it.
    #[error("{location}: this value has to be held whole, and is past the limit of 1 GiB")]
    TooLarge { location: Location, list: Option<String> },
    /// The elements of a list had been handed out when a later member took its place.
    #[error(
        "{location}: the name {} is repeated, after a list that has been read already",
        quoted(name)
    )]
    RepeatedList { location: Location, name: String },
    #[error("{0}: it was changed while it was being read")]
    Changed(String),
    /// Nobody takes the batches any more, since there was another error or the caller has gone.
    /// It is never shown.
    #[error("the reading was given up")]
    Abandoned,
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Input(error.into())
    }
}
