//! A bank or a memory home among the paths.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::error::{Error, ErrorKind};
use super::reader::{Found, Reader};
use crate::input::pile::Source;
use crate::integrations::agents::{AGENTS, schema_of};
use crate::json::write::quoted;
use crate::memory::analysis::is_home;
use crate::memory::index::{Warning, Watcher};
use crate::stored_records;

/// Keeps what reading a home has to say.
#[derive(Default)]
struct Warnings(RefCell<Vec<String>>);

impl Watcher for Warnings {
    fn warn(&self, warning: Warning) {
        self.0.borrow_mut().push(warning.to_string());
    }
}

fn unreadable(error: impl Display) -> Error {
    Error::new(ErrorKind::Input, error.to_string())
}

/// The tables of the memory home, if one of the `paths` is that of one.
pub(super) fn home_among(reader: &Reader, paths: &[PathBuf]) -> Result<Option<Found>, Error> {
    let Some(home) = paths.iter().find(|path| path.is_dir() && is_home(path, AGENTS)) else {
        return Ok(None);
    };
    if paths.len() > 1
        || reader.pointer.is_some()
        || reader.schema.is_some()
        || reader.name.is_some()
    {
        let fault = "a memory home has tables of its own, so it goes with no other source, \
                     and not with path, schema or name";
        return Err(Error::new(ErrorKind::Options, format!("{}: {fault}", home.display())));
    }
    let warnings = Warnings::default();
    let (inputs, _) =
        stored_records::of_home(home, reader.keeps_going, AGENTS, &warnings).map_err(unreadable)?;
    Ok(Some(Found { inputs, notices: warnings.0.into_inner() }))
}

/// One source for each input of the bank at `root`.
pub(super) fn of_bank(
    reader: &Reader,
    root: &Path,
    notices: &mut Vec<String>,
) -> Result<Vec<Source>, Error> {
    let inputs = stored_records::inputs_of(root, reader.keeps_going, |name, error| {
        notices.push(format!("skipped the input {}: {error}", quoted(name)));
    });
    let mut sources = Vec::new();
    for input in inputs.map_err(unreadable)? {
        let schema = input.check().and_then(|()| schema_of(&input)).map_err(unreadable)?;
        sources.push(stored_records::of_bank(root, input, schema));
    }
    Ok(sources)
}
