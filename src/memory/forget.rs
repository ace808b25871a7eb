//! Forgetting: the one way to delete. What is to go is written down in the memory home first, so
//! that the next writer finishes what a stopped one began, in every bank.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::index::Index;
use super::{Memory, SessionBank, facts, sessions};
use crate::bank::{LockWait, Writer, names};
use crate::failure::{Failure, Outcome};
use crate::files::{self, Durability};

const FOLDER: &str = ".forgetting";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Forgetting {
    pub(crate) sessions: Vec<String>,
    /// Inputs of the bank of facts.
    pub(crate) facts: Vec<String>,
}

/// Removes what a shelf's reader keeps of these sessions outside the bank, which is locked.
pub(crate) type Sweep = fn(&SessionBank, &Writer, &[String]) -> Outcome;

/// The sessions that are stored, or that a hook has noted and nothing has stored yet.
fn known(memory: &Memory) -> Outcome<BTreeSet<String>> {
    let noted = memory.shelves.iter().flat_map(|shelf| sessions::noted(&shelf.bank));
    Ok(memory.sessions()?.into_iter().map(|it| it.key).chain(noted).collect())
}

/// The files of the forgettings that are under way.
pub(crate) fn unfinished(home: &Path) -> Vec<PathBuf> {
    let folder = home.join(FOLDER);
    files::names_in(&folder).into_iter().map(|name| folder.join(name)).collect()
}

impl Forgetting {
    pub(crate) fn of_session(memory: &Memory, prefix: &str) -> Outcome<Self> {
        let (mut keys, whole) = (known(memory)?, sessions::key(prefix));
        keys.extend(memory.shelves.iter().any(|it| it.bank.is_forgotten(&whole)).then_some(whole));
        Ok(Self {
            sessions: vec![sessions::choose(prefix, keys.iter().map(String::as_str))?.into()],
            facts: Vec::new(),
        })
    }

    pub(crate) fn of_project(memory: &Memory, home: &Path, project: &str) -> Outcome<Self> {
        let is_inside = |key: &String| memory.project_of(key).is_some_and(|it| it == project);
        Ok(Self {
            sessions: known(memory)?.into_iter().filter(is_inside).collect(),
            facts: facts::inputs_of(home, project)?,
        })
    }

    /// From here on it will be done, by [`finish`].
    pub(crate) fn begin(&self, home: &Path) -> Outcome {
        let text = serde_json::json!(self).to_string();
        files::replace(
            &home.join(FOLDER).join(names::hashed(text.as_bytes())),
            text.as_bytes(),
            Durability::Synced,
        )
        .map_err(Into::into)
    }
}

/// Carries out each forgetting that has been begun.
pub(crate) fn finish(memory: &Memory, lock_wait: LockWait<'_>, sweep: Sweep) -> Outcome {
    let Some(home) = &memory.home else { return Ok(()) };
    for path in unfinished(home) {
        let Ok(text) = fs::read(&path) else { continue };
        let is_sound = |it: &Forgetting| it.sessions.iter().all(|key| *key == sessions::key(key));
        let forgetting = serde_json::from_slice(&text).ok().filter(is_sound);
        let Forgetting { sessions: keys, facts } = forgetting
            .ok_or_else(|| Failure::at(path.display(), "damaged; delete it, and forget again"))?;
        // A bank that does not exist yet gets its tombstones too, or an import would bring all back.
        for shelf in memory.shelves.iter().filter(|_| !keys.is_empty()) {
            let mut writer = Writer::lock(&shelf.bank.root, lock_wait)?;
            let inputs = writer
                .inputs()
                .iter()
                .filter(|name| keys.contains(&sessions::key_of(name)))
                .cloned()
                .collect();
            writer.remove(inputs, keys.clone())?;
            keys.iter().try_for_each(|key| sessions::remove_note(&writer, key))?;
            sweep(shelf, &writer, &keys)?;
        }
        if !facts.is_empty() {
            facts::remove(home, &facts, lock_wait, || path.exists())?;
        }
        let wait = match lock_wait {
            LockWait::Until(end) => end.saturating_duration_since(Instant::now()),
            LockWait::Forever(_) => Duration::from_secs(60),
        };
        Index::purge(memory, &keys, wait)?;
        files::remove(&path)?;
    }
    Ok(())
}
