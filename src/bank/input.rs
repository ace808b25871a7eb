//! One input, as its last commit has it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::state::{self, COMMIT, Commit, Extent, RESIDUE, State, VALUES};
use super::{Bank, StoredSchema, names, read_if_present};
use super::{Error, Result};
use crate::bank::rebuild::{Cursor, Rebuilder};
use crate::files::Context;
use crate::json::{Node, Tape};
use crate::mtsv::file::SheetFile;

pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
    pub(super) root: PathBuf,
    pub(super) state: State,
    /// Whether there is a `.values`.
    pub(super) has_count: bool,
    /// The count that `.commit` has noted, if there is one.
    pub(super) noted: Option<u64>,
}

/// The committed records of one sheet.
pub(crate) struct Sheet {
    pub(crate) place: usize,
    pub(crate) path: PathBuf,
    pub(crate) file: SheetFile,
}

impl Input {
    /// An input with no values, if there is nothing in its folder.
    pub(super) fn at(bank: &Bank, name: &str) -> Result<Self> {
        let folder = bank.root.join(name);
        let mut last = None;
        loop {
            let seen =
                (read_if_present(&folder.join(VALUES))?, read_if_present(&folder.join(COMMIT))?);
            let (name, root, state) = (name.into(), bank.root.clone(), State::default());
            let has_count = seen.0.is_some();
            let input = Self { name, folder: folder.clone(), root, state, has_count, noted: None };
            match input.settle(seen.0.as_deref(), seen.1.as_deref()) {
                // A writer may have come between the two reads. Damage stays as it is.
                Err(_) if last.as_ref() != Some(&seen) => last = Some(seen),
                settled => return settled,
            }
        }
    }

    fn settle(mut self, count: Option<&[u8]>, commit: Option<&[u8]>) -> Result<Self> {
        let values = count.map_or(Some(0), state::count);
        let values = values.ok_or_else(|| self.damaged(VALUES, "it holds no count"))?;
        match commit.map(Commit::parse) {
            Some(None) => return Err(self.damaged(COMMIT, "its checksum is wrong")),
            Some(Some(Commit { noted, before, after })) => {
                if values < noted {
                    let how = if self.has_count { "it says fewer" } else { "it is missing" };
                    return Err(
                        self.damaged(VALUES, &format!("{noted} values were stored, and {how}"))
                    );
                }
                self.noted = Some(noted);
                self.state =
                    if values == after.values || noted == after.values { after } else { before };
            }
            None if values > 0 && self.folder.join(RESIDUE).exists() => {
                return Err(self.damaged(COMMIT, "it is missing"));
            }
            None => {}
        }
        if values > self.state.values {
            self.survey(values)?;
        }
        Ok(self)
    }

    /// Finds where the committed records end, for `values` of which the reference stored the last.
    fn survey(&mut self, values: u64) -> Result {
        let mut has_last = false;
        for (place, file) in self.sheet_files()? {
            let path = self.folder.join(&file);
            let mut measure = || {
                let sheet = SheetFile::open(&path, path.metadata()?.len())?;
                let len = if sheet.heading.is_empty() { 0 } else { sheet.seek(values)? };
                has_last |= place == 0 && sheet.seek(values - 1)? < len;
                io::Result::Ok((len > sheet.heading.len() as u64).then_some(len))
            };
            let Some(len) = measure().context("read", &path)? else { continue };
            let grown = Extent { file, len, crc: None };
            match self.state.files.iter_mut().find(|it| names::place_of(&it.file) == Some(place)) {
                Some(known) if known.len >= len => {}
                Some(known) => *known = grown,
                None => self.state.files.push(grown),
            }
        }
        if !has_last {
            let root = self.sheet_files()?.remove(&0).unwrap_or("the first sheet".into());
            let how = format!("it counts {values} values, and {root} lacks the last of them");
            return Err(self.damaged(VALUES, &how));
        }
        self.state.inexact.push(self.state.values..values);
        self.state.values = values;
        Ok(())
    }

    /// The name of the file at each place. Beside a copy, the original has the shorter name.
    fn sheet_files(&self) -> Result<BTreeMap<usize, String>> {
        let mut files = self.file_names()?;
        files.sort_by_key(|file| std::cmp::Reverse(file.len()));
        Ok(files.into_iter().filter_map(|file| Some((names::place_of(&file)?, file))).collect())
    }

    pub(super) fn file_names(&self) -> Result<Vec<String>> {
        match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => {
                let entries = entries.and_then(Iterator::collect::<io::Result<Vec<_>>>);
                let entries = entries.context("read", &self.folder)?.into_iter();
                Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
            }
        }
    }

    pub(super) fn damaged(&self, file: &str, how: &str) -> Error {
        Error::damaged(&self.folder.join(file), how)
    }

    /// Refuses a listed input that has no `.values`.
    pub(super) fn counted(self) -> Result<Self> {
        if self.has_count {
            return Ok(self);
        }
        Err(self.damaged(VALUES, "it is missing, though .inputs lists the input"))
    }

    /// Whether its first store has come as far as the commit.
    pub(crate) fn exists(&self) -> bool {
        self.values() > 0
    }

    pub(crate) fn values(&self) -> u64 {
        self.state.values
    }

    /// How many of the values fail the schema.
    pub(crate) fn misfits(&self) -> u64 {
        self.state.misfits
    }

    /// The values that the reference stored, which come back only as far as their sheets allow.
    pub(crate) fn inexact(&self) -> &[Range<u64>] {
        &self.state.inexact
    }

    pub(crate) fn is_exact(&self, position: u64) -> bool {
        !self.inexact().iter().any(|range| range.contains(&position))
    }

    /// What its source's [`super::Source::bookmark`] gave at the last commit.
    pub(crate) fn bookmark<T: serde::de::DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&self.state.bookmark).ok()
    }

    /// `None` if it has no values, or only the reference's.
    pub(crate) fn layout(&self) -> Result<Option<StoredSchema>> {
        let load = |id: &String| StoredSchema::load(&self.root, id, self.state.inferred);
        self.state.schema.as_ref().map(load).transpose()
    }

    /// Where a committed file is now, and its size, which is at least the committed one.
    pub(super) fn locate(&self, extent: &Extent) -> Result<(PathBuf, u64)> {
        let mut path = self.folder.join(&extent.file);
        let mut metadata = path.metadata();
        if metadata.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            let mut files = self.sheet_files()?;
            let renamed = names::place_of(&extent.file).and_then(|place| files.remove(&place));
            path.set_file_name(renamed.ok_or_else(|| Error::damaged(&path, "it is missing"))?);
            metadata = path.metadata();
        }
        let size = metadata.context("read", &path)?.len();
        if size < extent.len {
            let how = format_args!("it was cut from {} bytes to {size}", extent.len);
            return Err(Error::damaged(&path, how));
        }
        Ok((path, size))
    }

    fn open(&self, extent: &Extent) -> Result<(PathBuf, SheetFile)> {
        let (path, _) = self.locate(extent)?;
        let file = SheetFile::open(&path, extent.len).context("read", &path)?;
        if file.heading.is_empty() {
            return Err(Error::damaged(&path, "it does not open as a sheet"));
        }
        Ok((path, file))
    }

    /// Its sheets at the `wanted` places, in order, each opened in its turn.
    pub(crate) fn sheets(
        &self,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Result<Sheet>> {
        let placed =
            self.state.files.iter().filter_map(|it| Some((names::place_of(&it.file)?, it)));
        let sorted: BTreeMap<_, _> = placed.filter(|(place, _)| wanted(*place)).collect();
        (sorted.into_iter()).map(|(place, extent)| {
            self.open(extent).map(|(path, file)| Sheet { place, path, file })
        })
    }

    /// Each record of the first sheet, cut into fields.
    pub(crate) fn root_records(&self, mut each: impl FnMut(&[&str])) -> Result {
        let Some(Sheet { path, file, .. }) = self.sheets(|place| place == 0).next().transpose()?
        else {
            return Ok(());
        };
        let span = file.span(&(0..u64::MAX), 0).context("read", &path)?;
        let mut cursor = Cursor::new(path, span, 1);
        for position in 0..self.values() {
            let records = cursor.records_of(position)?.split_terminator('\n');
            records.for_each(|record| each(&record.split('\t').collect::<Vec<_>>()));
        }
        Ok(())
    }

    /// Refuses the input if a checksum is wrong.
    pub(crate) fn check(&self) -> Result {
        self.state.files.iter().try_for_each(|it| checksum(&self.locate(it)?.0, it).map(drop))
    }

    /// Gives `each` the values at `positions`, parsed, for as long as it returns `true`.
    pub(crate) fn each_value(
        &self,
        layout: &StoredSchema,
        positions: Range<u64>,
        mut each: impl FnMut(u64, Node<'_>) -> Result<bool>,
    ) -> Result {
        let mut rebuilder = self.rebuild(layout, positions)?;
        let (mut text, mut tape) = (String::new(), Tape::default());
        while let Some(position) = rebuilder.next_into(&mut text)? {
            let how =
                |_| Error::damaged(&self.folder, format_args!("value {position} is not JSON"));
            tape.parse(text.as_bytes()).map_err(how)?;
            if !each(position, tape.root())? {
                break;
            }
        }
        Ok(())
    }

    /// The values at `positions`. `layout` is [`Input::layout`], or that of the reference.
    pub(crate) fn rebuild(
        &self,
        layout: &StoredSchema,
        positions: Range<u64>,
    ) -> Result<Rebuilder> {
        let positions = positions.start..positions.end.min(self.values());
        let (mut sheets, mut residue) = (Vec::new(), None);
        for extent in self.state.files.iter().filter(|_| !positions.is_empty()) {
            let (path, file) = self.open(extent)?;
            let span = file.span(&positions, self.values()).context("read", &path)?;
            let cursor = Cursor::new(path, span, self.state.files.len());
            match names::place_of(&extent.file) {
                Some(place) => sheets.push((place, cursor)),
                None => residue = Some(cursor),
            }
        }
        sheets.sort_by_key(|(place, _)| *place);
        let (plan, folder, inexact) =
            (layout.plan.clone(), self.folder.clone(), self.inexact().into());
        Ok(Rebuilder { plan, folder, sheets, residue, positions, inexact })
    }
}

/// The checksum of the committed part of a file. It is refused if it has another.
pub(super) fn checksum(path: &Path, extent: &Extent) -> Result<u32> {
    let mut file = File::open(path).context("read", path)?.take(extent.len);
    let mut chunk = vec![0; extent.len.min(128 << 10) as usize];
    let mut hasher = crc32fast::Hasher::new();
    while let count @ 1.. = file.read(&mut chunk).context("read", path)? {
        hasher.update(&chunk[..count]);
    }
    let found = hasher.finalize();
    match extent.crc {
        Some(crc) if crc != found => Err(Error::damaged(path, "its checksum is wrong")),
        _ => Ok(found),
    }
}
