//! Tables for other tools.
//!
//! Each [`Group`] of values shares a plan that was laid out for queries. `rows` is the sink that
//! cuts their walk into cells, and a [`Format`], `sqlite` or `csv`, writes those into a `draft`,
//! which takes the place of OUTPUT once it is whole.

mod csv;
mod draft;
mod error;
mod rows;
mod sqlite;
mod table;

use std::path::Path;

use crate::bank;
use crate::convert::batches::{self, Batch, Values};
use crate::convert::{Losses, Misfits, REPORTS, Tally};
use crate::layout::Plan;
use draft::Draft;
pub(crate) use error::{Error, Result};
use rows::{Cells, Rows};
use table::Table;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Sqlite,
    /// A folder of files. Unless they are `raw`, no string in them runs as a formula.
    Csv {
        raw: bool,
    },
}

/// Where an export goes.
pub(crate) struct Destination<'a> {
    pub(crate) path: &'a Path,
    pub(crate) kind: Kind,
    /// Whether it may replace what is there.
    pub(crate) force: bool,
}

/// Values that are read once.
pub(crate) struct Feed<'a> {
    /// Their input, if they come from a bank.
    pub(crate) input: Option<String>,
    pub(crate) open: Box<dyn Fn() -> bank::Result<BoxedValues<'a>> + 'a>,
    pub(crate) refusal: Box<Refusal<'a>>,
}

pub(crate) type BoxedValues<'a> = Box<dyn Values<Error = bank::Error> + 'a>;

/// Words the refusal of a value in a batch.
pub(crate) type Refusal<'a> = dyn Fn(&Batch, &crate::Error) -> bank::Error + 'a;

/// The values of one schema, which share tables.
pub(crate) struct Group<'a> {
    pub(crate) plan: Plan,
    pub(crate) misfits: Misfits,
    pub(crate) feeds: Vec<Feed<'a>>,
}

pub(crate) struct Exported {
    /// Each table's name, and how many rows it has.
    pub(crate) tables: Vec<(String, u64)>,
    pub(crate) misfits: u64,
    pub(crate) losses: Losses,
}

/// What writes tables into a draft. A table is known by its position among all groups' tables.
trait Format {
    type Cells: Cells + Send;

    fn cells(&self) -> impl Fn() -> Self::Cells + use<Self>;
    /// Makes the table, before its first rows.
    fn create(&mut self, table: usize) -> Result;
    /// Adds the rows in `cells`, and empties that.
    fn append(&mut self, table: usize, cells: &mut Self::Cells) -> Result;
    fn finish(self) -> Result;
}

pub(crate) fn export(groups: &[Group<'_>], destination: &Destination<'_>) -> Result<Exported> {
    let tables = table::of(groups, destination.kind);
    if destination.kind == Kind::Sqlite {
        sqlite::check(&tables, destination.path)?;
    }
    let draft = Draft::beside(destination)?;
    let exported = match destination.kind {
        Kind::Sqlite => {
            write(groups, &tables, sqlite::Database::new(&draft.path(), destination.path, &tables)?)
        }
        Kind::Csv { raw } => {
            write(groups, &tables, csv::Folder::new(draft.path(), destination.path, &tables, raw)?)
        }
    }?;
    draft.publish().map(|()| exported)
}

fn write(groups: &[Group<'_>], tables: &[Table], mut format: impl Format) -> Result<Exported> {
    let (mut counts, mut misfits, mut losses) =
        (vec![None; tables.len()], 0, Losses::keeping(REPORTS));
    let (cells, mut first) = (format.cells(), 0);
    for Group { plan, misfits: on_misfit, feeds } in groups {
        for feed in feeds {
            batches::run(
                &mut batches::err_into::<_, Error>((feed.open)()?),
                0,
                || (Rows::new(plan, feed.input.as_deref(), &cells), Tally::default()),
                |worker, batch, (rows, tally)| {
                    *tally = worker.convert(plan, batch, *on_misfit, rows)
                },
                |_, batch, (rows, tally)| {
                    tally
                        .refusal
                        .as_ref()
                        .map_or(Ok(()), |error| Err((feed.refusal)(batch, error)))?;
                    misfits += tally.misfits;
                    losses.take_from(&mut rows.losses);
                    for (place, count, cells) in rows.filled() {
                        if counts[first + place].is_none() {
                            format.create(first + place)?;
                        }
                        *counts[first + place].get_or_insert(0) += count;
                        format.append(first + place, cells)?;
                    }
                    Ok(())
                },
            )?;
        }
        // The table of the values themselves is there even if there are none.
        if counts[first].is_none() {
            format.create(first)?;
            counts[first] = Some(0);
        }
        first += plan.tables.len();
    }
    format.finish()?;
    let tables = tables
        .iter()
        .zip(counts)
        .filter_map(|(table, count)| Some((table.name.clone(), count?)))
        .collect();
    Ok(Exported { tables, misfits, losses })
}
