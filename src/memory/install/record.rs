//! What an agent's settings held before an install, kept in our own configuration folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, Durability, FileError};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// The text of each member that was replaced, or that was empty and has been filled. The key is
    /// the file and the pointer. Release 0.2.0 wrote only the pointer.
    replaced: BTreeMap<String, String>,
    /// The list elements that the user had already.
    #[serde(rename = "allowed")]
    pub(super) present_before: BTreeSet<String>,
    /// The files that the install made.
    pub(super) created: BTreeSet<PathBuf>,
    /// Whether it took `--keep-files` over from the Python package's install.
    pub(super) inherits_keep_files: bool,
}

fn key(file: &Path, pointer: &str) -> String {
    format!("{}#{pointer}", file.file_name().unwrap_or_default().display())
}

impl Record {
    pub(super) fn load(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), FileError> {
        files::replace(path, serde_json::json!(self).to_string().as_bytes(), Durability::Synced)
    }

    pub(super) fn note_replaced(&mut self, file: &Path, pointer: &str, source: &str) {
        self.replaced.insert(key(file, pointer), source.into());
    }

    /// The text that stood at `pointer` before the install.
    pub(super) fn replaced(&self, file: &Path, pointer: &str) -> Option<&str> {
        let source = self.replaced.get(&key(file, pointer)).or_else(|| self.replaced.get(pointer));
        source.map(String::as_str)
    }
}
