//! Storing a JSON source in a bank.

use std::path::Path;

use super::console;
use super::source::JsonSource;
use crate::bank::{self, Bank, Layout, OnRefusal, Patience, Stored, Writer};
use crate::convert::Misfits;
use crate::convert::batches::Flow;
use crate::failure::Outcome;
use crate::integrations::json::{JsonFile, Pipe};

/// Has `work` wait for locks in `place` as long as it takes, and says so on a terminal.
pub(super) fn patience<T>(place: &Path, work: impl FnOnce(Patience<'_>) -> T) -> T {
    work(Patience::Endless(&|| {
        console::remark(format_args!("{}: waiting for another writer", place.display()))
    }))
}

fn commit(
    root: &Path,
    name: &str,
    layout: &Layout,
    source: &mut dyn bank::Source,
    on_refusal: OnRefusal,
) -> Outcome<Stored> {
    let mut writer = patience(root, |patience| Writer::lock(root, patience))?;
    let input = writer.open_input(name);
    let stored = input.and_then(|mut input| writer.store(&mut input, layout, source, on_refusal));
    stored.inspect_err(|_| writer.abandon())
}

pub(super) fn json(mut source: JsonSource, root: &Path) -> Outcome {
    bank::names::check(&source.name, Bank::open(root)?.names()?.as_slice(), root)?;
    let layout = source.layout(Some(root))?;
    let syntax = source.syntax(Some(&layout));
    let mut stored = Stored::default();
    let mut unfinished = None;
    if let Some(path) = &source.origin.path {
        let mut file = JsonFile::new(&source.origin, path, syntax)?;
        stored = commit(root, &source.name, &layout, &mut file, OnRefusal::STORE_NOTHING)?;
        unfinished = file.unfinished_line();
    } else {
        let mut pipe = Pipe::open(&source.origin, syntax)?;
        let on_refusal = OnRefusal { misfits: Misfits::Refused, keep_earlier: true };
        loop {
            let flow = pipe.gather();
            if !pipe.portion.is_empty() {
                stored.add(commit(root, &source.name, &layout, &mut pipe, on_refusal)?);
            }
            if flow? == Flow::End {
                break;
            }
        }
    }
    drop(source.progress);
    console::report(&stored.losses);
    if let Some(line) = unfinished {
        let label = source.origin.label();
        console::say(format_args!(
            "{label}:{line}: the last line may be unfinished, and is left for next time; if it is whole, end it with a line feed"
        ));
    }
    let (count, name) = (console::counted(stored.values, "new value"), &source.name);
    console::remark(format_args!("stored {count} as {name} in {}", root.display()));
    Ok(())
}
