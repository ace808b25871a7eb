//! The formats that `export` can write. To add one, implement [`Format`] in a folder here, and add
//! it to [`ALL`].

mod csv;
mod sqlite;

use crate::tables::Format;

pub(crate) static ALL: &[&dyn Format] = &[&sqlite::Sqlite, &csv::Csv];
