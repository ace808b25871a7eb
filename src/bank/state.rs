//! `.commit`: what an input holds before and after its latest commit. `.values` picks one of them.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) const VALUES: &str = ".values";
pub(super) const COMMIT: &str = ".commit";
pub(super) const RESIDUE: &str = ".residue";

/// The committed part of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Extent {
    pub(super) file: String,
    pub(super) len: u64,
    /// `None` for what the reference wrote, until a writer has read it.
    pub(super) crc: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) values: u64,
    /// The schema's name in `.schemas`.
    pub(super) schema: Option<String>,
    pub(super) inferred: bool,
    /// How many values fail the schema, and are loose.
    pub(super) misfits: u64,
    /// The values that have no residue, because the reference stored them.
    pub(super) inexact: Vec<Range<u64>>,
    /// Where the source's reader goes on. Only that reader knows what it means.
    pub(super) bookmark: serde_json::Value,
    /// The sheets and the residue.
    pub(super) files: Vec<Extent>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Commit {
    /// A count that `.values` is known to have reached on the disk.
    #[serde(skip)]
    pub(super) noted: u64,
    pub(super) before: State,
    pub(super) after: State,
}

impl Commit {
    /// The file's first line. Its length is fixed, so that it can be written over.
    pub(super) fn note(count: u64) -> Vec<u8> {
        let digits = format!("{count:020}");
        format!("{digits} {:08x}\n", crc32fast::hash(digits.as_bytes())).into_bytes()
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        [Self::note(self.noted), seal(self)].concat()
    }

    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let noted = std::str::from_utf8(text.get(..20)?).ok()?.parse().ok()?;
        Some(Self { noted, ..unseal(text.strip_prefix(&Self::note(noted)[..])?)? })
    }
}

/// A line of JSON, then a line with its checksum.
pub(super) fn seal(contents: &impl Serialize) -> Vec<u8> {
    let line = serde_json::to_string(contents).expect("the bank's own types are JSON");
    format!("{line}\n{:08x}\n", crc32fast::hash(line.as_bytes())).into_bytes()
}

pub(super) fn unseal<T: DeserializeOwned>(text: &[u8]) -> Option<T> {
    let (line, sum) = text.split_at(text.len().checked_sub(10)?);
    let is_sound = sum == format!("\n{:08x}\n", crc32fast::hash(line)).as_bytes();
    is_sound.then(|| serde_json::from_slice(line).ok())?
}

/// The number on the one line of `text`.
pub(super) fn count(text: &[u8]) -> Option<u64> {
    let digits = text.strip_suffix(b"\n").filter(|it| it.iter().all(u8::is_ascii_digit))?;
    std::str::from_utf8(digits).ok()?.parse().ok()
}
