//! `-` as OUTPUT: the whole MTSV file on standard output, or nothing if a value is refused.

use std::io;

use super::console::{self, REPORTS};
use super::source::Source;
use crate::convert::spill::Spill;
use crate::convert::{Losses, Records, batches};
use crate::failure::{Failure, Outcome};

pub(super) fn to_output(source: &Source, quiet: bool) -> Outcome {
    let plan = source.plan()?;
    let progress = console::Progress::of_bytes(quiet);
    let mut stream = source.open(&plan, &progress)?;
    let mut spill = Spill::new(plan.tables.len());
    let mut losses = Losses::keeping(REPORTS);
    batches::run(
        &mut stream,
        0,
        || (Records::new(&plan, REPORTS), Ok(())),
        |worker, batch, (records, outcome)| {
            records.clear();
            let mut values = batch.values();
            *outcome = values.try_for_each(|(at, value)| worker.convert(&plan, value, at, records));
        },
        |stream, batch, (records, outcome)| {
            outcome.as_ref().map_err(|error| stream.refusal(batch, error))?;
            losses.take_from(&mut records.losses);
            spill.append(&records.sheets).map_err(|error| {
                let folder = format!("{} (TMPDIR)", std::env::temp_dir().display());
                Failure::io(folder, "write a temporary file", &error)
            })
        },
    )?;
    drop(progress);
    console::report(&losses);
    let heading = |place: usize| plan.tables[place].heading();
    spill.write_to(&mut io::stdout().lock(), heading).map_err(Failure::of_output)
}
