//! `--names`, `--filter` and `--new`: answers in MTSV, read from the last commit.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::input::Sheet;
use super::{Bank, Input, disk, read_if_present, state};
use super::{Error, Result};
use crate::files::Context;
use crate::mtsv::heading;

const MARK: &str = ".communicated";

/// The places asked for; `None` for all.
pub(crate) type Places<'a> = Option<&'a [usize]>;

pub(crate) fn names(bank: &Bank, out: &mut impl Write) -> Result {
    let mut inputs = heading("_inputs", ["_input", "_values"]);
    let mut sheets = heading("_sheets", ["_input", "_place", "_sheet name"]);
    let mut fields = heading("_fields", ["_input", "_place", "_position", "_field name"]);
    for name in bank.names()? {
        let input = bank.listed(&name)?;
        if input.exists() {
            inputs.extend(format!("{name}\t{}\n", input.values()).bytes());
        }
        for sheet in input.sheets(|_| true) {
            let Sheet { place, file, .. } = sheet?;
            let heading = String::from_utf8_lossy(&file.heading[1..file.heading.len() - 1]);
            let (title, header) = heading.split_once('\n').unwrap_or_default();
            sheets.extend(format!("{name}\t{place}\t{title}\n").bytes());
            for (position, field) in header.split('\t').enumerate() {
                fields.extend(format!("{name}\t{place}\t{position}\t{field}\n").bytes());
            }
        }
    }
    let written = [inputs, sheets, fields].iter().try_for_each(|sheet| out.write_all(sheet));
    written.and_then(|()| out.flush()).map_err(Error::Output)
}

pub(crate) fn filter(
    input: &Input,
    values: Range<u64>,
    places: Places<'_>,
    out: &mut impl Write,
) -> Result {
    let wanted = |place| places.is_none_or(|places| places.contains(&place));
    // A damaged sheet is named before any part of an answer is given.
    input.sheets(wanted).try_for_each(|sheet| sheet.map(drop))?;
    let mut chunk = Vec::new();
    for sheet in input.sheets(wanted) {
        let Sheet { path, file, .. } = sheet?;
        let mut span = file.span(&values, input.values()).context("read", &path)?;
        if !span.is_empty() {
            out.write_all(&file.heading).map_err(Error::Output)?;
        }
        let file = file.into_file();
        while !span.is_empty() {
            chunk.resize((span.end - span.start).min(256 << 10) as usize, 0);
            file.read_exact_at(&mut chunk, span.start).context("read", &path)?;
            out.write_all(&chunk).map_err(Error::Output)?;
            span.start += chunk.len() as u64;
        }
    }
    out.flush().map_err(Error::Output)
}

/// Gives the values after the mark, and moves the mark once they are out.
pub(crate) fn new(bank: &Bank, name: &str, places: Places<'_>, out: &mut impl Write) -> Result {
    let folder = bank.input(name)?.folder;
    let lock = || -> io::Result<File> {
        let lock = File::open(&folder)?;
        lock.lock().map(|()| lock)
    };
    let _lock = lock().context("lock", &folder)?;
    let (input, path) = (bank.input(name)?, folder.join(MARK));
    let mark = read_if_present(&path)?.map_or(Some(0), |text| state::count(text.as_slice()));
    let mark = mark.ok_or_else(|| Error::DamagedMark(path.clone()))?;
    filter(&input, mark..input.values(), places, out)?;
    if mark >= input.values() {
        return Ok(());
    }
    disk::replace(&path, format!("{}\n", input.values()).as_bytes())
}
