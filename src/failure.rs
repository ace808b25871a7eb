//! The error type of the code that has none of its own yet. It goes with its last user.

use std::fmt::Display;
use std::io;
use std::path::Path;

pub(crate) use crate::bank::{Error as Failure, Result as Outcome};

impl Failure {
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Message(format!("{place}: {cause}"))
    }

    pub(crate) fn of_output(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Clone for Failure {
    fn clone(&self) -> Self {
        match self {
            Self::Busy => Self::Busy,
            other => Self::Message(other.to_string()),
        }
    }
}

/// Names the file in an I/O error.
pub(crate) trait Context<T> {
    /// `action` completes "cannot …".
    fn context(self, action: &'static str, path: &Path) -> Outcome<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Outcome<T> {
        Ok(crate::files::Context::context(self, action, path)?)
    }
}
