//! Which model is in use, and what its files were when it was chosen.
//!
//! Search by meaning is on while this is written in the user's settings. A file of the model that
//! has changed since is never used, since its vectors could not be compared with the stored ones.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{MeaningError, model};
use crate::bank::names;
use crate::files::{self, Durability};
use crate::memory::env::Env;
use crate::memory::{Memory, Result};

/// Raise this when the same model would give other vectors, or their files change in format.
const REVISION: u32 = 1;
const READ_BYTES: usize = 1 << 18;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Setting {
    /// The model's name on the hub, or the absolute path of its folder.
    pub(super) model: String,
    files: BTreeMap<String, Fingerprint>,
    /// The cosine that the model gives to texts which have nothing to do with each other.
    pub(super) unrelated: f32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: u64,
    crc32: u32,
    /// The time of the last change, in nanoseconds since 1970.
    modified: i64,
}

/// How closely the files of a model are looked at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Check {
    /// A file whose size and time are as they were is trusted. It is for when a person waits.
    Quick,
    /// Every byte is read.
    Whole,
}

impl Memory {
    /// Whether search by meaning is on. This only looks whether a file exists.
    pub(crate) fn has_meaning(&self) -> bool {
        path(&self.env).exists()
    }
}

pub(super) fn path(env: &Env) -> PathBuf {
    env.config.join("meaning.json")
}

/// Where the models that were fetched are kept. They are no cache: only a person may fetch one.
pub(super) fn models_folder(env: &Env) -> PathBuf {
    env.data.join("models")
}

pub(super) fn is_own_folder(model: &str) -> bool {
    Path::new(model).is_absolute()
}

/// Where the files of `model` are, or will be once it is fetched.
pub(super) fn folder_of(model: &str, env: &Env) -> PathBuf {
    if is_own_folder(model) {
        return model.into();
    }
    models_folder(env).join(model.replace('/', "--"))
}

fn file_names() -> impl Iterator<Item = &'static str> {
    model::CONFIG_FILES.into_iter().chain([model::TOKENIZER, model::WEIGHTS])
}

impl Setting {
    /// Describes the files that are in `folder` now.
    pub(super) fn of(model: &str, folder: &Path, unrelated: f32) -> Result<Self> {
        let mut files = BTreeMap::new();
        for name in file_names() {
            let path = folder.join(name);
            match Fingerprint::of(&path) {
                Ok(fingerprint) => drop(files.insert(name.into(), fingerprint)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(MeaningError::unreadable(&path, &error).into()),
            }
        }
        Ok(Self { model: model.into(), files, unrelated })
    }

    /// The user's setting, or `None` if search by meaning is off.
    pub(super) fn current(env: &Env) -> Result<Option<Self>> {
        let path = path(env);
        if path.exists() { Self::read(&path) } else { Ok(None) }
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = files::read_if_present(path)? else { return Ok(None) };
        Ok(Some(
            serde_json::from_slice(&text).map_err(|_| MeaningError::DamagedSetting(path.into()))?,
        ))
    }

    pub(super) fn write(&self, path: &Path) -> Result {
        let text = format!("{:#}\n", serde_json::json!(self));
        Ok(files::replace(path, text.as_bytes(), Durability::Synced)?)
    }

    /// A name that is equal for two settings only if their vectors can be compared.
    pub(super) fn id(&self) -> String {
        // The model's name counts too, since it can decide what is put before each text.
        let mut description = format!("{REVISION} {}", self.model);
        for (name, file) in &self.files {
            description += &format!(" {name} {} {}", file.bytes, file.crc32);
        }
        names::hashed(description.as_bytes())
    }

    /// Returns the model's folder, if its files are still as they were.
    pub(super) fn checked_folder(&self, env: &Env, check: Check) -> Result<PathBuf> {
        let folder = folder_of(&self.model, env);
        for name in file_names() {
            let path = folder.join(name);
            let is_same = match self.files.get(name) {
                Some(fingerprint) => fingerprint.fits(&path, check),
                None => Ok(!path.exists()),
            };
            if !is_same.map_err(|error| MeaningError::unreadable(&path, &error))? {
                return Err(MeaningError::bad_file(&path, "it is damaged or has changed").into());
            }
        }
        Ok(folder)
    }
}

fn modified(metadata: &Metadata) -> i64 {
    metadata.mtime().wrapping_mul(1_000_000_000).wrapping_add(metadata.mtime_nsec())
}

impl Fingerprint {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut reader = BufReader::with_capacity(READ_BYTES, File::open(path)?);
        let mut checksum = crc32fast::Hasher::new();
        while let chunk @ [_, ..] = reader.fill_buf()? {
            checksum.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        let crc32 = checksum.finalize();
        Ok(Self { bytes: metadata.len(), crc32, modified: modified(&metadata) })
    }

    fn fits(&self, path: &Path, check: Check) -> io::Result<bool> {
        let metadata = fs::metadata(path)?;
        if metadata.len() != self.bytes {
            return Ok(false);
        }
        let is_trusted = check == Check::Quick && modified(&metadata) == self.modified;
        Ok(is_trusted || Self::of(path)?.crc32 == self.crc32)
    }
}
