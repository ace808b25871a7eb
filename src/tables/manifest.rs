//! The record of the files that exports have written into a folder.
//!
//! When values are exported again, a table that they no longer have must go, or its rows would join
//! to the wrong parents. But a file's name or contents cannot show that it is ours, since a person
//! may have copied it. So only a file that is recorded here, and is still as recorded, is removed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, Durability, FileError};

pub(super) const FILE_NAME: &str = ".living-memory-tables.json";
/// Only so much of a file is checksummed, since reading all of it again would slow an export down.
/// An edit further on shows in the time of change.
const CHECKED_BYTES: u64 = 64 << 10;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The entry of each file, by the file's name.
    pub(super) files: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The name of the first table of the file's group. It tells apart the exports of different
    /// values that share the folder.
    pub(super) root: String,
    #[serde(flatten)]
    pub(super) fingerprint: Fingerprint,
}

/// What shows whether a file is still the one that was written.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    bytes: u64,
    modified: String,
    crc: u32,
}

impl Fingerprint {
    /// Fails for anything but a regular file.
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut start = Vec::new();
        File::open(path)?.take(CHECKED_BYTES).read_to_end(&mut start)?;
        Ok(Self {
            bytes: metadata.len(),
            modified: format!("{}.{:09}", metadata.mtime(), metadata.mtime_nsec()),
            crc: crc32fast::hash(&start),
        })
    }
}

impl Manifest {
    /// Gives `None` if `folder` has no manifest, or one that cannot be read.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(FILE_NAME)).ok()?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), FileError> {
        let text = serde_json::to_string(self).expect("a manifest is JSON") + "\n";
        files::replace(&folder.join(FILE_NAME), text.as_bytes(), Durability::Cache)
    }
}
