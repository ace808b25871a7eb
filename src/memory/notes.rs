//! What a bank notes of a conversation beside its values: its project, and whether it is to be
//! left out. Each note is a small file of its own, so that a hook can write it without the lock.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::env;
use crate::bank::Bank;
use crate::files::{self, Durability, FileError};

const PROJECTS: &str = ".sessions";
const EXCLUSIONS: &str = ".excluded";

/// The project in which the conversation `key` began.
pub(super) fn project(bank: &Bank, key: &str) -> Option<String> {
    let path = env::read_path(&bank.root.join(PROJECTS).join(key))?;
    path.is_absolute().then(|| path.to_string_lossy().into())
}

pub(super) fn set_project(
    bank: &Bank,
    key: &str,
    project: &str,
    durability: Durability,
) -> Result<(), FileError> {
    if bank.is_forgotten(key) {
        return Ok(());
    }
    env::write_path(&bank.root.join(PROJECTS).join(key), Path::new(project), durability)
}

pub(super) fn remove_project(bank: &Bank, key: &str) -> Result<(), FileError> {
    files::remove(&bank.root.join(PROJECTS).join(key))
}

/// The keys of the conversations whose project is noted, whether they are stored or not.
pub(super) fn keys_with_project(bank: &Bank) -> Vec<String> {
    files::names_in(&bank.root.join(PROJECTS))
}

/// A text that differs once a project has been noted.
pub(super) fn stamp_of_projects(bank: &Bank) -> String {
    match bank.root.join(PROJECTS).metadata() {
        Ok(folder) => format!("{}.{}", folder.ctime(), folder.ctime_nsec()),
        Err(_) => String::new(),
    }
}

/// Why a bank takes no more of a conversation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exclusion {
    /// The user turned the memory off for it. That holds for good, since whatever is said later
    /// may repeat what was private.
    Off,
    /// The agent was told not to save this run of it.
    Unsaved,
}

pub(super) fn exclusion(bank: &Bank, key: &str) -> Option<Exclusion> {
    let note = fs::read(bank.root.join(EXCLUSIONS).join(key)).ok()?;
    Some(if note == b"unsaved\n" { Exclusion::Unsaved } else { Exclusion::Off })
}

pub(super) fn exclude(bank: &Bank, key: &str, why: Exclusion) -> Result<(), FileError> {
    let noted = exclusion(bank, key);
    if noted == Some(why) || noted == Some(Exclusion::Off) {
        return Ok(());
    }
    // An empty file needs no free block, so the memory can be turned off even on a full disk.
    let note: &[u8] = if why == Exclusion::Unsaved { b"unsaved\n" } else { b"" };
    files::replace(&bank.root.join(EXCLUSIONS).join(key), note, Durability::Synced)
}

pub(super) fn lift_exclusion(bank: &Bank, key: &str) -> Result<(), FileError> {
    files::remove(&bank.root.join(EXCLUSIONS).join(key))
}
