//! What each tool answers.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::tools::Arguments;
use crate::bank::LockWait;
use crate::failure::{Failure, Outcome};
use crate::integrations::settled_memory;
use crate::json::write::quoted;
use crate::memory::brief::{self, Sheet};
use crate::memory::facts::{Action, Author, Change, Ledger};
use crate::memory::index::Index;
use crate::memory::search::{self, Filter, Hit, Query};
use crate::memory::text::{cut, spelled_out, units};
use crate::memory::time::{self, Until, When};
use crate::memory::turn::{self, Role};
use crate::memory::{Memory, secrets};

/// In UTF-16 units. With its first and last lines an answer stays under 20,000 characters.
const ROOM: usize = 18_500;
/// Tool output is cut to this in a range of turns.
const TOOL_TURN: usize = 1_500;

/// Whose memory is served. It comes from the process, and never from a tool's arguments.
pub(crate) struct Asker {
    pub(crate) home: PathBuf,
    pub(crate) project: String,
    pub(crate) owner: String,
    pub(crate) crosses_projects: bool,
}

fn lock_wait() -> LockWait<'static> {
    LockWait::Until(Instant::now() + Duration::from_secs(20))
}

/// `text` after its first `count` characters.
fn skipped(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or("", |(at, _)| &text[at..])
}

impl Asker {
    fn memory(&self) -> Outcome<Memory> {
        settled_memory(&self.home, lock_wait())
    }

    fn ledger(&self) -> Outcome<Ledger> {
        self.memory()?;
        Ledger::new(&self.home, &self.owner, Some(&self.project))
    }

    fn scope(&self) -> Option<&str> {
        (!self.crosses_projects).then_some(&self.project)
    }

    pub(super) fn search(&self, arguments: &Arguments) -> Outcome<String> {
        let typed = arguments.text("query").filter(|it| !it.trim().is_empty());
        let query = Query::new(
            typed.ok_or_else(|| Failure::at("query", "it is empty; give the words to look for"))?,
        );
        let filter = Filter {
            project: self.scope().map(String::from),
            times: time::between(
                arguments.parsed("since", When::parse)?,
                arguments.parsed("until", When::parse)?,
            ),
            role: arguments.parsed("role", Role::parse)?,
            limit: arguments.number("limit").unwrap_or(10).clamp(1, 200),
        };
        let now = time::now();
        let facts = if filter.role.is_none() {
            self.ledger()?.in_force(self.crosses_projects, now)?
        } else {
            Vec::new()
        };
        let facts: Vec<_> = search::facts(facts.iter(), &query, &filter)
            .into_iter()
            .map(|(_, fact)| fact.clone())
            .collect();
        let facts = brief::facts(&facts, now, 600, ROOM / 3).text();

        let header = ["session", "turn", "time", "role", "excerpt", "project"];
        let columns = header.len() - usize::from(!self.crosses_projects);
        let mut sheet = Sheet::new("turns", &header[..columns], ROOM - units(&facts));
        for Hit { session, turn, .. } in
            Index::query(&self.memory()?, &(), |index| search::turns(index, &query, &filter))?
        {
            sheet.add(|| {
                let (time, excerpt) =
                    (time::minute(time::of_millisecond(turn.time)), query.excerpt(&turn.text, 400));
                let project = session.project.unwrap_or("unknown".into());
                [
                    session.key,
                    turn.number.to_string(),
                    time,
                    turn.role.name().into(),
                    excerpt,
                    project,
                ][..columns]
                    .into()
            });
        }
        let last = match (sheet.records.len(), sheet.left_out) {
            (0, _) if facts.is_empty() => "Nothing matches. Try other words, or fewer.".into(),
            (0, _) => String::new(),
            (_, 0) => {
                "\nTo read around a hit, call `show` with its session and a range of turns.".into()
            }
            (_, count) => format!(
                "\n{count} weaker hits are left out; call `search` with more words, `role`, `since` or `until` to reach them."
            ),
        };
        Ok(facts + &sheet.text() + &last)
    }

    pub(super) fn show(&self, arguments: &Arguments) -> Outcome<String> {
        let wanted = arguments.parsed("turns", turn::numbers)?.unwrap_or(0..usize::MAX);
        Index::query(&self.memory()?, &(), |index| {
            let session =
                index.named(arguments.text("session").unwrap_or_default(), self.scope())?;
            let (key, end) = (quoted(&session.key), wanted.end.min(session.turns));
            let mut out =
                format!("Conversation {key} has {} turns, numbered from 0.\n", session.turns);
            let mut offset = arguments.number("offset").unwrap_or(0);
            index.each_turn(session.id, wanted.clone(), |turn| {
                let (number, is_first) = (turn.number, turn.number == wanted.start);
                let (skip, room) = (std::mem::take(&mut offset), ROOM.saturating_sub(units(&out)));
                let text = spelled_out(&turn.text, &['\n', '\t']);
                let text = skipped(&text, skip);
                let longest = if turn.role == Role::Tool && wanted.len() > 1 { TOOL_TURN } else { ROOM - 1_000 };
                let shown = cut(text, longest);
                if !is_first && units(&shown) + 300 > room {
                    out += &format!("\nTurns {number}-{0} are left out; call `show` with session {key} and turns \"{number}-{0}\".", end - 1);
                    return false;
                }
                out += &format!("\n[{number}] {}, {}\n{shown}\n", turn.role.name(), time::minute(time::of_millisecond(turn.time)));
                if shown != text {
                    let offset = skip + shown.chars().count() - 1;
                    out += &format!("(The rest is left out; call `show` with turns \"{number}\" and offset {offset}.)\n");
                }
                true
            })?;
            Ok(out)
        })
    }

    pub(super) fn facts(&self, arguments: &Arguments) -> Outcome<String> {
        let (as_of, offset) = (
            arguments.parsed("as_of", When::parse)?.map(When::start),
            arguments.number("offset").unwrap_or(0),
        );
        let (ledger, time) = (self.ledger()?, as_of.unwrap_or_else(time::now));
        let mut facts = crate::memory::facts::unhidden(ledger.list(as_of)?);
        let Some(key) = arguments.text("key") else {
            facts.sort_by_key(|it| std::cmp::Reverse(it.recorded));
            let sheet = brief::facts(facts.get(offset..).unwrap_or_default(), time, 600, ROOM);
            return Ok(match (sheet.records.len(), sheet.left_out) {
                (0, _) => "There are no facts to give.".into(),
                (_, 0) => sheet.text(),
                (given, count) => format!(
                    "{}\n{count} facts are left out; call `facts` with offset {}.",
                    sheet.text(),
                    offset + given
                ),
            });
        };
        let listed = facts.into_iter().find(|it| it.key == key);
        let Some(mut fact) = (if listed.is_some() { listed } else { ledger.get(key, as_of)? })
        else {
            return Ok(format!(
                "The fact {} is missing: it has no revision at that time.",
                quoted(&cut(key, 200))
            ));
        };
        let value = spelled_out(&secrets::masked_value(key, &fact.value), &[]);
        fact.value = cut(skipped(&value, offset), 10_000);
        let is_cut = fact.value != skipped(&value, offset) && fact.status(time).has_value();
        let next = offset + fact.value.chars().count().saturating_sub(1);
        let rest = is_cut.then(|| {
            format!("\nThe rest is left out; call `facts` with this key and offset {next}.")
        });
        (fact.key, fact.source) =
            (cut(key, 2_000), cut(&secrets::masked(fact.source.clone()), 2_000));
        Ok(brief::facts(&[fact], time, 10_000, ROOM).text() + &rest.unwrap_or_default())
    }

    fn write(&self, arguments: &Arguments, action: Action) -> Outcome<String> {
        let [key, source] =
            ["key", "source"].map(|name| arguments.text(name).unwrap_or_default().into());
        let (since, expect) = (
            arguments.parsed("since", When::parse)?,
            arguments.number("expect").unwrap_or(0) as u64,
        );
        let fact = self.ledger()?.write(
            &Change { key, action, source, since, expect, writer: Author::Model },
            time::now,
            lock_wait(),
        )?;
        let revision = fact.revision;
        Ok(format!(
            "Written as revision {revision}.\n{}",
            brief::facts(&[fact], time::now(), 600, ROOM).text()
        ))
    }

    pub(super) fn remember(&self, arguments: &Arguments) -> Outcome<String> {
        let value = arguments.text("value").unwrap_or_default().into();
        self.write(
            arguments,
            Action::Set { value, until: arguments.parsed("until", Until::parse)? },
        )
    }

    pub(super) fn retire(&self, arguments: &Arguments) -> Outcome<String> {
        self.write(arguments, Action::Retire { by: arguments.text("by").map(String::from) })
    }
}
