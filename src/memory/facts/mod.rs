//! Facts: what somebody chose to remember, as events in the journal `facts.mtsv`.
//!
//! A [`Ledger`] has the revisions of one owner's [`Fact`]s in one project. That is one scope of the
//! journal, or several if the owner has several names or the project several paths. `history` finds
//! what holds, `change` adds a revision, and `news` tells which a conversation has not been told.
//! `all` reads every ledger of a home.

pub(super) mod all;
mod change;
mod fact;
mod history;
pub(crate) mod news;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Error, Result, env, owners};
use crate::bank::journal::Journal;
use crate::bank::{Bank, LockWait, names};
pub(crate) use change::{Action, Change};
pub(crate) use fact::{Author, Fact, Status};
use history::History;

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
    /// New revisions are written under this owner and this project, which is empty for everywhere.
    owner: String,
    project: String,
    /// All the names of the owner.
    owners: BTreeSet<String>,
    /// All the paths of the project. For everywhere, that is the empty one.
    paths: BTreeSet<String>,
}

/// A revision, with the one that has replaced it, if any has.
pub(crate) struct Revision {
    pub(crate) fact: Fact,
    pub(crate) successor: Option<Fact>,
}

/// All that has been said of one key.
pub(crate) struct FactHistory {
    /// What holds now, which may be that it is retired.
    pub(crate) holding: Fact,
    /// The oldest comes first.
    pub(crate) revisions: Vec<Fact>,
}

impl Ledger {
    /// `paths` are those of one project, and the first is the one to write under. With none, it is
    /// the ledger of the facts that hold everywhere.
    pub(super) fn new(home: &Path, owner: &str, paths: &[String]) -> Result<Self> {
        if owner.trim().is_empty() {
            return Err(Error::EmptyOwner);
        }
        let project = paths.first().cloned().unwrap_or_default();
        Ok(Self {
            journal: Journal::open(&bank_in(home))?,
            owner: owner.into(),
            owners: owners::names_of(home, owner)?,
            paths: paths.iter().cloned().chain([project.clone()]).collect(),
            project,
        })
    }

    fn scope_to_write(&self) -> String {
        scope_of(&self.owner, &self.project)
    }

    fn own_scopes(&self) -> Vec<String> {
        let scopes_of = |owner| self.paths.iter().map(move |path| scope_of(owner, path));
        self.owners.iter().map(String::as_str).flat_map(scopes_of).collect()
    }

    /// The scopes of the same owner's facts that hold in all projects.
    fn everywhere_scopes(&self) -> Vec<String> {
        self.owners.iter().map(|owner| scope_of(owner, "")).collect()
    }

    fn read(&self, scopes: &[String]) -> Result<Vec<Vec<Fact>>> {
        scopes.iter().map(|scope| Ok(self.journal.read(scope)?)).collect()
    }

    fn history_of(&self, key: &str) -> Result<History> {
        change::refuse_empty("key", key)?;
        Ok(History::of_key(key, self.read(&self.own_scopes())?))
    }

    /// Every revision of `key`, the oldest first.
    pub(crate) fn history(&self, key: &str) -> Result<Vec<Revision>> {
        let history = self.history_of(key)?;
        let with_successor = |(position, fact): (usize, &Fact)| Revision {
            fact: fact.clone(),
            successor: history.successor_of(position).cloned(),
        };
        Ok(history.revisions.iter().enumerate().map(with_successor).collect())
    }

    /// The revision of `key` that held at the time `as_of`, or with `None` the latest.
    pub(crate) fn get(&self, key: &str, as_of: Option<Timestamp>) -> Result<Option<Fact>> {
        Ok(self.history_of(key)?.holding(as_of))
    }

    /// That revision of each key that is not retired: the project's, then those for everywhere.
    pub(crate) fn list(&self, as_of: Option<Timestamp>) -> Result<Vec<Fact>> {
        let mut facts = holding(self.read(&self.own_scopes())?, as_of);
        if !self.project.is_empty() {
            facts.extend(holding(self.read(&self.everywhere_scopes())?, as_of));
        }
        facts.retain(|fact| !fact.is_retired);
        Ok(facts)
    }

    /// The same as a conversation in the project sees it: a fact of the project hides the one for
    /// everywhere that has the same key.
    pub(crate) fn visible(&self, as_of: Option<Timestamp>) -> Result<Vec<Fact>> {
        self.list(as_of).map(without_hidden)
    }

    /// The facts that are in conflict, or would be with the `unstored` revisions of another home.
    pub(super) fn conflicts(&self, unstored: Vec<Fact>) -> Result<Vec<Fact>> {
        let mut scopes = self.read(&self.own_scopes())?;
        scopes.push(unstored);
        Ok(holding(scopes, None).into_iter().filter(|fact| !fact.sides.is_empty()).collect())
    }

    /// The latest revision of each of the owner's facts, in whatever project. `project_of` gives one
    /// path for all those of a project. `left_out` is told of each scope that cannot be read.
    pub(super) fn in_all_projects(
        &self,
        project_of: impl Fn(&str) -> String,
        left_out: impl Fn(Error),
    ) -> Result<Vec<Fact>> {
        Ok(self
            .histories(project_of, left_out)?
            .into_iter()
            .map(|history| history.holding)
            .collect())
    }

    /// The same, each with all its revisions.
    pub(super) fn histories(
        &self,
        project_of: impl Fn(&str) -> String,
        left_out: impl Fn(Error),
    ) -> Result<Vec<FactHistory>> {
        let mut by_project: BTreeMap<String, Vec<Vec<Fact>>> = BTreeMap::new();
        for scope in self.journal.scopes()? {
            let revisions = self.journal.read(&scope).map_err(|error| left_out(error.into()));
            let revisions = revisions.unwrap_or_default();
            if let Some(first) = revisions.first().filter(|fact| self.owners.contains(&fact.owner))
            {
                let project =
                    if first.is_everywhere() { String::new() } else { project_of(&first.project) };
                by_project.entry(project).or_default().push(revisions);
            }
        }
        let histories =
            by_project.into_values().flat_map(|scopes| history::by_key(scopes).into_values());
        let judged = |history: History| {
            Some(FactHistory { holding: history.holding(None)?, revisions: history.revisions })
        };
        Ok(histories.filter_map(judged).collect())
    }
}

/// For each key in `scopes`, what held at the time `as_of`, in the order of the keys.
fn holding(scopes: Vec<Vec<Fact>>, as_of: Option<Timestamp>) -> Vec<Fact> {
    history::by_key(scopes).into_values().filter_map(|history| history.holding(as_of)).collect()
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
