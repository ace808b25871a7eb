//! The records that some paths stand for.

use std::path::PathBuf;

use super::error::{Error, ErrorKind};
use super::reader::{Found, Reader};
use crate::bank::Bank;
use crate::input::pile::Source;
use crate::tables::analyst::{files_in, name_of};
use crate::wording::notices;

pub(super) fn open(reader: &Reader, paths: &[PathBuf]) -> Result<Found, Error> {
    let Some(first) = paths.first() else {
        return Err(Error::new(ErrorKind::Options, "there is no path to read"));
    };
    #[cfg(feature = "cli")]
    if let Some(home) = super::stored::home_among(reader, paths)? {
        return Ok(home);
    }
    let mut sources = Vec::new();
    let mut notices = Vec::new();
    for path in paths {
        if !path.is_dir() {
            sources.push(Source::file(path)?);
        } else if Bank::was_stored_at(path) {
            #[cfg(feature = "cli")]
            sources.extend(super::stored::of_bank(reader, path, &mut notices)?);
            #[cfg(not(feature = "cli"))]
            return Err(Error::new(
                ErrorKind::Input,
                format!(
                    "{}: it is a bank, and reading one needs the feature `cli`",
                    path.display()
                ),
            ));
        } else {
            let listing = files_in(path, reader.schema_file.as_deref())?;
            notices.extend(notices::of_listing(path, &listing));
            for file in &listing.json_files {
                sources.push(Source::file(file)?);
            }
        }
    }
    let mut found = reader.found(name_of(first), sources)?;
    found.notices.append(&mut notices);
    Ok(found)
}
