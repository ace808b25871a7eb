//! Checking a whole bank. It changes nothing and takes no lock.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::input::{Sheet, checksum};
use super::state::{self, VALUES};
use super::{Bank, FORMAT, INPUTS, Input, read_if_present, stored_schema};
use super::{Error, Result};
use crate::bank::rebuild::Cursor;
use crate::files::Context;
use crate::json::write::quoted;

/// What a check found.
#[derive(Default)]
pub(crate) struct Report {
    pub(crate) damage: Vec<Error>,
    pub(crate) inputs: u64,
    pub(crate) values: u64,
    /// How many values fail their schema.
    pub(crate) misfits: u64,
    /// How many values the reference stored.
    pub(crate) inexact: u64,
}

impl Report {
    fn take<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|failure| self.damage.push(failure)).ok()
    }
}

/// `progress` is told how many bytes each file has, once it is checked.
pub(crate) fn verify(bank: &Bank, progress: impl Fn(u64)) -> Report {
    let mut report = Report::default();
    // Looked for before the list is read, since a writer lists an input before it commits.
    let mut found = BTreeSet::new();
    find_committed(bank, Path::new(""), &mut found);
    let list = bank.root.join(INPUTS);
    let listed = report.take(bank.names());
    let removed = report.take(bank.removal()).flatten().unwrap_or_default().inputs;
    found.retain(|name| !removed.contains(name) && bank.count(name) > 0);
    if let Some(listed) = &listed {
        let unique: BTreeSet<_> = listed.iter().cloned().collect();
        let lacking =
            found.difference(&unique).map(|name| format!("it lacks the input {}", quoted(name)));
        let mut faults: Vec<_> = lacking.collect();
        faults.extend((unique.len() < listed.len()).then(|| "it repeats a name".into()));
        if bank.root.join(FORMAT).exists() && !list.exists() {
            faults = vec!["it is missing".into()];
        }
        report.damage.extend(faults.iter().map(|how| Error::damaged(&list, how)));
    }
    found.extend(listed.into_iter().flatten().filter(|name| !removed.contains(name)));

    let mut schemas = BTreeSet::new();
    for name in found {
        if let Some(input) = report.take(bank.listed(&name)).filter(Input::exists) {
            check_input(&input, &mut report, &progress);
            schemas.extend(input.state.schema);
        }
    }
    for id in &schemas {
        report.take(stored_schema::read(&bank.root, id));
    }
    if !schemas.is_empty() && !bank.root.join(FORMAT).exists() {
        report.damage.push(Error::damaged(&bank.root.join(FORMAT), "it is missing"));
    }
    report.take(bank.reading::<serde::de::IgnoredAny>());
    let read = bank.root.join(".read");
    if report.take(read_if_present(&read)).flatten().is_some_and(|it| state::count(&it).is_none()) {
        report.damage.push(Error::damaged(&read, "it holds no count"));
    }
    report
}

/// Adds the name of each folder at or below `folder` that has a `.values`.
fn find_committed(bank: &Bank, folder: &Path, found: &mut BTreeSet<String>) {
    for entry in fs::read_dir(bank.root.join(folder)).into_iter().flatten().flatten() {
        let name = folder.join(entry.file_name());
        if entry.file_name().as_encoded_bytes().starts_with(b".")
            || !entry.file_type().is_ok_and(|it| it.is_dir())
        {
            continue;
        }
        match entry.path().join(VALUES).exists() {
            true => found.extend(name.to_str().map(String::from)),
            false => find_committed(bank, &name, found),
        }
    }
}

fn check_input(input: &Input, report: &mut Report, progress: impl Fn(u64)) {
    report.inputs += 1;
    report.values += input.values();
    report.misfits += input.misfits();
    report.inexact += input.inexact().iter().map(|range| range.end - range.start).sum::<u64>();
    let sound = report.damage.len();
    for extent in &input.state.files {
        report.take(input.locate(extent).and_then(|(path, _)| checksum(&path, extent)));
        progress(extent.len);
    }
    // A checksum vouches only for what this program wrote.
    if report.damage.len() == sound && !input.inexact().is_empty() {
        for sheet in input.sheets(|_| true) {
            report.take(sheet.and_then(|sheet| check_structure(input, sheet)));
        }
    }
}

/// Records are whole, in order and as wide as the header, and each value has one in the first sheet.
fn check_structure(input: &Input, Sheet { place, path, file }: Sheet) -> Result {
    let tabs = |text: &[u8]| memchr::memchr_iter(b'\t', text).count();
    let (width, size) = (tabs(&file.heading), path.metadata().context("read", &path)?.len());
    let span = file.span(&(0..u64::MAX), 0).context("read", &path)?;
    // Beyond the commit there may be a record of a later value, or the start of one.
    let beyond =
        crate::mtsv::file::SheetFile::open(&path, size).and_then(|it| it.position_at(span.end));
    if beyond.context("read", &path)?.is_some_and(|position| position < input.values()) {
        return Err(Error::damaged(&path, "its last record is cut"));
    }
    let mut cursor = Cursor::new(path.clone(), span, 1);
    for position in 0..=input.values() {
        let records = cursor.records_of(position)?;
        let is_sound = |it: &str| tabs(it.as_bytes()) == width && !it.contains(['\r', '\x0c']);
        if !records.split_terminator('\n').all(is_sound) {
            return Err(Error::damaged(
                &path,
                format_args!("a record of value {position} is malformed"),
            ));
        }
        if place == 0 && position < input.values() && records.lines().count() != 1 {
            return Err(Error::damaged(
                &path,
                format_args!("value {position} lacks its one record"),
            ));
        }
    }
    Ok(())
}
