//! Holds the records of a whole conversion in bounded memory, until they can be written sheet by
//! sheet. What does not fit goes to one temporary file without a name, so that no limit on open
//! files is met and nothing is left behind, however the process ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// How many bytes of records stay in memory. A smaller conversion never touches the disk.
const MAX_HELD_BYTES: usize = 8 << 20;
/// Once there is a file, a piece of this size is worth a write of its own.
const WORTH_A_WRITE: usize = 16 << 10;

/// The records of one sheet.
#[derive(Clone, Default)]
struct Pieces {
    /// Where its earlier records lie in the file.
    spilled: Vec<Range<u64>>,
    /// Its later records.
    held: Vec<u8>,
}

pub(crate) struct Spill {
    sheets: Vec<Pieces>,
    /// How many bytes are in memory, over all the sheets.
    held: usize,
    file: Option<File>,
    file_len: u64,
}

impl Spill {
    pub(crate) fn new(places: usize) -> Self {
        Self { sheets: vec![Pieces::default(); places], held: 0, file: None, file_len: 0 }
    }

    /// Adds records to each place.
    pub(crate) fn append(&mut self, sheets: &[Vec<u8>]) -> io::Result<()> {
        for (place, records) in sheets.iter().enumerate() {
            if self.file.is_some() && records.len() >= WORTH_A_WRITE {
                self.spill(place, records)?;
            } else {
                self.sheets[place].held.extend_from_slice(records);
                self.held += records.len();
            }
        }
        if self.held > MAX_HELD_BYTES {
            for place in 0..self.sheets.len() {
                self.spill(place, &[])?;
            }
        }
        Ok(())
    }

    /// Moves what is held of `place` to the file, followed by `more`.
    fn spill(&mut self, place: usize, more: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let sheet = &mut self.sheets[place];
        let held = std::mem::take(&mut sheet.held);
        file.write_all(&held)?;
        file.write_all(more)?;
        let piece = self.file_len..self.file_len + (held.len() + more.len()) as u64;
        self.held -= held.len();
        self.file_len = piece.end;
        match sheet.spilled.last_mut() {
            _ if piece.is_empty() => {}
            Some(last) if last.end == piece.start => last.end = piece.end,
            _ => sheet.spilled.push(piece),
        }
        Ok(())
    }

    /// Writes each sheet that has records, after the `heading` of its place.
    pub(crate) fn write_to(
        self,
        out: &mut impl Write,
        heading: impl Fn(usize) -> Vec<u8>,
    ) -> io::Result<()> {
        for (place, sheet) in self.sheets.iter().enumerate() {
            if sheet.spilled.is_empty() && sheet.held.is_empty() {
                continue;
            }
            out.write_all(&heading(place))?;
            if let Some(mut file) = self.file.as_ref() {
                for piece in &sheet.spilled {
                    file.seek(SeekFrom::Start(piece.start))?;
                    io::copy(&mut file.take(piece.end - piece.start), out)?;
                }
            }
            out.write_all(&sheet.held)?;
        }
        out.flush()
    }
}
