//! Adds records to the files of an input, beyond its last commit.

use std::path::{Path, PathBuf};

use super::Result;
use super::input::checksum;
use super::state::{Extent, RESIDUE};
use super::{Input, disk, names};
use crate::convert::{Records, residue};
use crate::layout::Plan;

/// So many bytes for one file are worth a write.
const LARGE: usize = 64 << 10;
/// How many bytes may wait for all files together.
const HELD: usize = 4 << 20;
/// After so many bytes of one file the disk is told to start on them.
const EARLY: u64 = 1 << 20;

/// A file that may grow.
struct Growing {
    extent: Extent,
    committed: u64,
    /// How much of it the disk has been told to write.
    started: u64,
    waiting: Vec<u8>,
}

pub(super) struct Appender<'a> {
    folder: PathBuf,
    plan: &'a Plan,
    /// By place, and the residue last.
    files: Vec<Option<Growing>>,
    waiting: usize,
}

impl Growing {
    fn new(extent: Extent, waiting: Vec<u8>) -> Self {
        Self { committed: extent.len, started: extent.len, extent, waiting }
    }

    fn write(&mut self, folder: &Path) -> Result {
        let Extent { file, len, crc } = &mut self.extent;
        if self.waiting.is_empty() {
            return Ok(());
        }
        let path = folder.join(file);
        disk::append(&path, *len, &self.waiting)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(crc.unwrap_or(0));
        hasher.update(&self.waiting);
        (*len, *crc) = (*len + self.waiting.len() as u64, Some(hasher.finalize()));
        self.waiting = Vec::new();
        if *len - self.started >= EARLY {
            disk::start_writing(&path, std::mem::replace(&mut self.started, *len)..*len);
        }
        Ok(())
    }
}

impl<'a> Appender<'a> {
    pub(super) fn new(input: &Input, plan: &'a Plan) -> Result<Self> {
        let mut files: Vec<_> = (0..=plan.tables.len()).map(|_| None).collect();
        for extent in &input.state.files {
            let at = match names::place_of(&extent.file) {
                Some(place) if place >= plan.tables.len() => {
                    return Err(input.damaged(&extent.file, "the schema has no such place"));
                }
                place => place.unwrap_or(plan.tables.len()),
            };
            files[at] = Some(Growing::new(extent.clone(), Vec::new()));
        }
        Ok(Self { folder: input.folder.clone(), plan, files, waiting: 0 })
    }

    pub(super) fn add(&mut self, records: &Records<'_>) -> Result {
        let notes = records.residue.as_ref().map_or("", |residue| &residue.text).as_bytes();
        let all = records.sheets.iter().map(Vec::as_slice).enumerate();
        let last = self.plan.tables.len();
        for (at, bytes) in all.filter(|(_, bytes)| !bytes.is_empty()).chain([(last, notes)]) {
            let file = self.files[at].get_or_insert_with(|| {
                let (file, heading) = match self.plan.tables.get(at) {
                    Some(table) => (names::sheet_file(self.plan, at), table.heading()),
                    None => (RESIDUE.into(), residue::heading()),
                };
                self.waiting += heading.len();
                Growing::new(Extent { file, len: 0, crc: Some(0) }, heading)
            });
            file.waiting.extend_from_slice(bytes);
            self.waiting += bytes.len();
            if file.waiting.len() >= LARGE {
                self.waiting -= file.waiting.len();
                file.write(&self.folder)?;
            }
        }
        if self.waiting > HELD { self.write_all() } else { Ok(()) }
    }

    fn write_all(&mut self) -> Result {
        self.waiting = 0;
        self.files.iter_mut().flatten().try_for_each(|file| file.write(&self.folder))
    }

    /// Puts all of it on the disk, and returns the files as they are then.
    pub(super) fn finish(mut self) -> Result<Vec<Extent>> {
        self.write_all()?;
        let files: Vec<_> = self.files.into_iter().flatten().collect();
        let grown = || files.iter().filter(|file| file.extent.len > file.committed);
        // The disk then works on all of them at once, and not on each as its turn comes.
        for file in grown().filter(|file| file.extent.len > file.started) {
            disk::start_writing(
                &self.folder.join(&file.extent.file),
                file.started..file.extent.len,
            );
        }
        grown().try_for_each(|file| disk::flush(&self.folder.join(&file.extent.file)))?;
        if files.iter().any(|file| file.committed == 0) {
            disk::sync(&self.folder)?;
        }
        Ok(files.into_iter().map(|file| file.extent).collect())
    }
}

/// Gives a checksum to each file that the reference wrote, and puts it on the disk.
pub(super) fn take_over(input: &mut Input) -> Result {
    for extent in input.state.files.iter_mut().filter(|extent| extent.crc.is_none()) {
        let path = input.folder.join(&extent.file);
        extent.crc = Some(checksum(&path, extent)?);
        disk::flush(&path)?;
    }
    Ok(())
}
