//! The way of a stream of values through a plan: each batch is converted into a sink on some core,
//! and the sinks come back in the order of the stream.

use super::batches::{self, Batch, Flow, Values};
use super::{Losses, Misfits, REPORTS, Records, Sink, Tally};
use crate::layout::Plan;
use crate::{Error, ErrorKind, Pointer};

/// A sink that holds the records of one batch, and is then used again for a later one.
pub(crate) trait BatchSink: Sink + Send {
    /// Drops the records of the batch before.
    fn clear(&mut self);

    /// Gives what the sink could not carry. The pipeline takes it away after each batch.
    fn losses(&mut self) -> &mut Losses;
}

impl BatchSink for Records<'_> {
    fn clear(&mut self) {
        Records::clear(self);
    }

    fn losses(&mut self) -> &mut Losses {
        &mut self.losses
    }
}

/// What some values have come to.
pub(crate) struct Totals {
    pub(crate) values: u64,
    /// How many of the values fail the schema, and were kept loose.
    pub(crate) misfits: u64,
    pub(crate) losses: Losses,
}

impl Default for Totals {
    fn default() -> Self {
        Self { values: 0, misfits: 0, losses: Losses::keeping(REPORTS) }
    }
}

impl Totals {
    pub(crate) fn add(&mut self, mut later: Self) {
        self.values += later.values;
        self.misfits += later.misfits;
        self.losses.take_from(&mut later.losses);
    }
}

/// How a stream of values is to be converted.
pub(crate) struct Pipeline<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) misfits: Misfits,
    /// The position of the first value.
    pub(crate) start: u64,
}

impl Pipeline<'_> {
    /// Converts `values` until they pause or end, or until one of them is refused.
    ///
    /// `take` is given the sink of each batch that has records, in order and on the calling thread.
    /// That includes the records of the values just before a refused one. `refusal` turns the
    /// refusal into the caller's error. Whatever the result, `totals` has grown by exactly the
    /// values that `take` accepted.
    pub(crate) fn run<V: Values + ?Sized, S: BatchSink>(
        &self,
        values: &mut V,
        totals: &mut Totals,
        new_sink: impl Fn() -> S,
        refusal: impl Fn(&V, &Batch, &Error) -> V::Error,
        mut take: impl FnMut(&mut S) -> Result<(), V::Error>,
    ) -> Result<Flow, V::Error> {
        batches::run(
            values,
            self.start,
            || (new_sink(), Tally::default()),
            |worker, batch, (sink, tally)| {
                sink.clear();
                *tally = worker.convert(self.plan, batch, self.misfits, sink);
                self.refuse_wrapped_positions(batch, tally);
            },
            |values, batch, (sink, tally)| {
                if tally.converted > 0 {
                    take(sink)?;
                }
                totals.values += tally.converted;
                totals.misfits += tally.misfits;
                totals.losses.take_from(sink.losses());
                match &tally.refusal {
                    Some(error) => Err(refusal(values, batch, error)),
                    None => Ok(()),
                }
            },
        )
    }

    /// A caller of the library may start so late that the positions run past the last `u64`.
    fn refuse_wrapped_positions(&self, batch: &Batch, tally: &mut Tally) {
        let Some(last_index) = batch.spans.len().checked_sub(1) else { return };
        let has_wrapped = batch.first.wrapping_add(last_index as u64) < self.start;
        let was_refused_earlier =
            tally.refusal.as_ref().is_some_and(|error| error.position() >= Some(self.start));
        if has_wrapped && !was_refused_earlier {
            let cause = "the values after it pass the limit of 2^64 positions";
            let limit = Error::new(ErrorKind::Limit, Pointer::default(), cause);
            tally.refusal = Some(limit.of_value(u64::MAX));
        }
    }
}
