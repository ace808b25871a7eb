//! `rebuild` and `verify`.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use super::console::{self, Progress, counted};
use crate::bank::{Bank, verify};
use crate::failure::{Failure, Outcome};
use crate::integrations;

/// A bank that must exist.
pub(super) fn existing(root: &Path) -> Outcome<Bank> {
    let bank = Bank::open(root)?;
    match Bank::is_at(root) {
        true => Ok(bank),
        false => Err(Failure::at(root.display(), "there is no bank here; check the path")),
    }
}

pub(super) fn rebuild(root: &Path, name: &str, values: Range<u64>) -> Outcome {
    let input = existing(root)?.input(name)?;
    // Reading a few values does not pay for reading all.
    if values.start == 0 && values.end >= input.values() {
        input.check()?;
    }
    let overlap =
        |it: &Range<u64>| it.end.min(values.end).saturating_sub(it.start.max(values.start));
    if let inexact @ 1.. = input.inexact().iter().map(overlap).sum() {
        let count = counted(inexact, "value");
        console::warn(format_args!(
            "the Python package stored {count} of these, and what it stored comes back only as far as the sheets allow"
        ));
    }
    let mut rebuilder = input.rebuild(&integrations::layout_of(&input)?, values)?;
    let (mut out, mut value) =
        (BufWriter::with_capacity(256 << 10, io::stdout().lock()), String::new());
    while rebuilder.next_into(&mut value)?.is_some() {
        value.push('\n');
        out.write_all(value.as_bytes()).map_err(Failure::of_output)?;
    }
    out.flush().map_err(Failure::of_output)
}

pub(super) fn verify(root: &Path) -> Outcome {
    let progress = Progress::of_bytes();
    let report = verify::verify(&existing(root)?, |bytes| progress.inc(bytes));
    drop(progress);
    report.damage.iter().for_each(console::warn);
    if !report.damage.is_empty() {
        let count = counted(report.damage.len() as u64, "fault");
        return Err(Failure::at(
            root.display(),
            format_args!("{count} found; nothing was changed"),
        ));
    }
    let (inputs, values) = (counted(report.inputs, "input"), counted(report.values, "value"));
    let mut line = format!("{}: sound, with {values} in {inputs}", root.display());
    if report.misfits > 0 {
        line +=
            &format!("; {} did not fit the schema, kept loose", counted(report.misfits, "value"));
    }
    if report.inexact > 0 {
        line += &format!("; {} came from the Python package", counted(report.inexact, "value"));
    }
    console::print(line)
}
