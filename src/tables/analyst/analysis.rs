//! The two readings of the records: one to design their tables, and one to fill them.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;

use super::choices::Choices;
use super::form::Designer;
use super::inputs::Input;
use super::layout::{Layout, Role, by_precedence};
use super::rows::{LoneSurrogates, Rows};
use super::shape::Shape;
use super::{catalog, declared, width};
use crate::input::pile::{self, Cutting, Pile, Report};
use crate::tables::filling::Filling;
use crate::tables::{Cells, ColumnType, Error, Format, Notice, Options, Result};
use crate::tables::{Table, TableWriter, TextReason, TimeUnit, names};

/// A batch has so few records that they make at most about this many cells in the widest table.
/// Tiny records with thousands of rare fields would otherwise fill the memory with NULLs.
const MAX_CELLS_OF_BATCH: usize = 256 << 10;

/// The tables that have been designed for some inputs, in one format.
pub(crate) struct Analysis<'a> {
    /// Those of each input in turn, and last the catalog.
    pub(in crate::tables) tables: Vec<Table>,
    parts: Vec<Part<'a>>,
    notices: Vec<Notice>,
    pub(in crate::tables) format: &'a dyn Format,
    progress: &'a ProgressBar,
}

/// One input with its layout.
struct Part<'a> {
    pile: &'a Pile,
    layout: Layout,
    /// Where its tables are among all.
    tables: Range<usize>,
}

impl<'a> Analysis<'a> {
    /// Reads all the `inputs` once. `progress` follows the bytes of this reading and of the next.
    pub(crate) fn new(
        inputs: &'a [Input],
        choices: &Choices,
        format: &'a dyn Format,
        progress: &'a ProgressBar,
    ) -> Result<Self> {
        let shapes = inputs.iter().map(|input| shape_of(&input.pile, 0, progress));
        Ok(Self::of_shapes(inputs, shapes.collect::<Result<_>>()?, choices, format, progress))
    }

    /// Designs the tables from one shape for each of the `inputs`, which may be that of more records
    /// than the input has.
    pub(crate) fn of_shapes(
        inputs: &'a [Input],
        shapes: Vec<Shape>,
        choices: &Choices,
        format: &'a dyn Format,
        progress: &'a ProgressBar,
    ) -> Self {
        let mut designer = Designer::new(choices);
        let mut parts: Vec<Part<'_>> = Vec::new();
        for (Input { name, pile }, seen) in inputs.iter().zip(shapes) {
            let schema = pile.rules.schema.as_ref();
            let mut shape = schema.map(|it| declared::shape_of(&it.outline())).unwrap_or_default();
            shape.merge(seen);
            let mut records = designer.design(shape, name);
            let role = Role::Records { has_file: pile.sources.len() > 1 };
            if let Some(limit) = format.max_columns() {
                width::narrow(&mut records.form, role.keys().len(), format.title(), limit);
            }
            let layout = Layout::new(name, records, role, &choices.separator);
            let first = parts.last().map_or(0, |part| part.tables.end);
            parts.push(Part { pile, tables: first..first + layout.tables.len(), layout });
        }

        let mut notices = designer.into_notices();
        let (catalog_name, mut names) = table_names(&parts, format);
        let mut tables = Vec::new();
        let mut columns = 0;
        for part in &parts {
            for (design, name) in part.layout.tables.iter().zip(names.by_ref()) {
                let table = design.table(name, part.tables.start, format.has_types());
                notices.extend(design.notices(&table, format.has_types()));
                columns += design.columns.len() as u64;
                tables.push(table);
            }
        }
        tables.push(catalog::table(catalog_name, columns));
        Self { tables, parts, notices, format, progress }
    }

    /// Keeps the strings of each column of times that microseconds cannot hold.
    pub(crate) fn leave_nanoseconds_as_text(&mut self) {
        let of_type = ColumnType::Time(TimeUnit::Nanosecond);
        for table in &mut self.tables {
            for column in table.columns.iter_mut().filter(|column| column.of_type == of_type) {
                column.of_type = ColumnType::Text;
                let (table, column) = (table.name.clone(), column.name.clone());
                self.notices.push(Notice::ColumnAsText {
                    table,
                    column,
                    reason: TextReason::FineTimes,
                });
            }
        }
    }

    /// Reads all the inputs again, and hands over the rows of every table.
    pub(in crate::tables) fn fill<W: TableWriter>(
        &self,
        options: Options,
        filling: &mut Filling<W>,
        notices: &mut Vec<Notice>,
    ) -> Result<Report> {
        notices.extend(self.notices.iter().cloned());
        for table in 0..self.tables.len() {
            filling.create(table)?;
        }
        let catalog = self.tables.len() - 1;
        let mut descriptions = W::Cells::new(&self.tables[catalog], options);
        let mut report = Report::default();
        let mut lone_surrogates = LoneSurrogates::default();
        for part in &self.parts {
            let (of_part, filled) = self.fill_part(part, options, filling, &mut lone_surrogates)?;
            report.add(of_part, &[]);
            let tables = &self.tables[part.tables.clone()];
            for ((design, table), filled) in part.layout.tables.iter().zip(tables).zip(filled) {
                let columns = design.columns.iter().zip(design.data_columns(table));
                for ((designed, column), filled) in columns.zip(filled) {
                    catalog::describe(&mut descriptions, table, column, &designed.path, filled);
                }
            }
        }
        filling.append(catalog, self.tables[catalog].rows.unwrap_or(0), &mut descriptions)?;
        if let LoneSurrogates { count, first_file: Some(file) } = lone_surrogates {
            notices.push(Notice::LoneSurrogates { count, file });
        }
        Ok(report)
    }

    /// Returns, with the report, how many cells of each column of each table are not NULL.
    fn fill_part<W: TableWriter>(
        &self,
        part: &Part<'_>,
        options: Options,
        filling: &mut Filling<W>,
        lone_surrogates: &mut LoneSurrogates,
    ) -> Result<(Report, Vec<Vec<u64>>)> {
        let (layout, tables) = (&part.layout, &self.tables[part.tables.clone()]);
        let widest = tables.iter().map(|table| table.columns.len()).max().unwrap_or(1);
        let cutting = Cutting {
            streams: &|names| layout.records.list_at(names).is_some(),
            max_pieces: (MAX_CELLS_OF_BATCH / widest).clamp(1, Cutting::ANY.max_pieces),
        };
        let mut filled: Vec<_> = layout.tables.iter().map(|it| vec![0; it.columns.len()]).collect();
        let report = part.pile.read(
            cutting,
            self.progress,
            || Rows::<W::Cells>::new(layout, tables, self.format, options),
            |parser, rows| parser.each(|item| rows.add(&item)),
            |rows| {
                let new = std::mem::take(&mut rows.lone_surrogates);
                lone_surrogates.count += new.count;
                lone_surrogates.first_file = lone_surrogates.first_file.take().or(new.first_file);
                hand_over(part, rows, filling, &mut filled)
            },
        )?;
        Ok((report, filled))
    }
}

/// Gives the `rows` of a batch their final numbers, and leaves them empty for a later batch.
fn hand_over<W: TableWriter>(
    part: &Part<'_>,
    rows: &mut Rows<'_, W::Cells>,
    filling: &mut Filling<W>,
    filled: &mut [Vec<u64>],
) -> Result {
    let root = part.tables.start;
    // Children come first, while their parents have only the rows of earlier batches.
    for (index, new) in rows.tables.iter_mut().enumerate().rev().filter(|(_, new)| new.count > 0) {
        let own = filling.rows_of(root + index);
        match part.layout.tables[index].role.parent() {
            None => new.cells.shift_row_numbers(&[own]),
            Some(parent) => {
                let earlier = [own, filling.rows_of(root + parent), filling.rows_of(root)];
                new.cells.shift_row_numbers(&earlier);
            }
        }
        filling.append(root + index, std::mem::take(&mut new.count), &mut new.cells)?;
        for (all, new) in filled[index].iter_mut().zip(&mut new.filled) {
            *all += std::mem::take(new);
        }
    }
    Ok(())
}

/// The shape of all the records. `bytes_before` puts them in order among those of other piles.
pub(crate) fn shape_of(pile: &Pile, bytes_before: u64, progress: &ProgressBar) -> Result<Shape> {
    // Each batch is added to a shape that no other thread is using, so there is one for each thread.
    let idle_shapes = Mutex::new(Vec::<Shape>::new());
    let idle = || idle_shapes.lock().unwrap_or_else(PoisonError::into_inner);
    pile.read(
        Cutting::ANY,
        progress,
        || (),
        |parser, ()| {
            let mut shape = idle().pop().unwrap_or_default();
            let report = parser.each(|item| {
                let order = bytes_before + item.order;
                match item.role {
                    pile::Role::Element { list, .. } => shape.add_element(list, item.node, order),
                    _ => shape.add_record(item.node, order),
                }
                Ok(())
            });
            idle().push(shape);
            report
        },
        |()| Ok::<_, Error>(()),
    )?;
    let mut all = Shape::default();
    for shape in idle().drain(..) {
        all.merge(shape);
    }
    Ok(all)
}

/// The name of the catalog, and those of the tables of each part in turn.
fn table_names(
    parts: &[Part<'_>],
    format: &dyn Format,
) -> (String, impl Iterator<Item = String> + use<>) {
    let designs: Vec<_> = parts.iter().flat_map(|part| &part.layout.tables).collect();
    let order =
        by_precedence(designs.iter().map(|design| (design.is_declared, &design.path)).collect());
    let wanted = order.iter().map(|&index| designs[index].wanted_name.as_str());
    let mut names = names::of_tables(format, [catalog::NAME].into_iter().chain(wanted));
    let mut named: Vec<_> = order.into_iter().zip(names.split_off(1)).collect();
    named.sort_unstable();
    (names.remove(0), named.into_iter().map(|(_, name)| name))
}
