//! Many files as one input, read as JSON texts that are laid out in any way.
//!
//! `listing` finds the [`Source`]s. On a thread of its own, the `cutter` moves a `window` over each,
//! and cuts it into [`Piece`]s without parsing them. Where a record is too large to hold, it goes in
//! and hands out the elements of its lists one by one. Other threads then `parse` the pieces.
//! A source may also be `texts` that a program gives one by one.

mod cutter;
mod damage;
mod envelope;
mod error;
mod listed;
mod listing;
mod parse;
mod piece;
mod pointed;
mod report;
mod source;
mod texts;
mod window;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use indicatif::ProgressBar;

use crate::convert::batches::{self, Flow, Values};
use crate::files::FileError;
use crate::schema::outline::RecordSchema;
use crate::stack;
use cutter::Cutter;
pub(crate) use error::{Error, Result};
pub(crate) use listing::{Listing, has_json_extension, is_json_file};
pub(crate) use parse::{Item, Parser, Stop};
pub(crate) use piece::{Cutting, Role};
use piece::{Delivery, Pieces};
pub(crate) use pointed::tokens_of;
pub(crate) use report::{Extent, Report, Skip, Tally};
pub(crate) use source::Source;
pub(crate) use texts::{Feed, Texts};

/// The cutter recurses once for each level of a large value.
const CUTTER_STACK: usize = 16 << 20;
/// How many batches the cutter may be ahead.
const BATCHES_AHEAD: usize = 2;

/// How the texts are to be read.
#[derive(Default)]
pub(crate) struct Rules {
    /// The tokens of the pointer to the list of records in each text.
    pub(crate) pointer: Option<Vec<String>>,
    /// What each record must fit.
    pub(crate) schema: Option<RecordSchema>,
    /// Whether `NaN`, `Infinity` and repeated names are faults.
    pub(crate) is_strict: bool,
    /// Whether what is faulty is left out, instead of ending the work.
    pub(crate) skips_faults: bool,
    /// Once another thread has set this, a reading ends at its next batch.
    pub(crate) is_cancelled: Arc<AtomicBool>,
}

/// Some sources that are one input. It gives the same records each time that it is read.
pub(crate) struct Pile {
    pub(crate) sources: Vec<Source>,
    pub(crate) rules: Rules,
}

impl Pile {
    /// Reads all the records, in batches, on all cores.
    ///
    /// `work` is given a [`Parser`] of one batch, and puts what it makes of that into a result. A
    /// result starts as `new_result` makes it, is given to `take` in the order of the input, and is
    /// then used again.
    pub(crate) fn read<R: Send, E: From<Error>>(
        &self,
        mut cutting: Cutting<'_>,
        progress: &ProgressBar,
        new_result: impl Fn() -> R,
        work: impl Fn(Parser<'_>, &mut R) -> Result<Report> + Sync,
        mut take: impl FnMut(&mut R) -> std::result::Result<(), E>,
    ) -> std::result::Result<Report, E> {
        // A schema can judge only a whole record.
        if self.rules.schema.is_some() {
            cutting.streams = &|_| false;
        }
        let mut report = Report::default();
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
            let (returns, used) = mpsc::channel();
            let cut = move || {
                Cutter::new(&self.sources, &self.rules, cutting, sender, used).cut_all(progress);
            };
            stack::spawn(scope, CUTTER_STACK, cut).map_err(|source| {
                Error::from(FileError { path: "the input".into(), action: "read", source })
            })?;
            batches::run(
                &mut batches::err_into::<_, E>(Deliveries { receiver, returns }),
                0,
                || (new_result(), None),
                |worker, batch, (result, outcome)| {
                    let parser = Parser::new(&self.sources, &self.rules, batch, &mut worker.tape);
                    *outcome = Some(work(parser, result));
                },
                |_, batch, (result, outcome)| {
                    if self.rules.is_cancelled.load(Ordering::Relaxed) {
                        return Err(Error::Abandoned.into());
                    }
                    let of_batch = outcome.take().expect("each batch is worked on")?;
                    report.add(of_batch, &batch.notes.skipped);
                    take(result)
                },
            )
        })?;
        Ok(report)
    }

    /// How many records a reading gives before it ends or fails.
    pub(crate) fn count_sound_records(&self) -> u64 {
        let mut all = 0;
        let count = |parser: Parser<'_>, (records, has_failed): &mut (u64, bool)| {
            *records = 0;
            let read = parser.each(|item| {
                *records += u64::from(!matches!(item.role, Role::Element { .. }));
                Ok(())
            });
            *has_failed = read.is_err();
            Ok(Report::default())
        };
        let add = |&mut (records, has_failed): &mut (u64, bool)| {
            all += records;
            if has_failed { Err(Error::Abandoned) } else { Ok(()) }
        };
        let _ = self.read(Cutting::ANY, &ProgressBar::hidden(), || (0, false), count, add);
        all
    }
}

/// The batches that the cutter sends.
struct Deliveries {
    receiver: Receiver<Delivery>,
    /// The cutter fills each batch again, since fresh memory is slow to touch.
    returns: Sender<Pieces>,
}

impl Values<piece::Notes> for Deliveries {
    type Error = Error;

    fn fill(&mut self, batch: &mut Pieces) -> Result<Flow> {
        let Delivery { pieces, then } = self.receiver.recv().expect("the cutter has panicked");
        let _ = self.returns.send(std::mem::replace(batch, pieces));
        then
    }
}
