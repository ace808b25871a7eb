//! Values to records.
//!
//! A [`Worker`] parses and validates one value and walks it through the plan into a [`Sink`].
//! [`Records`] is the sink that writes MTSV, and for a bank the `residue`.
//! `batches` spreads a stream of values over threads, and
//! `spill` keeps the records of a long stream out of memory. `converter` and `tables` are the
//! library's face.

pub(crate) mod batches;
mod converter;
#[cfg(feature = "arrow")]
pub(crate) mod infer;
pub(crate) mod pipeline;
mod records;
pub(crate) mod residue;
#[cfg(feature = "arrow")]
pub(crate) mod spill;
mod tables;
mod walk;

pub use converter::{Converter, convert, sheets};
pub(crate) use records::{Losses, REPORTS, Records};
pub use tables::{Record, Sheet, Tables};
pub(crate) use walk::{EMPTY, Sink, Subject};

use crate::json::Tape;
use crate::layout::{LOOSE, Plan, Purpose};
use crate::schema::{Schema, saved};
use crate::{Error, stack};
use batches::Batch;
use walk::{Scratch, Walk};

/// Checks a schema and lays it out.
pub(crate) fn compile(schema: &[u8]) -> Result<Plan, Error> {
    stack::with(stack::FOR_SCHEMAS, || Plan::new(Schema::new(schema)?, Purpose::Sheets))
}

/// Lays out one of the program's own schemas, or the text that [`Schema::record`] gave. It compiles
/// no validator until one is used.
pub(crate) fn lay_out(recorded: &[u8], purpose: Purpose) -> Result<Plan, Error> {
    stack::with(stack::FOR_SCHEMAS, || {
        let mut schema = Schema::recorded(recorded)?;
        if purpose == Purpose::Queries && saved::is_marked(schema.root().node) {
            // This fails only if somebody has added a `$ref` into a branch. The branches then stay.
            let listed = Schema::recorded(saved::with_types_listed(recorded).as_bytes());
            schema = listed.unwrap_or(schema);
        }
        Plan::new(schema, purpose)
    })
}

/// What becomes of a value that fails the schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Misfits {
    Refused,
    /// It is written whole, in `_instances`.
    Loose,
}

/// How the values of one batch fared.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) converted: u64,
    /// How many of those fail the schema.
    pub(crate) misfits: u64,
    /// What is wrong with the value after them.
    pub(crate) refusal: Option<Error>,
}

/// The memory that one thread reuses from value to value.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) tape: Tape,
    scratch: Scratch,
}

impl Worker {
    /// Gives `sink` the records of each value in `batch`, up to the first that is refused.
    pub(crate) fn convert(
        &mut self,
        plan: &Plan,
        batch: &Batch,
        misfits: Misfits,
        sink: &mut (impl Sink + Send),
    ) -> Tally {
        let mut tally = Tally::default();
        for (position, value) in batch.values() {
            match self.convert_one(plan, value, position, misfits, sink) {
                Ok(fits) => tally.misfits += u64::from(!fits),
                Err(error) => return Tally { refusal: Some(error.of_value(position)), ..tally },
            }
            tally.converted += 1;
        }
        tally
    }

    /// Counts the values in `batch` up to the first that is refused, and converts none.
    #[cfg(feature = "arrow")]
    pub(crate) fn validate(&mut self, plan: &Plan, batch: &Batch) -> Tally {
        let mut tally = Tally::default();
        for (position, value) in batch.values() {
            let validate = |tape: &Tape| plan.schema.validate(tape.root());
            if let Err(error) = parse_then(&mut self.tape, plan, value, validate) {
                return Tally { refusal: Some(error.of_value(position)), ..tally };
            }
            tally.converted += 1;
        }
        tally
    }

    /// Returns whether the value fits the schema.
    fn convert_one(
        &mut self,
        plan: &Plan,
        value: &[u8],
        position: u64,
        misfits: Misfits,
        sink: &mut (impl Sink + Send),
    ) -> Result<bool, Error> {
        let Self { tape, scratch } = self;
        parse_then(tape, plan, value, |tape| {
            let fits = match misfits {
                Misfits::Refused => plan.schema.validate(tape.root()).map(|()| true)?,
                Misfits::Loose => plan.schema.accepts(tape.root()),
            };
            sink.begin(position);
            let slot = if fits { plan.root } else { LOOSE };
            Walk { plan, tape, scratch, sink }.place(slot, tape.root(), None);
            Ok(fits)
        })
    }
}

/// Parses `value`, and runs `work` on it with the stack that validating and walking it may take.
#[inline(always)]
fn parse_then<T: Send>(
    tape: &mut Tape,
    plan: &Plan,
    value: &[u8],
    mut work: impl FnMut(&Tape) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    tape.parse(value).map_err(|fault| Error::from_fault(&fault))?;
    stack::with(plan.schema.stack_for(tape)?, || work(tape))
}
