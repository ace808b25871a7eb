//! Why an export could not be written.

use std::path::PathBuf;

use crate::files::FileError;
use crate::json::write::quoted;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Each path is the destination as the caller spelled it, and never that of a draft.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    /// The values could not be read, or one of them was refused.
    #[error(transparent)]
    Values(#[from] crate::bank::Error),
    #[error("{}: it is a bank, or inside one", .0.display())]
    InsideBank(PathBuf),
    #[error("{}: it is not a file", .0.display())]
    NotAFile(PathBuf),
    /// The format of this name writes a folder, and something else is there.
    #[error("{}: it is not a folder", path.display())]
    NotAFolder { path: PathBuf, format: &'static str },
    #[error("{}: it exists", .0.display())]
    Exists(PathBuf),
    /// A table has more columns than the format can hold.
    #[error(
        "{}: the table {} has {columns} columns, and {format} allows {limit}",
        path.display(), quoted(table)
    )]
    TooWide { path: PathBuf, table: String, columns: usize, format: &'static str, limit: usize },
    /// The library that writes the format has failed.
    #[error("{}: cannot write: {cause}", path.display())]
    Write { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
}
