//! Storing a JSON source in a bank.

use std::path::Path;

use super::console;
use super::source::JsonSource;
use crate::bank::{self, Bank, LockWait, OnRefusal, Stored, StoredSchema, Writer};
use crate::convert::batches::Flow;
use crate::convert::{Worker, infer};
use crate::failure::Outcome;
use crate::input::{JsonFile, Pipe};
use crate::layout::Purpose;
use crate::schema::infer::Shape;

/// Has `work` wait for locks in `place` as long as it takes, and says so on a terminal.
pub(super) fn lock_wait<T>(place: &Path, work: impl FnOnce(LockWait<'_>) -> T) -> T {
    work(LockWait::Forever(&|| {
        console::note_on_terminal(format_args!("{}: waiting for another writer", place.display()))
    }))
}

fn commit(
    root: &Path,
    name: &str,
    layout: &StoredSchema,
    source: &mut dyn bank::Source,
    on_refusal: OnRefusal,
) -> Outcome<Stored> {
    let mut writer = lock_wait(root, |lock_wait| Writer::lock(root, lock_wait))?;
    let input = writer.open_input(name);
    let stored = input.and_then(|mut input| {
        // Another process may have stored the first values meanwhile, under the schema that it inferred.
        let held = if layout.inferred { input.layout()?.filter(|it| it.inferred) } else { None };
        writer.store(&mut input, held.as_ref().unwrap_or(layout), source, on_refusal)
    });
    stored.inspect_err(|_| writer.abandon())
}

/// A pipe may have no end, so its schema is drawn from its first portion.
fn inferred(pipe: &Pipe<'_>, name: &str) -> StoredSchema {
    let (mut shape, mut worker) = (Shape::default(), Worker::default());
    // Storing names a value that is not JSON.
    let _ = pipe.portion.iter().try_for_each(|batch| worker.observe(batch, &mut shape));
    StoredSchema::new(infer::plan_of(shape, name, Purpose::Sheets), true)
}

pub(super) fn json(mut source: JsonSource, root: &Path) -> Outcome {
    bank::names::check(&source.name, Bank::open(root)?.names()?.as_slice(), root)?;
    let mut layout = source.known(Some(root))?;
    let (syntax, misfits) = (source.syntax(layout.as_ref()), source.misfits(layout.as_ref()));
    let drifts = layout.as_ref().is_none_or(|it| it.inferred);
    let mut stored = Stored::default();
    let mut unfinished = None;
    if let Some(path) = source.origin.path.clone() {
        let layout = layout.map_or_else(
            || source.infer(Purpose::Sheets, true).map(|it| StoredSchema::new(it, true)),
            Ok,
        )?;
        let mut file = JsonFile::new(&source.origin, &path, syntax)?;
        stored = commit(
            root,
            &source.name,
            &layout,
            &mut file,
            OnRefusal { misfits, keep_earlier: false },
        )?;
        unfinished = file.unfinished_line();
    } else {
        let mut pipe = Pipe::open(&source.origin, syntax)?;
        loop {
            let flow = pipe.gather();
            if !pipe.portion.is_empty() {
                let layout = layout.get_or_insert_with(|| inferred(&pipe, &source.name));
                stored.add(commit(
                    root,
                    &source.name,
                    layout,
                    &mut pipe,
                    OnRefusal { misfits, keep_earlier: true },
                )?);
            }
            if flow? == Flow::End {
                break;
            }
        }
    }
    source.progress.finish_and_clear();
    console::report(&stored.losses);
    if let Some(line) = unfinished {
        let label = source.origin.label();
        console::warn(format_args!(
            "{label}:{line}: the last line may be unfinished, and is left for next time; if it is whole, end it with a line feed"
        ));
    }
    let (count, name) = (console::counted(stored.values, "new value"), &source.name);
    console::note_on_terminal(format_args!("stored {count} as {name} in {}", root.display()));
    source.conclude(stored.misfits, drifts)
}
