//! How a format takes rows.
//!
//! These traits are used through generics and not as objects, since a method of [`Cells`] is called
//! for every cell. [`super::Format::write`] is where the one kind of call becomes the other.

use super::Result;
use super::notice::Notice;

/// The choices that the person has made. A format heeds those that apply to it.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// Whether a string is changed if a spreadsheet would otherwise run it as a formula.
    pub(crate) guard_formulas: bool,
}

/// Some rows of one table, in whatever form a format wants them.
///
/// Each row is one call for each of the table's columns, in order, and then [`Cells::end_row`].
/// This happens on all cores, so it is the place for costly work such as quoting and parsing.
pub(crate) trait Cells: Send {
    /// Makes one that has no rows. There is one for each table and each batch in flight, so this
    /// should not allocate.
    fn new(options: Options) -> Self;

    /// Adds a member that is null or absent.
    fn null(&mut self);

    /// Adds one of the numbers by which rows are joined.
    fn key(&mut self, number: u64);

    /// Adds a string, which may hold any character.
    fn text(&mut self, text: &str);

    /// Adds a JSON number as it was written. It may have any number of digits.
    fn number(&mut self, spelling: &str);

    fn boolean(&mut self, value: bool);

    fn end_row(&mut self);
}

/// Writes the tables of one export. A table is known by its index in [`super::Job::tables`].
///
/// All the methods are called on one thread. After an error, none is called again.
pub(crate) trait TableWriter {
    type Cells: Cells;

    /// Makes a table, just before its first rows. A table that gets no rows is never made, unless it
    /// is the first of its group. Tables come in any order, and there may be more of them than a
    /// process can have open files.
    fn create(&mut self, table: usize) -> Result;

    /// Adds the rows in `cells` after those that the table has, and leaves `cells` empty. The calls
    /// for different tables are interleaved.
    fn append(&mut self, table: usize, cells: &mut Self::Cells) -> Result;

    /// Completes and closes all that was written. It returns a notice of each way in which that
    /// differs from the values so that a person might be misled.
    fn finish(self) -> Result<Vec<Notice>>;
}
