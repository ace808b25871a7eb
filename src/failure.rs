//! What stops the command, already worded for the person who ran it.

use std::fmt::Display;
use std::io;
use std::path::Path;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The place, the cause and what to do.
    #[error("{0}")]
    Message(String),
    /// The arguments make no sense together.
    #[error("{0}")]
    Usage(String),
    /// Whatever reads standard output has seen enough, which is not an error.
    #[error("standard output was closed")]
    OutputClosed,
    /// The output has said what is wrong.
    #[error("something needs doing")]
    Told,
    /// Another process has a lock, and this one may not wait.
    #[error("another process is writing; try again")]
    Busy,
}

impl Failure {
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Message(format!("{place}: {cause}"))
    }

    /// A file of a bank is not as it was committed.
    pub(crate) fn damaged(path: &Path, how: impl Display) -> Self {
        let advice = "restore it from a backup";
        Self::at(path.display(), format_args!("damaged: {how}; {advice}"))
    }

    /// `doing` completes "cannot …".
    pub(crate) fn io(place: impl Display, doing: &str, error: &io::Error) -> Self {
        use io::ErrorKind::*;
        let advice = match error.kind() {
            NotFound => "; check the path",
            PermissionDenied => "; check its owner and permissions",
            StorageFull | QuotaExceeded | FileTooLarge => "; free some space and run this again",
            ReadOnlyFilesystem => "; use a place that can be written",
            IsADirectory => "; name a file",
            _ => "",
        };
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or_default();
        Self::at(place, format_args!("cannot {doing}: {cause}{advice}"))
    }

    pub(crate) fn of_temporary_file(error: io::Error) -> Self {
        let folder = format!("{} (TMPDIR)", std::env::temp_dir().display());
        Self::io(folder, "write a temporary file", &error)
    }

    /// A failure to write to standard output.
    pub(crate) fn of_output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::io("standard output", "write", &error),
        }
    }
}

/// Names the file in an I/O error.
pub(crate) trait Context<T> {
    /// `action` completes "cannot …".
    fn context(self, action: &str, path: &Path) -> Outcome<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &str, path: &Path) -> Outcome<T> {
        self.map_err(|error| Failure::io(path.display(), action, &error))
    }
}

impl From<crate::files::FileError> for Failure {
    fn from(error: crate::files::FileError) -> Self {
        Self::io(error.path.display(), error.action, &error.source)
    }
}
