//! JSON scalars as SQLite's values, and the type that a column of them can be declared with.

use rusqlite::types::ValueRef;

use crate::json::Type;
use crate::schema::Types;
use crate::tables::{Cells, Options};

/// Beyond this, a double cannot hold every integer.
const MAX_EXACT_IN_REAL: u64 = 1 << 53;

#[derive(Clone, Copy)]
pub(super) enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Span),
    /// The spelling of a number that neither an integer nor a real can hold.
    HugeNumber(Span),
    Boolean(bool),
}

/// Where a cell's text lies in [`Buffer::text`].
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: usize,
    end: usize,
}

/// The cells of some rows, one row after another.
#[derive(Default)]
pub(super) struct Buffer {
    pub(super) cells: Vec<Cell>,
    text: String,
}

impl Buffer {
    fn keep(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.push_str(text);
        Span { start, end: self.text.len() }
    }

    /// The value to bind for `cell`, in a column that may have `types`.
    #[inline]
    pub(super) fn value(&self, cell: Cell, types: Types) -> ValueRef<'_> {
        match cell {
            Cell::Null => ValueRef::Null,
            Cell::Integer(number) => ValueRef::Integer(number),
            Cell::Real(number) => ValueRef::Real(number),
            Cell::Text(span) | Cell::HugeNumber(span) => {
                ValueRef::Text(&self.text.as_bytes()[span.start..span.end])
            }
            // Among numbers or strings, 1 and 0 would not be known for booleans.
            Cell::Boolean(value) if types.has(Type::Number) || types.has(Type::String) => {
                ValueRef::Text(if value { b"true" } else { b"false" })
            }
            Cell::Boolean(value) => ValueRef::Integer(value.into()),
        }
    }
}

/// A number with a fraction or an exponent is the nearest real, as it is to any reader of JSON. Any
/// other is an integer, and is never rounded, since it may be an id. Gives `None` if the number is
/// too large for its kind.
fn parse_number(spelling: &str) -> Option<Cell> {
    if spelling.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        spelling.parse().ok().filter(|real: &f64| real.is_finite()).map(Cell::Real)
    } else {
        spelling.parse().ok().map(Cell::Integer)
    }
}

impl Cells for Buffer {
    fn new(_: Options) -> Self {
        Self::default()
    }

    fn null(&mut self) {
        self.cells.push(Cell::Null);
    }

    fn key(&mut self, number: u64) {
        self.cells.push(Cell::Integer(number as i64));
    }

    fn text(&mut self, text: &str) {
        let span = self.keep(text);
        self.cells.push(Cell::Text(span));
    }

    fn number(&mut self, spelling: &str) {
        let cell = parse_number(spelling).unwrap_or_else(|| Cell::HugeNumber(self.keep(spelling)));
        self.cells.push(cell);
    }

    fn boolean(&mut self, value: bool) {
        self.cells.push(Cell::Boolean(value));
    }

    fn end_row(&mut self) {}
}

/// What has gone into one column.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    has_integers: bool,
    /// Whether it has integers that a real would round.
    has_long_integers: bool,
    has_reals: bool,
    has_text: bool,
    /// How many numbers went in as text.
    pub(super) huge_numbers: u64,
}

impl Contents {
    /// Notes that `cell` has gone in as `value`.
    #[inline]
    pub(super) fn add(&mut self, cell: Cell, value: ValueRef<'_>) {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => {
                self.has_integers = true;
                self.has_long_integers |= number.unsigned_abs() > MAX_EXACT_IN_REAL;
            }
            ValueRef::Real(_) => self.has_reals = true,
            ValueRef::Text(_) | ValueRef::Blob(_) => {
                self.has_text = true;
                if let Cell::HugeNumber(_) = cell {
                    self.huge_numbers += 1;
                }
            }
        }
    }

    /// The type to declare, or `None` if every type would change some of the values. A column of
    /// nothing but NULL goes by the types that its schema has `allowed`.
    pub(super) fn declared_type(self, allowed: Types) -> Option<&'static str> {
        let has_numbers = self.has_integers || self.has_reals;
        let is_mixed = (has_numbers && self.has_text) || (self.has_reals && self.has_long_integers);
        if is_mixed {
            None
        } else if self.has_reals {
            Some("REAL")
        } else if self.has_integers {
            Some("INTEGER")
        } else if self.has_text || allowed.has(Type::String) {
            Some("TEXT")
        } else if allowed == Types::of(Type::Null) {
            None
        } else {
            Some("NUMERIC")
        }
    }
}
