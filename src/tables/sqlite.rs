//! A SQLite file.
//!
//! A column's declared type makes SQLite convert what goes into it, and a number kept as text would
//! be rounded after all. So rows go into columns that have no type, and each column is given the
//! type of what it holds at the end, which changes no row.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::{Cells, Format, Table};
use super::{Error, Result};
use crate::json::{Decimal, Type};
use crate::schema::Types;

/// SQLite's limits on the columns of a table, and on the parameters of a statement.
const COLUMNS: usize = 2000;
const PARAMETERS: usize = 32_766;
/// How many rows one statement inserts.
const ROWS: usize = 32;

#[derive(Clone, Copy)]
enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    /// Where it lies in [`Values::text`].
    Text(usize, usize),
    Boolean(bool),
}

#[derive(Default)]
pub(super) struct Values {
    cells: Vec<Cell>,
    text: String,
}

/// The number as SQLite can hold it; `None` if that would be another number.
fn exact(spelling: &str) -> Option<Cell> {
    if !spelling.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        return spelling.parse().ok().map(Cell::Integer);
    }
    let real: f64 = spelling.parse().ok().filter(|it: &f64| it.is_finite())?;
    let is_short = spelling.len() <= 16 && spelling.bytes().all(|byte| byte <= b'9');
    let comes_back = || {
        Decimal::new(format!("{real:e}").as_bytes())
            .compare(Decimal::new(spelling.as_bytes()))
            .is_eq()
    };
    (is_short || comes_back()).then_some(Cell::Real(real))
}

impl Cells for Values {
    fn null(&mut self) {
        self.cells.push(Cell::Null);
    }

    fn integer(&mut self, number: u64) {
        self.cells.push(Cell::Integer(number as i64));
    }

    fn text(&mut self, text: &str) {
        self.cells.push(Cell::Text(self.text.len(), self.text.len() + text.len()));
        self.text.push_str(text);
    }

    fn number(&mut self, spelling: &str) {
        match exact(spelling) {
            Some(cell) => self.cells.push(cell),
            None => self.text(spelling),
        }
    }

    fn boolean(&mut self, value: bool) {
        self.cells.push(Cell::Boolean(value));
    }

    fn end_row(&mut self) {}
}

/// What has gone into a column.
#[derive(Clone, Copy, Default)]
struct Held {
    integers: bool,
    /// Integers that a real would round.
    long_integers: bool,
    reals: bool,
    text: bool,
}

impl Held {
    /// Empty where no type would leave all its values as they are.
    fn declared(self, allowed: Types) -> &'static str {
        match (self.integers, self.reals, self.text) {
            (false, false, true) => " TEXT",
            (true, false, false) => " INTEGER",
            (_, true, false) if !self.long_integers => " REAL",
            (false, false, false) if allowed.has(Type::String) => " TEXT",
            (false, false, false) if allowed != Types::of(Type::Null) => " NUMERIC",
            _ => "",
        }
    }
}

fn name(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

impl Table {
    /// The columns that tell the value, and then the one so many places further on.
    fn key(&self, further: Option<usize>) -> String {
        let positions = (0..self.value_keys).chain(further.map(|it| self.value_keys + it));
        positions.map(|at| name(&self.columns[at].0)).collect::<Vec<_>>().join(", ")
    }

    fn own_key(&self) -> String {
        self.key(self.nested.then_some(0))
    }
}

/// Refuses a table that SQLite cannot hold.
pub(super) fn check(tables: &[Table], output: &Path) -> Result {
    let Some(wide) = tables.iter().find(|it| it.columns.len() > COLUMNS) else { return Ok(()) };
    Err(Error::TooWide {
        path: output.into(),
        table: wide.name.clone(),
        columns: wide.columns.len(),
        format: "SQLite",
        limit: COLUMNS,
    })
}

pub(super) struct Database<'a> {
    db: Connection,
    /// What messages call it.
    label: &'a Path,
    tables: &'a [Table],
    /// For each table that has been made, what each column holds.
    held: Vec<Option<Vec<Held>>>,
}

fn failure(label: &Path, error: rusqlite::Error) -> Error {
    Error::Write { path: label.into(), cause: error.into() }
}

impl<'a> Database<'a> {
    pub(super) fn new(path: &Path, label: &'a Path, tables: &'a [Table]) -> Result<Self> {
        // Nobody sees the file until it is whole, so it needs no journal.
        let script =
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA foreign_keys = OFF; PRAGMA cache_size = -16000; BEGIN";
        let db = Connection::open(path)
            .and_then(|db| db.execute_batch(script).map(|()| db))
            .map_err(|it| failure(label, it))?;
        db.set_prepared_statement_cache_capacity(256);
        Ok(Self { db, label, tables, held: vec![None; tables.len()] })
    }

    /// With the types of what it holds, if those are given.
    fn definition(&self, at: usize, held: Option<&[Held]>) -> String {
        let table = &self.tables[at];
        let column = |(at, (column, allowed)): (usize, &(String, Types))| match held {
            _ if at + 1 == table.value_keys => name(column) + " INTEGER",
            held => name(column) + held.map_or("", |held| held[at].declared(*allowed)),
        };
        let mut parts: Vec<_> = table.columns.iter().enumerate().map(column).collect();
        parts.extend(
            (!table.kin.has_branches).then(|| format!("PRIMARY KEY ({})", table.own_key())),
        );
        if let ([parent], Some(_), false) = (&table.kin.parents[..], held, table.kin.has_branches)
            && let (parent, Some(_)) = (&self.tables[*parent], &self.held[*parent])
            && !parent.kin.has_branches
        {
            let key = table.key(parent.nested.then_some(1));
            parts.push(format!(
                "FOREIGN KEY ({key}) REFERENCES {} ({})",
                name(&parent.name),
                parent.own_key()
            ));
        }
        format!("CREATE TABLE {} (\n  {}\n)", name(&table.name), parts.join(",\n  "))
    }

    fn insert(&mut self, at: usize, values: &Values) -> rusqlite::Result<()> {
        let (table, held) = (&self.tables[at], self.held[at].get_or_insert_default());
        let width = table.columns.len();
        let many = ROWS.min(PARAMETERS / width) * width;
        let (whole, rest) = values.cells.split_at(values.cells.len() / many * many);
        for (cells, size) in
            [(whole, many), (rest, width)].into_iter().filter(|it| !it.0.is_empty())
        {
            let rows = vec![format!("({})", vec!["?"; width].join(",")); size / width];
            let mut insert = self.db.prepare_cached(&format!(
                "INSERT OR FAIL INTO {} VALUES {}",
                name(&table.name),
                rows.join(",")
            ))?;
            for cells in cells.chunks(size) {
                for ((position, &cell), column) in cells.iter().enumerate().zip((0..width).cycle())
                {
                    let is_mixed = || {
                        table.columns[column].1.has(Type::Number)
                            || table.columns[column].1.has(Type::String)
                    };
                    let value = match cell {
                        Cell::Null => ValueRef::Null,
                        Cell::Integer(number) => ValueRef::Integer(number),
                        Cell::Real(number) => ValueRef::Real(number),
                        Cell::Text(start, end) => {
                            ValueRef::Text(&values.text.as_bytes()[start..end])
                        }
                        Cell::Boolean(value) if is_mixed() => {
                            ValueRef::Text(if value { b"true" } else { b"false" })
                        }
                        Cell::Boolean(value) => ValueRef::Integer(value.into()),
                    };
                    let held = &mut held[column];
                    match value {
                        ValueRef::Integer(it) => {
                            (held.integers, held.long_integers) =
                                (true, held.long_integers || it.unsigned_abs() > 1 << 53)
                        }
                        ValueRef::Real(_) => held.reals = true,
                        other => held.text |= other != ValueRef::Null,
                    }
                    insert.raw_bind_parameter(position + 1, value)?;
                }
                insert.raw_execute()?;
            }
        }
        Ok(())
    }

    fn close(&self) -> rusqlite::Result<()> {
        let made = || {
            self.held
                .iter()
                .enumerate()
                .filter_map(|(at, held)| Some((at, &self.tables[at], held.as_ref()?)))
        };
        for (at, table, _) in made().filter(|it| it.1.nested) {
            // No table's name begins with one underscore and then this.
            let index = |what: &str, further| {
                format!(
                    "CREATE INDEX \"_index {at} by {what}\" ON {} ({})",
                    name(&table.name),
                    table.key(Some(further))
                )
            };
            self.db.execute_batch(&index("parent", 1))?;
            if table.kin.has_branches {
                self.db.execute_batch(&index("instance", 0))?;
            }
        }
        self.db.execute_batch("PRAGMA writable_schema = ON")?;
        let mut rows =
            self.db.prepare("SELECT name, rowid FROM sqlite_schema WHERE type = 'table'")?;
        let rows: std::collections::HashMap<String, i64> =
            rows.query_map([], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?;
        for (at, table, held) in made() {
            self.db.execute(
                "UPDATE sqlite_schema SET sql = ?1 WHERE rowid = ?2",
                (self.definition(at, Some(held)), rows.get(&table.name)),
            )?;
        }
        self.db.execute_batch("COMMIT")
    }
}

impl<'a> Format for Database<'a> {
    type Cells = Values;

    fn cells(&self) -> impl Fn() -> Values + use<'a> {
        Values::default
    }

    fn create(&mut self, table: usize) -> Result {
        self.held[table] = Some(vec![Held::default(); self.tables[table].columns.len()]);
        self.db.execute_batch(&self.definition(table, None)).map_err(|it| failure(self.label, it))
    }

    fn append(&mut self, table: usize, values: &mut Values) -> Result {
        self.insert(table, values).map_err(|it| failure(self.label, it))?;
        *values = Values::default();
        Ok(())
    }

    fn finish(self) -> Result {
        self.close().map_err(|it| failure(self.label, it))?;
        self.db.close().map_err(|(_, error)| failure(self.label, error))
    }
}
