//! What to do when the system refuses a read or a write.

use std::io::{self, ErrorKind};

use super::Advice;
use crate::files::FileError;

impl Advice for io::Error {
    fn advice(&self) -> Option<String> {
        let advice = match self.kind() {
            ErrorKind::NotFound => "check the path",
            ErrorKind::PermissionDenied => "check its owner and permissions",
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "free some space and run this again"
            }
            ErrorKind::ReadOnlyFilesystem => "use a place that can be written",
            ErrorKind::ResourceBusy => "run this again once the program that uses it has let go",
            ErrorKind::IsADirectory => "name a file",
            _ => return None,
        };
        Some(advice.into())
    }
}

impl Advice for FileError {
    fn advice(&self) -> Option<String> {
        self.source.advice()
    }
}
