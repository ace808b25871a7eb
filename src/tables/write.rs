//! Takes the tables of either layout to their destination.

use std::path::Path;

use super::analyst::Analysis;
use super::destination::Destination;
use super::draft::Draft;
use super::job::{Contents, Exported, Job};
use super::sheets::{self, Group};
use super::table::Table;
use super::writer::Options;
use super::{Error, Result};

/// Writes all the values of `groups` to `destination`, as sheets. After an error, that is as it was
/// before. The values are read twice if the format has types.
pub(crate) fn export(
    groups: &[Group<'_>],
    destination: &Destination<'_>,
    options: Options,
) -> Result<Exported> {
    let mut tables = sheets::tables_of(groups, destination.format);
    check_sizes(&tables, destination)?;
    let mut notices = Vec::new();
    if destination.format.has_types() {
        notices = sheets::survey(groups, &mut tables, options)?;
    }
    let mut exported = write(&tables, Contents::Sheets(groups), destination, options)?;
    exported.notices.splice(..0, notices);
    Ok(exported)
}

/// Does the same for the tables of an `analysis` that was made for the destination's format.
pub(crate) fn write_analysis(
    analysis: &Analysis<'_>,
    destination: &Destination<'_>,
    options: Options,
) -> Result<Exported> {
    write(&analysis.tables, Contents::Analysis(analysis), destination, options)
}

/// Gives the tables of an `analysis` to its format, which keeps them in memory and needs no path.
pub(crate) fn hold_analysis(analysis: &Analysis<'_>) -> Result<Exported> {
    let (name, contents) = (Path::new(analysis.format.title()), Contents::Analysis(analysis));
    let (tables, options) = (&analysis.tables, Options { guard_formulas: false });
    analysis.format.write(&Job { draft: name, destination: name, tables, options, contents })
}

/// Has `print` write the table called `wanted`, or else the first one, to standard output.
pub(crate) fn print_analysis(
    analysis: &Analysis<'_>,
    wanted: Option<&str>,
    options: Options,
    print: impl FnOnce(&Job<'_>, usize) -> Result<Exported>,
) -> Result<Exported> {
    let tables = &analysis.tables;
    let name = wanted.unwrap_or(&tables[0].name);
    let Some(index) = tables.iter().position(|table| table.name == name) else {
        let names = tables.iter().map(|table| table.name.clone()).collect();
        return Err(Error::NoSuchTable { name: name.into(), names });
    };
    let output = Path::new("standard output");
    let contents = Contents::Analysis(analysis);
    let job = Job { draft: output, destination: output, tables, options, contents };
    let mut exported = print(&job, index)?;
    exported.notices.retain(|notice| notice.table().is_none_or(|table| table == name));
    Ok(exported)
}

fn write(
    tables: &[Table],
    contents: Contents<'_>,
    destination: &Destination<'_>,
    options: Options,
) -> Result<Exported> {
    check_sizes(tables, destination)?;
    let draft = Draft::beside(destination)?;
    let job =
        Job { draft: &draft.path(), destination: destination.path, tables, options, contents };
    let mut exported = destination.format.write(&job)?;
    let notices = draft.publish(&exported.tables)?;
    exported.notices.extend(notices);
    Ok(exported)
}

/// Refuses a table that is known to be too large for the format.
fn check_sizes(tables: &[Table], destination: &Destination<'_>) -> Result {
    let format = destination.format;
    for table in tables {
        let (path, name) = (|| destination.path.into(), || table.name.clone());
        let columns = table.columns.len();
        if let Some(limit) = format.max_columns().filter(|&limit| columns > limit) {
            let format = format.title();
            return Err(Error::TooWide { path: path(), table: name(), columns, format, limit });
        }
        let rows = table.rows.unwrap_or(0);
        if let Some(limit) = format.max_rows().filter(|&limit| rows > limit) {
            let format = format.title();
            return Err(Error::TooLong { path: path(), table: name(), rows, format, limit });
        }
    }
    Ok(())
}
