//! Finding turns and facts.
//!
//! A [`Query`] is read from whatever was typed. `matches` and `rank` score turns from the
//! index's postings alone; here the best of them are read, filtered and put in their last order. `related` is the
//! stricter search that runs unasked, at a prompt.

mod dates;
mod excerpt;
mod matches;
mod query;
mod rank;
pub(crate) mod related;

use std::ops::RangeInclusive;

use super::facts::Fact;
use super::index::{Entry, Index, Indexed, Stored};
use super::turn::Role;
pub(crate) use query::Query;

/// How many of the best candidates are read to see whether they hold the query letter for letter;
/// and for a query as long as an error's text, how many of those that hold all its terms.
const READ: usize = 100;
const READ_WHOLE: usize = 1000;
/// How many facts may stand above the turns.
const FACTS: usize = 5;

pub(crate) struct Filter {
    /// `None` for all projects.
    pub(crate) project: Option<String>,
    /// In milliseconds since 1970.
    pub(crate) times: RangeInclusive<i64>,
    pub(crate) role: Option<Role>,
    pub(crate) limit: usize,
}

pub(crate) struct Hit {
    pub(crate) session: Entry,
    pub(crate) turn: Stored,
    pub(crate) score: f32,
}

/// The best turns, best first.
pub(crate) fn turns(index: &Index, query: &Query, filter: &Filter) -> Indexed<Vec<Hit>> {
    let mut scope = index.scope(filter.project.as_deref())?;
    scope
        .sessions
        .retain(|_, it| it.last >= *filter.times.start() && it.first <= *filter.times.end());
    let mut found = Vec::new();
    for candidate in rank::candidates(index, &scope, query, filter)? {
        if found.len() >= filter.limit.max(READ)
            && !(candidate.is_whole && query.terms.len() > 3 && found.len() < READ_WHOLE)
        {
            continue;
        }
        let is_wanted = |turn: &Stored| {
            filter.times.contains(&turn.time)
                && filter.role.is_none_or(|it| it == turn.role)
                && (candidate.matches || turn.role != Role::Tool)
                && query.has_phrases(&turn.text)
        };
        if let Some(turn) = index.turn(candidate.place)?.filter(is_wanted) {
            found.push((candidate.score + query.exactness(&turn.text), candidate.place, turn));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.truncate(filter.limit);
    found
        .into_iter()
        .map(|(score, place, turn)| Ok(Hit { session: index.entry(place.session())?, turn, score }))
        .collect()
}

/// The facts that hold at least half of the query's terms, best first, each after that share.
pub(crate) fn facts<'f>(
    facts: impl Iterator<Item = &'f Fact>,
    query: &Query,
    filter: &Filter,
) -> Vec<(f32, &'f Fact)> {
    let facts = facts.filter(|it| filter.times.contains(&it.since.as_millisecond()));
    let scored = facts.filter_map(|fact| {
        let text = super::secrets::masked(format!("{}: {}", fact.key, fact.value));
        let share = query.share_in(&text);
        (share >= 0.5 && query.has_phrases(&text))
            .then(|| (share + query.exactness(&text).min(1.0), fact))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.recorded.cmp(&a.1.recorded)));
    scored.truncate(filter.limit.min(FACTS));
    scored
}
