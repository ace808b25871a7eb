//! The library's entry points.

use std::fmt;
use std::sync::Arc;

use super::batches;
use super::pipeline::{Pipeline, Totals};
use super::{Losses, Misfits, Records, Sheet, Tables, compile};
use crate::layout::Plan;
use crate::{Error, Pointer};

/// Converts JSON `values` to tables, as `schema` lays them out.
///
/// The values are validated by the draft that the schema's `$schema` names, from draft-04 to 2020-12.
/// Without one it is draft-07, unless the schema has a later keyword such as `prefixItems`.
///
/// Each value is one JSON text in UTF-8. Their positions count from `start`. To convert more than
/// once with one schema, use a [`Converter`].
///
/// # Errors
///
/// If the schema is refused, or any value is; the error then names the first such value.
///
/// ```
/// let schema = br#"{
///     "title": "prices", "type": "object",
///     "properties": {"eur": {"type": "number"}}, "required": ["eur"]
/// }"#;
/// let tables = living_memory::convert([r#"{"eur": 1.50}"#], schema, 0)?;
/// assert_eq!(tables.to_string(), "\x0cprices\n_input value\teur\n0\t1.50\n");
/// # Ok::<(), living_memory::Error>(())
/// ```
pub fn convert(
    values: impl IntoIterator<Item = impl AsRef<[u8]>>,
    schema: &[u8],
    start: u64,
) -> Result<Tables, Error> {
    Converter::new(schema)?.convert(values, start)
}

/// Every sheet that `schema` can give, in the order of their places and without records.
///
/// # Errors
///
/// If the schema is refused.
///
/// ```
/// let schema = br#"{"title": "list", "type": "array", "items": {"type": "number"}}"#;
/// let sheets = living_memory::sheets(schema)?;
/// assert_eq!(sheets.iter().map(|sheet| sheet.name()).collect::<Vec<_>>(), ["list", "list.items"]);
/// # Ok::<(), living_memory::Error>(())
/// ```
pub fn sheets(schema: &[u8]) -> Result<Vec<Sheet>, Error> {
    Ok(Converter::new(schema)?.sheets())
}

/// A schema compiled once, to be used many times and from many threads. Cloning one is cheap.
///
/// ```
/// let converter = living_memory::Converter::new(br#"{"title": "t"}"#)?;
/// std::thread::scope(|scope| {
///     for start in [0, 1] {
///         let converter = &converter;
///         scope.spawn(move || assert!(converter.convert(["true"], start).is_ok()));
///     }
/// });
/// # Ok::<(), living_memory::Error>(())
/// ```
#[derive(Clone)]
pub struct Converter {
    plan: Arc<Plan>,
}

impl Converter {
    /// Checks and compiles a schema, which must have a `title`.
    ///
    /// # Errors
    ///
    /// If the schema is refused.
    ///
    /// ```
    /// use living_memory::Converter;
    ///
    /// assert!(Converter::new(br#"{"title": "t", "type": "object"}"#).is_ok());
    /// assert!(Converter::new(br#"{"title": "t", "$ref": "other.json"}"#).is_err());
    /// ```
    pub fn new(schema: &[u8]) -> Result<Self, Error> {
        Ok(Self { plan: Arc::new(compile(schema)?) })
    }

    /// The same as [`sheets`].
    ///
    /// ```
    /// let converter = living_memory::Converter::new(br#"{"title": "t"}"#)?;
    /// assert_eq!(converter.sheets()[0].name(), "_instances");
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn sheets(&self) -> Vec<Sheet> {
        let tables = self.plan.tables[..self.plan.given].iter().enumerate();
        tables.map(|(place, table)| Sheet::new(place, table, Vec::new())).collect()
    }

    /// The same as [`convert`]. More than a few hundred kilobytes of values are spread over all
    /// cores.
    ///
    /// # Errors
    ///
    /// If any value is refused; the error names the first.
    ///
    /// ```
    /// let converter = living_memory::Converter::new(br#"{"title": "t", "type": "object"}"#)?;
    /// let tables = converter.convert(["{}", "{}"], 7)?;
    /// assert_eq!(tables.to_string(), "\x0ct\n_input value\n7\n8\n");
    /// # Ok::<(), living_memory::Error>(())
    /// ```
    pub fn convert(
        &self,
        values: impl IntoIterator<Item = impl AsRef<[u8]>>,
        start: u64,
    ) -> Result<Tables, Error> {
        let plan = &*self.plan;
        let mut sheets = vec![Vec::new(); plan.tables.len()];
        let add = |place: usize, records: &[u8]| sheets[place].extend_from_slice(records);
        let not_carried = self.convert_in_parts(values, start, add)?;
        let filled = sheets.into_iter().enumerate().filter(|(_, records)| !records.is_empty());
        let sheets = filled.map(|(place, records)| Sheet::new(place, &plan.tables[place], records));
        Ok(Tables::new(sheets.collect(), not_carried))
    }

    /// Gives `take` some whole records at a time with the place of their sheet, as they are made.
    /// Returns what was not carried.
    pub(crate) fn convert_in_parts(
        &self,
        values: impl IntoIterator<Item = impl AsRef<[u8]>>,
        start: u64,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<Vec<Pointer>, Error> {
        let plan = &*self.plan;
        let mut totals = Totals { losses: Losses::keeping(usize::MAX), ..Totals::default() };
        Pipeline { plan, misfits: Misfits::Refused, start }.run(
            &mut batches::listed(values),
            &mut totals,
            || Records::new(plan, usize::MAX),
            |_, _, error| error.clone(),
            |records| {
                let sheets = records.sheets.iter().enumerate();
                for (place, records) in sheets.filter(|(_, records)| !records.is_empty()) {
                    take(place, records);
                }
                Ok(())
            },
        )?;
        Ok(totals.losses.pointers)
    }

    /// The lines of the sheet at `place` that come before its records.
    #[cfg(feature = "arrow")]
    pub(crate) fn heading(&self, place: usize) -> Vec<u8> {
        self.plan.tables[place].heading()
    }
}

impl fmt::Debug for Converter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Converter").field("sheets", &self.plan.given).finish_non_exhaustive()
    }
}
