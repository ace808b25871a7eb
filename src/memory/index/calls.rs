//! The table of calls: which turns changed or read a file, ran a command, or met an error.
//!
//! It holds numbers only, and so stays small. They say where to look, and whatever is given out is
//! then read from the turn itself, under its seal.

use foldhash::HashSet;
use rusqlite::{Connection, params};

use super::Index;
use super::error::Indexed;
use super::posting::Place;
use crate::memory::call::Call;
use crate::memory::turn::{self, Turn};
use crate::memory::work::run::Run;

/// What a row says of its call, and what its key is the hash of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CallKind {
    /// It met an error. The key is of the project and of one line's signature. The index
    /// `calls_by_error` names this kind by its number.
    Error = 0,
    /// Its command did not pass. The key is of the command.
    Failed = 1,
    /// Its command passed, and was not abandoned. The key is of the command.
    Passed = 2,
    /// The key is that of [`key_of_file`]. The index `calls_by_file` names this kind and the next.
    Changed = 3,
    Read = 4,
}

#[derive(Clone, Copy)]
pub(crate) struct CallRow {
    pub(crate) place: Place,
    pub(crate) key: u64,
    pub(crate) time: i64,
}

impl CallRow {
    fn of(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { place: Place(row.get(0)?), key: row.get::<_, i64>(1)? as u64, time: row.get(2)? })
    }
}

/// A call that changed or read a file.
pub(crate) struct FileRow {
    pub(crate) row: CallRow,
    pub(crate) kind: CallKind,
    /// That of its conversation.
    pub(crate) project: Option<String>,
}

/// The bits of a file's key that stand for its whole path. The rest stand for its name alone.
const PATH_BITS: u64 = (1 << 40) - 1;

/// The key of a command.
pub(crate) fn key_of(text: &str) -> u64 {
    turn::hash(&[text])
}

/// The key of a path. Those of the files that have one name lie together.
pub(crate) fn key_of_file(path: &str) -> u64 {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    (key_of(name) & !PATH_BITS) | (key_of(path) & PATH_BITS)
}

fn key_of_error(project: Option<&str>, signature: u64) -> u64 {
    key_of(project.unwrap_or_default()) ^ signature
}

/// Adds the rows of those calls in a conversation that have none yet. A call gets its rows once
/// it has ended, which may be later than its turn was indexed. `turns` are its last, and the first
/// of them is at `start`.
pub(super) fn add(
    db: &Connection,
    start: Place,
    project: Option<&str>,
    turns: &[Turn],
) -> Indexed<()> {
    let mut select =
        db.prepare_cached("SELECT place FROM calls WHERE place >= ?1 AND place < ?2")?;
    let places = select.query_map(start.bounds_from_here(), |row| row.get(0))?;
    let present: HashSet<i64> = places.collect::<rusqlite::Result<_>>()?;
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO calls VALUES (?1, ?2, ?3, ?4)")?;
    for (number, turn) in turns.iter().enumerate() {
        let Place(place) = Place::new(start.session(), start.turn() + number);
        let Some(call) = turn.call.as_ref().filter(|_| !present.contains(&place)) else { continue };
        let result = call.result.and_then(|result| turns.get(result.checked_sub(start.turn())?));
        let output = result.map_or("", |result| &result.text);
        for (kind, key) in keys_of(call, output, project) {
            if kind != CallKind::Passed || !turn.is_abandoned {
                insert.execute(params![place, kind as u8, key as i64, turn.time])?;
            }
        }
    }
    Ok(())
}

fn keys_of(call: &Call, output: &str, project: Option<&str>) -> Vec<(CallKind, u64)> {
    let mut keys = Vec::new();
    keys.extend(call.changed.iter().map(|path| (CallKind::Changed, key_of_file(path))));
    keys.extend(call.read.iter().map(|path| (CallKind::Read, key_of_file(path))));
    if let Some(run) = Run::of(call, output) {
        let kind = if run.has_passed { CallKind::Passed } else { CallKind::Failed };
        keys.push((kind, key_of(&run.line.core)));
        for error in &run.errors.lines {
            keys.push((CallKind::Error, key_of_error(project, error.signature)));
        }
    }
    keys
}

/// Removes the rows of a conversation from `start` on.
pub(super) fn remove(db: &Connection, start: Place) -> Indexed<()> {
    db.execute("DELETE FROM calls WHERE place >= ?1 AND place < ?2", start.bounds_from_here())?;
    Ok(())
}

impl Index {
    fn call_rows(&self, select: &str, parameters: impl rusqlite::Params) -> Indexed<Vec<CallRow>> {
        let mut select = self.db.prepare_cached(select)?;
        let rows = select.query_map(parameters, CallRow::of)?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// The calls of this kind in a conversation, in order.
    pub(crate) fn calls(&self, session: i64, kind: CallKind) -> Indexed<Vec<CallRow>> {
        let [start, end] = Place::bounds_of_all(session);
        self.call_rows(
            "SELECT place, key, time FROM calls WHERE place >= ?1 AND place < ?2 AND kind = ?3
             ORDER BY place",
            params![start, end, kind as u8],
        )
    }

    /// The calls on files, in no order. With a `name`, only those on files that may be called so.
    pub(crate) fn calls_on_files(&self, name: Option<&str>) -> Indexed<Vec<FileRow>> {
        let (first, last) = match name.map(key_of_file) {
            Some(key) => ((key & !PATH_BITS) as i64, (key | PATH_BITS) as i64),
            None => (i64::MIN, i64::MAX),
        };
        let mut select = self.db.prepare(
            "SELECT place, calls.key, time, kind, project
             FROM calls INDEXED BY calls_by_file CROSS JOIN sessions ON id = place / ?3
             WHERE kind >= 3 AND calls.key BETWEEN ?1 AND ?2",
        )?;
        let rows = select.query_map([first, last, Place::new(1, 0).0], |row| {
            let is_change = row.get::<_, u8>(3)? == CallKind::Changed as u8;
            let kind = if is_change { CallKind::Changed } else { CallKind::Read };
            Ok(FileRow { row: CallRow::of(row)?, kind, project: row.get(4)? })
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// The latest `count` calls in `project` that printed a line with this signature. It reads
    /// only those rows, however large the memory is.
    pub(crate) fn calls_with_error(
        &self,
        project: &str,
        signature: u64,
        count: usize,
    ) -> Indexed<Vec<CallRow>> {
        self.call_rows(
            "SELECT place, key, time FROM calls INDEXED BY calls_by_error
             WHERE kind = 0 AND key = ?1 ORDER BY time DESC LIMIT ?2",
            params![key_of_error(Some(project), signature) as i64, count as i64],
        )
    }
}
