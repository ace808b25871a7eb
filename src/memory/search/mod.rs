//! Finding turns and facts.
//!
//! A [`Query`] is read from whatever was typed. `matches` and `rank` score turns from the index's
//! postings alone. This file then reads the best of them, filters them and gives them their final
//! order. `related` is the stricter search that runs unasked at a prompt.

mod dates;
mod excerpt;
mod matches;
mod query;
mod rank;
pub(crate) mod related;
mod relevance;
mod term;

use std::ops::RangeInclusive;

use super::facts::Fact;
use super::index::{Entry, Index, Indexed, IndexedTurn, Place};
use super::secrets;
use super::turn::Role;
pub(crate) use query::Query;
use rank::Candidate;

/// This many of the best candidates are read, to see whether they hold the query letter for letter.
const CANDIDATES_READ: usize = 100;
/// A query of this many terms may be a pasted error, whose words many turns hold in another order.
const LONG_QUERY_TERMS: usize = 4;
/// For a long query, up to this many candidates are read, as long as they hold all its terms.
const CANDIDATES_READ_FOR_LONG_QUERY: usize = 1000;
/// No more facts than this stand above the turns, so that they do not crowd the turns out.
const MOST_FACTS: usize = 5;
/// A fact must hold this share of the query's terms, because it is shown above every turn.
const LEAST_SHARE_IN_FACT: f32 = 0.5;
/// A fact gains at most as much for holding the exact query as it does for holding all its terms.
const MOST_EXACTNESS_OF_FACT: f32 = 1.0;

pub(crate) struct Filter {
    /// This is `None` to search all projects.
    pub(crate) project: Option<String>,
    /// The times are in milliseconds since 1970.
    pub(crate) times: RangeInclusive<i64>,
    pub(crate) role: Option<Role>,
    pub(crate) limit: usize,
}

pub(crate) struct Hit {
    pub(crate) session: Entry,
    pub(crate) turn: IndexedTurn,
    pub(crate) score: f32,
}

/// A candidate that has been read, and has its final score.
struct ScoredTurn {
    place: Place,
    turn: IndexedTurn,
    score: f32,
}

/// Tells whether a candidate is still a hit, now that its turn has been read.
fn is_wanted(candidate: &Candidate, turn: &IndexedTurn, query: &Query, filter: &Filter) -> bool {
    // What a person or the model said beside a match may be the answer. Tool output seldom is.
    let may_answer = candidate.matches_itself || turn.role != Role::Tool;
    may_answer
        && filter.times.contains(&turn.time)
        && filter.role.is_none_or(|role| role == turn.role)
        && query.has_phrases(&turn.text)
}

/// Finds the turns that best match `query`, the best first.
pub(crate) fn turns(index: &Index, query: &Query, filter: &Filter) -> Indexed<Vec<Hit>> {
    let mut scope = index.scope(filter.project.as_deref())?;
    scope.sessions.retain(|_, session| {
        session.last >= *filter.times.start() && session.first <= *filter.times.end()
    });
    let mut found = Vec::new();
    for candidate in rank::candidates(index, &scope, query, filter)? {
        let may_be_exact = candidate.has_all_terms && query.terms.len() >= LONG_QUERY_TERMS;
        let enough = if may_be_exact { CANDIDATES_READ_FOR_LONG_QUERY } else { CANDIDATES_READ };
        if found.len() >= enough.max(filter.limit) {
            continue;
        }
        let Some(turn) = index.turn(candidate.place)? else { continue };
        if is_wanted(&candidate, &turn, query, filter) {
            let score = candidate.score + query.exactness(&turn.text);
            found.push(ScoredTurn { place: candidate.place, turn, score });
        }
    }
    found.sort_by(|left, right| right.score.total_cmp(&left.score));
    let mut hits = Vec::new();
    for ScoredTurn { place, turn, score } in found.into_iter().take(filter.limit) {
        hits.push(Hit { session: index.entry(place.session())?, turn, score });
    }
    Ok(hits)
}

/// Finds the facts that best match `query`, the best first, each after its score.
pub(crate) fn facts<'f>(
    facts: impl Iterator<Item = &'f Fact>,
    query: &Query,
    filter: &Filter,
) -> Vec<(f32, &'f Fact)> {
    let mut scored = Vec::new();
    for fact in facts.filter(|fact| filter.times.contains(&fact.since.as_millisecond())) {
        // Only what would be shown is matched, so that a search cannot confirm a guess at a secret.
        let key = secrets::masked(fact.key.clone());
        let text = format!("{key}: {}", secrets::masked_value(&fact.key, &fact.value));
        let share = query.share_in(&text);
        if share >= LEAST_SHARE_IN_FACT && query.has_phrases(&text) {
            scored.push((share + query.exactness(&text).min(MOST_EXACTNESS_OF_FACT), fact));
        }
    }
    scored.sort_by(|(left_score, left), (right_score, right)| {
        right_score.total_cmp(left_score).then(right.recorded.cmp(&left.recorded))
    });
    scored.truncate(filter.limit.min(MOST_FACTS));
    scored
}
