//! Finding what was said around a turn, without reading the tool output in between.

use std::ops::Range;

use rusqlite::{OptionalExtension, params};

use super::Index;
use super::error::Indexed;
use super::posting::Place;
use super::turns::{ABANDONED, IndexedTurn, OF_SUBAGENT};
use crate::memory::turn::Role;

impl Index {
    /// The last `count` turns of `role` that have these numbers, the latest first. They are all
    /// abandoned or all not, and none is a subagent's.
    pub(crate) fn last_said(
        &self,
        session: i64,
        role: Role,
        numbers: Range<usize>,
        are_abandoned: bool,
        count: usize,
    ) -> Indexed<Vec<IndexedTurn>> {
        let mut select = self.db.prepare_cached(
            "SELECT place FROM turns WHERE place >= ?1 AND place < ?2 AND role = ?3 AND flags = ?4
             ORDER BY place DESC LIMIT ?5",
        )?;
        let [start, end] = Place::bounds(session, numbers);
        let flags = if are_abandoned { ABANDONED } else { 0 };
        let mut rows = select.query(params![start, end, role as u8, flags, count as i64])?;
        let mut turns = Vec::new();
        while let Some(row) = rows.next()? {
            turns.extend(self.turn(Place(row.get(0)?))?.filter(|turn| turn.role == role));
        }
        Ok(turns)
    }

    /// The number of the person's first prompt from the turn `start` on.
    pub(crate) fn next_prompt(&self, session: i64, start: usize) -> Indexed<Option<usize>> {
        let mut select = self.db.prepare_cached(
            "SELECT place FROM turns WHERE place >= ?1 AND place < ?2 AND role = ?3 AND flags & ?4 = 0
             ORDER BY place LIMIT 1",
        )?;
        let [start, end] = Place::bounds(session, start..Place::TURNS);
        let wanted = params![start, end, Role::User as u8, OF_SUBAGENT];
        Ok(select.query_row(wanted, |row| Ok(Place(row.get(0)?).turn())).optional()?)
    }
}
