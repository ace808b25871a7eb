//! The sheet `related`: excerpts from other conversations that bear on a prompt.

use super::super::blocks;
use super::{Event, Told};
use crate::memory::brief::Sheet;
use crate::memory::index::Index;
use crate::memory::search::{Hit, Query, related};
use crate::memory::{Memory, text, time, turn};

const RELATED: usize = 1_350;
const EXCERPT: usize = 340;
const EXCERPTS: usize = 3;

pub(super) fn related(
    memory: &Memory,
    event: &Event,
    prompt: &str,
    told: &mut Told,
) -> Option<Sheet> {
    // What is asked comes first, and what is pasted after it.
    let query = Some(Query::new(&text::cut(prompt, 2_000)))
        .filter(|it| it.has_topic() && blocks::is_typed(prompt))?;
    let current = event.session.as_deref().unwrap_or_default();
    let hits =
        Index::try_query(memory, |index| related::turns(index, &event.project, current, &query))?;
    let mut sheet = Sheet::new("related", &["session", "turn", "date", "role", "excerpt"], RELATED);
    let best = hits.first()?.score;
    for Hit { session, turn, .. } in hits.into_iter().filter(|it| it.score >= best * 0.7) {
        let hash = turn::hash(&[&turn.text]);
        let date = time::day(time::of_millisecond(turn.time));
        let fields = || {
            vec![
                session.key,
                turn.number.to_string(),
                date,
                turn.role.name().into(),
                query.excerpt(&turn.text, EXCERPT),
            ]
        };
        if sheet.records.len() < EXCERPTS && !told.turns.contains(&hash) && sheet.add(fields) {
            told.turns.push(hash);
        }
    }
    sheet.left_out = 0;
    Some(sheet)
}
