//! Values to records.
//!
//! A [`Worker`] parses and validates one value and walks it through the plan into a [`Sink`].
//! [`Records`] is the sink that writes MTSV. `batches` spreads a stream of values over threads, and
//! `spill` keeps the records of a long stream out of memory. `converter` and `tables` are the
//! library's face.

pub(crate) mod batches;
mod converter;
mod records;
#[cfg(feature = "cli")]
pub(crate) mod spill;
mod tables;
mod walk;

pub use converter::{Converter, convert, sheets};
pub(crate) use records::{Losses, Records};
pub use tables::{Record, Sheet, Tables};
pub(crate) use walk::{EMPTY, Sink, Subject};

use crate::json::Tape;
use crate::layout::Plan;
use crate::schema::Schema;
use crate::{Error, stack};
use walk::{Scratch, Walk};

/// Checks a schema and lays it out.
pub(crate) fn compile(schema: &[u8]) -> Result<Plan, Error> {
    stack::with(stack::FOR_SCHEMAS, || {
        let tape = Tape::of(schema).map_err(|fault| Error::from_fault(&fault))?;
        Plan::new(Schema::new(tape)?)
    })
}

/// The memory that one thread reuses from value to value.
#[derive(Default)]
pub(crate) struct Worker {
    tape: Tape,
    scratch: Scratch,
}

impl Worker {
    /// Gives `sink` the records of `value`, or nothing if it is refused.
    pub(crate) fn convert(
        &mut self,
        plan: &Plan,
        value: &[u8],
        position: u64,
        sink: &mut (impl Sink + Send),
    ) -> Result<(), Error> {
        let Self { tape, scratch } = self;
        let converted =
            tape.parse(value).map_err(|fault| Error::from_fault(&fault)).and_then(|()| {
                stack::with(plan.schema.stack_for(tape)?, || {
                    plan.schema.validate(tape.root())?;
                    sink.begin(position);
                    Walk { plan, tape, scratch, sink }.place(plan.root, tape.root(), None);
                    Ok(())
                })
            });
        converted.map_err(|error| error.of_value(position))
    }
}
