//! Brings an input's folder back to its last commit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Result;
use super::input::checksum;
use super::state::{COMMIT, Commit, RESIDUE, VALUES};
use super::{Input, disk, names};
use crate::files::Context;
use crate::mtsv::FF;
use crate::mtsv::file::SheetFile;

/// Cuts off what a store left unfinished. In a damaged input it cuts nothing.
pub(super) fn recover(input: &mut Input) -> Result {
    let mut tails = Vec::new();
    for at in 0..input.state.files.len() {
        let (path, size) = input.locate(&input.state.files[at])?;
        let extent = &mut input.state.files[at];
        extent.file = path.file_name().unwrap_or_default().to_string_lossy().into();
        if size > extent.len {
            // A file also grows when something is put into its middle.
            checksum(&path, extent)?;
            tails.push((path, extent.len));
        }
    }
    tails.iter().try_for_each(|(path, len)| disk::cut(path, *len))?;

    let mut strays = input.file_names()?;
    let known: foldhash::HashSet<_> = input.state.files.iter().map(|it| it.file.as_str()).collect();
    strays.retain(|file| !known.contains(file.as_str()));
    for file in strays {
        let path = input.folder.join(&file);
        if file == RESIDUE
            || (names::place_of(&file).is_some()
                && is_unfinished(&path, input.values()).context("read", &path)?)
        {
            disk::remove(&path)?;
        }
    }

    if input.noted.is_some_and(|noted| noted < input.values())
        && input.state.files.iter().all(|it| it.crc.is_some())
    {
        // The last writer may have stopped before its commit was on the disk.
        disk::sync(&input.folder.join(VALUES))?;
        disk::sync(&input.folder)?;
        note(input)?;
    }
    Ok(())
}

/// Notes that the input's `.values` is on the disk.
pub(super) fn note(input: &mut Input) -> Result {
    input.noted = Some(input.values());
    disk::overwrite(&input.folder.join(COMMIT), &Commit::note(input.values()))
}

/// Whether the file is a sheet, or the start of one, with no record of the first `values`.
fn is_unfinished(path: &Path, values: u64) -> std::io::Result<bool> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Ok(false);
    }
    // A power cut may leave zeros.
    let mut first = [0];
    let _ = File::open(path)?.read(&mut first)?;
    let sheet = SheetFile::open(path, metadata.len())?;
    let position = sheet.position_at(sheet.heading.len() as u64)?;
    Ok(matches!(first, [0 | FF]) && position.is_none_or(|first| first >= values))
}
