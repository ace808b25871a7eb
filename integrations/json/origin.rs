//! Where a JSON source's bytes come from, and what messages call it.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use indicatif::ProgressBar;

use super::{Stream, Syntax, decoded};
use crate::Error;
use crate::convert::batches::Batch;
use crate::failure::{Doing, Failure, Outcome};

pub(crate) struct Origin {
    /// `None` for standard input.
    pub(crate) path: Option<PathBuf>,
    /// Follows the bytes as they are read.
    pub(crate) progress: ProgressBar,
}

impl Origin {
    pub(crate) fn label(&self) -> String {
        self.path.as_ref().map_or("standard input".into(), |path| path.display().to_string())
    }

    /// Its text from the start, as UTF-8.
    pub(super) fn text(&self) -> Outcome<Box<dyn Read + Send>> {
        self.progress.set_position(0);
        let raw: Box<dyn Read + Send> = match &self.path {
            None => Box::new(io::stdin()),
            Some(path) => {
                let file = File::open(path).doing("read", path)?;
                if let Some(metadata) = file.metadata().ok().filter(|it| it.is_file()) {
                    self.progress.set_length(metadata.len());
                }
                Box::new(file)
            }
        };
        decoded(self.progress.wrap_read(raw))
            .map_err(|error| Failure::io(self.label(), "read", &error))
    }

    pub(crate) fn open(&self, syntax: Syntax) -> Outcome<Stream> {
        Ok(Stream::new(self.text()?, self.label(), syntax))
    }

    /// Names the file and the line of a value that was refused.
    pub(crate) fn refusal(&self, syntax: Syntax, batch: &Batch, error: &Error) -> Failure {
        let index = error.position().unwrap_or(batch.first) - batch.first;
        let line = batch.line_at(batch.spans[index as usize].start + error.offset());
        let advice = match syntax {
            Syntax::Lines if error.is_unfinished() => {
                "; if the file is pretty-printed, name it .json or use --from=json"
            }
            _ => "",
        };
        Failure::at(format_args!("{}:{line}", self.label()), format_args!("{error}{advice}"))
    }
}
