//! What the client's files held before an install, kept in the user's configuration folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::failure::Outcome;
use crate::files::{self, Durability};
use crate::memory::{home, id_of};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    /// By its pointer, the text of each member that was replaced, or was empty and has been filled.
    pub(super) replaced: BTreeMap<String, String>,
    /// The permissions that the user had given already.
    pub(super) allowed: BTreeSet<String>,
    /// The files that the install made.
    pub(super) created: BTreeSet<PathBuf>,
    /// Whether it took `--keep-files` over from the reference's install.
    pub(super) inherits_keep_files: bool,
}

fn path(settings: &Path) -> Outcome<PathBuf> {
    Ok(home::config()?
        .join(format!("claude-code-{}.json", id_of(settings.parent().unwrap_or(settings)))))
}

impl Record {
    pub(super) fn load(settings: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path(settings).ok()?).ok()?).ok()
    }

    pub(super) fn save(&self, settings: &Path) -> Outcome {
        files::replace(
            &path(settings)?,
            &serde_json::to_vec(self).unwrap_or_default(),
            Durability::Synced,
        )
        .map_err(Into::into)
    }

    pub(super) fn remove(settings: &Path) -> Outcome {
        files::remove(&path(settings)?).map_err(Into::into)
    }
}
