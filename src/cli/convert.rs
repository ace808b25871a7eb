//! `-` as OUTPUT: the whole MTSV file on standard output, or nothing if a value is refused.

use std::io;

use super::console;
use super::error::{Error, Result};
use super::source::JsonSource;
use crate::convert::batches::{self, Batch, Values};
use crate::convert::spill::Spill;
use crate::convert::{Losses, Misfits, REPORTS, Records, Tally};
use crate::files::FileError;
use crate::layout::Plan;

/// The sheets of a whole conversion, waiting to be written.
pub(super) struct Converted<'p> {
    plan: &'p Plan,
    spill: Spill,
    losses: Losses,
    misfits: u64,
}

pub(super) fn convert<'p, E: From<FileError>>(
    plan: &'p Plan,
    values: &mut dyn Values<Error = E>,
    misfits: Misfits,
    refusal: impl Fn(&Batch, &crate::Error) -> E,
) -> std::result::Result<Converted<'p>, E> {
    let (spill, losses) = (Spill::new(plan.tables.len()), Losses::keeping(REPORTS));
    let mut all = Converted { plan, spill, losses, misfits: 0 };
    batches::run(
        values,
        0,
        || (Records::new(plan, REPORTS), Tally::default()),
        |worker, batch, (records, tally)| {
            records.clear();
            *tally = worker.convert(plan, batch, misfits, records);
        },
        |_, batch, (records, tally)| {
            tally.refusal.as_ref().map_or(Ok(()), |error| Err(refusal(batch, error)))?;
            all.misfits += tally.misfits;
            all.losses.take_from(&mut records.losses);
            Ok(all.spill.append(&records.sheets).map_err(FileError::of_temporary_file)?)
        },
    )?;
    Ok(all)
}

impl Converted<'_> {
    pub(super) fn print(self) -> Result {
        console::report_losses(&self.losses);
        let heading = |place: usize| self.plan.tables[place].heading();
        self.spill.write_to(&mut io::stdout().lock(), heading).map_err(Error::Output)
    }
}

pub(super) fn run(mut source: JsonSource) -> Result {
    let layout = source.schema()?;
    let syntax = source.syntax(Some(&layout));
    let refusal = |batch: &Batch, error: &crate::Error| source.origin.refusal(syntax, batch, error);
    let converted = convert(
        &layout.plan,
        &mut source.origin.open(syntax)?,
        source.misfits(Some(&layout)),
        refusal,
    )?;
    source.progress.finish_and_clear();
    let misfits = converted.misfits;
    converted.print()?;
    source.conclude(misfits, layout.inferred)
}
