//! Gathers the rows of all the tables into row groups, within one bound on memory.

use std::ops::Range;

use parquet::errors::ParquetError;

use super::EXTENSION;
use super::file::File;
use crate::integrations::arrow::columns::Columns;
use crate::tables::{Error, Job, Notice, Result, Table, TableWriter};

/// How many bytes may wait for all the tables together. Beyond it, the largest becomes a row group.
const MAX_WAITING: usize = 32 << 20;
/// Readers share a file out among their threads by its row groups, so those are not very long.
const MAX_ROWS_OF_GROUP: u32 = 128 << 10;
/// Rows are encoded when so many bytes of them wait, while they are still in the processor's cache.
/// More than that are huge values, of which an encoder would hold several copies.
const PORTION_BYTES: Range<usize> = 256 << 10..4 << 20;
/// An encoder takes room of its own, so a wider table is encoded only at the end of its row group.
const MAX_COLUMNS_IN_PORTIONS: usize = 64;

pub(super) struct Folder<'a> {
    job: &'a Job<'a>,
    /// One for each table that has been made.
    tables: Vec<Option<Open>>,
    /// The sum of their [`Open::bytes`].
    waiting_bytes: usize,
}

/// A table, and the rows of its next row group.
struct Open {
    /// The file is begun with the first rows that are encoded.
    file: Option<File>,
    rows: u32,
    /// The later rows, which have not been encoded.
    raw: Columns,
    raw_bytes: usize,
    /// It includes the room that `raw` has kept from the last portion.
    encoded_bytes: usize,
}

impl Open {
    fn new(table: &Table) -> Self {
        Self { file: None, rows: 0, raw: Columns::of(table), raw_bytes: 0, encoded_bytes: 0 }
    }

    fn bytes(&self) -> usize {
        self.raw_bytes + self.encoded_bytes
    }
}

fn write_error(job: &Job<'_>, error: ParquetError) -> Error {
    match error {
        ParquetError::External(cause) => job.write_error(cause),
        own => job.write_error(own),
    }
}

impl<'a> Folder<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        Self { job, tables: job.tables.iter().map(|_| None).collect(), waiting_bytes: 0 }
    }

    fn open(&mut self, table: usize) -> &mut Open {
        self.tables[table].as_mut().expect("a table is made before it gets rows")
    }

    /// Gives up the file of the table at `index`, after beginning it if need be.
    fn take_file(&mut self, index: usize) -> Result<File> {
        let (job, table) = (self.job, &self.job.tables[index]);
        let create = || File::create(job.draft.join(format!("{}.{EXTENSION}", table.name)), table);
        let file = self.open(index).file.take().map_or_else(create, Ok);
        file.map_err(|error| write_error(job, error))
    }

    fn encode_raw(&mut self, index: usize) -> Result {
        let (job, mut file) = (self.job, self.take_file(index)?);
        let open = self.open(index);
        let before = open.bytes();
        let encoded = file.encode(&mut open.raw).map_err(|error| write_error(job, error))?;
        let after = encoded + open.raw_bytes;
        (open.file, open.raw_bytes, open.encoded_bytes) = (Some(file), 0, after);
        self.waiting_bytes = self.waiting_bytes - before + after;
        Ok(())
    }

    /// Writes the rows that wait for the table at `index`, if there are any, and gives up its file.
    fn write_waiting(&mut self, index: usize) -> Result<File> {
        let (job, mut file) = (self.job, self.take_file(index)?);
        let open = std::mem::replace(self.open(index), Open::new(&job.tables[index]));
        self.waiting_bytes -= open.bytes();
        if open.rows > 0 {
            file.add_row_group(open.raw).map_err(|error| write_error(job, error))?;
        }
        Ok(file)
    }

    fn largest(&self) -> usize {
        let waiting = |&table: &usize| self.tables[table].as_ref().map(Open::bytes);
        (0..self.tables.len()).max_by_key(waiting).unwrap_or(0)
    }
}

impl TableWriter for Folder<'_> {
    type Cells = Columns;

    fn create(&mut self, table: usize) -> Result {
        self.tables[table] = Some(Open::new(&self.job.tables[table]));
        Ok(())
    }

    fn append(&mut self, table: usize, columns: &mut Columns) -> Result {
        if columns.has_misfit {
            return Err(Error::Changed);
        }
        let open = self.open(table);
        open.rows += columns.rows;
        let bytes = open.raw.take_from(columns);
        open.raw_bytes += bytes;
        let is_long = open.rows >= MAX_ROWS_OF_GROUP;
        let has_portion = PORTION_BYTES.contains(&open.raw_bytes)
            && open.raw.columns.len() <= MAX_COLUMNS_IN_PORTIONS;
        self.waiting_bytes += bytes;
        if is_long || self.waiting_bytes > MAX_WAITING {
            let table = if is_long { table } else { self.largest() };
            self.open(table).file = Some(self.write_waiting(table)?);
        } else if has_portion {
            self.encode_raw(table)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Notice>> {
        for table in 0..self.tables.len() {
            if self.tables[table].is_some() {
                self.write_waiting(table)?
                    .finish()
                    .map_err(|error| write_error(self.job, error))?;
            }
        }
        Ok(Vec::new())
    }
}
