//! Finding the turns and sessions that hold a query's terms, and scoring them by BM25.
//!
//! A word that thousands of turns hold says little, and reading them all would cost more than the
//! rest of a search. Of such a word only the latest turns are read, and those that also hold a
//! rarer term or all the terms.

use foldhash::HashMap;

use super::query::Query;
use crate::memory::index::{Index, Indexed, Pattern, Place, Posting, Scope};
use crate::memory::turn::Role;

/// A match in a tool's turn counts this much, because output holds many words by accident.
const TOOL_WEIGHT: f32 = 0.7;
/// A name is scored twice, for its parts and for standing in one piece. Each counts this much, so
/// that scattered parts count less than a plain word, and the whole name counts more.
const NAME_WEIGHT: f32 = 0.7;
/// No more of a term's fallbacks than this are tried, because each costs a look into the index.
const MOST_FALLBACKS: usize = 64;
/// This is BM25's `k1` at its usual value. It limits what further occurrences of a term add.
const SATURATION: f32 = 1.2;
/// This is BM25's `b` for sessions, at its usual value. It says how much length counts against one.
const SESSION_LENGTH_PENALTY: f32 = 0.75;
/// For turns `b` is lower, because the index counts a term once however often a long turn has it.
const TURN_LENGTH_PENALTY: f32 = 0.4;

/// A turn that holds something of the query.
pub(super) struct Match {
    pub(super) posting: Posting,
    pub(super) score: f32,
    /// The turn holds this many of the query's terms.
    pub(super) terms: usize,
}

/// The scores of the turns and the sessions that hold something of the query.
pub(super) struct Matches<'a> {
    scope: &'a Scope,
    turns_in_scope: usize,
    words_in_scope: f32,
    pub(super) turns: HashMap<Place, Match>,
    pub(super) sessions: HashMap<i64, f32>,
}

/// How a set of tokens stands to the words that were typed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// It is one of the query's terms.
    Typed,
    /// It is a closer or a looser form. It adds to a score, but not to the count of terms held.
    Variant,
}

/// One thing to look for, with the turns that have been found to hold it.
struct QueryTerm {
    pattern: Pattern,
    weight: f32,
    form: Form,
    postings: Vec<Posting>,
}

/// Returns BM25's inverse document frequency for a term that `holding` of `all` texts hold.
pub(super) fn rarity(holding: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln()
}

/// Returns BM25's weight for `count` occurrences in a text of `relative_length` times the average.
fn frequency_weight(count: f32, relative_length: f32, length_penalty: f32) -> f32 {
    let length_factor = 1.0 - length_penalty + length_penalty * relative_length;
    count * (SATURATION + 1.0) / (count + SATURATION * length_factor)
}

fn by_session(postings: &[Posting]) -> impl Iterator<Item = &[Posting]> {
    postings.chunk_by(|left, right| left.place().session() == right.place().session())
}

/// Looks up each term of `query` and its variants, reading at most `limit` turns for each.
fn look_up(index: &Index, scope: &Scope, query: &Query, limit: usize) -> Indexed<Vec<QueryTerm>> {
    let look_up_tokens = |tokens: &[String], weight, form| -> Indexed<QueryTerm> {
        let pattern = Pattern::of(tokens);
        let postings = index.postings(scope, &pattern, limit)?;
        Ok(QueryTerm { pattern, weight, form, postings })
    };
    let mut found = Vec::new();
    for term in &query.terms {
        let weight = if term.pairs.is_empty() { 1.0 } else { NAME_WEIGHT };
        let typed = look_up_tokens(&term.parts, weight, Form::Typed)?;
        if typed.postings.is_empty() {
            for fallback in term.fallbacks.iter().take(MOST_FALLBACKS) {
                found.push(look_up_tokens(fallback, 1.0, Form::Variant)?);
            }
        } else if !term.pairs.is_empty() {
            found.push(look_up_tokens(&term.pairs, NAME_WEIGHT, Form::Variant)?);
        }
        found.push(typed);
    }
    found.retain(|term| !term.postings.is_empty());
    Ok(found)
}

impl<'a> Matches<'a> {
    /// Scores what holds the terms of `query`. A term is common if `common_from` turns hold it.
    pub(super) fn of(
        index: &Index,
        scope: &'a Scope,
        query: &Query,
        common_from: usize,
    ) -> Indexed<Self> {
        let words: usize = scope.sessions.values().map(|session| session.words).sum();
        let mut matches = Self {
            scope,
            turns_in_scope: scope.turns().max(1),
            words_in_scope: words.max(1) as f32,
            turns: HashMap::default(),
            sessions: HashMap::default(),
        };
        let (rare, common): (Vec<_>, Vec<_>) = look_up(index, scope, query, common_from)?
            .into_iter()
            .partition(|term| term.postings.len() < common_from);
        for term in &rare {
            matches.add(&term.postings, term.weight, term.form);
        }

        let any_rare = Pattern::any(rare.iter().map(|term| &term.pattern));
        let with_all_common = match Pattern::all(common.iter().map(|term| &term.pattern)) {
            Some(all) if common.len() > 1 => index.postings(scope, &all, common_from)?,
            _ => Vec::new(),
        };
        for QueryTerm { pattern, weight, form, mut postings } in common {
            let holding = matches.estimate_holding(&postings);
            if let Some(any_rare) = &any_rare
                && let Some(both) = Pattern::all([&pattern, any_rare].into_iter())
            {
                postings.extend(index.postings(scope, &both, usize::MAX)?);
            }
            postings.extend(&with_all_common);
            postings.sort_unstable();
            postings.dedup();
            matches.add_to_turns(&postings, weight * rarity(holding, matches.turns_in_scope), form);
        }
        Ok(matches)
    }

    /// Estimates how many turns hold a term, from how dense it is in the `latest` sessions.
    fn estimate_holding(&self, latest: &[Posting]) -> usize {
        let sessions =
            by_session(latest).map(|run| &self.scope.sessions[&run[0].place().session()]);
        let turns_looked_at: usize = sessions.map(|session| session.turns).sum();
        latest.len() * self.turns_in_scope / turns_looked_at.max(1)
    }

    fn add_to_turns(&mut self, postings: &[Posting], weight: f32, form: Form) {
        let average_words = self.words_in_scope / self.turns_in_scope as f32;
        self.turns.reserve(postings.len());
        for &posting in postings {
            let unscored = Match { posting, score: 0.0, terms: 0 };
            let turn = self.turns.entry(posting.place()).or_insert(unscored);
            let role_weight = if posting.role() == Role::Tool { TOOL_WEIGHT } else { 1.0 };
            let relative_length = posting.words() / average_words;
            turn.score +=
                weight * role_weight * frequency_weight(1.0, relative_length, TURN_LENGTH_PENALTY);
            if form == Form::Typed {
                turn.terms += 1;
            }
            self.sessions.entry(posting.place().session()).or_default();
        }
    }

    /// Adds a term to the scores of turns and sessions, given all the turns that hold it.
    pub(super) fn add(&mut self, postings: &[Posting], weight: f32, form: Form) {
        self.add_to_turns(postings, weight * rarity(postings.len(), self.turns_in_scope), form);
        let sessions = &self.scope.sessions;
        let average_words = self.words_in_scope / sessions.len() as f32;
        let weight = weight * rarity(by_session(postings).count(), sessions.len());
        for run in by_session(postings) {
            let id = run[0].place().session();
            let relative_length = sessions[&id].words as f32 / average_words;
            *self.sessions.entry(id).or_default() += weight
                * frequency_weight(run.len() as f32, relative_length, SESSION_LENGTH_PENALTY);
        }
    }
}
