//! Facts: what somebody chose to remember, as events in the journal `facts.mtsv`.
//!
//! A [`Ledger`] is one scope of that journal: the revisions of one owner's [`Fact`]s in one
//! project. `change` adds a revision, and `news` tells which a conversation has not been told.

mod change;
mod fact;
pub(crate) mod news;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Error, Result, env};
use crate::bank::journal::Journal;
use crate::bank::{Bank, LockWait, names};
pub(crate) use change::{Action, Change};
pub(crate) use fact::{Author, Fact, Status};

pub(super) fn bank_in(home: &Path) -> PathBuf {
    home.join("facts.mtsv")
}

/// The scope of one owner's facts in one project. An empty project stands for everywhere.
fn scope_of(owner: &str, project: &str) -> String {
    names::hashed(format!("{owner}\0{project}").as_bytes())
}

/// The facts of one owner, in one project or everywhere.
pub(crate) struct Ledger {
    journal: Journal<Fact>,
    owner: String,
    /// It is empty for everywhere.
    project: String,
}

impl Ledger {
    pub(super) fn new(home: &Path, owner: &str, project: Option<&str>) -> Result<Self> {
        if owner.trim().is_empty() {
            return Err(Error::EmptyOwner);
        }
        let journal = Journal::open(&bank_in(home))?;
        Ok(Self { journal, owner: owner.into(), project: project.unwrap_or_default().into() })
    }

    fn own_scope(&self) -> String {
        scope_of(&self.owner, &self.project)
    }

    /// The scope of the same owner's facts that hold in all projects.
    fn everywhere_scope(&self) -> String {
        scope_of(&self.owner, "")
    }

    /// Every revision of `key`, the oldest first.
    pub(crate) fn history(&self, key: &str) -> Result<Vec<Fact>> {
        change::refuse_empty("key", key)?;
        let mut revisions = self.journal.read(&self.own_scope())?;
        revisions.retain(|fact| fact.key == key);
        Ok(revisions)
    }

    /// The revision of `key` that held at the time `as_of`, or with `None` the latest.
    pub(crate) fn get(&self, key: &str, as_of: Option<Timestamp>) -> Result<Option<Fact>> {
        Ok(holding(self.history(key)?, as_of).pop())
    }

    /// That revision of each key that is not retired: the project's, then those for everywhere.
    pub(crate) fn list(&self, as_of: Option<Timestamp>) -> Result<Vec<Fact>> {
        let mut facts = holding(self.journal.read(&self.own_scope())?, as_of);
        if !self.project.is_empty() {
            facts.extend(holding(self.journal.read(&self.everywhere_scope())?, as_of));
        }
        facts.retain(|fact| !fact.is_retired);
        Ok(facts)
    }

    /// The same as a conversation in the project sees it: a fact of the project hides the one for
    /// everywhere that has the same key.
    pub(crate) fn visible(&self, as_of: Option<Timestamp>) -> Result<Vec<Fact>> {
        self.list(as_of).map(without_hidden)
    }

    /// The latest revision of each of the owner's facts, in whatever project. `left_out` is told
    /// of each scope that cannot be read.
    pub(super) fn in_all_projects(&self, left_out: impl Fn(Error)) -> Result<Vec<Fact>> {
        let mut facts = Vec::new();
        for scope in self.journal.scopes()? {
            match self.journal.read(&scope) {
                Ok(revisions) => facts.extend(holding(revisions, None)),
                Err(error) => left_out(error.into()),
            }
        }
        facts.retain(|fact| fact.owner == self.owner);
        Ok(facts)
    }
}

/// For each key, the revision that held at the time `as_of`, in the order of the keys.
fn holding(revisions: Vec<Fact>, as_of: Option<Timestamp>) -> Vec<Fact> {
    let mut by_key = BTreeMap::new();
    for fact in revisions {
        if as_of.is_none_or(|time| fact.since <= time) {
            by_key.insert(fact.key.clone(), fact);
        }
    }
    by_key.into_values().collect()
}

/// Leaves out each fact for everywhere whose key the project has too.
fn without_hidden(mut facts: Vec<Fact>) -> Vec<Fact> {
    let of_project = facts.iter().filter(|fact| !fact.is_everywhere() && !fact.is_retired);
    let project_keys: HashSet<_> = of_project.map(|fact| fact.key.clone()).collect();
    facts.retain(|fact| !fact.is_everywhere() || !project_keys.contains(&fact.key));
    facts
}

/// The scopes that hold facts of `project`, whoever owns them.
///
/// A scope's name follows from its owner and its project. So one that is damaged, or whose first
/// write was killed, is still found if its owner is the user or owns any fact that can be read.
pub(super) fn inputs_of(home: &Path, project: &str) -> Result<Vec<String>> {
    let journal = Journal::<Fact>::open(&bank_in(home))?;
    let mut scopes = Bank::open(&bank_in(home))?.folders_of_inputs()?;
    let mut owners = BTreeSet::from([env::user_name()]);
    for scope in &scopes {
        let revisions = journal.read(scope).unwrap_or_default();
        owners.extend(revisions.into_iter().next().map(|fact| fact.owner));
    }
    scopes.retain(|scope| owners.iter().any(|owner| scope_of(owner, project) == *scope));
    Ok(scopes)
}

/// Deletes `scopes`, if `is_due` still holds once the bank is locked.
pub(super) fn remove(
    home: &Path,
    scopes: &[String],
    wait: LockWait<'_>,
    is_due: impl Fn() -> bool,
) -> Result {
    Ok(Journal::<Fact>::open(&bank_in(home))?.remove(scopes, wait, is_due)?)
}
