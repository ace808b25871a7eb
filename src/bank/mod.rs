//! The data bank: a folder of inputs, each a folder of sheets that only grow. `docs/bank.md` has
//! the format.
//!
//! A [`Bank`] reads, and takes no lock: an [`Input`] is what one commit holds. A [`Writer`] holds
//! the lock, and stores the values of a [`Source`] under a [`StoredSchema`]. Every change that it makes
//! goes through `disk`, where tests make it fail.

mod append;
mod disk;
mod error;
mod input;
mod json_file;
mod lock;
pub(crate) mod names;
mod portion;
pub(crate) mod rebuild;
mod recover;
mod remove;
pub(crate) mod requests;
mod state;
mod store;
mod stored_schema;
#[cfg(test)]
mod tests;
pub(crate) mod verify;
mod writer;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::de::DeserializeOwned;

use crate::files::Context;
use crate::json::write::quoted;
pub(crate) use error::{Error, Result};
pub(crate) use input::Input;
pub(crate) use json_file::JsonFile;
pub(crate) use lock::LockWait;
pub(crate) use portion::Portion;
pub(crate) use store::{OnRefusal, Source, Stored};
pub(crate) use stored_schema::StoredSchema;
pub(crate) use writer::Writer;

const LOCK: &str = ".lock";
const FORMAT: &str = ".format";
const INPUTS: &str = ".inputs";
/// How far the reader of a whole folder of sources has come.
const READING: &str = ".reading";
const FORMAT_NAME: &str = "living-memory bank ";
const FORMAT_VERSION: u32 = 1;

/// A bank, which need not exist yet.
#[derive(Clone, Debug)]
pub(crate) struct Bank {
    pub(crate) root: PathBuf,
}

impl Bank {
    /// Whether `folder` has been made a bank.
    pub(crate) fn is_at(folder: &Path) -> bool {
        folder.join(LOCK).exists()
    }

    /// Refuses a folder that holds something else, and a bank of a newer format.
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let bank = Self { root: root.into() };
        if !Self::is_at(root) {
            match fs::read_dir(root) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(bank),
                Err(_) if root.is_file() => {
                    return Err(Error::NotAFolder(root.into()));
                }
                entries => {
                    let mut names =
                        entries.context("read", root)?.flatten().map(|it| it.file_name());
                    // A writer may have begun since the first look.
                    if names.any(|it| !it.as_encoded_bytes().starts_with(b"."))
                        && !Self::is_at(root)
                    {
                        return Err(Error::NotABank(root.into()));
                    }
                }
            }
        }
        let path = root.join(FORMAT);
        let Some(text) = read_if_present(&path)? else { return Ok(bank) };
        match text.strip_prefix(FORMAT_NAME.as_bytes()).and_then(state::count) {
            Some(version) if version == u64::from(FORMAT_VERSION) => Ok(bank),
            Some(version @ 1..) => Err(Error::NewerFormat { path, version }),
            _ => Err(Error::damaged(&path, "it names no format")),
        }
    }

    /// Opens a bank that must exist.
    pub(crate) fn open_existing(root: &Path) -> Result<Self> {
        let bank = Self::open(root)?;
        if !Self::is_at(root) {
            return Err(Error::NoBank(root.into()));
        }
        Ok(bank)
    }

    /// The names in `.inputs`, in the order first stored.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let path = self.root.join(INPUTS);
        let text = String::from_utf8(read_if_present(&path)?.unwrap_or_default());
        let text = text.map_err(|_| Error::damaged(&path, "it is not UTF-8"))?;
        let name = |line: &str| match line.strip_suffix('\n') {
            Some(name) if names::fault(name).is_none() => Ok(name.into()),
            _ => Err(Error::damaged(&path, format_args!("{} is no name", quoted(line)))),
        };
        text.split_inclusive('\n').map(name).collect()
    }

    /// The last commit of one of [`Bank::names`].
    pub(crate) fn listed(&self, name: &str) -> Result<Input> {
        let input = Input::at(self, name)?;
        if !input.has_count && self.names()?.iter().any(|listed| listed == name) {
            // It was being stored for the first time, or it is lost.
            return Input::at(self, name)?.counted();
        }
        Ok(input)
    }

    /// The last commit of the input that a person named.
    pub(crate) fn input(&self, name: &str) -> Result<Input> {
        let is_listed = self.names()?.iter().any(|listed| listed == name);
        let input = is_listed.then(|| self.listed(name)).transpose()?;
        input
            .filter(Input::exists)
            .ok_or_else(|| Error::NoInput { root: self.root.clone(), name: name.into() })
    }

    /// How many values an input has, at the cost of one small read. 0 if that cannot be told.
    fn count(&self, name: &str) -> u64 {
        let text = fs::read(self.root.join(name).join(state::VALUES));
        text.ok().and_then(|text| state::count(&text)).unwrap_or(0)
    }

    /// Differs after each commit of an input, at the cost of one `stat`. Empty if it has none.
    pub(crate) fn stamp_of(&self, name: &str) -> String {
        let stamp = |it: fs::Metadata| format!("{} {}.{}", it.ino(), it.ctime(), it.ctime_nsec());
        self.root.join(name).join(state::VALUES).metadata().map(stamp).unwrap_or_default()
    }

    /// When an input was last committed.
    pub(crate) fn time_of(&self, name: &str) -> Option<SystemTime> {
        self.root.join(name).join(state::VALUES).metadata().ok()?.modified().ok()
    }

    /// What [`Writer::save_reading`] saved last.
    pub(crate) fn reading<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let path = self.root.join(READING);
        let unsealed =
            |text: Vec<u8>| state::unseal(&text).ok_or_else(|| Error::DamagedReading(path.clone()));
        read_if_present(&path)?.map(unsealed).transpose()
    }

    /// Differs after each commit or removal, so that a cache can tell in one step that it is
    /// current. `None` while one is under way.
    pub(crate) fn stamp(&self) -> Option<String> {
        lock::stamp(&self.root.join(LOCK))
    }
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    Ok(crate::files::read_if_present(path)?)
}
