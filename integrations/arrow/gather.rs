//! Arrow as a format. It gathers the rows of each table into record batches, and writes no file.

use std::sync::{Arc, OnceLock};

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema};

use super::columns::{Columns, data_type};
use super::tables::Table;
use crate::tables::analyst::Analysis;
use crate::tables::{
    self, Cells, Error, Exported, Format, Job, Notice, Output, Result, TableWriter,
};

/// A record batch ends at so many rows or bytes. Readers are slow with many short ones, while a long
/// one must be moved whenever it outgrows its room.
const ROWS_OF_BATCH: u32 = 64 << 10;
const BYTES_OF_BATCH: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Arrow {
    /// This is added to every `_row`, and to the keys that refer to one.
    rows_before: u64,
    /// Whether a time that needs nanoseconds is left as text.
    lacks_nanoseconds: bool,
    gathered: OnceLock<Vec<Table>>,
}

impl Arrow {
    /// Spark's tables are made in parts, and its times stop at microseconds.
    pub(super) fn for_spark(rows_before: u64) -> Self {
        Self { rows_before, lacks_nanoseconds: true, ..Self::default() }
    }

    /// Reads the records of an `analysis` that was made for this format.
    pub(super) fn tables_of(&self, mut analysis: Analysis<'_>) -> Result<(Vec<Table>, Exported)> {
        if self.lacks_nanoseconds {
            analysis.leave_nanoseconds_as_text();
        }
        let exported = tables::hold_analysis(&analysis)?;
        Ok((self.gathered.get().cloned().unwrap_or_default(), exported))
    }
}

impl Format for Arrow {
    fn name(&self) -> &'static str {
        "arrow"
    }

    fn title(&self) -> &'static str {
        "Arrow"
    }

    /// The tables are named as those in a folder of Parquet files are, so that they can be saved as one.
    fn output(&self) -> Output {
        Output::Folder { extension: "arrow" }
    }

    fn has_types(&self) -> bool {
        true
    }

    fn write(&self, job: &Job<'_>) -> Result<Exported> {
        let tables = job.tables.iter().map(Growing::new).collect();
        job.run(Gatherer { format: self, job, tables })
    }
}

struct Gatherer<'a> {
    format: &'a Arrow,
    job: &'a Job<'a>,
    tables: Vec<Growing>,
}

/// A table, and the rows of its next batch.
struct Growing {
    table: Table,
    rows: Columns,
    bytes: usize,
}

impl Growing {
    fn new(design: &tables::Table) -> Self {
        let field =
            |column: &tables::Column| Field::new(&column.name, data_type(column.of_type), true);
        let schema = Arc::new(Schema::new(Vec::from_iter(design.columns.iter().map(field))));
        let table = Table { name: design.name.clone(), schema, batches: Vec::new() };
        Self { table, rows: Columns::of(design), bytes: 0 }
    }

    fn end_batch(&mut self, job: &Job<'_>) -> Result {
        let rows = std::mem::take(&mut self.rows.rows) as usize;
        self.bytes = 0;
        if rows > 0 {
            let arrays = self.rows.columns.iter_mut().map(|column| column.take_array(rows));
            let batch = (arrays.collect::<std::result::Result<_, _>>())
                .and_then(|arrays| RecordBatch::try_new(self.table.schema.clone(), arrays));
            self.table.batches.push(batch.map_err(|error| job.write_error(error))?);
        }
        Ok(())
    }
}

impl TableWriter for Gatherer<'_> {
    type Cells = Columns;

    fn create(&mut self, _table: usize) -> Result {
        Ok(())
    }

    fn append(&mut self, table: usize, cells: &mut Columns) -> Result {
        if cells.has_misfit {
            return Err(Error::Changed);
        }
        if self.format.rows_before > 0 {
            let keys = &self.job.tables[table].keys;
            let row_numbers = keys.primary.len() + keys.foreign.len();
            cells.shift_row_numbers(&vec![self.format.rows_before; row_numbers]);
        }
        let growing = &mut self.tables[table];
        growing.bytes += growing.rows.take_from(cells);
        if growing.rows.rows >= ROWS_OF_BATCH || growing.bytes >= BYTES_OF_BATCH {
            growing.end_batch(self.job)?;
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Notice>> {
        let mut whole = Vec::new();
        for mut growing in self.tables {
            growing.end_batch(self.job)?;
            whole.push(growing.table);
        }
        self.format.gathered.get_or_init(|| whole);
        Ok(Vec::new())
    }
}
