//! Catching the index up from the banks, a session at a time.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::{Index, IndexError, Indexed, Place, Posting, Watcher};
use crate::memory::turn::{Dedup, Turn};
use crate::memory::words::Tokenizer;
use crate::memory::{Memory, Session, sessions};

/// After this long a transaction is committed, so that its work outlives a process that is stopped.
const PORTION: Duration = Duration::from_millis(400);

/// Differs after each commit in any bank. `None` while one is under way.
fn stamp_of_banks(memory: &Memory) -> Option<String> {
    memory.shelves.iter().map(|shelf| Some(shelf.bank.stamp()? + ";")).collect()
}

fn stamp_of_notes(memory: &Memory) -> String {
    memory.shelves.iter().map(|shelf| sessions::stamp_of_notes(&shelf.bank) + ";").collect()
}

impl Index {
    fn stamp(&self, name: &str) -> Indexed<Option<String>> {
        Ok(self
            .db
            .query_row("SELECT value FROM stamps WHERE name = ?1", [name], |row| row.get(0))
            .optional()?)
    }

    /// Whether it has all that is committed, told without a look at each session.
    pub(crate) fn is_current(&self, memory: &Memory) -> Indexed<bool> {
        let stamp = stamp_of_banks(memory);
        let lacks_a_project =
            || self.db.prepare("SELECT 1 FROM sessions WHERE project IS NULL")?.exists([]);
        Ok(stamp.is_some()
            && stamp == self.stamp("banks")?
            && (Some(stamp_of_notes(memory)) == self.stamp("notes")? || !lacks_a_project()?))
    }

    pub(super) fn catch_up(
        &mut self,
        memory: &Memory,
        deadline: Option<Instant>,
        watcher: &dyn Watcher,
    ) -> Indexed<()> {
        if self.is_current(memory)? {
            return Ok(());
        }
        let stamps = [("banks", stamp_of_banks(memory)), ("notes", Some(stamp_of_notes(memory)))];
        let is_late = || deadline.is_some_and(|it| Instant::now() >= it);
        let (mut tokenizer, mut failures, mut done) = (Tokenizer::default(), HashMap::default(), 0);
        loop {
            let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut updater = Updater { db: &db, tokenizer: &mut tokenizer };
            let mut stale = updater.stale(memory)?;
            stale.retain(|(session, _)| !failures.contains_key(&session.key));
            let (mut stale, began) = (stale.into_iter(), Instant::now());
            while let Some((session, stamp)) = stale.next() {
                match updater.update(&session, memory.project_of(&session.key), &stamp) {
                    Err(IndexError::Other(failure)) => drop(failures.insert(session.key, failure)),
                    updated => updated?,
                }
                done += 1;
                watcher.progress(done, stale.len());
                if began.elapsed() > PORTION || is_late() {
                    break;
                }
            }
            let is_done = stale.len() == 0;
            for (name, value) in stamps.iter().filter(|_| is_done && failures.is_empty()) {
                db.execute(
                    "INSERT OR REPLACE INTO stamps VALUES (?1, ?2)",
                    [name, value.as_deref().unwrap_or("-")],
                )?;
            }
            db.commit()?;
            if is_done || is_late() {
                failures.into_values().for_each(|why| watcher.left_out(why));
                return Ok(());
            }
        }
    }

    /// Removes sessions, and then every trace of them in the file and its log.
    pub(super) fn scrub(&mut self, keys: &[String]) -> Indexed<()> {
        self.db.execute_batch("PRAGMA secure_delete = ON")?;
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut updater = Updater { db: &db, tokenizer: &mut Tokenizer::default() };
        keys.iter().try_for_each(|key| updater.remove(key))?;
        db.execute_batch("DELETE FROM stamps; INSERT INTO tokens (tokens) VALUES ('optimize')")?;
        db.commit()?;
        self.db.execute_batch("VACUUM")?;
        let is_blocked: bool =
            self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(IndexError::Busy) } else { Ok(()) }
    }
}

struct Updater<'a> {
    db: &'a Connection,
    tokenizer: &'a mut Tokenizer,
}

/// Stands for these turns in this order.
fn digest(turns: &[Turn]) -> i64 {
    turns.iter().fold(0, |digest: i64, it| {
        (digest.rotate_left(7) ^ it.hash as i64).wrapping_add(it.time).wrapping_mul(31)
    })
}

fn mark(turn: &Turn) -> Option<i64> {
    if let Dedup::Marked(mark) = turn.dedup { Some(mark as i64) } else { None }
}

impl Updater<'_> {
    /// Removes the sessions that no bank has, and returns those to read, each with its stamp.
    fn stale<'m>(&mut self, memory: &'m Memory) -> Indexed<Vec<(Session<'m>, String)>> {
        let sessions = memory.sessions()?;
        let db = self.db;
        let read = || -> Indexed<HashMap<String, (String, bool)>> {
            let mut select =
                db.prepare_cached("SELECT key, stamp, project IS NULL FROM sessions")?;
            let rows = select.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
            Ok(rows.collect::<Result<_, _>>()?)
        };
        let (mut held, keys) =
            (read()?, foldhash::HashSet::from_iter(sessions.iter().map(|it| &it.key)));
        let gone: Vec<_> = held.keys().filter(|key| !keys.contains(key)).collect();
        if !gone.is_empty() {
            gone.into_iter().try_for_each(|key| self.remove(key))?;
            held = read()?;
        }
        let stale = sessions.into_iter().filter_map(|session| {
            let stamp = session.stamp();
            let is_current = held.get(&session.key).is_some_and(|(held, lacks_project)| {
                *held == stamp && !(*lacks_project && memory.project_of(&session.key).is_some())
            });
            (!is_current).then_some((session, stamp))
        });
        Ok(stale.collect())
    }

    fn tokens(&mut self, text: &str) -> (String, usize) {
        let mut tokens = String::with_capacity(text.len());
        let words = self.tokenizer.each_token(text, |token, _| tokens.extend([token, " "]));
        (tokens, words)
    }

    fn remove_turns(&mut self, session: i64) -> Indexed<()> {
        let (db, places) = (self.db, [session, session + 1].map(|it| Place::new(it, 0).0));
        let mut select =
            db.prepare_cached("SELECT posting, text FROM turns WHERE place >= ?1 AND place < ?2")?;
        let mut delete = db
            .prepare_cached("INSERT INTO tokens (tokens, rowid, text) VALUES ('delete', ?1, ?2)")?;
        for row in
            select.query_map(places, |row| Ok((row.get::<_, i64>(0)?, row.get::<_, String>(1)?)))?
        {
            let (posting, text) = row?;
            delete.execute(params![posting, self.tokens(&text).0])?;
        }
        db.execute("DELETE FROM turns WHERE place >= ?1 AND place < ?2", places)?;
        Ok(())
    }

    fn remove(&mut self, key: &str) -> Indexed<()> {
        let id =
            self.db.query_row("DELETE FROM sessions WHERE key = ?1 RETURNING id", [key], |row| {
                row.get(0)
            });
        if let Some(id) = id.optional()? {
            self.remove_turns(id)?;
            // What a fork copied from it is now the fork's own.
            self.db.execute(
                "UPDATE sessions SET stamp = '' WHERE origin IS NOT NULL AND id > ?1",
                [id],
            )?;
        }
        Ok(())
    }

    /// Leaves out the turns that session `id` copied from an earlier one, as a fork does. Also
    /// returns the session from which it copied last.
    fn own(
        &self,
        id: i64,
        project: Option<&str>,
        turns: Vec<Turn>,
    ) -> Indexed<(Vec<Turn>, Option<i64>)> {
        let mut earlier = self.db.prepare_cached(
            "SELECT id FROM turns JOIN sessions ON sessions.id = place / ?5 WHERE hash = ?1 AND place < ?2
             AND CASE WHEN ?3 IS NOT NULL THEN mark = ?3 ELSE project IS ?4 END",
        )?;
        let (mut own, mut origin, start) =
            (Vec::with_capacity(turns.len()), None, Place::new(id, 0).0);
        for turn in turns {
            // The lines that a fork copies come before any of its own.
            let may_be_copy =
                turn.dedup == Dedup::Repeated || (mark(&turn).is_some() && own.is_empty());
            let find = || {
                earlier
                    .query_row(
                        params![turn.hash as i64, start, mark(&turn), project, Place::new(1, 0).0],
                        |row| row.get(0),
                    )
                    .optional()
            };
            match may_be_copy.then(find).transpose()?.flatten() {
                None => own.push(turn),
                found => origin = found,
            }
        }
        own.truncate(Place::TURNS);
        Ok((own, origin))
    }

    /// Adds the turns that are new. If the earlier ones have changed, it adds them all again.
    fn update(
        &mut self,
        session: &Session<'_>,
        project: Option<String>,
        stamp: &str,
    ) -> Indexed<()> {
        let (db, project, turns) = (self.db, project.as_deref(), session.turns()?);
        let mut select = db.prepare_cached(
            "SELECT id, turns, words, digest, project IS ?2 FROM sessions WHERE key = ?1",
        )?;
        let held =
            select.query_row(params![session.key, project], |row| row.try_into()).optional()?;
        let next =
            || db.query_row("SELECT coalesce(max(id), 0) + 1 FROM sessions", [], |row| row.get(0));
        let (id, mut done, mut words, held_digest, is_in_place): (i64, i64, i64, i64, bool) =
            held.map_or_else(|| next().map(|id| (id, 0, 0, 0, true)), Ok)?;

        let (turns, origin) = self.own(id, project, turns)?;
        if !is_in_place || turns.get(..done as usize).map(digest) != Some(held_digest) {
            self.remove_turns(id)?;
            (done, words) = (0, 0);
        }
        let mut add_turn =
            db.prepare_cached("INSERT INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
        let mut add_tokens =
            db.prepare_cached("INSERT INTO tokens (rowid, text) VALUES (?1, ?2)")?;
        for (number, turn) in turns.iter().enumerate().skip(done as usize) {
            let (place, (tokens, count)) = (Place::new(id, number), self.tokens(&turn.text));
            let Posting(posting) =
                Posting::new(project, place, turn.role, turn.text.ends_with(['?', '？']), count);
            add_turn.execute(params![
                place.0,
                posting,
                turn.time,
                turn.hash as i64,
                mark(turn),
                turn.text
            ])?;
            add_tokens.execute(params![posting, tokens])?;
            // Long tool output must not set the measure for what people say.
            words += count.min(200) as i64;
        }
        let times = || turns.iter().map(|turn| turn.time);
        let (first, last) = (times().min().unwrap_or(0), times().max().unwrap_or(0));
        db.prepare_cached(
            "INSERT OR REPLACE INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        )?
        .execute(params![
            id,
            session.key,
            project,
            stamp,
            turns.len() as i64,
            words,
            first,
            last,
            digest(&turns),
            origin
        ])?;
        Ok(())
    }
}
