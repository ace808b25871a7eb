//! Where an export goes, and what it may replace there.

use std::path::Path;

use super::format::{Format, Output};
use super::{Error, Result, manifest};
use crate::bank::Bank;
use crate::files::{Context, canonical, entries};

pub(crate) struct Destination<'a> {
    pub(crate) path: &'a Path,
    pub(crate) format: &'a dyn Format,
    /// Whether the export may replace what is there.
    pub(crate) force: bool,
}

impl Destination<'_> {
    /// Refuses a place that cannot be written, or that holds what may not be replaced.
    pub(crate) fn check(&self) -> Result {
        let target = canonical(self.path);
        if target.ancestors().any(Bank::was_stored_at) {
            return Err(Error::InsideBank(self.path.into()));
        }
        if let Some(around) = target.parent() {
            around.read_dir().context("write into", around)?;
        }
        let Ok(existing) = self.path.metadata() else { return Ok(()) };
        match self.format.output() {
            Output::File { .. } if !existing.is_file() => Err(Error::NotAFile(self.path.into())),
            Output::Folder { .. } if !existing.is_dir() => {
                Err(Error::NotAFolder { path: self.path.into(), format: self.format.name() })
            }
            Output::Folder { .. } if self.is_empty_folder() => Ok(()),
            _ if self.force => Ok(()),
            _ => Err(Error::Exists(self.path.into())),
        }
    }

    /// A person who has deleted the tables does not see the hidden manifest, so it does not count.
    fn is_empty_folder(&self) -> bool {
        entries(self.path).all(|entry| entry.file_name() == manifest::FILE_NAME)
    }
}
