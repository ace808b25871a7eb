//! One file of a pile, which can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::error::Result;
use super::texts::Texts;
use crate::files::{Context, FileError};
use crate::input::decode::{Bytes, decoded};
use crate::input::origin::temporary_copy;

/// Starts to make some JSON text, and counts its bytes on a line of progress.
type Maker = Box<dyn Fn(&ProgressBar) -> io::Result<Bytes> + Send + Sync>;

pub(crate) struct Source {
    /// What messages and the column `_file` call it.
    pub(crate) label: String,
    contents: Contents,
}

enum Contents {
    /// Only so many `bytes` are read, so that a log which grows gives the same records each time.
    File {
        path: PathBuf,
        bytes: u64,
    },
    Unnamed(File),
    Made(Maker),
    Texts(Texts),
}

/// A source from its start, as UTF-8.
pub(super) enum Opened<'a> {
    Stream(Bytes),
    Texts(&'a Texts),
}

impl Source {
    /// The file at `path`. If that is a pipe, this reads all of it.
    pub(crate) fn file(path: &Path) -> Result<Self> {
        let label = path.display().to_string();
        let metadata = path.metadata().context("read", path)?;
        // Some files of the system claim to be empty, and are not.
        if metadata.is_file() && metadata.len() > 0 {
            let contents = Contents::File { path: path.into(), bytes: metadata.len() };
            return Ok(Self { label, contents });
        }
        Self::pipe(label, File::open(path).context("read", path)?)
    }

    /// Copies all that `pipe` gives to a temporary file.
    pub(crate) fn pipe(label: String, pipe: impl Read) -> Result<Self> {
        let copy = temporary_copy(pipe, &label)?;
        // Thousands of empty files must not each keep a copy open.
        if copy.metadata().map_err(FileError::of_temporary_file)?.len() == 0 {
            return Ok(Self::made(label, |_| Ok(Box::new(io::empty()))));
        }
        Ok(Self::unnamed(label, copy))
    }

    pub(crate) fn unnamed(label: String, file: File) -> Self {
        Self { label, contents: Contents::Unnamed(file) }
    }

    /// The UTF-8 text that `make` gives, each time that it is called.
    pub(crate) fn made(
        label: String,
        make: impl Fn(&ProgressBar) -> io::Result<Bytes> + Send + Sync + 'static,
    ) -> Self {
        Self { label, contents: Contents::Made(Box::new(make)) }
    }

    /// It has no label, and so its locations are the positions of the texts.
    pub(crate) fn of_texts(texts: Texts) -> Self {
        Self { label: String::new(), contents: Contents::Texts(texts) }
    }

    /// How many bytes one reading counts as progress, if that is known.
    pub(crate) fn bytes(&self) -> Option<u64> {
        match &self.contents {
            Contents::File { bytes, .. } => Some(*bytes),
            Contents::Unnamed(file) => Some(file.metadata().ok()?.len()),
            Contents::Made(_) | Contents::Texts(_) => None,
        }
    }

    pub(super) fn open(&self, progress: &ProgressBar) -> io::Result<Opened<'_>> {
        let text = match &self.contents {
            Contents::Texts(texts) => return Ok(Opened::Texts(texts)),
            Contents::File { path, bytes } => {
                let file = File::open(path)?;
                if file.metadata()?.len() < *bytes {
                    return Err(io::Error::other("it was cut short while it was being read"));
                }
                decoded(progress.wrap_read(file.take(*bytes)))
            }
            Contents::Unnamed(file) => {
                let mut file = file.try_clone()?;
                file.rewind()?;
                decoded(progress.wrap_read(file))
            }
            Contents::Made(make) => make(progress),
        };
        text.map(Opened::Stream)
    }
}
