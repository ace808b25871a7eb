//! Records back to JSON.
//!
//! A [`Rebuilder`] reads the sheets of one input side by side, a value at a time, through
//! [`Cursor`]s. `assemble` puts that value's records and notes together on a `tree`, which writes
//! itself as JSON.

mod assemble;
mod cursor;
mod tree;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use indicatif::ProgressBar;

use crate::bank::{Error, Result};
use crate::convert::batches::{Batch, Flow, Values};
use crate::layout::Plan;
pub(crate) use cursor::Cursor;

/// The values of one input, in order.
pub(crate) struct Rebuilder {
    pub(crate) plan: Arc<Plan>,
    /// What messages call the input.
    pub(crate) folder: PathBuf,
    /// Each after its place.
    pub(crate) sheets: Vec<(usize, Cursor)>,
    pub(crate) residue: Option<Cursor>,
    /// The values still to come.
    pub(crate) positions: Range<u64>,
    /// The values that were stored without a residue.
    pub(crate) inexact: Vec<Range<u64>>,
}

impl Rebuilder {
    /// Replaces `out` with the next value, as compact JSON, and returns its position.
    pub(crate) fn next_into(&mut self, out: &mut String) -> Result<Option<u64>> {
        let Some(position) = self.positions.next() else { return Ok(None) };
        let mut sheets = Vec::new();
        for (place, cursor) in &mut self.sheets {
            let records = cursor.records_of(position)?;
            if !records.is_empty() {
                sheets.push((*place, records));
            }
        }
        let notes = self.residue.as_mut().map_or(Ok(""), |it| it.records_of(position))?;
        let guess = self.inexact.iter().any(|range| range.contains(&position));
        out.clear();
        assemble::value(&self.plan, &sheets, notes, guess, out).ok_or_else(|| {
            Error::damaged(&self.folder, format_args!("the records of value {position} do not fit"))
        })?;
        Ok(Some(position))
    }
}

/// The values of a [`Rebuilder`] in batches. The bar follows their bytes.
pub(crate) struct Rebuilt(pub(crate) Rebuilder, pub(crate) ProgressBar);

impl Values for Rebuilt {
    type Error = Error;

    fn fill(&mut self, batch: &mut Batch) -> Result<Flow> {
        let mut value = String::new();
        while self.0.next_into(&mut value)?.is_some() {
            batch.push(value.as_bytes());
            if batch.is_full() {
                self.1.inc(batch.text.len() as u64);
                return Ok(Flow::More);
            }
        }
        Ok(Flow::End)
    }
}
