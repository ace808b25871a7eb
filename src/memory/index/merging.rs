//! When the lists of tokens are merged. Each transaction adds a list, and a search must read them all.

use rusqlite::Connection;
use rusqlite::fallible_streaming_iterator::FallibleStreamingIterator;

use super::error::Indexed;
use super::read;

/// Merging all the lists writes them all again. That pays only when this many conversations are
/// indexed at once, and only if they are at least one in [`LEAST_PART_TO_MERGE_ALL`] of those there.
const LEAST_TO_MERGE_ALL: usize = 50;
const LEAST_PART_TO_MERGE_ALL: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Merging {
    /// FTS5 merges a little whenever it is written to.
    Gradual,
    /// Nothing is merged until [`merge_all`], or until FTS5 finds that it has far too many lists.
    AtTheEnd,
}

impl Merging {
    /// What suits a run without a deadline that indexes so many `conversations`.
    pub(super) fn for_run_of(db: &Connection, conversations: usize) -> Indexed<Self> {
        if conversations < LEAST_TO_MERGE_ALL {
            return Ok(Self::Gradual);
        }
        let there = db.query_row("SELECT count(*) FROM sessions", [], |row| read::count(row, 0))?;
        let is_large_part = conversations * LEAST_PART_TO_MERGE_ALL >= there;
        Ok(if is_large_part { Self::AtTheEnd } else { Self::Gradual })
    }

    /// Runs `write` within the caller's transaction. The setting is kept in the file, so it is put
    /// back to FTS5's default before any other process can see it.
    pub(super) fn during(
        self,
        db: &Connection,
        write: impl FnOnce() -> Indexed<()>,
    ) -> Indexed<()> {
        if self == Self::Gradual {
            return write();
        }
        db.execute_batch("INSERT INTO tokens (tokens, rank) VALUES ('automerge', 0)")?;
        write()?;
        Ok(db.execute_batch("INSERT INTO tokens (tokens, rank) VALUES ('automerge', 4)")?)
    }
}

/// Makes one list of them all. A search is then quicker, and the file smaller.
pub(super) fn merge_all(db: &Connection) -> Indexed<()> {
    db.execute_batch("INSERT INTO tokens (tokens) VALUES ('optimize')")?;
    // This frees one page for each row that it gives, and leaves all others where they are.
    db.prepare("PRAGMA incremental_vacuum")?.query([])?.count()?;
    // The long log would otherwise be left to whoever closes the index last, which may be a hook.
    db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
    Ok(())
}
