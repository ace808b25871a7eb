//! Removing inputs: the one way in which stored bytes go.

use serde::{Deserialize, Serialize};

use super::{Bank, Writer, disk, names, read_if_present, state};
use super::{Error, Result};

/// Says what is being removed, until it is gone.
const REMOVING: &str = ".removing";
const TRASH: &str = ".trash";
const TOMBSTONES: &str = ".forgotten";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Removal {
    pub(super) inputs: Vec<String>,
    tombstones: Vec<String>,
}

impl Bank {
    /// Whether a removal left the tombstone `key`.
    pub(crate) fn is_forgotten(&self, key: &str) -> bool {
        self.root.join(TOMBSTONES).join(key).exists()
    }

    pub(super) fn removal(&self) -> Result<Option<Removal>> {
        let path = self.root.join(REMOVING);
        let Some(text) = read_if_present(&path)? else { return Ok(None) };
        let is_sound = |it: &Removal| {
            it.inputs.iter().chain(&it.tombstones).all(|it| names::fault(it).is_none())
        };
        let removal = state::unseal(&text).filter(is_sound);
        removal.map(Some).ok_or_else(|| Error::DamagedRemoval(path.clone()))
    }
}

impl Writer {
    /// Deletes `inputs`, and leaves `tombstones` for readers that must not store them again. Once
    /// it has begun, the next writer finishes it.
    pub(crate) fn remove(&mut self, inputs: Vec<String>, tombstones: Vec<String>) -> Result {
        disk::replace(&self.root.join(REMOVING), &state::seal(&Removal { inputs, tombstones }))?;
        self.finish_removal()
    }

    pub(super) fn finish_removal(&mut self) -> Result {
        let Some(Removal { inputs, tombstones }) = self.removal()? else { return Ok(()) };
        self.lock.touch(true);
        for key in &tombstones {
            let folder = self.root.join(TOMBSTONES);
            disk::create_folder(&folder)?;
            disk::append(&folder.join(key), 0, b"")?;
            disk::sync(&folder)?;
        }
        self.set_names(self.names.iter().filter(|name| !inputs.contains(name)).cloned().collect())?;
        let trash = self.root.join(TRASH);
        for name in &inputs {
            disk::remove(&trash)?;
            let folder = self.root.join(name);
            if let Some(around) = folder.parent().filter(|_| folder.exists()) {
                disk::rename(&folder, &trash)?;
                disk::sync(around)?;
            }
            self.prune(name);
        }
        disk::remove(&trash)?;
        disk::sync(&self.root)?;
        disk::remove(&self.root.join(REMOVING))?;
        self.lock.touch(false);
        disk::sync(&self.root)
    }
}
