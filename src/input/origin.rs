//! Where a JSON source's bytes come from, and what messages call it.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::rc::Rc;

use indicatif::ProgressBar;

use super::{Stream, Syntax, decoded};
use crate::Error;
use crate::convert::batches::Batch;
use crate::failure::{Context, Failure, Outcome};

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
    pub(crate) first: Vec<Failure>,
}

impl Origin {
    pub(crate) fn label(&self) -> String {
        self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    pub(crate) fn new(path: Option<PathBuf>, progress: ProgressBar, skips: bool) -> Self {
        Self { path, progress, skipped: skips.then(Rc::default), copy: None }
    }

    fn raw(&self) -> Outcome<Box<dyn Read + Send>> {
        self.progress.set_position(0);
        let file = match (&self.copy, &self.path) {
            (Some(copy), _) => copy
                .try_clone()
                .and_then(|mut it| it.rewind().map(|()| it))
                .map_err(Failure::of_temporary_file)?,
            (None, Some(path)) => File::open(path).context("read", path)?,
            (None, None) => return Ok(Box::new(self.progress.wrap_read(io::stdin()))),
        };
        if let Some(metadata) = file.metadata().ok().filter(|it| it.is_file()) {
            self.progress.set_length(metadata.len());
        }
        Ok(Box::new(self.progress.wrap_read(file)))
    }

    /// Makes sure that it can be read twice. A pipe is copied to a temporary file.
    pub(crate) fn hold(&mut self) -> Outcome {
        if self.copy.is_some() || self.path.as_ref().is_some_and(|it| it.is_file()) {
            return Ok(());
        }
        let (mut raw, mut chunk) = (self.raw()?, vec![0; 256 << 10]);
        let mut copy = tempfile::tempfile().map_err(Failure::of_temporary_file)?;
        while let count @ 1.. =
            raw.read(&mut chunk).map_err(|error| Failure::io(self.label(), "read", &error))?
        {
            copy.write_all(&chunk[..count]).map_err(Failure::of_temporary_file)?;
        }
        self.copy = Some(copy);
        Ok(())
    }

    /// Its text from the start, as UTF-8.
    pub(super) fn text(&self) -> Outcome<Box<dyn Read + Send>> {
        decoded(self.raw()?).map_err(|error| Failure::io(self.label(), "read", &error))
    }

    pub(crate) fn open(&self, syntax: Syntax) -> Outcome<Stream> {
        Ok(Stream::new(self.text()?, self, syntax))
    }

    /// Names the file and the line of a value that was refused.
    pub(crate) fn refusal(&self, syntax: Syntax, batch: &Batch, error: &Error) -> Failure {
        let index = error.position().unwrap_or(batch.first) - batch.first;
        let line = batch.line_at(batch.spans[index as usize].start + error.offset());
        let advice = match syntax {
            Syntax::Lines if error.is_miscut() && line > 1 => {
                "; correct the line, or skip it with --keep-going"
            }
            Syntax::Lines if error.is_miscut() => {
                "; if the file is pretty-printed, or has no line feed between its values, name it .json or use --from=json"
            }
            Syntax::Lines => "",
            _ if self.skipped.is_some() => {
                "; --keep-going skips only whole lines, so for one value per line add --from=jsonl"
            }
            _ => "",
        };
        Failure::at(format_args!("{}:{line}", self.label()), format_args!("{error}{advice}"))
    }
}
