//! A bank as OUTPUT: stores what is new in a JSON source.

use std::path::Path;

use super::console;
use super::error::Result;
use super::source::JsonSource;
use crate::bank::{
    self, Bank, JsonFile, LockWait, OnRefusal, Portion, Stored, StoredSchema, Writer,
};
use crate::convert::batches::{Batch, Flow};
use crate::convert::{Worker, infer};
use crate::input::Pipe;
use crate::layout::Purpose;
use crate::schema::infer::Shape;
use crate::wording::plural::counted;

pub(super) fn run(mut source: JsonSource, root: &Path) -> Result {
    // A bad name is refused before the time is taken to infer a schema.
    Bank::open(root)?.check_name(&source.name)?;
    let schema = source.known_schema(Some(root))?;
    let schema_is_inferred = schema.as_ref().is_none_or(|schema| schema.inferred);
    let stored = match source.origin.path.clone() {
        Some(path) => store_file(&mut source, &path, schema, root)?,
        None => store_pipe(&source, schema, root)?,
    };
    source.progress.finish_and_clear();
    console::report_losses(&stored.losses);
    let count = counted(stored.values, "new value");
    console::note_on_terminal(format_args!(
        "stored {count} as {} in {}",
        source.name,
        root.display()
    ));
    source.conclude(stored.misfits, schema_is_inferred)
}

/// Stores a file in one commit, so that a refused value stores nothing.
fn store_file(
    source: &mut JsonSource,
    path: &Path,
    known: Option<StoredSchema>,
    root: &Path,
) -> Result<Stored> {
    let syntax = source.syntax(known.as_ref());
    let on_refusal = OnRefusal { misfits: source.misfits(known.as_ref()), keep_earlier: false };
    let schema = match known {
        Some(schema) => schema,
        None => source.infer_for_bank()?,
    };
    let mut file = JsonFile::new(&source.origin, path, syntax)?;
    let stored = commit(root, &source.name, &schema, &mut file, on_refusal)?;
    if let Some(line) = file.unfinished_line() {
        source.progress.finish_and_clear();
        console::warn(format_args!(
            "{}:{line}: the last line may be unfinished, and is left for next time; \
             if it is whole, end it with a line feed",
            source.origin.label()
        ));
    }
    Ok(stored)
}

/// Stores standard input, which may have no end, in one commit for each portion.
fn store_pipe(
    source: &JsonSource,
    mut schema: Option<StoredSchema>,
    root: &Path,
) -> Result<Stored> {
    let syntax = source.syntax(schema.as_ref());
    let on_refusal = OnRefusal { misfits: source.misfits(schema.as_ref()), keep_earlier: true };
    let mut pipe = Pipe::open(&source.origin, syntax)?;
    let mut stored = Stored::default();
    loop {
        let mut batches = Vec::new();
        // What was gathered before a failure is stored before the failure is reported.
        let flow = pipe.gather(&mut batches);
        if !batches.is_empty() {
            let schema = schema.get_or_insert_with(|| infer_from_portion(&batches, &source.name));
            let mut portion = Portion::new(&source.origin, syntax, batches);
            stored.add(commit(root, &source.name, schema, &mut portion, on_refusal)?);
        }
        if flow? == Flow::End {
            return Ok(stored);
        }
    }
}

fn infer_from_portion(batches: &[Batch], title: &str) -> StoredSchema {
    let mut shape = Shape::default();
    let mut worker = Worker::default();
    for batch in batches {
        // The store that follows meets the same faulty value, and names it.
        if worker.observe(batch, &mut shape).is_err() {
            break;
        }
    }
    StoredSchema::new(infer::plan_of(shape, title, Purpose::Sheets), true)
}

/// Locks the bank at `root`, and stores what is new in `values` in the input `name`.
fn commit(
    root: &Path,
    name: &str,
    schema: &StoredSchema,
    values: &mut dyn bank::Source,
    on_refusal: OnRefusal,
) -> bank::Result<Stored> {
    let mut writer = lock_wait(root, |lock_wait| Writer::lock(root, lock_wait))?;
    let stored = writer.open_input(name).and_then(|mut input| {
        // Another process may have stored the first values meanwhile, under the schema that it
        // inferred. That one is as good as the one inferred here.
        let held =
            if schema.inferred { input.layout()?.filter(|held| held.inferred) } else { None };
        writer.store(&mut input, held.as_ref().unwrap_or(schema), values, on_refusal)
    });
    if stored.is_err() {
        writer.abandon();
    }
    stored
}

/// Lets `work` wait for the locks in `place` as long as it takes, and says so on a terminal.
pub(super) fn lock_wait<T>(place: &Path, work: impl FnOnce(LockWait<'_>) -> T) -> T {
    work(LockWait::Forever(&|| {
        console::note_on_terminal(format_args!("{}: waiting for another writer", place.display()))
    }))
}
