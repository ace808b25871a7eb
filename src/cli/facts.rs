//! `fact set`, `retire`, `get`, `list` and `history`.

use jiff::Timestamp;
use serde_json::json;

use super::args::memory::{FactCommand, Facts};
use super::console::{self, escape_controls};
use super::error::{Result as Outcome, usage};
use super::recall::{memory, project_of};
use super::store::lock_wait;
use crate::failure::Failure;
use crate::memory::facts::{Action, Author, Change, Fact, Ledger, Status};
use crate::memory::home;
use crate::memory::time::{self, Until, When};

fn parsed<T>(
    option: &str,
    text: Option<String>,
    parse: fn(&str) -> Result<T, String>,
) -> Outcome<Option<T>> {
    text.as_deref().map(parse).transpose().map_err(|why| Failure::at(option, why).into())
}

/// Who said so and for how long, for a person.
fn provenance(fact: &Fact) -> String {
    let until = fact.until.map(|it| format!(" until {}", time::minute(it))).unwrap_or_default();
    let writer = if fact.writer == Author::Model { ", written by the model" } else { "" };
    let everywhere = if fact.is_everywhere() { ", everywhere" } else { "" };
    format!(
        "revision {}, from {}{until}, source: {}{writer}{everywhere}",
        fact.revision,
        time::minute(fact.since),
        fact.source
    )
}

fn replaced_by(fact: &Fact) -> String {
    if fact.by.is_empty() { String::new() } else { format!(", replaced by {}", fact.by) }
}

/// What `fact` says of `key` at `time`.
fn answer(key: &str, fact: Option<&Fact>, time: Timestamp, json: bool) -> String {
    let (status, value) =
        (fact.map_or(Status::Missing, |it| it.status(time)), fact.and_then(|it| it.value_at(time)));
    if json {
        return console::json_line(&json!({
            "key": key, "status": status.name(), "value": value, "source": fact.map(|it| &it.source),
            "revision": fact.map(|it| it.revision), "since": fact.map(|it| it.since.to_string()),
            "until": fact.and_then(|it| Some(it.until?.to_string())), "writer": fact.map(|it| it.writer.name()),
            "everywhere": fact.map(Fact::is_everywhere),
        }));
    }
    let Some(fact) = fact else { return escape_controls(&format!("{key}: missing")) + "\n" };
    let said = match (status, value) {
        (_, Some(value)) => format!("{key} = {value}"),
        (Status::Recheck, _) => format!("{key} has expired; ask the source again"),
        _ => format!("{key} has ended{}", replaced_by(fact)),
    };
    format!(
        "{}\n  {}: {}\n",
        escape_controls(&said),
        status.name(),
        escape_controls(&provenance(fact))
    )
}

fn history(facts: &[Fact], json: bool) -> String {
    let line = |(at, fact): (usize, &Fact)| {
        if json {
            return console::escape_controls(&fact.to_json("null")) + "\n";
        }
        let said = if fact.is_retired {
            format!("{} was retired{}", fact.key, replaced_by(fact))
        } else {
            format!("{} = {}", fact.key, fact.value)
        };
        let next = facts.get(at + 1).map(|it| {
            format!("; replaced by revision {} from {}", it.revision, time::minute(it.since))
        });
        let recorded =
            format!("recorded {}{}", time::minute(fact.recorded), next.unwrap_or_default());
        format!(
            "{}\n  {}\n  {recorded}\n",
            escape_controls(&said),
            escape_controls(&provenance(fact))
        )
    };
    facts.iter().enumerate().map(line).collect()
}

pub(super) fn run(Facts { command, owner, project, everywhere, json }: Facts) -> Outcome {
    if everywhere && project.is_some() {
        return usage("--everywhere and --project exclude each other");
    }
    let (home, _) = memory()?;
    let project = (!everywhere).then(|| project_of(project.as_deref()));
    let ledger = Ledger::new(&home, &owner.unwrap_or_else(home::user_name), project.as_deref())?;
    let as_of = |text| parsed("--as-of", text, When::parse).map(|it| it.map(When::start));
    let write = |key, action, source, since, expect| {
        let change = Change {
            key,
            action,
            source,
            since: parsed("--since", since, When::parse)?,
            expect,
            writer: Author::User,
        };
        let fact = lock_wait(&home, |lock_wait| ledger.write(&change, time::now, lock_wait))?;
        Outcome::Ok(answer(&fact.key, Some(&fact), time::now(), json))
    };
    console::write_output(match command {
        FactCommand::Set { key, value, source, since, until, expect } => write(
            key,
            Action::Set { value, until: parsed("--until", until, Until::parse)? },
            source,
            since,
            expect,
        )?,
        FactCommand::Retire { key, expect, source, by, since } => {
            write(key, Action::Retire { by }, source, since, expect)?
        }
        FactCommand::Get { key, as_of: time } => {
            let time = as_of(time)?;
            answer(&key, ledger.get(&key, time)?.as_ref(), time.unwrap_or_else(time::now), json)
        }
        FactCommand::List { as_of: time } => {
            let time = as_of(time)?;
            let at = time.unwrap_or_else(time::now);
            ledger.list(time)?.iter().map(|it| answer(&it.key, Some(it), at, json)).collect()
        }
        FactCommand::History { key } => history(&ledger.history(&key)?, json),
    })
}
