//! Which turns and sessions hold a query's terms, and their BM25.
//!
//! A word that thousands of turns hold says little, and reading them all would cost more than the
//! rest of a search. Of such a word only the latest turns are read, and those that also hold a
//! rarer term or all the terms.

use foldhash::HashMap;

use super::Query;
use crate::memory::index::{Index, Indexed, Pattern, Place, Posting, Scope};
use crate::memory::turn::Role;

/// How much a match in a tool's turn counts.
const TOOL: f32 = 0.7;
/// How much each counts of a name's parts, and of the name in one piece.
const NAME: f32 = 0.7;

pub(super) struct Match {
    pub(super) posting: Posting,
    pub(super) score: f32,
    /// How many of the query's terms it holds.
    pub(super) terms: usize,
}

pub(super) struct Matches<'a> {
    scope: &'a Scope,
    /// How many turns and words the scope has.
    all: usize,
    words: f32,
    pub(super) turns: HashMap<Place, Match>,
    pub(super) sessions: HashMap<i64, f32>,
}

/// One thing to look for, and the turns that have been found to hold it.
struct Clue {
    pattern: Pattern,
    weight: f32,
    /// Whether it is a term itself, and not a closer or a looser form of one.
    is_term: bool,
    postings: Vec<Posting>,
}

/// The weight of a term that `held` of `all` hold.
pub(super) fn rarity(held: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(held) as f32 + 0.5) / (held as f32 + 0.5)).ln()
}

/// BM25's weight for `count` occurrences in a text of `length` times the usual.
fn saturated(count: f32, length: f32, b: f32) -> f32 {
    const K: f32 = 1.2;
    count * (K + 1.0) / (count + K * (1.0 - b + b * length))
}

fn clues(index: &Index, scope: &Scope, query: &Query, common: usize) -> Indexed<Vec<Clue>> {
    let clue = |tokens: &[String], weight, is_term| {
        let pattern = Pattern::of(tokens);
        index.postings(scope, &pattern, common).map(|postings| Clue {
            pattern,
            weight,
            is_term,
            postings,
        })
    };
    let mut clues = Vec::new();
    for term in &query.terms {
        let own = clue(&term.parts, if term.pairs.is_empty() { 1.0 } else { NAME }, true)?;
        if own.postings.is_empty() {
            term.stand_ins
                .iter()
                .take(64)
                .try_for_each(|it| clue(it, 1.0, false).map(|it| clues.push(it)))?;
        } else if !term.pairs.is_empty() {
            clues.push(clue(&term.pairs, NAME, false)?);
        }
        clues.push(own);
    }
    clues.retain(|it| !it.postings.is_empty());
    Ok(clues)
}

impl<'a> Matches<'a> {
    /// A word is common if as many turns as `common` hold it.
    pub(super) fn of(
        index: &Index,
        scope: &'a Scope,
        query: &Query,
        common: usize,
    ) -> Indexed<Self> {
        let words = scope.sessions.values().map(|it| it.words).sum::<usize>().max(1) as f32;
        let (turns, sessions) = Default::default();
        let mut matches = Self { scope, all: scope.turns().max(1), words, turns, sessions };
        let (rare, mut frequent): (Vec<_>, Vec<_>) = clues(index, scope, query, common)?
            .into_iter()
            .partition(|it| it.postings.len() < common);
        rare.iter().for_each(|clue| matches.add(&clue.postings, clue.weight, clue.is_term));

        let any_rare = Pattern::any(rare.iter().map(|it| &it.pattern));
        let each =
            Pattern::all(frequent.iter().map(|it| &it.pattern)).filter(|_| frequent.len() > 1);
        let with_each =
            each.map(|it| index.postings(scope, &it, common)).transpose()?.unwrap_or_default();
        for Clue { pattern, weight, is_term, postings } in &mut frequent {
            let held = matches.estimate(postings);
            if let Some(both) =
                any_rare.as_ref().and_then(|rare| Pattern::all([&*pattern, rare].into_iter()))
            {
                postings.extend(index.postings(scope, &both, usize::MAX)?);
            }
            postings.extend(&with_each);
            postings.sort_unstable();
            postings.dedup();
            matches.add_turns(postings, *weight * rarity(held, matches.all), *is_term);
        }
        Ok(matches)
    }

    /// About how many turns hold a word, going by the latest of them.
    fn estimate(&self, latest: &[Posting]) -> usize {
        let runs = latest.chunk_by(|a, b| a.place().session() == b.place().session());
        let looked_at: usize =
            runs.map(|run| self.scope.sessions[&run[0].place().session()].turns).sum();
        latest.len() * self.all / looked_at.max(1)
    }

    fn add_turns(&mut self, postings: &[Posting], weight: f32, is_term: bool) {
        let usual = self.words / self.all as f32;
        self.turns.reserve(postings.len());
        for &posting in postings {
            let found = self.turns.entry(posting.place()).or_insert(Match {
                posting,
                score: 0.0,
                terms: 0,
            });
            let of_role = if posting.role() == Role::Tool { TOOL } else { 1.0 };
            found.score += weight * of_role * saturated(1.0, posting.words() / usual, 0.4);
            found.terms += usize::from(is_term);
            self.sessions.entry(posting.place().session()).or_default();
        }
    }

    /// Adds a clue, given all the turns that hold it.
    pub(super) fn add(&mut self, postings: &[Posting], weight: f32, is_term: bool) {
        self.add_turns(postings, weight * rarity(postings.len(), self.all), is_term);
        let runs: Vec<_> =
            postings.chunk_by(|a, b| a.place().session() == b.place().session()).collect();
        let (sessions, usual) =
            (&self.scope.sessions, self.words / self.scope.sessions.len() as f32);
        let weight = weight * rarity(runs.len(), sessions.len());
        for run in runs {
            let id = run[0].place().session();
            *self.sessions.entry(id).or_default() +=
                weight * saturated(run.len() as f32, sessions[&id].words as f32 / usual, 0.75);
        }
    }
}
