//! One Parquet file, whose row groups are encoded on all cores.

use std::borrow::BorrowMut;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::{Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, Encoding};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnPath;

use crate::convert::batches::available_threads;
use crate::integrations::arrow::columns::{Column, Columns, data_type};
use crate::tables::{ColumnType, Table};
use crate::threads;

/// A column whose distinct values take more than this is written plainly from there on. A large
/// dictionary is slow to search, and saves little.
const MAX_DICTIONARY_BYTES: usize = 64 << 10;
/// Fewer rows than this are not worth starting threads for.
const WORTH_THREADS: usize = 1000;

pub(super) struct File {
    writer: SerializedFileWriter<Appender>,
    new_encoders: ArrowRowGroupWriterFactory,
    /// One for each column, while a row group has been begun.
    encoders: Vec<ArrowColumnWriter>,
    schema: SchemaRef,
}

impl File {
    pub(super) fn create(path: PathBuf, table: &Table) -> Result<Self> {
        let fields =
            table.columns.iter().map(|it| Field::new(&it.name, data_type(it.of_type), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let appender = Appender { path, file: None };
        let writer = ArrowWriter::try_new(appender, schema.clone(), Some(properties(table)))?;
        let (writer, new_encoders) = writer.into_serialized_writer()?;
        Ok(Self { writer, new_encoders, encoders: Vec::new(), schema })
    }

    /// Encodes `rows` for the next row group, and returns how many bytes that now holds.
    pub(super) fn encode(&mut self, rows: &mut Columns) -> Result<usize> {
        let count = std::mem::take(&mut rows.rows);
        // The other half of the cores go on parsing meanwhile.
        let threads = available_threads() / 2;
        self.encoders = self.encode_then(rows.columns.iter_mut(), count, threads, Ok)?;
        Ok(self.encoders.iter().map(ArrowColumnWriter::memory_size).sum())
    }

    /// Moves each of the `columns` of so many `rows` into its encoder, and gives that to `then`.
    fn encode_then<T: Send>(
        &mut self,
        columns: impl Iterator<Item: BorrowMut<Column> + Send> + Send,
        rows: u32,
        threads: usize,
        then: impl Fn(ArrowColumnWriter) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut encoders = std::mem::take(&mut self.encoders);
        if encoders.is_empty() {
            let group = self.writer.flushed_row_groups().len();
            encoders = self.new_encoders.create_column_writers(group)?;
        }
        let rows = rows as usize;
        let threads = if rows < WORTH_THREADS { 1 } else { threads };
        let work = columns.zip(encoders).zip(self.schema.fields());
        let encoded = threads::map(threads, work, |((mut column, mut encoder), field)| {
            for leaf in compute_leaves(field, &column.borrow_mut().take_array(rows)?)? {
                encoder.write(&leaf)?;
            }
            then(encoder)
        });
        encoded.into_iter().collect()
    }

    /// Writes a row group of what has been encoded, and of these last `rows`.
    pub(super) fn add_row_group(&mut self, rows: Columns) -> Result<()> {
        let chunks = self.encode_then(
            rows.columns.into_iter(),
            rows.rows,
            available_threads(),
            ArrowColumnWriter::close,
        )?;
        let mut group = self.writer.next_row_group()?;
        for chunk in chunks {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close()?;
        self.writer.flush()?;
        self.writer.inner_mut().file = None;
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.writer.close().map(drop)
    }
}

fn properties(table: &Table) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_dictionary_page_size_limit(MAX_DICTIONARY_BYTES);
    // Keys grow by small steps, so their differences take a few bits each.
    let keys = &table.keys;
    for &key in keys.primary.iter().chain(keys.foreign.iter().flat_map(|key| &key.columns)) {
        if table.columns[key].of_type == ColumnType::Integer {
            let path = ColumnPath::new(vec![table.columns[key].name.clone()]);
            properties = properties
                .set_column_dictionary_enabled(path.clone(), false)
                .set_column_encoding(path, Encoding::DELTA_BINARY_PACKED);
        }
    }
    properties.build()
}

/// A file that is open only while a row group is written, since there may be more tables than a
/// process can have open files.
struct Appender {
    path: PathBuf,
    file: Option<fs::File>,
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match self.file.take() {
            Some(file) => file,
            None => fs::File::options().append(true).create(true).open(&self.path)?,
        };
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
