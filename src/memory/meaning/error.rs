//! What can go wrong with a model. None of it keeps a search from going on by words.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::files::cause_of;
use crate::json::write::quoted;

#[derive(Debug, thiserror::Error)]
pub(crate) enum MeaningError {
    #[error("{}: it is neither a folder nor the name of a model", quoted(.0))]
    NoSuchModel(String),
    /// The model's files are sound, but it is not of a kind that this program can run.
    #[error("{model}: this model cannot be used: {cause}")]
    Unsupported { model: String, cause: String },
    #[error("{}: this file of the model cannot be used: {cause}", path.display())]
    BadFile { path: PathBuf, cause: String },
    #[error("{}: the setting for search by meaning is damaged", .0.display())]
    DamagedSetting(PathBuf),
    #[error("{url}: cannot fetch: {cause}")]
    Download { url: String, cause: String },
    #[error("{url}: the hub answered with status {status}")]
    HubRefused { url: String, status: u16 },
    #[error("search by meaning was turned off, or given another model, while this was embedding")]
    SwitchedMeanwhile,
}

impl MeaningError {
    pub(super) fn bad_file(path: &Path, cause: impl Display) -> Self {
        Self::BadFile { path: path.into(), cause: cause.to_string() }
    }

    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::bad_file(path, "it is missing"),
            io::ErrorKind::UnexpectedEof => Self::bad_file(path, "it is cut short"),
            _ => Self::bad_file(path, cause_of(error)),
        }
    }
}
