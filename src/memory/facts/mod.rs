//! Facts: what somebody chose to remember, as events in the bank `facts.mtsv`.
//!
//! A [`Ledger`] is one input of that bank: the [`Fact`]s of one owner in one project. `change` adds
//! one, and `news` tells which of them a session has not been told.

mod change;
mod fact;
pub(crate) mod news;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;

use crate::bank::{Bank, Input, LockWait, StoredSchema, Writer, names};
use crate::failure::{Failure, Outcome};
use crate::json::write::quoted;
pub(crate) use change::{Action, Change};
use fact::COLUMNS;
pub(crate) use fact::{Author, Fact, Status};

const BANK: &str = "facts.mtsv";

/// It must give the same sheets for good.
fn layout() -> &'static StoredSchema {
    static LAYOUT: LazyLock<StoredSchema> = LazyLock::new(|| {
        let property = |name: &str| {
            format!(
                r#""{name}":{{"type":"{}"}}"#,
                if name == "revision" { "integer" } else { "string" }
            )
        };
        let (required, properties) =
            (COLUMNS.map(quoted).join(","), COLUMNS.map(property).join(","));
        StoredSchema::built_in(&format!(
            r#"{{"title":"facts","type":"object","required":[{required}],"properties":{{{properties}}}}}"#
        ))
    });
    &LAYOUT
}

pub(crate) fn bank_in(home: &Path) -> Outcome<Bank> {
    Bank::open(&home.join(BANK))
}

fn input_name(owner: &str, project: &str) -> String {
    names::hashed(format!("{owner}\0{project}").as_bytes())
}

fn read(input: &Input, limit: u64) -> Outcome<Vec<Fact>> {
    let mut facts = Vec::new();
    input.check()?;
    input.each_value(layout(), 0..limit, |position, value| {
        let how = || Failure::damaged(&input.folder, format_args!("value {position} is no fact"));
        facts.push(Fact::of(value).ok_or_else(how)?);
        Ok(true)
    })?;
    Ok(facts)
}

/// The facts of one owner, in one project or everywhere.
#[derive(Clone)]
pub(crate) struct Ledger {
    bank: Bank,
    owner: String,
    /// Empty for everywhere.
    project: String,
}

impl Ledger {
    pub(crate) fn new(home: &Path, owner: &str, project: Option<&str>) -> Outcome<Self> {
        if owner.trim().is_empty() {
            return Err(Failure::at(
                "--owner",
                "it is empty; name somebody, or leave it out to mean yourself",
            ));
        }
        Ok(Self {
            bank: bank_in(home)?,
            owner: owner.into(),
            project: project.unwrap_or_default().into(),
        })
    }

    fn name(&self) -> String {
        input_name(&self.owner, &self.project)
    }

    /// The same owner's facts that hold in all projects.
    fn everywhere(&self) -> Self {
        Self { project: String::new(), ..self.clone() }
    }

    /// Every revision, in the order written.
    fn events(&self) -> Outcome<Vec<Fact>> {
        let input = self.bank.listed(&self.name())?;
        if input.exists() { read(&input, u64::MAX) } else { Ok(Vec::new()) }
    }

    pub(crate) fn history(&self, key: &str) -> Outcome<Vec<Fact>> {
        change::refuse_empty("key", key)?;
        Ok(self.events()?.into_iter().filter(|it| it.key == key).collect())
    }

    /// The revision of `key` that held at a time; with `None`, the latest.
    pub(crate) fn get(&self, key: &str, as_of: Option<Timestamp>) -> Outcome<Option<Fact>> {
        Ok(holding(self.history(key)?, as_of).pop())
    }

    /// That revision of each key that is not retired: the project's, then those for everywhere.
    pub(crate) fn list(&self, as_of: Option<Timestamp>) -> Outcome<Vec<Fact>> {
        let mut facts = holding(self.events()?, as_of);
        if !self.project.is_empty() {
            facts.extend(holding(self.everywhere().events()?, as_of));
        }
        facts.retain(|it| !it.is_retired);
        Ok(facts)
    }

    /// What holds at `now`, here or in all the owner's projects.
    pub(crate) fn in_force(&self, in_all_projects: bool, now: Timestamp) -> Outcome<Vec<Fact>> {
        let mut facts = Vec::new();
        if in_all_projects {
            for name in self.bank.names()? {
                facts.extend(holding(read(&self.bank.listed(&name)?, u64::MAX)?, None));
            }
        } else {
            facts = unhidden(self.list(None)?);
        }
        facts.retain(|it| it.owner == self.owner && it.status(now).has_value());
        Ok(facts)
    }
}

/// Of each key, the revision that held at a time, in the order of the keys.
fn holding(events: Vec<Fact>, as_of: Option<Timestamp>) -> Vec<Fact> {
    let begun = events.into_iter().filter(|it| as_of.is_none_or(|time| it.since <= time));
    begun.map(|it| (it.key.clone(), it)).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Leaves out each fact for everywhere whose key the project has too.
pub(crate) fn unhidden(mut facts: Vec<Fact>) -> Vec<Fact> {
    let own: HashSet<_> = facts
        .iter()
        .filter(|it| !it.is_everywhere() && !it.is_retired)
        .map(|it| it.key.clone())
        .collect();
    facts.retain(|it| !it.is_everywhere() || !own.contains(&it.key));
    facts
}

/// The inputs that hold the facts of `project`, whoever owns them.
pub(super) fn inputs_of(home: &Path, project: &str) -> Outcome<Vec<String>> {
    let (bank, mut found) = (bank_in(home)?, Vec::new());
    for name in bank.names()? {
        if read(&bank.listed(&name)?, 1)?.first().is_some_and(|it| it.project == project) {
            found.push(name);
        }
    }
    Ok(found)
}

/// Deletes `inputs`, if that `is_due` still once the bank is locked.
pub(super) fn remove(
    home: &Path,
    inputs: &[String],
    lock_wait: LockWait<'_>,
    is_due: impl Fn() -> bool,
) -> Outcome {
    let mut writer = Writer::lock(&home.join(BANK), lock_wait)?;
    if is_due() { writer.remove(inputs.into(), Vec::new()) } else { Ok(()) }
}
