//! What to do about an export that cannot be written.

use super::Advice;
use crate::tables::Error;

impl Advice for Error {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::File(error) => return error.advice(),
            Self::Values(error) => return error.advice(),
            Self::InsideBank(_) => "name another place",
            Self::NotAFile(_) => "name a .db file, or add --to=csv for a folder",
            Self::NotAFolder(_) => "--to=csv writes one, so name another",
            Self::Exists(_) => "name another, or add --force to replace it",
            Self::TooWide { .. } => "export to a folder with --to=csv",
            Self::Write { .. } => "check that there is space",
        };
        Some(advice.into())
    }
}
