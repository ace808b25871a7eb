//! What the index answers.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use rusqlite::Row;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Index;
use super::error::{IndexError, Indexed};
use super::posting::Place;
use super::sealed::{self, Key};
use super::turns::{self, IndexedTurn};
use crate::memory::details::{Details, Response};
use crate::memory::project::Project;
use crate::memory::selection::Selection;
use crate::memory::sessions::{self, SessionId};
use crate::memory::turn::Role;

/// A conversation, as the index has it.
#[derive(Clone, Serialize, Deserialize)]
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
    /// On one line. It is empty only if nothing was said.
    pub(crate) title: String,
    pub(crate) branch: Option<String>,
    pub(crate) is_scripted: bool,
    /// Whether a person or a model said anything in it. One in which nobody did is not listed.
    pub(crate) has_speech: bool,
}

impl Entry {
    pub(crate) fn session_id(&self) -> SessionId {
        SessionId { agent: self.agent.clone(), key: self.key.clone() }
    }
}

pub(super) fn entry_key(id: &i64) -> Key<'_> {
    Key { kind: "conversation", numbers: std::slice::from_ref(id) }
}

pub(super) fn details_key(id: &i64) -> Key<'_> {
    Key { kind: "outcome", ..entry_key(id) }
}

pub(super) fn ending_key(id: &i64) -> Key<'_> {
    Key { kind: "ending", ..entry_key(id) }
}

pub(super) fn responses_key(id: &i64) -> Key<'_> {
    Key { kind: "list of responses", ..entry_key(id) }
}

pub(super) fn count(row: &Row<'_>, column: usize) -> rusqlite::Result<usize> {
    row.get::<_, i64>(column).map(|count| count.max(0) as usize)
}

/// The SQL condition that keeps to `path`, which is bound as the first parameter.
pub(super) fn within(path: Option<&str>) -> &'static str {
    if path.is_some() { "project = ?1" } else { "?1 IS NULL" }
}

/// What [`within`] is given in turn, to cover a project or all of them. The index has each
/// conversation under the path that is noted for it, so it need not change when paths are joined.
pub(super) fn paths_of(project: Option<&Project>) -> Vec<Option<&str>> {
    match project {
        Some(project) => project.paths().iter().map(|path| Some(path.as_str())).collect(),
        None => vec![None],
    }
}

impl Index {
    fn select(&self, condition: &str, parameters: impl rusqlite::Params) -> Indexed<Vec<Entry>> {
        let mut select =
            self.db.prepare_cached(&format!("SELECT id, entry FROM sessions WHERE {condition}"))?;
        let mut rows = select.query(parameters)?;
        let mut entries: Vec<Entry> = Vec::new();
        while let Some(row) = rows.next()? {
            entries.push(entry_key(&row.get(0)?).unseal_json(sealed::column(row, 1)?)?);
        }
        Ok(entries)
    }

    /// The conversations of a project, or of all, the latest first.
    pub(crate) fn entries(&self, project: Option<&Project>) -> Indexed<Vec<Entry>> {
        let mut entries = Vec::new();
        for path in paths_of(project) {
            entries.extend(self.select(within(path), [path])?);
        }
        // Ids are given in the order of arrival, which differs from home to home.
        entries.sort_by(|one, other| {
            (other.last, &other.key, &other.agent).cmp(&(one.last, &one.key, &one.agent))
        });
        // The rows were found by columns that no seal covers.
        let is_stray =
            |entry: &&Entry| project.is_some_and(|project| !project.has(entry.project.as_deref()));
        match entries.iter().find(is_stray) {
            Some(stray) => Err(entry_key(&stray.id).damaged()),
            None => Ok(entries),
        }
    }

    /// Each path that has conversations, with the time of its latest turn.
    pub(crate) fn project_paths(&self) -> Indexed<Vec<(String, i64)>> {
        let mut select = self.db.prepare(
            "SELECT project, max(last) FROM sessions WHERE project IS NOT NULL GROUP BY project",
        )?;
        let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// The conversations in `selection`, the latest first.
    pub(crate) fn selected(&self, selection: &Selection) -> Indexed<Vec<Entry>> {
        let mut entries = self.entries(selection.project.as_ref())?;
        entries.retain(|entry| selection.has_agent(&entry.agent));
        Ok(entries)
    }

    /// Where the conversation with this number stands.
    pub(crate) fn details(&self, session: i64) -> Indexed<Details> {
        self.sealed_value("SELECT details FROM details WHERE session = ?1", details_key(&session))
    }

    /// The responses in a conversation. A fork has those that it copied too.
    pub(crate) fn responses(&self, session: i64) -> Indexed<Vec<Response>> {
        self.sealed_value(
            "SELECT responses FROM details WHERE session = ?1",
            responses_key(&session),
        )
    }

    fn sealed_value<T: DeserializeOwned>(&self, select: &str, key: Key<'_>) -> Indexed<T> {
        let parameters = rusqlite::params_from_iter(key.numbers);
        let sealed: Vec<u8> =
            self.db.prepare_cached(select)?.query_row(parameters, |row| row.get(0))?;
        key.unseal_json(&sealed)
    }

    pub(crate) fn entry(&self, id: i64) -> Indexed<Entry> {
        self.select("id = ?1", [id])?
            .pop()
            .ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// The same, for one that was found in `selection` by columns that no seal covers.
    pub(crate) fn entry_within(&self, id: i64, selection: &Selection) -> Indexed<Entry> {
        let entry = self.entry(id)?;
        let is_within =
            selection.has_project(entry.project.as_deref()) && selection.has_agent(&entry.agent);
        if is_within { Ok(entry) } else { Err(entry_key(&id).damaged()) }
    }

    /// The number of the conversation whose [`SessionId`] is written as `session`.
    pub(crate) fn id_of(&self, session: &str) -> Indexed<Option<i64>> {
        let (agent, key) = session.split_once(':').unwrap_or_default();
        Ok(self.select("agent = ?1 AND key = ?2", [agent, key])?.pop().map(|entry| entry.id))
    }

    /// The one conversation in `selection` that a person means by `typed`.
    pub(crate) fn named(&self, typed: &str, selection: &Selection) -> Indexed<Entry> {
        // A whole id after that of its agent can mean no other, so the rest need not be read.
        if let Some(id) = self.id_of(typed)?
            && let entry = self.entry(id)?
            && selection.has_project(entry.project.as_deref())
            && selection.has_agent(&entry.agent)
        {
            return Ok(entry);
        }
        let entries = self.selected(selection)?.into_iter();
        let by_id: HashMap<_, _> = entries.map(|entry| (entry.session_id(), entry)).collect();
        Ok(by_id[sessions::choose(typed, by_id.keys())?].clone())
    }

    /// The keys of the other conversations that copied turns from one of `originals`.
    pub(crate) fn forks_of(&self, originals: &[SessionId]) -> Indexed<Vec<String>> {
        let mut select = self.db.prepare(
            "SELECT fork.id, origin.id
             FROM sessions fork JOIN sessions origin ON origin.id = fork.origin ORDER BY fork.id",
        )?;
        let mut rows = select.query([])?;
        let mut forks = Vec::new();
        while let Some(row) = rows.next()? {
            let fork = self.entry(row.get(0)?)?.session_id();
            let origin = self.entry(row.get(1)?)?.session_id();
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
        let mut next = numbers.start;
        let mut wants_more = true;
        turns::each(&self.db, session, numbers.clone(), |turn| {
            next += 1;
            wants_more = each(turn);
            Ok(wants_more)
        })?;
        // Damage may hide a conversation's last rows, and only its count of turns shows that.
        if wants_more
            && next < numbers.end
            && self.select("id = ?1", [session])?.iter().any(|entry| next < entry.turns)
        {
            return Err(IndexError::Unusable("some of its turns are missing".into()));
        }
        Ok(())
    }

    /// The turns of a conversation that have these numbers.
    pub(crate) fn turns(&self, session: i64, numbers: Range<usize>) -> Indexed<Vec<IndexedTurn>> {
        let mut turns = Vec::new();
        self.each_turn(session, numbers, |turn| {
            turns.push(turn);
            true
        })?;
        Ok(turns)
    }

    /// Whether a conversation has a turn at one of these times.
    pub(crate) fn was_active(&self, session: i64, times: &RangeInclusive<i64>) -> Indexed<bool> {
        let mut select = self.db.prepare_cached(
            "SELECT 1 FROM turns WHERE place >= ?1 AND place < ?2 AND time BETWEEN ?3 AND ?4",
        )?;
        let [first, end] = Place::bounds_of_all(session);
        Ok(select.exists([first, end, *times.start(), *times.end()])?)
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
