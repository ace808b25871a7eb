//! Writing conversations into the index, and taking them out.

use std::collections::{BTreeSet, HashSet};
use std::mem::take;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::error::{IndexError, Indexed};
use super::extents::{self, Extent};
use super::outline::Outline;
use super::posting::Place;
use super::prepared::{Prepared, PreparedTurn};
use super::read::{Entry, details_key, ending_key, entry_key, responses_key};
use super::titles::{self, Title};
use super::tokens::{Change, PassageTokens, TokenRows};
use super::turns::{self, mark};
use super::{Index, calls};
use crate::memory::conversation::{Conversation, Ending};
use crate::memory::details::{Details, Response};
use crate::memory::sessions::SessionId;
use crate::memory::title;
use crate::memory::turn::{self, Dedup, Role, Turn};
use crate::memory::words::Tokenizer;

impl Index {
    /// Removes conversations, and then every trace of them in the file and its log.
    pub(super) fn scrub(&mut self, ids: &BTreeSet<SessionId>) -> Indexed<()> {
        self.db.execute_batch("PRAGMA secure_delete = ON")?;
        let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut tokenizer = Tokenizer::default();
        let mut updater = Updater::new(&db, &mut tokenizer);
        for id in ids {
            updater.remove(id)?;
        }
        db.execute_batch("DELETE FROM stamps; INSERT INTO tokens (tokens) VALUES ('optimize')")?;
        db.commit()?;
        self.db.execute_batch("VACUUM")?;
        let is_blocked: bool =
            self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked { Err(IndexError::Busy) } else { Ok(()) }
    }
}

/// Changes the index, inside a transaction.
pub(super) struct Updater<'a> {
    db: &'a Connection,
    tokenizer: &'a mut Tokenizer,
    /// The tokens of what has been added. FTS5 takes those of many conversations far quicker at once.
    added: TokenRows,
}

/// What the index has of a conversation.
#[derive(Default)]
struct Row {
    id: i64,
    project: Option<String>,
    turns: usize,
    digest: i64,
}

/// The turns of a conversation without those that it copied.
struct OwnTurns {
    turns: Vec<Turn>,
    /// The conversation from which it copied last.
    origin: Option<i64>,
}

/// A number that stands for these turns in this order, and for which of them are abandoned.
fn digest(turns: &[Turn]) -> i64 {
    let mut digest: i64 = 0;
    for turn in turns {
        let state = turn.hash as i64 ^ i64::from(turn.is_abandoned);
        digest = (digest.rotate_left(7) ^ state).wrapping_add(turn.time).wrapping_mul(31);
    }
    digest
}

impl<'a> Updater<'a> {
    pub(super) fn new(db: &'a Connection, tokenizer: &'a mut Tokenizer) -> Self {
        Self { db, tokenizer, added: TokenRows::default() }
    }

    /// It must follow [`Updater::update`] and [`Updater::add_turn`], within the transaction.
    pub(super) fn finish(self) -> Indexed<()> {
        self.added.write(self.db, Change::Add)
    }

    /// Adds `turn` at `place`. `answers` is the number of its call's turn.
    pub(super) fn add_turn(
        &mut self,
        project: Option<&str>,
        place: Place,
        turn: &Turn,
        prepared: Option<&PreparedTurn>,
        answers: Option<usize>,
    ) -> Indexed<()> {
        let prepared = match prepared {
            Some(prepared) => prepared,
            None => &PreparedTurn::of(self.tokenizer, turn),
        };
        self.added.add_turn(project, place, turn.role, &prepared.passages);
        turns::write(self.db, place, turn, &prepared.body, answers)
    }

    /// Makes `conversation` what the index has. Only the new turns are added, unless the earlier
    /// ones or the project have changed. `ending` is where the reading ended, if it is long.
    /// One updater takes a conversation only once. Afterwards `conversation` is good only for being
    /// dropped.
    pub(super) fn update(
        &mut self,
        session: &SessionId,
        project: Option<&str>,
        stamp: &str,
        conversation: &mut Conversation,
        prepared: Option<&Prepared>,
        ending: Option<&Ending>,
    ) -> Indexed<()> {
        let mut row = self.row_of(session)?;
        // The row counts only the turns that a reading of the whole has given.
        if self.is_draft(row.id)? {
            self.remove_turns(Place::new(row.id, row.turns), row.project.as_deref())?;
        }
        let OwnTurns { turns, origin } =
            self.without_copies(row.id, project, take(&mut conversation.turns))?;
        conversation.turns = turns;
        let turns = &mut conversation.turns[..];
        // What a fork has copied is sure only once the turns of its original are.
        let is_draft = origin.map_or(Ok(false), |origin| self.is_draft(origin))?;
        self.set_draft(row.id, is_draft)?;
        self.set_ending(row.id, ending)?;
        let answers = turn::link_results(turns);
        if row.project.as_deref() != project {
            extents::set(self.db, row.project.as_deref(), &session.agent, row.id, None)?;
        }
        let is_continued = turns.get(..row.turns).map(digest) == Some(row.digest);
        if row.turns > 0 && (!is_continued || row.project.as_deref() != project) {
            self.remove_turns(Place::new(row.id, 0), row.project.as_deref())?;
            row = Row { id: row.id, ..Row::default() };
        }
        self.update_calls(row.id, &turns[..row.turns], &answers)?;
        // Without what it copied, the turns of a fork have other numbers.
        let prepared = prepared.filter(|prepared| prepared.turns.len() == turns.len());
        for (number, turn) in turns.iter().enumerate().skip(row.turns) {
            let place = Place::new(row.id, number);
            let prepared = prepared.map(|prepared| &prepared.turns[number]);
            self.add_turn(project, place, turn, prepared, answers[number])?;
        }
        calls::add(self.db, Place::new(row.id, 0), project, turns)?;
        let title = conversation
            .title
            .clone()
            .map(|text| Title { project: project.map(String::from), text });
        titles::set(self.db, self.tokenizer, &mut self.added, row.id, title)?;
        let outline = match prepared {
            Some(prepared) => &prepared.outline,
            None => &Outline::of(turns),
        };
        outline.save(self.db, row.id)?;
        let entry = Entry {
            id: row.id,
            agent: session.agent.clone(),
            key: session.key.clone(),
            project: project.map(String::from),
            turns: turns.len(),
            first: turns.iter().map(|turn| turn.time).min().unwrap_or(0),
            last: turns.iter().map(|turn| turn.time).max().unwrap_or(0),
            title: conversation.title.take().unwrap_or_else(|| title::of_turns(turns)),
            branch: conversation.branch.take(),
            is_scripted: conversation.is_scripted,
            has_speech: turns.iter().any(|turn| turn.role != Role::Tool),
        };
        let save =
            "INSERT OR REPLACE INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)";
        self.db.prepare_cached(save)?.execute(params![
            entry.id,
            entry.agent,
            entry.key,
            entry.project,
            stamp,
            entry.turns as i64,
            entry.last,
            digest(turns),
            origin,
            entry_key(&entry.id).seal_json(&entry)?
        ])?;
        extents::set(self.db, project, &entry.agent, entry.id, Some(Extent::of(&entry, outline)))?;
        let details = Details {
            folder: conversation.folder.take(),
            ..Details::of(turns, take(&mut conversation.todos), &conversation.compacted_at)
        };
        self.save_details(entry.id, &details, &conversation.responses)
    }

    fn is_draft(&self, session: i64) -> Indexed<bool> {
        Ok(self.db.prepare_cached("SELECT 1 FROM drafts WHERE session = ?1")?.exists([session])?)
    }

    pub(super) fn set_draft(&self, session: i64, is_draft: bool) -> Indexed<()> {
        let change = if is_draft {
            "INSERT OR IGNORE INTO drafts VALUES (?1)"
        } else {
            "DELETE FROM drafts WHERE session = ?1"
        };
        self.db.prepare_cached(change)?.execute([session])?;
        Ok(())
    }

    pub(super) fn set_ending(&self, session: i64, ending: Option<&Ending>) -> Indexed<()> {
        self.db.prepare_cached("DELETE FROM endings WHERE session = ?1")?.execute([session])?;
        if let Some(ending) = ending {
            let sealed = ending_key(&session).seal_json(ending)?;
            self.db.execute("INSERT INTO endings VALUES (?1, ?2)", params![session, sealed])?;
        }
        Ok(())
    }

    /// Writes again those of the `indexed` turns whose calls have got their results since.
    fn update_calls(
        &self,
        session: i64,
        indexed: &[Turn],
        answers: &[Option<usize>],
    ) -> Indexed<()> {
        let mut changed = Vec::new();
        turns::each(self.db, session, 0..indexed.len(), |stored| {
            let number = stored.number;
            if indexed
                .get(number)
                .is_some_and(|turn| turn.call != stored.call || answers[number] != stored.answers)
            {
                changed.push(number);
            }
            Ok(true)
        })?;
        for number in changed {
            let (place, turn) = (Place::new(session, number), &indexed[number]);
            turns::write(self.db, place, turn, &turns::body_of(turn), answers[number])?;
        }
        Ok(())
    }

    fn save_details(&self, session: i64, details: &Details, responses: &[Response]) -> Indexed<()> {
        let details = details_key(&session).seal_json(details)?;
        let responses = responses_key(&session).seal_json(&responses)?;
        let mut save =
            self.db.prepare_cached("INSERT OR REPLACE INTO details VALUES (?1, ?2, ?3)")?;
        save.execute(params![session, details, responses])?;
        Ok(())
    }

    pub(super) fn remove(&mut self, session: &SessionId) -> Indexed<()> {
        let delete = "DELETE FROM sessions WHERE agent = ?1 AND key = ?2 RETURNING id, project";
        let removed = self.db.query_row(delete, [&session.agent, &session.key], |row| {
            Ok(Row { id: row.get(0)?, project: row.get(1)?, ..Row::default() })
        });
        if let Some(Row { id, project, .. }) = removed.optional()? {
            self.remove_turns(Place::new(id, 0), project.as_deref())?;
            self.set_draft(id, false)?;
            self.set_ending(id, None)?;
            titles::set(self.db, self.tokenizer, &mut self.added, id, None)?;
            Outline::remove(self.db, id)?;
            extents::set(self.db, project.as_deref(), &session.agent, id, None)?;
            self.db.execute("DELETE FROM details WHERE session = ?1", [id])?;
            // What a fork copied from it is now the fork's own, so the forks must be read again.
            self.db.execute(
                "UPDATE sessions SET stamp = '' WHERE origin IS NOT NULL AND id > ?1",
                [id],
            )?;
        }
        Ok(())
    }

    /// The conversation's row, or an empty one with the next id.
    fn row_of(&self, session: &SessionId) -> Indexed<Row> {
        let select =
            "SELECT id, project, turns, digest FROM sessions WHERE agent = ?1 AND key = ?2";
        let found =
            self.db.prepare_cached(select)?.query_row([&session.agent, &session.key], |row| {
                let turns = row.get::<_, u32>(2)? as usize;
                Ok(Row { id: row.get(0)?, project: row.get(1)?, turns, digest: row.get(3)? })
            });
        if let Some(row) = found.optional()? {
            return Ok(row);
        }
        let id = self
            .db
            .query_row("SELECT coalesce(max(id), 0) + 1 FROM sessions", [], |row| row.get(0))?;
        Ok(Row { id, ..Row::default() })
    }

    /// Leaves out the turns that the conversation `id` copied from an earlier one, as a fork does.
    fn without_copies(
        &self,
        id: i64,
        project: Option<&str>,
        turns: Vec<Turn>,
    ) -> Indexed<OwnTurns> {
        // A turn without a mark has only its text to go by, so it must be of the same project too.
        let mut find_original = self.db.prepare_cached(
            "SELECT id FROM turns JOIN sessions ON sessions.id = place / ?5 WHERE hash = ?1 AND place < ?2
             AND CASE WHEN ?3 IS NOT NULL THEN mark = ?3 ELSE project IS ?4 END",
        )?;
        let own_start = Place::new(id, 0).0;
        let places_per_session = Place::new(1, 0).0;
        let mut own = OwnTurns { turns: Vec::with_capacity(turns.len()), origin: None };
        let mut copied = HashSet::new();
        for turn in turns {
            // A result is copied with its call, though it may be no turn in the original: there, a
            // subagent's report gives way to the subagent's own answer.
            let is_of_copied_call =
                turn.call_hash.is_some_and(|call| copied.contains(&(call, mark(&turn))));
            if is_of_copied_call && turn.dedup != Dedup::New {
                continue;
            }
            // The records that a fork copies come before any of its own.
            let may_be_copy =
                turn.dedup == Dedup::Repeated || (mark(&turn).is_some() && own.turns.is_empty());
            let mut original = None;
            if may_be_copy {
                let wanted =
                    params![turn.hash as i64, own_start, mark(&turn), project, places_per_session];
                original = find_original.query_row(wanted, |row| row.get(0)).optional()?;
            }
            match original {
                Some(original) => {
                    own.origin = Some(original);
                    copied.insert((turn.hash, mark(&turn)));
                }
                None => own.turns.push(turn),
            }
        }
        own.turns.truncate(Place::TURNS);
        Ok(own)
    }

    /// Removes a conversation's turns from `start` on. `project` is the one under which they were added.
    fn remove_turns(&mut self, start: Place, project: Option<&str>) -> Indexed<()> {
        let (db, session) = (self.db, start.session());
        let mut tokens = TokenRows::default();
        turns::each(db, session, start.turn()..usize::MAX, |turn| {
            let passages = PassageTokens::of_turn(self.tokenizer, turn.role, &turn.text);
            tokens.add_turn(project, Place::new(session, turn.number), turn.role, &passages);
            Ok(true)
        })?;
        tokens.write(db, Change::Remove)?;
        calls::remove(db, start)?;
        db.execute("DELETE FROM turns WHERE place >= ?1 AND place < ?2", start.bounds_from_here())?;
        Ok(())
    }
}
