//! Rows as typed columns. A NULL takes no room, since a log may have thousands of rare fields.

use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Float64Type, Int64Type, TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, StringArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use crate::tables::time::{parse_date, parse_time};
use crate::tables::{Cells, ColumnType, Options, Table, TimeUnit};

const UTC: &str = "UTC";

pub(crate) fn data_type(of_type: ColumnType) -> DataType {
    let time = |unit| DataType::Timestamp(unit, Some(UTC.into()));
    match of_type {
        ColumnType::Integer => DataType::Int64,
        ColumnType::Float => DataType::Float64,
        ColumnType::Boolean => DataType::Boolean,
        ColumnType::Text | ColumnType::Json | ColumnType::Any(_) => DataType::Utf8,
        ColumnType::Date => DataType::Date32,
        ColumnType::Time(TimeUnit::Microsecond) => time(arrow_schema::TimeUnit::Microsecond),
        ColumnType::Time(TimeUnit::Nanosecond) => time(arrow_schema::TimeUnit::Nanosecond),
    }
}

/// Some rows of one table.
pub(crate) struct Columns {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: u32,
    /// Whether a cell was not of its column's type.
    pub(crate) has_misfit: bool,
    next_column: usize,
}

/// The cells of one column that are not NULL.
pub(crate) struct Column {
    of_type: ColumnType,
    /// The row of each.
    rows: Vec<u32>,
    /// The value of each: an integer, a count of days or of time, the bits of a float, or the end of
    /// a string in `text`.
    values: Vec<i64>,
    text: Vec<u8>,
}

impl Columns {
    pub(crate) fn of(table: &Table) -> Self {
        let columns = table.columns.iter().map(|column| Column::new(column.of_type)).collect();
        Self { columns, rows: 0, has_misfit: false, next_column: 0 }
    }

    /// Moves the rows of `later` to the end of these, and returns how many bytes they take.
    pub(crate) fn take_from(&mut self, later: &mut Self) -> usize {
        let mut bytes = 0;
        for (own, later) in self.columns.iter_mut().zip(&mut later.columns) {
            bytes +=
                size_of_val(&later.rows[..]) + size_of_val(&later.values[..]) + later.text.len();
            own.take_from(later, self.rows);
        }
        self.rows += std::mem::take(&mut later.rows);
        bytes
    }

    /// Adds the cell that `value` gives for the next column.
    #[inline(always)]
    fn push(&mut self, value: impl FnOnce(&mut Column) -> Option<i64>) {
        let column = &mut self.columns[self.next_column];
        self.next_column += 1;
        match value(column) {
            Some(value) => {
                column.rows.push(self.rows);
                column.values.push(value);
            }
            None => self.has_misfit = true,
        }
    }
}

impl Cells for Columns {
    fn new(table: &Table, _: Options) -> Self {
        Self::of(table)
    }

    #[inline]
    fn null(&mut self) {
        self.next_column += 1;
    }

    #[inline]
    fn key(&mut self, number: u64) {
        self.push(|_| Some(number as i64));
    }

    fn shift_row_numbers(&mut self, earlier_rows: &[u64]) {
        for (column, &earlier) in self.columns.iter_mut().zip(earlier_rows) {
            for number in &mut column.values {
                *number += earlier as i64;
            }
        }
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.push(|column| match column.of_type {
            ColumnType::Date => parse_date(text.as_bytes()).map(i64::from),
            ColumnType::Time(unit) => parse_time(text.as_bytes())?.count(unit),
            _ => column.add_text(text),
        });
    }

    #[inline]
    fn number(&mut self, spelling: &str) {
        self.push(|column| match column.of_type {
            ColumnType::Integer => spelling.parse().ok(),
            ColumnType::Float => Some(spelling.parse::<f64>().ok()?.to_bits() as i64),
            _ => column.add_text(spelling),
        });
    }

    #[inline]
    fn boolean(&mut self, value: bool) {
        self.push(|column| match column.of_type {
            ColumnType::Boolean => Some(value.into()),
            _ => column.add_text(if value { "true" } else { "false" }),
        });
    }

    #[inline]
    fn end_row(&mut self) {
        self.next_column = 0;
        self.rows += 1;
    }
}

impl Column {
    /// After a batch, a buffer keeps room for about what a whole batch can give.
    const MAX_KEPT: usize = 256 << 10;

    fn new(of_type: ColumnType) -> Self {
        Self { of_type, rows: Vec::new(), values: Vec::new(), text: Vec::new() }
    }

    #[inline]
    fn is_text(&self) -> bool {
        matches!(self.of_type, ColumnType::Text | ColumnType::Json | ColumnType::Any(_))
    }

    /// Keeps `text` and gives its value, if this is a column of text.
    #[inline]
    fn add_text(&mut self, text: &str) -> Option<i64> {
        self.is_text().then(|| {
            self.text.extend_from_slice(text.as_bytes());
            self.text.len() as i64
        })
    }

    /// Moves the cells of `later` here, where there are so many `rows` already.
    fn take_from(&mut self, later: &mut Self, rows: u32) {
        let text_before = self.text.len() as i64;
        self.rows.extend(later.rows.drain(..).map(|row| row + rows));
        self.values.extend(later.values.drain(..).map(|value| value + text_before));
        self.text.append(&mut later.text);
        later.text.shrink_to(Self::MAX_KEPT);
    }

    /// Empties the column into an array of so many `rows`.
    pub(crate) fn take_array(&mut self, rows: usize) -> Result<ArrayRef, ArrowError> {
        let array = self.array(rows);
        self.rows.clear();
        self.values.clear();
        array
    }

    fn array(&mut self, rows: usize) -> Result<ArrayRef, ArrowError> {
        let nulls = (self.rows.len() < rows).then(|| {
            let mut is_valid = BooleanBufferBuilder::new(rows);
            is_valid.append_n(rows, false);
            for &row in &self.rows {
                is_valid.set_bit(row as usize, true);
            }
            NullBuffer::new(is_valid.finish())
        });
        Ok(match self.of_type {
            ColumnType::Integer => self.primitive::<Int64Type>(rows, nulls, |value| value),
            ColumnType::Float => {
                self.primitive::<Float64Type>(rows, nulls, |bits| f64::from_bits(bits as u64))
            }
            ColumnType::Date => self.primitive::<Date32Type>(rows, nulls, |days| days as i32),
            ColumnType::Time(TimeUnit::Microsecond) => {
                self.primitive::<TimestampMicrosecondType>(rows, nulls, |value| value)
            }
            ColumnType::Time(TimeUnit::Nanosecond) => {
                self.primitive::<TimestampNanosecondType>(rows, nulls, |value| value)
            }
            ColumnType::Boolean => {
                Arc::new(BooleanArray::new(self.spread(rows, |value| value != 0).into(), nulls))
            }
            ColumnType::Text | ColumnType::Json | ColumnType::Any(_) => {
                let offsets = self.offsets(rows)?;
                let room = Vec::with_capacity(self.text.len().min(Self::MAX_KEPT));
                let text = std::mem::replace(&mut self.text, room);
                Arc::new(StringArray::try_new(offsets, text.into(), nulls)?)
            }
        })
    }

    fn primitive<T: ArrowPrimitiveType>(
        &self,
        rows: usize,
        nulls: Option<NullBuffer>,
        convert: impl Fn(i64) -> T::Native,
    ) -> ArrayRef {
        let array = PrimitiveArray::<T>::new(self.spread(rows, convert).into(), nulls);
        Arc::new(array.with_data_type(data_type(self.of_type)))
    }

    /// One value for each of so many `rows`, with the default where the cell is NULL.
    fn spread<T: Clone + Default>(&self, rows: usize, convert: impl Fn(i64) -> T) -> Vec<T> {
        if self.values.len() == rows {
            return self.values.iter().map(|&value| convert(value)).collect();
        }
        let mut all = vec![T::default(); rows];
        for (&row, &value) in self.rows.iter().zip(&self.values) {
            all[row as usize] = convert(value);
        }
        all
    }

    /// Where the string of each of so many `rows` begins, and where the last one ends.
    fn offsets(&self, rows: usize) -> Result<OffsetBuffer<i32>, ArrowError> {
        if i32::try_from(self.text.len()).is_err() {
            return Err(ArrowError::OffsetOverflowError(self.text.len()));
        }
        let mut offsets = Vec::with_capacity(rows + 1);
        let mut end = 0;
        if self.values.len() == rows {
            offsets.push(0);
            offsets.extend(self.values.iter().map(|&end| end as i32));
        } else {
            for (&row, &value) in self.rows.iter().zip(&self.values) {
                offsets.resize(row as usize + 1, end);
                end = value as i32;
            }
            offsets.resize(rows + 1, end);
        }
        Ok(OffsetBuffer::new(offsets.into()))
    }
}
