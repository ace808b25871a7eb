//! Sessions as inputs of a bank, and the notes of their projects.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use super::home;
use crate::bank::{Bank, names};
use crate::failure::{Failure, Outcome};
use crate::files::{self, Durability};
use crate::json::write::quoted;

const NOTES: &str = ".sessions";

/// What a session is called in paths: its id, or a hash if that cannot be a name.
pub(crate) fn key(id: &str) -> String {
    let is_name = id.len() <= 128 && !id.contains('/') && names::fault(id).is_none();
    if is_name { id.into() } else { names::hashed(id.as_bytes()) }
}

/// The key of the session that an input holds.
pub(crate) fn key_of(input: &str) -> String {
    key(input.split_once('/').map_or(input, |(_, id)| id))
}

/// What every reader of conversations commits with a session.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    /// The latest timestamp.
    pub(crate) last: String,
}

/// The input of each session in a bank.
pub(crate) struct Inputs(HashMap<String, String>);

impl Inputs {
    pub(crate) fn of(names: &[String]) -> Self {
        Self(names.iter().rev().map(|name| (key_of(name), name.clone())).collect())
    }

    /// The input that a session has, or a new one beside those `held`.
    pub(crate) fn name(&mut self, id: &str, first_timestamp: &str, held: &[String]) -> String {
        let new = |key: &String| {
            let date: String = first_timestamp.chars().take(10).collect();
            let date =
                if date.contains('/') || names::fault(&date).is_some() { "undated" } else { &date };
            let spare = (2..10).map(|number| format!("{date}~{number}/{key}"));
            let is_free = |name: &String| names::clash(name, held).is_none();
            std::iter::once(format!("{date}/{key}")).chain(spare).find(is_free).unwrap_or_default()
        };
        self.0.entry(key(id)).or_insert_with_key(new).clone()
    }
}

pub(crate) fn project(bank: &Bank, key: &str) -> Option<String> {
    let path = home::path_in(&bank.root.join(NOTES).join(key)).filter(|it| it.is_absolute())?;
    Some(path.to_string_lossy().into())
}

/// Notes the project of a session that has none yet: a conversation stays where it began. It needs
/// no lock.
pub(crate) fn note(
    bank: &Bank,
    key: &str,
    find_project: impl FnOnce() -> String,
    durability: Durability,
) -> Outcome {
    if project(bank, key).is_some() || bank.is_forgotten(key) {
        return Ok(());
    }
    files::replace(&bank.root.join(NOTES).join(key), (find_project() + "\n").as_bytes(), durability)
        .map_err(Into::into)
}

/// The sessions that have a note, stored or not.
pub(crate) fn noted(bank: &Bank) -> Vec<String> {
    files::names_in(&bank.root.join(NOTES))
}

pub(super) fn remove_note(bank: &Bank, key: &str) -> Outcome {
    files::remove(&bank.root.join(NOTES).join(key)).map_err(Into::into)
}

/// Differs once a note has been added.
pub(super) fn stamp_of_notes(bank: &Bank) -> String {
    let metadata = bank.root.join(NOTES).metadata();
    metadata.map(|it| format!("{}.{}", it.ctime(), it.ctime_nsec())).unwrap_or_default()
}

/// The one of `keys` that a person means by `prefix`.
pub(crate) fn choose<'a>(prefix: &str, keys: impl Iterator<Item = &'a str>) -> Outcome<&'a str> {
    let whole = key(prefix);
    let mut found: Vec<_> =
        keys.filter(|it| *it == whole || (it.starts_with(prefix) && !prefix.is_empty())).collect();
    found.sort_unstable_by_key(|it| (*it != whole, *it));
    found.dedup();
    let cause = match found[..] {
        [only] => return Ok(only),
        [first, ..] if first == whole => return Ok(first),
        [] => "no conversation has this id; `living-memory sessions --all` lists them".into(),
        _ => format!(
            "{} conversations begin so, such as {} and {}; give more of the id",
            found.len(),
            found[0],
            found[1]
        ),
    };
    Err(Failure::at(quoted(prefix), cause))
}
