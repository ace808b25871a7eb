//! What a session has been told. It is only a cache: without it, something is told twice.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::files::{self, Durability};
use crate::memory::Memory;
use crate::memory::facts::news::Mark;

const FOLDER: &str = "told";
const KEPT: Duration = Duration::from_secs(60 * 24 * 3600);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Told {
    #[serde(skip)]
    path: Option<PathBuf>,
    pub(super) facts: Option<Mark>,
    /// The hash of each turn that it had an excerpt of.
    pub(super) turns: Vec<u64>,
}

impl Told {
    pub(super) fn load(memory: Option<&Memory>, session: Option<&str>) -> Self {
        let path = memory.and_then(|it| Some(it.cache().ok()?.join(FOLDER).join(session?)));
        let saved =
            path.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        Self { path, ..saved.unwrap_or_default() }
    }

    pub(crate) fn save(&self) {
        if let Some(path) = &self.path {
            let _ = files::replace(
                path,
                serde_json::json!(self).to_string().as_bytes(),
                Durability::Cache,
            );
        }
    }

    /// Removes what was noted for sessions that ended long ago.
    pub(super) fn prune(memory: &Memory) {
        let entries = memory.cache().into_iter().flat_map(|it| files::entries(&it.join(FOLDER)));
        let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        entries
            .filter(|it| age(it).is_some_and(|age| age > KEPT))
            .for_each(|it| drop(fs::remove_file(it.path())));
    }
}
