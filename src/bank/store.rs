//! Storing: the values of a source, converted on all cores, appended and committed.

use std::path::Path;

use super::append::{Appender, take_over};
use super::state::{COMMIT, Commit, State, VALUES};
use super::{Error, Result};
use super::{Input, StoredSchema, Writer, disk, recover};
use crate::convert::batches::{self, Batch, Listed, Values};
use crate::convert::{Losses, Misfits, REPORTS, Records, Tally};

/// Where the values of one input come from. It gives only those that the input does not hold yet.
pub(crate) trait Source: Values<Error = Error> {
    /// Finds its place after the values that `input` holds, or refuses to continue them.
    fn resume(&mut self, _input: &Input, _layout: &StoredSchema) -> Result {
        Ok(())
    }

    /// Words the refusal of a value in `batch`.
    fn refusal(&self, _batch: &Batch, error: &crate::Error) -> Error {
        Error::Refused(error.clone())
    }

    /// Its place after the values that it has given. It is committed with them.
    fn bookmark(&self) -> serde_json::Value {
        serde_json::Value::Null
    }
}

impl<I: Iterator<Item: AsRef<[u8]>>> Source for Listed<I, Error> {}

/// What a store does about a value that the schema or the parser refuses.
#[derive(Clone, Copy)]
pub(crate) struct OnRefusal {
    pub(crate) misfits: Misfits,
    /// Whether the values before it are committed all the same.
    pub(crate) keep_earlier: bool,
}

impl OnRefusal {
    pub(crate) const STORE_NOTHING: Self = Self { misfits: Misfits::Refused, keep_earlier: false };
}

/// What one store added.
pub(crate) struct Stored {
    pub(crate) values: u64,
    pub(crate) misfits: u64,
    pub(crate) losses: Losses,
}

impl Default for Stored {
    fn default() -> Self {
        Self { values: 0, misfits: 0, losses: Losses::keeping(REPORTS) }
    }
}

impl Stored {
    pub(crate) fn add(&mut self, mut later: Self) {
        self.values += later.values;
        self.misfits += later.misfits;
        self.losses.take_from(&mut later.losses);
    }
}

impl Writer {
    /// Stores what `source` has that is new, in one commit. `input` is what [`Writer::open_input`]
    /// gave. If this fails, the input is as it was at its last commit.
    pub(crate) fn store(
        &mut self,
        input: &mut Input,
        layout: &StoredSchema,
        source: &mut dyn Source,
        on_refusal: OnRefusal,
    ) -> Result<Stored> {
        if input.state.schema.as_ref().is_some_and(|held| *held != layout.id) {
            return Err(Error::OtherSchema { root: self.root.clone(), name: input.name.clone() });
        }
        source.resume(input, layout)?;
        let stored = self.append_and_commit(input, layout, source, on_refusal);
        if stored.is_err() {
            // If this fails too, the next writer does it.
            let _ = self.open_input(&input.name);
            self.prune(&input.name);
        }
        stored
    }

    fn append_and_commit(
        &mut self,
        input: &mut Input,
        layout: &StoredSchema,
        source: &mut dyn Source,
        on_refusal: OnRefusal,
    ) -> Result<Stored> {
        let plan = &*layout.plan;
        let (mut stored, mut appender, mut is_sound) = (Stored::default(), None, true);
        let ended = batches::run(
            source,
            input.values(),
            || (Records::exact(plan, REPORTS), Tally::default()),
            |worker, batch, (records, tally)| {
                records.clear();
                *tally = worker.convert(plan, batch, on_refusal.misfits, records);
            },
            |source, batch, (records, tally)| {
                if tally.converted > 0 {
                    is_sound = false;
                    let appender = match &mut appender {
                        Some(appender) => appender,
                        none => none.insert(self.begin(input, layout)?),
                    };
                    appender.add(records)?;
                    is_sound = true;
                }
                stored.values += tally.converted;
                stored.misfits += tally.misfits;
                stored.losses.take_from(&mut records.losses);
                tally.refusal.as_ref().map_or(Ok(()), |error| Err(source.refusal(batch, error)))
            },
        );
        if let Some(appender) =
            appender.filter(|_| ended.is_ok() || (on_refusal.keep_earlier && is_sound))
        {
            let after = State {
                values: input.values() + stored.values,
                schema: Some(layout.id.clone()),
                inferred: if input.exists() { input.state.inferred } else { layout.inferred },
                misfits: input.state.misfits + stored.misfits,
                inexact: input.state.inexact.clone(),
                bookmark: source.bookmark(),
                files: appender.finish()?,
            };
            self.commit(input, layout, after)?;
        }
        ended.map(|_| stored)
    }

    fn begin<'p>(&mut self, input: &mut Input, layout: &'p StoredSchema) -> Result<Appender<'p>> {
        disk::create_folder(&input.folder)?;
        if input.state.files.iter().any(|extent| extent.crc.is_none()) {
            // From here on the reference's records have checksums, and count as committed.
            take_over(input)?;
            disk::sync(&input.folder.join(VALUES))?;
            disk::sync(&input.folder)?;
            self.prepare(layout)?;
            input.state.schema = Some(layout.id.clone());
            write_commit(input, input.state.clone())?;
        }
        Appender::new(input, &layout.plan)
    }

    /// The records are on the disk. Replacing `.values` is what makes them count.
    fn commit(&mut self, input: &mut Input, layout: &StoredSchema, after: State) -> Result {
        let count = input.folder.join(VALUES);
        if !input.exists() {
            self.prepare(layout)?;
            disk::replace(&count, b"0\n")?;
            self.list(&input.name)?;
            // A writer before this one may have made any of these entries and not synced it.
            let around = Path::new(&input.name).ancestors().skip(1);
            around.map(|it| self.root.join(it)).try_for_each(|folder| disk::sync(&folder))?;
            let _ = disk::sync(&self.root.join(".."));
        }
        write_commit(input, after.clone())?;
        self.lock.touch(true);
        disk::replace(&count, format!("{}\n", after.values).as_bytes())?;
        (input.state, input.has_count) = (after, true);
        self.lock.touch(false);
        // The commit stands without its note, which the next writer then makes.
        let _ = recover::note(input);
        Ok(())
    }
}

fn write_commit(input: &Input, after: State) -> Result {
    let commit = Commit { noted: input.values(), before: input.state.clone(), after };
    disk::replace(&input.folder.join(COMMIT), &commit.to_bytes())
}
