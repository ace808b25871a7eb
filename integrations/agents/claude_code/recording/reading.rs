//! How far the index has been read, and which of its lines are not done.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::line::Line;
use crate::bank::{Bank, Result, Writer};
use crate::files::{Context, FileError};

pub(super) const INDEX: &str = "index.jsonl";
/// The Python package's file in a bank. It holds how many lines precede the first that is not done.
pub(super) const READ_COUNT: &str = ".read";
/// About how many bytes of the index are taken at a time.
const PORTION_BYTES: u64 = 4 << 20;
/// How many bytes at each end of what has been read go into the anchor.
const ANCHOR_BYTES: u64 = 1024;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Reading {
    /// The recording's folder.
    pub(super) folder: String,
    /// How many bytes and lines of the index have been read.
    offset: u64,
    lines: u64,
    /// A checksum of the bytes at the index's start and before `offset`. It shows that the index is
    /// still the same file.
    anchor: u32,
    /// A line's `index_line` is this plus its number, so the count goes on if the index is replaced.
    base: u64,
    /// A line up to this `index_line` that has no files left was done before this reading began.
    pub(super) done_before: u64,
    pub(super) pending: Vec<Pending>,
}

/// A line that is not stored. It is kept whole, since the index may be deleted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    pub(super) index_line: u64,
    pub(super) text: String,
    pub(super) why: String,
    /// When it was first seen waiting, in seconds since 1970.
    pub(super) since: Option<u64>,
    /// Once it counts as damaged, the stamp of its files. It is tried again when that changes.
    pub(super) damaged: Option<String>,
    /// Whether a person has said that they know of the damage.
    pub(super) dismissed: bool,
}

impl Pending {
    pub(super) fn is_damaged(&self) -> bool {
        self.damaged.is_some()
    }

    pub(super) fn line(&self) -> Option<Line> {
        Line::parse(self.text.as_bytes())
    }
}

/// A line that has just been read.
pub(super) struct FreshLine {
    pub(super) pending: Pending,
    /// The offset after it.
    pub(super) end: u64,
}

fn open_index(path: &Path) -> std::result::Result<Option<File>, FileError> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).context("read", path),
    }
}

/// The whole lines of the index from `offset` on, without their line feeds.
pub(super) fn lines_from(
    folder: &Path,
    offset: u64,
) -> Result<impl Iterator<Item = Result<Vec<u8>>> + use<>> {
    let path = folder.join(INDEX);
    let mut reader = open_index(&path)?.map(BufReader::new);
    if let Some(reader) = &mut reader {
        reader.seek(SeekFrom::Start(offset)).context("read", &path)?;
    }
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        if let Err(error) = reader.as_mut()?.read_until(b'\n', &mut line).context("read", &path) {
            reader = None;
            return Some(Err(error.into()));
        }
        (line.pop() == Some(b'\n')).then_some(Ok(line))
    }))
}

/// Returns `None` if the index is shorter than `offset`.
fn anchor(folder: &Path, offset: u64) -> Result<Option<u32>> {
    let path = folder.join(INDEX);
    let Some(file) = open_index(&path)? else { return Ok((offset == 0).then_some(0)) };
    let length = offset.min(ANCHOR_BYTES);
    let mut bytes = vec![0; 2 * length as usize];
    let (start, end) = bytes.split_at_mut(length as usize);
    match file.read_exact_at(start, 0).and_then(|()| file.read_exact_at(end, offset - length)) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        read => read.context("read", &path)?,
    }
    Ok(Some(crc32fast::hash(&bytes)))
}

/// The stored request with the highest `index_line`.
#[derive(Default)]
struct LastStored {
    index_line: u64,
    session: String,
    timestamp: String,
}

impl LastStored {
    fn find(bank: &Bank) -> Result<Self> {
        let mut last = Self::default();
        // A damaged input must not stop the others from being stored.
        for input in bank.names()?.iter().filter_map(|name| bank.listed(name).ok()) {
            let _ = input.root_records(|record| {
                if let [_position, index_line, session, _source, _model, timestamp, ..] = *record
                    && let Ok(index_line) = index_line.parse()
                    && index_line > last.index_line
                {
                    last =
                        Self { index_line, session: session.into(), timestamp: timestamp.into() };
                }
            });
        }
        Ok(last)
    }

    /// Whether the index in `folder` is the one from which it was stored.
    fn came_from(&self, folder: &Path) -> Result<bool> {
        let Some(position) = self.index_line.checked_sub(1) else { return Ok(true) };
        let text = lines_from(folder, 0)?.nth(position as usize).transpose()?;
        let line = text.and_then(|text| Line::parse(&text));
        Ok(line
            .is_some_and(|line| line.session == self.session && line.timestamp == self.timestamp))
    }
}

impl Reading {
    /// The reading that `bank` holds, for a reader that has no lock. It is empty if there is none.
    pub(super) fn saved_in(bank: &Bank) -> Self {
        bank.reading().ok().flatten().unwrap_or_default()
    }

    /// Goes on where the last run stopped, or from the start of an index that is not the same.
    pub(super) fn resume(writer: &Writer, folder: &Path) -> Result<Self> {
        let saved = writer.reading::<Self>()?;
        if let Some(saved) = &saved
            && anchor(folder, saved.offset)? == Some(saved.anchor)
        {
            return Ok(saved.clone());
        }
        let last = LastStored::find(writer)?;
        let mut reading = Self::default();
        if let Some(saved) = saved {
            reading.base = last.index_line.max(saved.base + saved.lines);
            reading.pending = saved.pending;
        } else if last.came_from(folder)? {
            let count = fs::read_to_string(writer.root.join(READ_COUNT)).unwrap_or_default();
            reading.done_before = count.trim().parse().unwrap_or(0);
        } else {
            reading.base = last.index_line;
        }
        if reading.base > 0 {
            reading.save(writer, folder)?;
        }
        Ok(reading)
    }

    /// The next portion of the index.
    pub(super) fn fresh_lines(&self, folder: &Path) -> Result<Vec<FreshLine>> {
        let mut fresh = Vec::new();
        let mut end = self.offset;
        for line in lines_from(folder, self.offset)? {
            let line = line?;
            end += line.len() as u64 + 1;
            let index_line = self.base + self.lines + fresh.len() as u64 + 1;
            let text = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').into();
            fresh.push(FreshLine {
                pending: Pending { index_line, text, ..Pending::default() },
                end,
            });
            if end > self.offset + PORTION_BYTES {
                break;
            }
        }
        Ok(fresh)
    }

    /// Moves past the fresh line that ends at `end`.
    pub(super) fn pass(&mut self, end: u64) {
        self.offset = end;
        self.lines += 1;
    }

    pub(super) fn save(&mut self, writer: &Writer, folder: &Path) -> Result {
        // An index that has just been cut gets an anchor that the next run finds wrong.
        self.anchor = anchor(folder, self.offset)?.unwrap_or(0);
        self.folder = folder.to_string_lossy().into();
        writer.save_reading(self)?;
        let first_waiting = (self.pending.iter())
            .filter(|pending| !pending.is_damaged() && pending.index_line > self.base)
            .map(|pending| pending.index_line - self.base)
            .min();
        let done = first_waiting.map_or(self.lines, |number| number - 1);
        writer.save(READ_COUNT, format!("{done}\n").as_bytes())
    }

    /// How many bytes of the index no run has read.
    pub(super) fn unread_bytes(&self, folder: &Path) -> u64 {
        folder.join(INDEX).metadata().map_or(0, |index| index.len().saturating_sub(self.offset))
    }

    /// Every sound line that is known: those in the index, and those that are pending.
    pub(super) fn all_lines(&self, folder: &Path) -> Result<Vec<Line>> {
        let mut lines: Vec<_> = self.pending.iter().filter_map(Pending::line).collect();
        for text in lines_from(folder, 0)? {
            lines.extend(Line::parse(&text?));
        }
        Ok(lines)
    }
}

/// The names of the files that `lines` name.
pub(super) fn files_named_by<'a>(
    lines: impl IntoIterator<Item = &'a Line>,
    folder: &'a Path,
) -> HashSet<&'a str> {
    lines.into_iter().flat_map(|line| line.files(folder)).collect()
}
