//! One sheet's records, a value at a time.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::bank::{Error, Result};
use crate::files::Context;
use crate::mtsv::LF;
use crate::mtsv::file::position_of;

/// The memory that all the cursors of one input share.
const SHARED_BYTES: usize = 8 << 20;
/// However many sheets there are, a read is worth opening the file for.
const MIN_CHUNK_BYTES: usize = 1 << 10;
/// Larger reads are no quicker.
const MAX_CHUNK_BYTES: usize = 128 << 10;

/// The file is open only while it is read, so any number of sheets can be read side by side.
pub(crate) struct Cursor {
    path: PathBuf,
    unread: Range<u64>,
    /// How many bytes are read at a time.
    chunk: usize,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out.
    used: usize,
}

impl Cursor {
    /// Reads the records in `span` of the file. It is one of so many `cursors`, which share memory.
    pub(crate) fn new(path: PathBuf, span: Range<u64>, cursors: usize) -> Self {
        let chunk = (SHARED_BYTES / cursors.max(1)).clamp(MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
        Self { path, unread: span, chunk, buffer: Vec::new(), used: 0 }
    }

    /// The lines of the value at `position`, which follows the one asked for last.
    pub(crate) fn records_of(&mut self, position: u64) -> Result<&str> {
        let mut len = 0;
        loop {
            let rest = &self.buffer[self.used + len..];
            let found = position_of(rest);
            if found.is_some_and(|found| found > position) {
                break;
            }
            match memchr::memchr(LF, rest) {
                Some(end) if found == Some(position) => len += end + 1,
                None if !self.unread.is_empty() => self.read_more()?,
                None if rest.is_empty() => break,
                _ => return Err(Error::damaged(&self.path, "a record is cut or out of order")),
            }
        }
        self.used += len;
        simdutf8::basic::from_utf8(&self.buffer[self.used - len..self.used])
            .map_err(|_| Error::damaged(&self.path, "it is not UTF-8"))
    }

    fn read_more(&mut self) -> Result {
        self.buffer.drain(..std::mem::take(&mut self.used));
        let held = self.buffer.len();
        // A value that is larger than a chunk doubles the buffer each time.
        let count = (self.unread.end - self.unread.start).min(self.chunk.max(held) as u64);
        self.buffer.resize(held + count as usize, 0);
        self.buffer.shrink_to(2 * self.chunk);
        File::open(&self.path)
            .and_then(|file| file.read_exact_at(&mut self.buffer[held..], self.unread.start))
            .context("read", &self.path)?;
        self.unread.start += count;
        Ok(())
    }
}
