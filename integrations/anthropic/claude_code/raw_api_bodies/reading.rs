//! How far the index has been read, and which of its lines are not done.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::INDEX;
use super::line::Line;
use crate::bank::{Bank, Writer};
use crate::failure::{Context, Outcome};

/// The reference's file: how many lines precede the first that is not done.
pub(super) const READ: &str = ".read";
/// About how many bytes of the index are taken at a time.
const PORTION: u64 = 4 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The recording's folder.
    pub(crate) folder: String,
    offset: u64,
    lines: u64,
    /// A checksum of the bytes at the index's start and before `offset`, which tells that it is the same.
    anchor: u32,
    /// A line's `index_line` is this plus its number.
    base: u64,
    /// The `index_line` up to which a line without files was done before this reading began.
    pub(super) done_before: u64,
    pub(crate) pending: Vec<Pending>,
}

/// A line that is not stored. It is kept whole, since the index may be deleted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pending {
    pub(crate) index_line: u64,
    pub(super) text: String,
    pub(crate) why: String,
    /// When it was first seen waiting, in seconds since 1970.
    pub(super) since: Option<u64>,
    /// Once it counts as damaged, the stamp of its files.
    pub(super) damaged: Option<String>,
    /// Whether a person has said that they know.
    pub(crate) dismissed: bool,
}

impl Pending {
    pub(crate) fn is_damaged(&self) -> bool {
        self.damaged.is_some()
    }
}

/// A line that has just been read, and the offset after it.
pub(super) type Fresh = (Pending, u64);

fn open(folder: &Path) -> Outcome<(PathBuf, Option<File>)> {
    let path = folder.join(INDEX);
    match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok((path, None)),
        file => file.context("read", &path).map(|file| (path, Some(file))),
    }
}

/// The whole lines of the index from `offset` on, without their line feeds.
pub(super) fn lines_from(
    folder: &Path,
    offset: u64,
) -> Outcome<impl Iterator<Item = Outcome<Vec<u8>>> + use<>> {
    let (path, file) = open(folder)?;
    let mut reader = file.map(BufReader::new);
    reader
        .iter_mut()
        .try_for_each(|it| it.seek(SeekFrom::Start(offset)).map(drop))
        .context("read", &path)?;
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        match reader.as_mut()?.read_until(b'\n', &mut line).context("read", &path) {
            Ok(_) => (line.pop() == Some(b'\n')).then_some(Ok(line)),
            Err(failure) => reader.take().map(|_| Err(failure)),
        }
    }))
}

/// `None` if the index is shorter than `offset`.
fn anchor(folder: &Path, offset: u64) -> Outcome<Option<u32>> {
    let (mut bytes, len) = ([0; 2048], offset.min(1024) as usize);
    let (path, Some(file)) = open(folder)? else { return Ok((offset == 0).then_some(0)) };
    let (start, end) = bytes[..2 * len].split_at_mut(len);
    match file.read_exact_at(start, 0).and_then(|()| file.read_exact_at(end, offset - len as u64)) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        read => read.context("read", &path).map(|()| Some(crc32fast::hash(&bytes[..2 * len]))),
    }
}

/// The highest `index_line` in the bank, with its session and timestamp.
fn last_stored(bank: &Bank) -> Outcome<(u64, String, String)> {
    let mut last = Default::default();
    // A damaged input must not stop the others from being stored.
    for input in bank.names()?.iter().filter_map(|name| bank.listed(name).ok()) {
        let _ = input.root_records(|record| {
            if let [_, number, session, _, _, time, ..] = *record {
                last = (number.parse().unwrap_or(0), session.into(), time.into())
                    .max(std::mem::take(&mut last));
            }
        });
    }
    Ok(last)
}

impl Reading {
    /// Goes on where the last run stopped, or from the start of an index that is not the same.
    pub(super) fn resume(writer: &Writer, folder: &Path) -> Outcome<Self> {
        let saved = writer.reading::<Self>()?;
        if let Some(saved) = &saved
            && anchor(folder, saved.offset)? == Some(saved.anchor)
        {
            return Ok(saved.clone());
        }
        let (last, session, time) = last_stored(writer)?;
        let mut reading = Self::default();
        if let Some(saved) = saved {
            (reading.base, reading.pending) = (last.max(saved.base + saved.lines), saved.pending);
        } else {
            let line = last
                .checked_sub(1)
                .map(|at| lines_from(folder, 0)?.nth(at as usize).transpose())
                .transpose()?;
            let line = line.flatten().and_then(|it| Line::parse(&it));
            if last == 0
                || line.is_some_and(|line| (line.session, line.timestamp) == (session, time))
            {
                let read = fs::read_to_string(writer.root.join(READ)).unwrap_or_default();
                reading.done_before = read.trim().parse().unwrap_or(0);
            } else {
                reading.base = last;
            }
        }
        if reading.base > 0 {
            reading.save(writer, folder)?;
        }
        Ok(reading)
    }

    /// The next lines of the index.
    pub(super) fn fresh(&self, folder: &Path) -> Outcome<Vec<Fresh>> {
        let (mut fresh, mut end) = (Vec::new(), self.offset);
        for line in lines_from(folder, self.offset)? {
            let line = line?;
            end += line.len() as u64 + 1;
            let index_line = self.base + self.lines + fresh.len() as u64 + 1;
            let text = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').into();
            fresh.push((Pending { index_line, text, ..Pending::default() }, end));
            if end > self.offset + PORTION {
                break;
            }
        }
        Ok(fresh)
    }

    /// Moves past a line of [`Reading::fresh`].
    pub(super) fn pass(&mut self, end: u64) {
        (self.offset, self.lines) = (end, self.lines + 1);
    }

    pub(super) fn save(&mut self, writer: &Writer, folder: &Path) -> Outcome {
        // An index that has just been cut gets an anchor that the next run finds wrong.
        self.anchor = anchor(folder, self.offset)?.unwrap_or(0);
        self.folder = folder.to_string_lossy().into();
        writer.save_reading(self)?;
        let waiting =
            self.pending.iter().filter(|it| !it.is_damaged() && it.index_line > self.base);
        let read = waiting.map(|it| it.index_line - self.base - 1).min().unwrap_or(self.lines);
        writer.save(READ, format!("{read}\n").as_bytes())
    }

    /// How many bytes of the index no run has read.
    pub(crate) fn unread(&self, folder: &Path) -> u64 {
        folder.join(INDEX).metadata().map_or(0, |it| it.len().saturating_sub(self.offset))
    }
}
