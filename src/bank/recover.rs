//! Brings an input's folder back to its last commit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use foldhash::HashSet;

use super::input::checksum;
use super::state::{COMMIT, Commit, RESIDUE, VALUES};
use super::{Input, Result, disk, names};
use crate::files::Context;
use crate::mtsv::FF;
use crate::mtsv::file::SheetFile;

/// Takes away what a store left unfinished. In a damaged input it takes nothing.
pub(super) fn recover(input: &mut Input) -> Result {
    cut_tails(input)?;
    remove_uncommitted_files(input)?;
    let lacks_note = input.noted.is_some_and(|noted| noted < input.values());
    if lacks_note && input.state.has_all_checksums() {
        // The last writer may have stopped before its commit was on the disk.
        disk::sync(&input.folder.join(VALUES))?;
        disk::sync(&input.folder)?;
        note(input)?;
    }
    Ok(())
}

/// Notes in `.commit` that the input's `.values` is on the disk.
pub(super) fn note(input: &mut Input) -> Result {
    input.noted = Some(input.values());
    disk::overwrite(&input.folder.join(COMMIT), &Commit::note(input.values()))
}

/// Cuts each file to its committed length, once all of them have been found sound.
fn cut_tails(input: &mut Input) -> Result {
    let mut too_long = Vec::new();
    for index in 0..input.state.files.len() {
        let found = input.locate(&input.state.files[index])?;
        let extent = &mut input.state.files[index];
        // The file may have been renamed.
        extent.file = found.path.file_name().unwrap_or_default().to_string_lossy().into();
        if found.size > extent.len {
            // A file also grows when something is put into its middle.
            checksum(&found.path, extent)?;
            too_long.push((found.path, extent.len));
        }
    }
    for (path, committed_len) in too_long {
        disk::cut(&path, committed_len)?;
    }
    Ok(())
}

/// Removes the files that a store began and never committed. Any other file is somebody else's.
fn remove_uncommitted_files(input: &Input) -> Result {
    let committed: HashSet<&str> =
        input.state.files.iter().map(|extent| extent.file.as_str()).collect();
    for file in input.file_names()? {
        if committed.contains(file.as_str()) {
            continue;
        }
        let path = input.folder.join(&file);
        let is_unfinished_sheet = names::place_of(&file).is_some()
            && is_unfinished(&path, input.values()).context("read", &path)?;
        if is_unfinished_sheet || file == RESIDUE {
            disk::remove(&path)?;
        }
    }
    Ok(())
}

/// Whether the file is a sheet, or the start of one, with no record of the first `values`.
fn is_unfinished(path: &Path, values: u64) -> io::Result<bool> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Ok(false);
    }
    // A sheet begins with a form feed, but a power cut may leave it empty or full of zeros.
    let mut first_byte = [0];
    let _ = File::open(path)?.read(&mut first_byte)?;
    let sheet = SheetFile::open(path, metadata.len())?;
    let first_position = sheet.position_at(sheet.heading.len() as u64)?;
    Ok(matches!(first_byte, [0 | FF]) && first_position.is_none_or(|first| first >= values))
}
