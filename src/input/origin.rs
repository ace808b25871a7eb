//! Where a JSON source's bytes come from, and what messages call it.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::rc::Rc;

use indicatif::ProgressBar;

use super::{Error, Location, Result, Stream, Syntax, decoded};
use crate::convert::batches::Batch;
use crate::files::{Context, FileError};

pub(crate) struct Origin {
    /// `None` for standard input.
    pub(crate) path: Option<PathBuf>,
    /// Follows the bytes as they are read.
    pub(crate) progress: ProgressBar,
    /// If lines that are not JSON are skipped, those of the latest reading.
    pub(crate) skipped: Option<Rc<RefCell<Skipped>>>,
    /// A copy of a source that can be read only once.
    copy: Option<File>,
}

/// Lines that were not JSON.
#[derive(Default)]
pub(crate) struct Skipped {
    pub(crate) count: u64,
    /// What is wrong with the first of them.
    pub(crate) first: Vec<Error>,
}

impl Origin {
    pub(crate) fn label(&self) -> String {
        self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    pub(crate) fn new(path: Option<PathBuf>, progress: ProgressBar, skips: bool) -> Self {
        Self { path, progress, skipped: skips.then(Rc::default), copy: None }
    }

    fn raw(&self) -> Result<Box<dyn Read + Send>> {
        self.progress.set_position(0);
        let file = match (&self.copy, &self.path) {
            (Some(copy), _) => copy
                .try_clone()
                .and_then(|mut it| it.rewind().map(|()| it))
                .map_err(FileError::of_temporary_file)?,
            (None, Some(path)) => File::open(path).context("read", path)?,
            (None, None) => return Ok(Box::new(self.progress.wrap_read(io::stdin()))),
        };
        if let Some(metadata) = file.metadata().ok().filter(|it| it.is_file()) {
            self.progress.set_length(metadata.len());
        }
        Ok(Box::new(self.progress.wrap_read(file)))
    }

    /// Makes sure that it can be read twice. A pipe is copied to a temporary file.
    pub(crate) fn hold(&mut self) -> Result {
        if self.copy.is_some() || self.path.as_ref().is_some_and(|it| it.is_file()) {
            return Ok(());
        }
        let (mut raw, mut chunk) = (self.raw()?, vec![0; 256 << 10]);
        let mut copy = tempfile::tempfile().map_err(FileError::of_temporary_file)?;
        while let count @ 1.. =
            raw.read(&mut chunk).map_err(|error| Error::of_reading(&self.label(), error))?
        {
            copy.write_all(&chunk[..count]).map_err(FileError::of_temporary_file)?;
        }
        self.copy = Some(copy);
        Ok(())
    }

    /// Its text from the start, as UTF-8.
    pub(super) fn text(&self) -> Result<Box<dyn Read + Send>> {
        decoded(self.raw()?).map_err(|error| Error::of_reading(&self.label(), error))
    }

    pub(crate) fn open(&self, syntax: Syntax) -> Result<Stream> {
        Ok(Stream::new(self.text()?, self, syntax))
    }

    /// Opens a file that will be read again later, so that a last line that may yet grow can wait.
    pub(crate) fn open_growing(&self, syntax: Syntax) -> Result<Stream> {
        let mut stream = self.open(syntax)?;
        stream.has_next_time = true;
        Ok(stream)
    }

    /// Whether lines that are not JSON are skipped instead of refused.
    pub(crate) fn skips_lines(&self) -> bool {
        self.skipped.is_some()
    }

    /// Gives the lines that the latest reading skipped.
    pub(crate) fn take_skipped(&self) -> Skipped {
        self.skipped.as_ref().map(|skipped| skipped.take()).unwrap_or_default()
    }

    /// Names the file and the line of a value that was refused.
    pub(crate) fn refusal(&self, syntax: Syntax, batch: &Batch, error: &crate::Error) -> Error {
        let index = error.position().unwrap_or(batch.first) - batch.first;
        let line = batch.line_at(batch.spans[index as usize].start + error.offset());
        Error::Refused {
            location: Location { label: self.label(), line },
            cause: error.clone(),
            syntax,
            skips_lines: self.skipped.is_some(),
        }
    }
}
