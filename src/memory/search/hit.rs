//! A passage that has been found, with its text.

use super::query::Query;
use crate::memory::index::{Entry, Index, Indexed, IndexedTurn, PassageId};
use crate::memory::passage;
use crate::memory::text::one_line;
use crate::memory::turn::Role;

/// Of a tool's turn, about three lines of a terminal are shown.
const TOOL_EXCERPT_UNITS: usize = 300;
/// A text of fewer bytes, such as "The tests pass.", is news each time that it is said.
const SHORTEST_COPY: usize = 80;

pub(crate) struct Hit {
    pub(crate) session: Entry,
    pub(crate) turn: IndexedTurn,
    /// The passage's number in its turn.
    pub(crate) number: usize,
    /// The whole passage on one line. Of a tool's turn it is the part that matches best.
    pub(crate) text: String,
    pub(crate) score: f32,
}

impl Hit {
    /// Whether the same text elsewhere is a copy, as of a plan that is handed on or a file that is
    /// read again.
    pub(super) fn could_be_copy(&self) -> bool {
        self.text.len() >= SHORTEST_COPY
    }
}

pub(super) fn read(
    index: &Index,
    query: &Query,
    id: PassageId,
    score: f32,
) -> Indexed<Option<Hit>> {
    let Some(turn) = index.turn(id.place())? else { return Ok(None) };
    let number = id.number();
    let Some(span) = passage::of_turn(turn.role, &turn.text).into_iter().nth(number) else {
        return Ok(None);
    };
    let whole = &turn.text[span];
    let text = if turn.role == Role::Tool {
        query.excerpt(whole, TOOL_EXCERPT_UNITS)
    } else if whole.chars().nth(passage::LONGEST).is_some() {
        query.excerpt(whole, passage::LONGEST)
    } else {
        one_line(whole, usize::MAX)
    };
    Ok(Some(Hit { session: index.entry(id.place().session())?, turn, number, text, score }))
}
