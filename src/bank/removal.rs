//! What a removal writes down: what it has yet to do, and afterwards that it was done.

use std::path::PathBuf;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::state::VALUES;
use super::{Bank, Error, Result, names, read_if_present, state};
use crate::files::{all_names_in, names_in};

/// Says what is being removed, until it is gone.
pub(super) const REMOVING: &str = ".removing";
/// A folder with a file for each key that may never be stored again.
pub(super) const TOMBSTONES: &str = ".forgotten";
/// A folder with a file for each removed input that has no tombstone, named by the hash of
/// its name. It tells a removed input from a lost one, and does not stop the name being used again.
pub(super) const RECEIPTS: &str = ".removed";

/// The contents of `.removing`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Removal {
    pub(super) inputs: Vec<String>,
    pub(super) tombstones: Vec<String>,
}

impl Removal {
    fn has_sound_names(&self) -> bool {
        self.inputs.iter().chain(&self.tombstones).all(|name| names::fault(name).is_none())
    }
}

/// The key of the tombstone that covers an input. An input named `GROUP/KEY` has the key `KEY`.
pub(super) fn tombstone_key(input: &str) -> &str {
    input.split_once('/').map_or(input, |(_, key)| key)
}

pub(super) fn receipt_name(input: &str) -> String {
    names::hashed(input.as_bytes())
}

impl Bank {
    /// Whether a removal left the tombstone `key`.
    pub(crate) fn is_forgotten(&self, key: &str) -> bool {
        self.root.join(TOMBSTONES).join(key).exists()
    }

    /// The keys of all its tombstones.
    pub(crate) fn forgotten_keys(&self) -> Vec<String> {
        names_in(&self.root.join(TOMBSTONES))
    }

    /// The removal that has begun and is not finished, if there is one.
    pub(super) fn removal(&self) -> Result<Option<Removal>> {
        let path = self.root.join(REMOVING);
        let Some(text) = read_if_present(&path)? else { return Ok(None) };
        let removal = state::unseal(&text).filter(Removal::has_sound_names);
        removal.map(Some).ok_or(Error::DamagedRemoval(path))
    }
}

/// All that a bank knows of removals, for deciding which inputs count.
pub(super) struct Traces {
    root: PathBuf,
    /// The inputs of the removal that is under way.
    under_way: HashSet<String>,
    /// Whether a removal is under way whose note cannot be read.
    is_note_unreadable: bool,
    tombstones: HashSet<String>,
    receipts: HashSet<String>,
}

impl Traces {
    pub(super) fn read(bank: &Bank) -> Result<Self> {
        // The note is read first, because it goes only once the other traces are there.
        let removal = bank.removal();
        Ok(Self {
            root: bank.root.clone(),
            is_note_unreadable: removal.is_err(),
            under_way: removal.ok().flatten().unwrap_or_default().inputs.into_iter().collect(),
            tombstones: HashSet::from_iter(all_names_in(&bank.root.join(TOMBSTONES))?),
            receipts: HashSet::from_iter(all_names_in(&bank.root.join(RECEIPTS))?),
        })
    }

    /// Whether `name` does not count although `.inputs` lists it.
    pub(super) fn rule_out_listed(&self, name: &str) -> bool {
        // An older version may have used the name again, and left the receipt in place.
        let is_gone = self.has_receipt(name) && !self.root.join(name).join(VALUES).exists();
        is_gone || self.is_under_way(name) || self.has_tombstone(name)
    }

    /// Whether the folder `name`, which `.inputs` does not list, may be what a removal has left.
    pub(super) fn rule_out_unlisted(&self, name: &str) -> bool {
        self.is_note_unreadable
            || self.is_under_way(name)
            || self.has_tombstone(name)
            || self.has_receipt(name)
    }

    pub(super) fn is_under_way(&self, name: &str) -> bool {
        self.under_way.contains(name)
    }

    fn has_tombstone(&self, name: &str) -> bool {
        !self.tombstones.is_empty() && self.tombstones.contains(tombstone_key(name))
    }

    fn has_receipt(&self, name: &str) -> bool {
        !self.receipts.is_empty() && self.receipts.contains(&receipt_name(name))
    }
}
