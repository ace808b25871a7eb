//! Tables for other tools. `docs/tables.md` describes what they hold.
//!
//! The values of an export come in [`Group`]s, each with a plan that was laid out for queries.
//! `table` gives the plans' sheets their names and columns, and `rows` cuts the values into cells.
//! A [`Format`] writes the cells into a `draft`, which takes the place of the [`Destination`] once it
//! is whole. The formats themselves are under `integrations/formats`.

mod destination;
mod draft;
mod error;
mod format;
mod group;
mod job;
mod manifest;
mod notice;
mod rows;
mod table;
mod writer;

pub(crate) use destination::Destination;
use draft::Draft;
pub(crate) use error::{Error, Result};
pub(crate) use format::{Format, Output};
pub(crate) use group::{BoxedValues, Feed, Group};
pub(crate) use job::{Exported, Job};
pub(crate) use notice::Notice;
pub(crate) use table::{Column, Table};
pub(crate) use writer::{Cells, Options, TableWriter};

/// Writes all the values of `groups` to `destination`. After an error, that is as it was before.
pub(crate) fn export(
    groups: &[Group<'_>],
    destination: &Destination<'_>,
    options: Options,
) -> Result<Exported> {
    let format = destination.format;
    let tables = table::of_groups(groups, |name| format::table_name(format, name));
    if let Some(limit) = format.max_columns()
        && let Some(wide) = tables.iter().find(|table| table.columns.len() > limit)
    {
        return Err(Error::TooWide {
            path: destination.path.into(),
            table: wide.name.clone(),
            columns: wide.columns.len(),
            format: format.title(),
            limit,
        });
    }
    let draft = Draft::beside(destination)?;
    let job = Job {
        draft: &draft.path(),
        destination: destination.path,
        tables: &tables,
        options,
        groups,
    };
    let mut exported = format.write(&job)?;
    let notices = draft.publish(&exported.tables)?;
    exported.notices.extend(notices);
    Ok(exported)
}
