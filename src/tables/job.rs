//! One export as a format sees it: where to write, which tables there are, and their rows.

use std::path::Path;

use super::group::Group;
use super::notice::Notice;
use super::rows::Rows;
use super::table::Table;
use super::writer::{Options, TableWriter};
use super::{Error, Result};
use crate::convert::batches::err_into;
use crate::convert::pipeline::{Pipeline, Totals};

pub(crate) struct Job<'a> {
    /// The file or folder to write.
    pub(crate) draft: &'a Path,
    /// Where the draft will go. Errors name this path, which is the one that the person knows.
    pub(crate) destination: &'a Path,
    /// All the tables that may get rows.
    pub(crate) tables: &'a [Table],
    pub(crate) options: Options,
    pub(super) groups: &'a [Group<'a>],
}

/// What an export has come to.
pub(crate) struct Exported {
    pub(crate) tables: Vec<WrittenTable>,
    pub(crate) totals: Totals,
    pub(crate) notices: Vec<Notice>,
}

pub(crate) struct WrittenTable {
    pub(crate) name: String,
    pub(crate) rows: u64,
    /// The name of the first table of its group, which has one row for each value.
    pub(super) root: String,
}

impl Job<'_> {
    /// Converts all the values, gives their rows to `writer`, and finishes it.
    pub(crate) fn run<W: TableWriter>(&self, mut writer: W) -> Result<Exported> {
        // A table has a count once it has been made.
        let mut row_counts: Vec<Option<u64>> = vec![None; self.tables.len()];
        let mut totals = Totals::default();
        let mut root = 0;
        for Group { plan, misfits, feeds } in self.groups {
            for feed in feeds {
                let plan = feed.own_plan().unwrap_or(plan);
                Pipeline { plan, misfits: *misfits, start: 0 }.run(
                    &mut err_into::<_, Error>(feed.open()?),
                    &mut totals,
                    || Rows::<W::Cells>::new(plan, feed.input(), self.options),
                    |_, batch, error| feed.refusal(batch, error).into(),
                    |rows| hand_over(rows, root, &mut row_counts, &mut writer),
                )?;
            }
            // The table of the values themselves is there even if there are none.
            if row_counts[root].is_none() {
                writer.create(root)?;
                row_counts[root] = Some(0);
            }
            root += plan.tables.len();
        }
        let notices = writer.finish()?;

        let mut tables = Vec::new();
        for (table, rows) in self.tables.iter().zip(row_counts) {
            if let Some(rows) = rows {
                let root = self.tables[table.root].name.clone();
                tables.push(WrittenTable { name: table.name.clone(), rows, root });
            }
        }
        Ok(Exported { tables, totals, notices })
    }
}

/// Gives `writer` the `rows` of one batch. The tables of their group begin at the index `root`.
fn hand_over<W: TableWriter>(
    rows: &mut Rows<'_, W::Cells>,
    root: usize,
    row_counts: &mut [Option<u64>],
    writer: &mut W,
) -> Result {
    for (place, new) in rows.tables.iter_mut().enumerate() {
        if new.count == 0 {
            continue;
        }
        let table = root + place;
        if row_counts[table].is_none() {
            writer.create(table)?;
        }
        *row_counts[table].get_or_insert(0) += new.count;
        writer.append(table, &mut new.cells)?;
    }
    Ok(())
}
