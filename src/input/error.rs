//! Why a file or a pipe could not be read as JSON values.

use std::{fmt, io};

use super::decode::DecodeError;
use super::split::Syntax;
use crate::files::FileError;
use crate::json::Problem;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    /// The bytes could not be turned into UTF-8.
    #[error("{label}: cannot read: {cause}")]
    Decode { label: String, cause: DecodeError },
    /// The text is so faulty that the reader cannot tell where its values are.
    #[error("{location}: {problem}")]
    NotJson { location: Location, problem: Problem },
    /// The parser or the schema refused one value.
    #[error("{location}: {cause}")]
    Refused {
        location: Location,
        cause: crate::Error,
        /// How the file was being read.
        syntax: Syntax,
        /// Whether lines that are not JSON were being skipped.
        skips_lines: bool,
    },
}

impl Error {
    /// Sorts a failure to read the source that messages call `label`.
    pub(super) fn of_reading(label: &str, error: io::Error) -> Self {
        match error.downcast::<DecodeError>() {
            Ok(cause) => Self::Decode { label: label.into(), cause },
            Err(source) => Self::File(FileError { path: label.into(), action: "read", source }),
        }
    }
}

/// A line of a source. Texts that a program gives one by one have no label, and are a line each.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    /// What messages call the source.
    pub(crate) label: String,
    /// The number of the line, counted from 1.
    pub(crate) line: u64,
}

impl Location {
    /// The position of the text, counted from 0, if it is one that a program gave.
    pub(crate) fn position(&self) -> Option<u64> {
        self.label.is_empty().then(|| self.line - 1)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position() {
            Some(position) => write!(f, "value {position}"),
            None => write!(f, "{}:{}", self.label, self.line),
        }
    }
}
