//! The table of extents: the few numbers that ranking needs of every conversation in a project.
//!
//! Each prompt reads them all, and a row for each would take longer than the search itself. So one
//! row has those of a *block* of ids, for one project and agent, as records of a fixed size.

use std::cell::OnceCell;
use std::ops::{Index, RangeInclusive};

use rusqlite::{Connection, OptionalExtension, params};

use super::error::{IndexError, Indexed};
use super::outline::Outline;
use super::read::Entry;
use super::sealed;

/// The records of so many conversations fill about half a page.
const BLOCK_IDS: i64 = 128;
/// A record has the id, the passages and the length in four bytes each, the two times in eight
/// each, and a byte of flags. A checksum follows the last record of a row.
const RECORD_BYTES: usize = 29;
const HAS_SPEECH: u8 = 1;
const IS_SCRIPTED: u8 = 1 << 1;

/// What ranking knows of every conversation.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) id: i64,
    /// How many passages were said in it.
    pub(crate) passages: u32,
    /// Its length, as [`Outline::length`] counts that.
    pub(crate) length: u32,
    pub(crate) first: i64,
    pub(crate) last: i64,
    pub(crate) has_speech: bool,
    pub(super) is_scripted: bool,
    /// Its place, by its key, among those that ended at the same moment. It is not stored.
    pub(super) tie: u32,
}

impl Extent {
    pub(super) fn of(entry: &Entry, outline: &Outline) -> Self {
        Self {
            id: entry.id,
            passages: outline.passages() as u32,
            length: outline.length().try_into().unwrap_or(u32::MAX),
            first: entry.first,
            last: entry.last,
            has_speech: entry.has_speech,
            is_scripted: entry.is_scripted,
            tie: 0,
        }
    }

    /// It is greater for a later conversation, and orders them alike in every home.
    pub(crate) fn recency(&self) -> (i64, u32) {
        (self.last, self.tie)
    }

    fn write(&self, out: &mut Vec<u8>) {
        for number in [self.id as u32, self.passages, self.length] {
            out.extend(number.to_le_bytes());
        }
        out.extend(self.first.to_le_bytes());
        out.extend(self.last.to_le_bytes());
        out.push(
            (u8::from(self.has_speech) * HAS_SPEECH) | (u8::from(self.is_scripted) * IS_SCRIPTED),
        );
    }

    fn read(record: &[u8; RECORD_BYTES]) -> Self {
        fn bytes_at<const N: usize>(record: &[u8], start: usize) -> [u8; N] {
            std::array::from_fn(|offset| record[start + offset])
        }
        let flags = record[RECORD_BYTES - 1];
        Self {
            id: u32::from_le_bytes(bytes_at(record, 0)).into(),
            passages: u32::from_le_bytes(bytes_at(record, 4)),
            length: u32::from_le_bytes(bytes_at(record, 8)),
            first: i64::from_le_bytes(bytes_at(record, 12)),
            last: i64::from_le_bytes(bytes_at(record, 20)),
            has_speech: flags & HAS_SPEECH != 0,
            is_scripted: flags & IS_SCRIPTED != 0,
            tie: 0,
        }
    }
}

fn records_of(row: &[u8]) -> Indexed<impl Iterator<Item = Extent>> {
    let (records, _) = (row.split_last_chunk())
        .filter(|(records, checksum)| crc32fast::hash(records).to_le_bytes() == **checksum)
        .ok_or_else(|| IndexError::Unusable("a list of its conversations is damaged".into()))?;
    Ok(records.as_chunks().0.iter().map(Extent::read))
}

/// Makes `extent` that of the conversation `id` under this project and agent.
pub(super) fn set(
    db: &Connection,
    project: Option<&str>,
    agent: &str,
    id: i64,
    extent: Option<Extent>,
) -> Indexed<()> {
    const ROW: &str = "project = ?1 AND agent = ?2 AND block = ?3";
    let (project, block) = (project.unwrap_or_default(), id / BLOCK_IDS);
    let mut select = db.prepare_cached(&format!("SELECT records FROM extents WHERE {ROW}"))?;
    let held: Option<Vec<u8>> =
        select.query_row(params![project, agent, block], |row| row.get(0)).optional()?;
    let mut extents = Vec::from_iter(extent);
    if let Some(held) = &held {
        extents.extend(records_of(held)?.filter(|other| other.id != id));
    }
    if extents.is_empty() {
        db.prepare_cached(&format!("DELETE FROM extents WHERE {ROW}"))?
            .execute(params![project, agent, block])?;
        return Ok(());
    }
    extents.sort_by_key(|extent| extent.id);
    let mut records = Vec::new();
    for extent in extents {
        extent.write(&mut records);
    }
    records.extend(crc32fast::hash(&records).to_le_bytes());
    let mut save = db.prepare_cached("INSERT OR REPLACE INTO extents VALUES (?1, ?2, ?3, ?4)")?;
    save.execute(params![project, agent, block, records])?;
    Ok(())
}

/// Some conversations of one agent under one path, in which something was said.
pub(crate) struct Spans {
    pub(crate) project: Option<String>,
    pub(crate) agent: String,
    /// The times of the first and the last turn of each. There is at least one.
    pub(crate) times: Vec<RangeInclusive<i64>>,
}

impl super::Index {
    /// All conversations. One project and agent may come several times.
    pub(in crate::memory) fn spans(&self) -> Indexed<Vec<Spans>> {
        let mut select =
            self.db.prepare("SELECT nullif(project, ''), agent, records FROM extents")?;
        let mut rows = select.query([])?;
        let mut all = Vec::new();
        while let Some(row) = rows.next()? {
            let spoken = records_of(sealed::column(row, 2)?)?.filter(|extent| extent.has_speech);
            let times = Vec::from_iter(spoken.map(|extent| extent.first..=extent.last));
            if !times.is_empty() {
                all.push(Spans { project: row.get(0)?, agent: row.get(1)?, times });
            }
        }
        Ok(all)
    }
}

/// The extents of some conversations, in the order of their ids.
#[derive(Default)]
pub(crate) struct Extents {
    extents: Vec<Extent>,
    /// For each id, the position of its extent. A search asks that of every posting that it reads.
    positions: OnceCell<Vec<Option<u32>>>,
}

impl Extents {
    /// Adds those under the project `path` and of `agent`. Either may be `None`, for all.
    pub(super) fn add(
        &mut self,
        db: &Connection,
        path: Option<&str>,
        agent: Option<&str>,
    ) -> Indexed<()> {
        let mut select = db.prepare_cached(&format!(
            "SELECT records FROM extents WHERE {} AND (?2 IS NULL OR agent = ?2)",
            super::read::within(path)
        ))?;
        let mut rows = select.query([path, agent])?;
        self.positions.take();
        while let Some(row) = rows.next()? {
            self.extents.extend(records_of(sealed::column(row, 0)?)?);
        }
        if !self.extents.is_sorted_by_key(|extent| extent.id) {
            self.extents.sort_by_key(|extent| extent.id);
        }
        Ok(())
    }

    fn position_of(&self, id: i64) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let mut positions =
                vec![None; self.extents.last().map_or(0, |last| last.id as usize + 1)];
            for (position, extent) in (0..).zip(&self.extents) {
                positions[extent.id as usize] = Some(position);
            }
            positions
        });
        Some((*positions.get(id as usize)?)? as usize)
    }

    pub(crate) fn has(&self, id: i64) -> bool {
        self.position_of(id).is_some()
    }

    pub(super) fn set_tie(&mut self, id: i64, tie: u32) {
        if let Some(position) = self.position_of(id) {
            self.extents[position].tie = tie;
        }
    }

    pub(crate) fn all(&self) -> &[Extent] {
        &self.extents
    }

    pub(crate) fn retain(&mut self, is_kept: impl FnMut(&Extent) -> bool) {
        self.extents.retain(is_kept);
        self.positions.take();
    }
}

impl Index<&i64> for Extents {
    type Output = Extent;

    fn index(&self, id: &i64) -> &Extent {
        &self.extents
            [self.position_of(*id).expect("only the conversations of a scope are looked up")]
    }
}
