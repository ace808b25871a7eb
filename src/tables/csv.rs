//! A folder of CSV files (RFC 4180, with LF). NULL is an empty field and the empty string is `""`,
//! which the `csv` crate's writer cannot tell apart.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Result;
use super::{Cells, Format, Table};
use crate::files::Context;
use crate::mtsv::Digits;

/// How many bytes wait in memory, over all tables.
const HELD: usize = 8 << 20;
/// A piece of this size is worth a write of its own.
const LARGE: usize = 32 << 10;

pub(super) struct Lines {
    text: Vec<u8>,
    raw: bool,
}

impl Cells for Lines {
    fn null(&mut self) {
        self.text.push(b',');
    }

    #[inline]
    fn integer(&mut self, number: u64) {
        Digits::of(number).append_to(&mut self.text);
        self.null();
    }

    #[inline]
    fn text(&mut self, text: &str) {
        let (bytes, out) = (text.as_bytes(), &mut self.text);
        let is_formula =
            matches!(bytes.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'))
                || matches!(bytes.first(), Some(b'\t' | b'\r'));
        let guard: &[u8] = if is_formula && !self.raw { b"'" } else { b"" };
        // A spreadsheet may also split at a semicolon or a tab, and run what follows it.
        let needs_quotes =
            |byte: u8| (byte == b',') | (byte == b'"') | (byte == b';') | (byte < b' ');
        if bytes.iter().fold(bytes.is_empty(), |found, &byte| found | needs_quotes(byte)) {
            out.push(b'"');
            out.extend_from_slice(guard);
            for piece in bytes.split_inclusive(|&byte| byte == b'"') {
                out.extend_from_slice(piece);
                out.extend(piece.last().filter(|&&byte| byte == b'"'));
            }
            out.push(b'"');
        } else {
            out.extend(guard);
            out.extend_from_slice(bytes);
        }
        self.null();
    }

    #[inline]
    fn number(&mut self, spelling: &str) {
        self.text.extend_from_slice(spelling.as_bytes());
        self.null();
    }

    fn boolean(&mut self, value: bool) {
        self.number(if value { "true" } else { "false" });
    }

    fn end_row(&mut self) {
        self.text.pop();
        self.text.push(b'\n');
    }
}

/// No file stays open, so there may be more tables than a process may have open files.
pub(super) struct Folder<'a> {
    path: PathBuf,
    /// What messages call it.
    label: &'a Path,
    tables: &'a [Table],
    raw: bool,
    waiting: Vec<Vec<u8>>,
    held: usize,
}

impl<'a> Folder<'a> {
    pub(super) fn new(
        path: PathBuf,
        label: &'a Path,
        tables: &'a [Table],
        raw: bool,
    ) -> Result<Self> {
        fs::create_dir(&path).context("create", label)?;
        Ok(Self { path, label, tables, raw, waiting: vec![Vec::new(); tables.len()], held: 0 })
    }

    /// Writes what waits of a table, followed by `more`.
    fn flush(&mut self, table: usize, more: &[u8]) -> Result {
        let waiting = std::mem::take(&mut self.waiting[table]);
        if waiting.len() + more.len() == 0 {
            return Ok(());
        }
        self.held -= waiting.len();
        let file = File::options()
            .append(true)
            .create(true)
            .open(self.path.join(format!("{}.csv", self.tables[table].name)));
        file.and_then(|mut file| [&waiting, more].iter().try_for_each(|it| file.write_all(it)))
            .context("write", self.label)?;
        Ok(())
    }

    fn flush_all(&mut self) -> Result {
        (0..self.tables.len()).try_for_each(|table| self.flush(table, &[]))
    }
}

impl<'a> Format for Folder<'a> {
    type Cells = Lines;

    fn cells(&self) -> impl Fn() -> Lines + use<'a> {
        let raw = self.raw;
        move || Lines { text: Vec::new(), raw }
    }

    fn create(&mut self, table: usize) -> Result {
        let mut header = self.cells()();
        self.tables[table].columns.iter().for_each(|(name, _)| header.text(name));
        header.end_row();
        self.append(table, &mut header)
    }

    fn append(&mut self, table: usize, lines: &mut Lines) -> Result {
        if lines.text.len() >= LARGE {
            self.flush(table, &lines.text)?;
        } else {
            self.waiting[table].extend_from_slice(&lines.text);
            self.held += lines.text.len();
        }
        lines.text.clear();
        lines.text.shrink_to(16 * LARGE);
        if self.held > HELD { self.flush_all() } else { Ok(()) }
    }

    fn finish(mut self) -> Result {
        self.flush_all()
    }
}
