//! What has gone wrong in storing. Nobody sees what a hook prints, so it is kept for `status` and
//! for the next conversation's context.

use std::fs;
use std::path::{Path, PathBuf};

use super::raw_api_bodies::{INDEX, Pending, Reading};
use crate::bank::Bank;
use crate::failure::Failure;
use crate::files::{self, Durability};
use crate::memory::{home, id_of, time};

#[derive(Clone, PartialEq, serde::Serialize)]
pub(crate) struct Problem {
    pub(crate) problem: String,
    /// What to do.
    pub(crate) advice: String,
}

impl Problem {
    pub(super) fn new(problem: impl ToString, advice: impl ToString) -> Self {
        Self { problem: problem.to_string(), advice: advice.to_string() }
    }
}

/// It is not in the bank, which may be what cannot be written.
fn note_of(bank: &Path) -> Option<PathBuf> {
    Some(home::cache().ok()?.join(format!("failure-{}", id_of(bank))))
}

/// Keeps how the latest store into `bank` ended.
pub(crate) fn note(bank: &Path, failure: Option<&Failure>) {
    let Some(path) = note_of(bank) else { return };
    let _ = match failure {
        Some(failure) => files::replace(
            &path,
            format!("{}: {failure}", time::minute(time::now())).as_bytes(),
            Durability::Cache,
        ),
        None => files::remove(&path),
    };
}

/// When and why the latest store into `bank` failed, if it did.
pub(super) fn last_failure(bank: &Path) -> Option<String> {
    fs::read_to_string(note_of(bank)?).ok()
}

pub(super) fn of_failure(failure: &str) -> Problem {
    let advice = "put that right; what is not stored yet is kept, and the next prompt or `living-memory import` stores it";
    Problem::new(format!("storing failed, {failure}"), advice)
}

pub(super) fn of_unreadable(failure: &Failure) -> Problem {
    Problem::new(
        failure,
        "until then that part of the memory is left out; `living-memory verify BANK` names each damaged file",
    )
}

/// The reading of the recording that `bank` holds.
pub(super) fn reading(bank: &Path) -> Reading {
    Bank { root: bank.into() }.reading().ok().flatten().unwrap_or_default()
}

pub(super) fn is_untold_damage(pending: &&Pending) -> bool {
    pending.is_damaged() && !pending.dismissed
}

pub(super) fn of_damage(reading: &Reading) -> Option<Problem> {
    let mut damaged = reading.pending.iter().filter(is_untold_damage);
    let Pending { index_line, why, .. } = damaged.next()?;
    let others = match damaged.count() {
        0 => String::new(),
        count => format!(", and so are {count} more"),
    };
    let problem = format!(
        "{}/{INDEX}:{index_line} is damaged and not stored ({why}){others}",
        reading.folder
    );
    let advice = "all else is stored; restore its files if you can, or accept the loss with `living-memory status --dismiss`";
    Some(Problem::new(problem, advice))
}
