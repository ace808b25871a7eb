//! What the index answers.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::{Row, params};

use super::{Index, Indexed, Place, Posting};
use crate::failure::Failure;
use crate::json::write::quoted;
use crate::memory::turn::Role;

/// A session.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) key: String,
    pub(crate) project: Option<String>,
    pub(crate) turns: usize,
    /// The times of its first and last turns.
    pub(crate) first: i64,
    pub(crate) last: i64,
}

/// A turn.
pub(crate) struct Stored {
    pub(crate) number: usize,
    pub(crate) time: i64,
    pub(crate) role: Role,
    pub(crate) text: String,
}

/// What ranking knows of a session.
pub(crate) struct Extent {
    pub(crate) turns: usize,
    pub(crate) words: usize,
    pub(crate) first: i64,
    pub(crate) last: i64,
}

/// The sessions that a search looks at.
pub(crate) struct Scope {
    /// `None` for all.
    project: Option<String>,
    pub(crate) sessions: HashMap<i64, Extent>,
}

impl Scope {
    pub(crate) fn turns(&self) -> usize {
        self.sessions.values().map(|it| it.turns).sum()
    }
}

/// Which tokens a turn must hold.
pub(crate) struct Pattern(String);

impl Pattern {
    /// All of these. A token has only letters and digits, so in quotes it is never syntax.
    pub(crate) fn of(tokens: &[String]) -> Self {
        Self(tokens.iter().map(|token| format!("\"{token}\"")).collect::<Vec<_>>().join(" AND "))
    }

    fn joined<'a>(patterns: impl Iterator<Item = &'a Self>, operator: &str) -> Option<Self> {
        let parts: Vec<_> = patterns.map(|it| format!("({})", it.0)).collect();
        (!parts.is_empty()).then(|| Self(parts.join(operator)))
    }

    pub(crate) fn all<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " AND ")
    }

    pub(crate) fn any<'a>(patterns: impl Iterator<Item = &'a Self>) -> Option<Self> {
        Self::joined(patterns, " OR ")
    }
}

fn count(row: &Row<'_>, at: usize) -> rusqlite::Result<usize> {
    row.get::<_, i64>(at).map(|it| it.max(0) as usize)
}

/// The condition on `sessions` for the project in the parameter 1.
fn within(project: Option<&str>) -> &'static str {
    if project.is_some() { "project = ?1" } else { "?1 IS NULL" }
}

impl Index {
    fn select(&self, condition: &str, parameters: impl rusqlite::Params) -> Indexed<Vec<Entry>> {
        let sql = format!(
            "SELECT id, key, project, turns, first, last FROM sessions WHERE {condition} ORDER BY last DESC, id DESC"
        );
        let entry = |row: &Row<'_>| {
            Ok(Entry {
                id: row.get(0)?,
                key: row.get(1)?,
                project: row.get(2)?,
                turns: count(row, 3)?,
                first: row.get(4)?,
                last: row.get(5)?,
            })
        };
        Ok(self.db.prepare_cached(&sql)?.query_map(parameters, entry)?.collect::<Result<_, _>>()?)
    }

    /// The sessions of a project, or all, the latest first.
    pub(crate) fn entries(&self, project: Option<&str>) -> Indexed<Vec<Entry>> {
        self.select(within(project), [project])
    }

    pub(crate) fn entry(&self, id: i64) -> Indexed<Entry> {
        self.select("id = ?1", [id])?
            .pop()
            .ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    pub(crate) fn id_of(&self, key: &str) -> Indexed<Option<i64>> {
        Ok(self.select("key = ?1", [key])?.pop().map(|it| it.id))
    }

    /// The one session of `project`, or of any, that a person means by `prefix`.
    pub(crate) fn named(&self, prefix: &str, project: Option<&str>) -> Indexed<Entry> {
        let entries = self.entries(project)?;
        let key =
            crate::memory::sessions::choose(prefix, entries.iter().map(|it| it.key.as_str()))?;
        let entry = entries.iter().find(|it| it.key == key).cloned();
        entry.ok_or_else(|| Failure::at(quoted(prefix), "no such conversation").into())
    }

    /// The keys of the other sessions that copied turns from one of these.
    pub(crate) fn forks_of(&self, keys: &[String]) -> Indexed<Vec<String>> {
        let mut select = self.db.prepare("SELECT fork.key, origin.key FROM sessions fork JOIN sessions origin ON origin.id = fork.origin")?;
        let pairs = select
            .query_map([], |row| row.try_into())?
            .collect::<Result<Vec<(String, String)>, _>>()?;
        Ok(pairs
            .into_iter()
            .filter(|(fork, origin)| keys.contains(origin) && !keys.contains(fork))
            .map(|it| it.0)
            .collect())
    }

    pub(crate) fn scope(&self, project: Option<&str>) -> Indexed<Scope> {
        let sql =
            format!("SELECT id, turns, words, first, last FROM sessions WHERE {}", within(project));
        let extent = |row: &Row<'_>| {
            Ok((
                row.get(0)?,
                Extent {
                    turns: count(row, 1)?,
                    words: count(row, 2)?,
                    first: row.get(3)?,
                    last: row.get(4)?,
                },
            ))
        };
        let sessions =
            self.db.prepare(&sql)?.query_map([project], extent)?.collect::<Result<_, _>>()?;
        Ok(Scope { project: project.map(String::from), sessions })
    }

    /// The turns in `scope` that match, up to `limit`, the latest of a project first.
    pub(crate) fn postings(
        &self,
        scope: &Scope,
        pattern: &Pattern,
        limit: usize,
    ) -> Indexed<Vec<Posting>> {
        let range = scope.project.as_deref().map_or(0..=i64::MAX, Posting::range_of);
        let mut select = self.db.prepare_cached(
            "SELECT rowid FROM tokens WHERE tokens MATCH ?1 AND rowid BETWEEN ?2 AND ?3 ORDER BY rowid DESC",
        )?;
        let rows = select.query_map(params![pattern.0, range.start(), range.end()], |row| {
            row.get(0).map(Posting)
        })?;
        let is_wanted = |it: &Posting| scope.sessions.contains_key(&it.place().session());
        Ok(rows
            .filter(|row| row.as_ref().map_or(true, is_wanted))
            .take(limit)
            .collect::<Result<_, _>>()?)
    }

    /// Gives `each` the turns of a session that have these numbers, while it returns `true`.
    pub(crate) fn each_turn(
        &self,
        session: i64,
        numbers: Range<usize>,
        mut each: impl FnMut(Stored) -> bool,
    ) -> Indexed<()> {
        let mut select = self.db.prepare_cached(
            "SELECT posting, time, text FROM turns WHERE place >= ?1 AND place < ?2",
        )?;
        let mut rows =
            select.query([numbers.start, numbers.end].map(|it| Place::new(session, it).0))?;
        while let Some(row) = rows.next()? {
            let posting = Posting(row.get(0)?);
            if !each(Stored {
                number: posting.place().turn(),
                time: row.get(1)?,
                role: posting.role(),
                text: row.get(2)?,
            }) {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn turn(&self, place: Place) -> Indexed<Option<Stored>> {
        let mut found = None;
        self.each_turn(place.session(), place.turn()..place.turn() + 1, |turn| {
            found.replace(turn).is_some()
        })?;
        Ok(found)
    }

    pub(crate) fn first_prompt(&self, session: i64) -> Indexed<Option<Stored>> {
        let mut found = None;
        self.each_turn(session, 0..usize::MAX, |turn| {
            found = Some(turn).filter(|it| it.role == Role::User);
            found.is_none()
        })?;
        Ok(found)
    }
}
