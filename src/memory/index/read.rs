//! What the index answers.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::Row;

use super::Index;
use super::error::Indexed;
use super::posting::Place;
use crate::memory::sessions::{self, SessionId};
use crate::memory::turn::Role;

/// A conversation, as the index has it.
#[derive(Clone)]
pub(crate) struct Entry {
    /// Its number in the index.
    pub(crate) id: i64,
    pub(crate) agent: String,
    pub(crate) key: String,
    pub(crate) project: Option<String>,
    pub(crate) turns: usize,
    /// The times of its first and last turns.
    pub(crate) first: i64,
    pub(crate) last: i64,
}

impl Entry {
    fn session_id(&self) -> SessionId {
        SessionId { agent: self.agent.clone(), key: self.key.clone() }
    }
}

/// A turn, as the index has it.
pub(crate) struct IndexedTurn {
    pub(crate) number: usize,
    pub(crate) time: i64,
    pub(crate) role: Role,
    pub(crate) text: String,
}

pub(super) fn count(row: &Row<'_>, column: usize) -> rusqlite::Result<usize> {
    row.get::<_, i64>(column).map(|count| count.max(0) as usize)
}

/// The SQL condition that keeps to `project`, which is bound as the first parameter.
pub(super) fn within(project: Option<&str>) -> &'static str {
    if project.is_some() { "project = ?1" } else { "?1 IS NULL" }
}

impl Index {
    fn select(&self, condition: &str, parameters: impl rusqlite::Params) -> Indexed<Vec<Entry>> {
        let sql = format!(
            "SELECT id, key, project, turns, first, last, agent FROM sessions WHERE {condition} ORDER BY last DESC, id DESC"
        );
        let entry = |row: &Row<'_>| {
            Ok(Entry {
                id: row.get(0)?,
                key: row.get(1)?,
                project: row.get(2)?,
                turns: count(row, 3)?,
                first: row.get(4)?,
                last: row.get(5)?,
                agent: row.get(6)?,
            })
        };
        Ok(self.db.prepare_cached(&sql)?.query_map(parameters, entry)?.collect::<Result<_, _>>()?)
    }

    /// The conversations of a project, or of all, the latest first.
    pub(crate) fn entries(&self, project: Option<&str>) -> Indexed<Vec<Entry>> {
        self.select(within(project), [project])
    }

    pub(crate) fn entry(&self, id: i64) -> Indexed<Entry> {
        self.select("id = ?1", [id])?
            .pop()
            .ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// The number of the conversation whose [`SessionId`] is written as `session`.
    pub(crate) fn id_of(&self, session: &str) -> Indexed<Option<i64>> {
        let (agent, key) = session.split_once(':').unwrap_or_default();
        Ok(self.select("agent = ?1 AND key = ?2", [agent, key])?.pop().map(|entry| entry.id))
    }

    /// The one conversation of `project`, or of any, that a person means by `typed`.
    pub(crate) fn named(&self, typed: &str, project: Option<&str>) -> Indexed<Entry> {
        let entries = self.entries(project)?.into_iter();
        let by_id: HashMap<_, _> = entries.map(|entry| (entry.session_id(), entry)).collect();
        Ok(by_id[sessions::choose(typed, by_id.keys())?].clone())
    }

    /// The keys of the other conversations that copied turns from one of `originals`.
    pub(crate) fn forks_of(&self, originals: &[SessionId]) -> Indexed<Vec<String>> {
        let mut select = self.db.prepare(
            "SELECT fork.agent, fork.key, origin.agent, origin.key
             FROM sessions fork JOIN sessions origin ON origin.id = fork.origin ORDER BY fork.id",
        )?;
        let mut rows = select.query([])?;
        let mut forks = Vec::new();
        while let Some(row) = rows.next()? {
            let fork = SessionId { agent: row.get(0)?, key: row.get(1)? };
            let origin = SessionId { agent: row.get(2)?, key: row.get(3)? };
            if originals.contains(&origin) && !originals.contains(&fork) {
                forks.push(fork.key);
            }
        }
        Ok(forks)
    }

    /// Gives `each` the turns of a conversation that have these numbers, while it returns `true`.
    pub(crate) fn each_turn(
        &self,
        session: i64,
        numbers: Range<usize>,
        mut each: impl FnMut(IndexedTurn) -> bool,
    ) -> Indexed<()> {
        let mut select = self.db.prepare_cached(
            "SELECT place, time, text, role FROM turns WHERE place >= ?1 AND place < ?2",
        )?;
        let mut rows = select
            .query([numbers.start, numbers.end].map(|number| Place::new(session, number).0))?;
        while let Some(row) = rows.next()? {
            let number = Place(row.get(0)?).turn();
            let role = Role::numbered(row.get(3)?);
            let turn = IndexedTurn { number, time: row.get(1)?, role, text: row.get(2)? };
            if !each(turn) {
                break;
            }
        }
        Ok(())
    }

    /// The first of a conversation's turns that has one of these numbers and `is_wanted`.
    fn find_turn(
        &self,
        session: i64,
        numbers: Range<usize>,
        is_wanted: impl Fn(&IndexedTurn) -> bool,
    ) -> Indexed<Option<IndexedTurn>> {
        let mut found = None;
        self.each_turn(session, numbers, |turn| {
            found = Some(turn).filter(&is_wanted);
            found.is_none()
        })?;
        Ok(found)
    }

    pub(crate) fn turn(&self, place: Place) -> Indexed<Option<IndexedTurn>> {
        self.find_turn(place.session(), place.turn()..place.turn() + 1, |_| true)
    }

    pub(crate) fn first_prompt(&self, session: i64) -> Indexed<Option<IndexedTurn>> {
        self.find_turn(session, 0..usize::MAX, |turn| turn.role == Role::User)
    }
}
