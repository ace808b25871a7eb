//! The sheet `related`: excerpts from other conversations that bear on a prompt.

use super::occasion::Occasion;
use super::sent::SentContext;
use crate::memory::brief::Sheet;
use crate::memory::index::Index;
use crate::memory::search::{Hit, Query, related};
use crate::memory::sessions::SessionId;
use crate::memory::{text, time, turn};

/// Nobody asked for the excerpts, so they are few and short.
const MOST_EXCERPTS: usize = 3;
const EXCERPT_UNITS: usize = 340;
const SHEET_UNITS: usize = 1_350;
/// Only so much of a prompt is searched for. What is asked comes first, and what is pasted after it.
const QUERY_UNITS: usize = 2_000;
/// A hit must score at least this share of the best one's score.
const LEAST_SHARE_OF_BEST: f32 = 0.7;

/// The sheet takes at most `room`. It adds to `sent` the turns that it gives.
pub(super) fn related(
    occasion: &Occasion<'_>,
    prompt: &str,
    sent: &mut SentContext,
    room: usize,
) -> Option<Sheet> {
    let query = Query::new(&text::cut(prompt, QUERY_UNITS));
    if !query.has_topic() {
        log::info!("the prompt has no distinctive word, so nothing is looked up");
        return None;
    }
    let current = occasion.session.map(SessionId::to_string).unwrap_or_default();
    let hits = Index::try_query(occasion.memory, |index| {
        related::turns(index, occasion.project, &current, &query)
    })?;
    log::info!("{} turns are related to the prompt", hits.len());

    let least_score = hits.first()?.score * LEAST_SHARE_OF_BEST;
    let mut sheet = Sheet::new(
        "related",
        &["session", "turn", "date", "role", "excerpt"],
        SHEET_UNITS.min(room),
    );
    for Hit { session, turn, score } in hits {
        let hash = turn::hash(&[&turn.text]);
        if score < least_score || sent.turns.contains(&hash) {
            continue;
        }
        let record = [
            session.key,
            turn.number.to_string(),
            time::day(time::of_millisecond(turn.time)),
            turn.role.name().into(),
            query.excerpt(&turn.text, EXCERPT_UNITS),
        ];
        if !sheet.try_add(&record) {
            break;
        }
        sent.turns.push(hash);
        if sheet.records.len() == MOST_EXCERPTS {
            break;
        }
    }
    Some(sheet)
}
