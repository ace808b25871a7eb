//! Finding what the banks have that the index lacks.

use std::collections::BTreeSet;
use std::time::Instant;

use foldhash::HashMap;
use rusqlite::{OptionalExtension, TransactionBehavior};

use super::error::Indexed;
use super::merging::{self, Merging};
use super::update::Updater;
use super::{Index, Logger, Watcher};
use crate::files::canonical;
use crate::memory::sessions::SessionId;
use crate::memory::words::Tokenizer;
use crate::memory::{Memory, Session, changes, notes, project};

/// Each round puts one fork of a family behind its original, and few families are larger than this.
const MOST_ROUNDS: usize = 10;

/// A text that differs after each commit in any bank. It is `None` while one is under way.
fn stamp_of_banks(memory: &Memory) -> Option<String> {
    memory.banks.iter().map(|source| Some(source.bank.stamp()? + ";")).collect()
}

fn stamp_of_notes(memory: &Memory) -> String {
    memory.banks.iter().map(|source| notes::stamp_of_projects(&source.bank) + ";").collect()
}

/// The conversations that may differ between two of [`stamp_of_banks`], if that is known.
fn stored_between(memory: &Memory, earlier: &str, later: &str) -> Option<BTreeSet<SessionId>> {
    let [earlier, later] =
        [earlier, later].map(|stamp| Vec::from_iter(stamp.split_terminator(';')));
    let mut ids = BTreeSet::new();
    for (position, source) in memory.banks.iter().enumerate() {
        let keys = changes::between(memory, source, earlier.get(position)?, later.get(position)?)?;
        ids.extend(keys.into_iter().map(|key| source.session_id(key)));
    }
    Some(ids)
}

/// How the index has a conversation.
struct IndexedAs {
    stamp: String,
    project: Option<String>,
}

impl Index {
    fn saved_stamp(&self, name: &str) -> Indexed<Option<String>> {
        let select = "SELECT value FROM stamps WHERE name = ?1";
        Ok(self.db.query_row(select, [name], |row| row.get(0)).optional()?)
    }

    /// Whether it has all that is committed. This is told without a look at each conversation.
    fn has_all_commits(&self, memory: &Memory) -> Indexed<bool> {
        let banks = stamp_of_banks(memory);
        Ok(banks.is_some() && banks == self.saved_stamp("banks")?)
    }

    /// Whether it also has each conversation as read whole, and in the project that is noted for it.
    fn is_current(&self, memory: &Memory) -> Indexed<bool> {
        if !self.has_all_commits(memory)? || self.has_drafts()? {
            return Ok(false);
        }
        if Some(stamp_of_notes(memory)) == self.saved_stamp("notes")? {
            return Ok(true);
        }
        // Each new conversation adds a note, which matters only if a project may still be corrected.
        let home = canonical(&memory.env.user_home);
        let mut provisional =
            self.db.prepare("SELECT 1 FROM sessions WHERE project IS NULL OR project = ?1")?;
        Ok(!provisional.exists([home.to_string_lossy()])?)
    }

    /// The stamp with which it has each conversation, or `None` if it has all that is committed.
    pub(in crate::memory) fn stamps_if_behind(
        &self,
        memory: &Memory,
    ) -> Indexed<Option<HashMap<SessionId, String>>> {
        if self.has_all_commits(memory)? {
            return Ok(None);
        }
        Ok(Some(
            self.indexed_sessions()?.into_iter().map(|(id, indexed)| (id, indexed.stamp)).collect(),
        ))
    }

    /// Indexes what is new, until `deadline` if there is one.
    pub(super) fn catch_up(
        &mut self,
        memory: &Memory,
        deadline: Option<Instant>,
        watcher: &dyn Watcher,
    ) -> Indexed<()> {
        if self.is_current(memory)? {
            return Ok(());
        }
        self.compare_all(memory, deadline, watcher)
    }

    /// Indexes the conversations that stores have noted as changed. If anything else has happened
    /// to a bank, it looks at them all.
    pub(super) fn catch_up_with_stores(
        &mut self,
        memory: &Memory,
        deadline: Instant,
    ) -> Indexed<()> {
        let Some((saved, present)) = self.saved_stamp("banks")?.zip(stamp_of_banks(memory)) else {
            return self.compare_all(memory, Some(deadline), &Logger);
        };
        if saved == present {
            return Ok(());
        }
        let Some(ids) = stored_between(memory, &saved, &present) else {
            return self.compare_all(memory, Some(deadline), &Logger);
        };
        let mut stale = Vec::new();
        let mut newly_listed = Vec::new();
        for session in memory.sessions_among(&ids)? {
            let indexed = self.stamp_of(&session.id)?.unwrap_or_default();
            if indexed.matches(';').count() != session.parts.len() {
                newly_listed.push(session.id.clone());
            }
            if indexed == session.stamp() {
                continue;
            }
            if self.add_sequel(memory, &session)? {
                log::debug!("the new turns of {} are indexed as a draft", session.id);
            } else {
                stale.push(session);
            }
        }
        let is_whole =
            self.index_sessions(memory, stale, Some(deadline), Merging::Gradual, &Logger)?;
        if self.has_fork_among(&newly_listed)? && self.remove_early_forks(memory)? {
            return self.compare_all(memory, Some(deadline), &Logger);
        }
        if is_whole {
            // Another process may have found meanwhile that the index lacks more than this.
            let save = "UPDATE stamps SET value = ?2 WHERE name = 'banks' AND value = ?1";
            self.db.execute(save, [saved, present])?;
        }
        Ok(())
    }

    fn stamp_of(&self, id: &SessionId) -> Indexed<Option<String>> {
        let mut select =
            self.db.prepare_cached("SELECT stamp FROM sessions WHERE agent = ?1 AND key = ?2")?;
        Ok(select.query_row([&id.agent, &id.key], |row| row.get(0)).optional()?)
    }

    /// Looks at each conversation, and indexes those that have changed.
    pub(super) fn compare_all(
        &mut self,
        memory: &Memory,
        deadline: Option<Instant>,
        watcher: &dyn Watcher,
    ) -> Indexed<()> {
        for _ in 0..MOST_ROUNDS {
            self.index_stale(memory, deadline, watcher)?;
            let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if !self.remove_early_forks(memory)? || is_late {
                return Ok(());
            }
        }
        self.index_stale(memory, deadline, watcher)
    }

    fn index_stale(
        &mut self,
        memory: &Memory,
        deadline: Option<Instant>,
        watcher: &dyn Watcher,
    ) -> Indexed<()> {
        // Taken first, so that a commit which comes meanwhile is found next time.
        let banks_stamp = stamp_of_banks(memory);
        let notes_stamp = stamp_of_notes(memory);
        let stale = self.stale_sessions(memory, &mut Tokenizer::default())?;
        let merging = match deadline {
            Some(_) => Merging::Gradual,
            None => Merging::for_run_of(&self.db, stale.len())?,
        };
        let is_whole = self.index_sessions(memory, stale, deadline, merging, watcher)?;
        if is_whole && let Some(banks_stamp) = banks_stamp {
            let save = "INSERT OR REPLACE INTO stamps VALUES ('banks', ?1), ('notes', ?2)";
            self.db.execute(save, [banks_stamp, notes_stamp])?;
        }
        if merging == Merging::AtTheEnd
            && let Err(error) = merging::merge_all(&self.db)
        {
            log::warn!("the search index is not compacted: {error}");
        }
        Ok(())
    }

    /// A draft is given without its stamp, so that it is read again.
    fn indexed_sessions(&self) -> Indexed<HashMap<SessionId, IndexedAs>> {
        let mut select = self.db.prepare_cached(
            "SELECT agent, key, iif(id IN drafts, '', stamp), project FROM sessions",
        )?;
        let rows = select.query_map([], |row| {
            let id = SessionId { agent: row.get(0)?, key: row.get(1)? };
            Ok((id, IndexedAs { stamp: row.get(2)?, project: row.get(3)? }))
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// Removes the conversations that no bank has any more, and returns those that must be read.
    fn stale_sessions<'m>(
        &mut self,
        memory: &'m Memory,
        tokenizer: &mut Tokenizer,
    ) -> Indexed<Vec<Session<'m>>> {
        // In this order, a conversation that another process has just indexed is not taken for gone.
        let mut indexed = self.indexed_sessions()?;
        let mut sessions = memory.sessions()?;
        let stored: foldhash::HashSet<_> = sessions.iter().map(|session| &session.id).collect();
        let gone: Vec<_> = indexed.keys().filter(|id| !stored.contains(id)).collect();
        if !gone.is_empty() {
            let db = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut updater = Updater::new(&db, tokenizer);
            for id in gone {
                updater.remove(id)?;
            }
            db.commit()?;
            indexed = self.indexed_sessions()?;
        }
        let is_provisional = project::provisional_test(&memory.env);
        sessions.retain(|session| {
            let Some(indexed) = indexed.get(&session.id) else { return true };
            let has_moved = || {
                is_provisional(indexed.project.as_deref())
                    && memory.project_of(&session.id) != indexed.project
            };
            indexed.stamp != session.stamp() || has_moved()
        });
        Ok(sessions)
    }
}
