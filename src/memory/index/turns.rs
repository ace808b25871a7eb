//! The table of turns: how a turn is written into its row, and read from it.

use std::ops::Range;

use rusqlite::{Connection, Row, params};

use super::error::{IndexError, Indexed};
use super::posting::Place;
use super::sealed::{self, Key, Packed};
use crate::memory::call::Call;
use crate::memory::turn::{Dedup, Role, Turn};

/// It stands between a turn's text and its call, and is never a part of UTF-8. The two are
/// compressed together, since the call repeats parts of the text.
const SEPARATOR: u8 = 0xff;
pub(super) const ABANDONED: i64 = 1;
pub(super) const OF_SUBAGENT: i64 = 2;

/// A turn, as the index has it.
pub(crate) struct IndexedTurn {
    pub(crate) number: usize,
    pub(crate) time: i64,
    pub(crate) role: Role,
    pub(crate) text: String,
    pub(crate) is_abandoned: bool,
    pub(crate) of_subagent: bool,
    /// It is set on the turn of a call.
    pub(crate) call: Option<Call>,
    /// On the turn of a result, the number of its call's turn.
    pub(crate) answers: Option<usize>,
}

/// The numbers in a turn's row that its seal covers.
struct Header {
    place: i64,
    role: u8,
    time: i64,
    flags: i64,
    answers: Option<u32>,
}

impl Header {
    fn numbers(&self) -> [i64; 5] {
        [self.place, self.role.into(), self.time, self.flags, self.answers.map_or(-1, i64::from)]
    }
}

pub(super) fn mark(turn: &Turn) -> Option<i64> {
    if let Dedup::Marked(mark) = turn.dedup { Some(mark as i64) } else { None }
}

/// The text and the call of `turn`, as its row holds them.
pub(super) fn body_of(turn: &Turn) -> Packed {
    let Some(call) = &turn.call else { return Packed::of(turn.text.as_bytes()) };
    let call = serde_json::to_vec(call).expect("a call has only text and numbers");
    Packed::of(&[turn.text.as_bytes(), &[SEPARATOR], &call].concat())
}

/// Writes `turn` at `place`, over any that is there. `answers` is the number of its call's turn.
pub(super) fn write(
    db: &Connection,
    place: Place,
    turn: &Turn,
    body: &Packed,
    answers: Option<usize>,
) -> Indexed<()> {
    let header = Header {
        place: place.0,
        role: turn.role as u8,
        time: turn.time,
        flags: (i64::from(turn.is_abandoned) * ABANDONED)
            | (i64::from(turn.of_subagent) * OF_SUBAGENT),
        answers: answers.map(|number| number as u32),
    };
    let key = Key { kind: "turn", numbers: &header.numbers() };
    let Header { place, role, time, flags, answers } = header;
    let (hash, mark, body) = (turn.hash as i64, mark(turn), key.seal_packed(body));
    let row = params![place, role, time, flags, answers, hash, mark, body];
    // For a statement that may replace, SQLite first copies each page that it changes to a temporary
    // file. In an import that would be twenty times the size of the index.
    let add = "INSERT OR IGNORE INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    if db.prepare_cached(add)?.execute(row)? == 0 {
        let replace = "INSERT OR REPLACE INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
        db.prepare_cached(replace)?.execute(row)?;
    }
    Ok(())
}

/// Gives `each` the turns of a conversation that have these numbers, while it returns `true`.
pub(super) fn each(
    db: &Connection,
    session: i64,
    numbers: Range<usize>,
    mut each: impl FnMut(IndexedTurn) -> Indexed<bool>,
) -> Indexed<()> {
    let mut select = db.prepare_cached(
        "SELECT place, role, time, flags, answers, body FROM turns WHERE place >= ?1 AND place < ?2",
    )?;
    let mut rows = select.query(Place::bounds(session, numbers.clone()))?;
    let mut expected = numbers.start;
    while let Some(row) = rows.next()? {
        // A damaged page may lead to rows that are sound, but not the ones asked for.
        if Place(row.get(0)?) != Place::new(session, expected) {
            return Err(IndexError::Unusable("its turns are out of order".into()));
        }
        if !each(read(row)?)? {
            break;
        }
        expected += 1;
    }
    Ok(())
}

fn read(row: &Row<'_>) -> Indexed<IndexedTurn> {
    let header = Header {
        place: row.get(0)?,
        role: row.get(1)?,
        time: row.get(2)?,
        flags: row.get(3)?,
        answers: row.get(4)?,
    };
    let key = Key { kind: "turn", numbers: &header.numbers() };
    let mut body = key.unseal(sealed::column(row, 5)?)?;
    let mut call = None;
    if let Some(end) = memchr::memchr(SEPARATOR, &body) {
        call = Some(serde_json::from_slice(&body[end + 1..]).map_err(|_| key.damaged())?);
        body.truncate(end);
    }
    Ok(IndexedTurn {
        number: Place(header.place).turn(),
        time: header.time,
        role: Role::numbered(header.role),
        text: String::from_utf8(body).map_err(|_| key.damaged())?,
        is_abandoned: header.flags & ABANDONED != 0,
        of_subagent: header.flags & OF_SUBAGENT != 0,
        call,
        answers: header.answers.map(|number| number as usize),
    })
}
