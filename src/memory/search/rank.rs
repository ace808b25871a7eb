//! Ordering turns by their own match, by that of their neighbours and their session, and by date.
//!
//! Scores are scaled so that the best turn's own match is 1, and the weights below are shares of
//! that. Their values were tuned on the question sets that `docs/performance.md` describes.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::matches::{Form, Match, Matches};
use super::query::Query;
use super::{Filter, dates};
use crate::memory::index::{Index, Indexed, Pattern, Place, Posting, Scope};

/// A turn gains `weight` times the score of the turn that is `offset` turns after it.
struct Neighbour {
    offset: isize,
    weight: f32,
}

/// An answer often lacks the words that the turns around it have. Nearer turns tell more.
const NEIGHBOURS: [Neighbour; 4] = [
    Neighbour { offset: -1, weight: 0.3 },
    Neighbour { offset: 1, weight: 0.4 },
    Neighbour { offset: -2, weight: 0.2 },
    Neighbour { offset: 2, weight: 0.3 },
];
/// A turn gains more from a question just before it, because it is likely to answer that.
const ANSWER_WEIGHT: f32 = 0.7;
/// For a query that asks, a turn that also asks counts less, because it is seldom the answer.
const ASKING_TURN_WEIGHT: f32 = 0.8;
/// A turn gains up to this much from a session that is about the query as a whole.
const SESSION_WEIGHT: f32 = 0.5;
/// A date that the query names counts as much as the best match of its words.
const DATE_BONUS: f32 = 1.0;
/// Among keywords, a turn that holds them all gains enough to come before any that holds some.
const ALL_TERMS_BONUS: f32 = 1.0;
/// Neighbours, session and date count only this much for keywords, whose own turn is the answer.
const CONTEXT_WEIGHT_FOR_KEYWORDS: f32 = 0.3;
/// The words of a phrase are scored as terms already, so holding them all adds only this much.
const PHRASE_WEIGHT: f32 = 0.5;
/// The index is asked for this many tokens of the phrases. The rest are checked in the turn's text.
const MOST_PHRASE_TOKENS: usize = 200;
/// This many of the best turns are scored with their neighbours. A worse one would not catch up.
const MOST_SEEDS: usize = 1000;
/// A word is common if this many turns hold it. Reading more would take most of a search's time.
const COMMON_FROM: usize = 2500;

pub(super) struct Candidate {
    pub(super) place: Place,
    pub(super) score: f32,
    /// This is false for a turn that is only the neighbour of a match.
    pub(super) matches_itself: bool,
    pub(super) has_all_terms: bool,
}

/// Returns the highest of `scores`, which is positive so that it can divide the others.
fn highest(scores: impl Iterator<Item = f32>) -> f32 {
    scores.fold(f32::MIN_POSITIVE, f32::max)
}

/// Combines the scores of turns and sessions into those of candidates.
struct Scorer<'a> {
    query: &'a Query,
    turns: HashMap<Place, Match>,
    best_turn: f32,
    context_weight: f32,
    /// Each turn of a session gains this much from the session's match and its date.
    session_bonuses: HashMap<i64, f32>,
}

impl<'a> Scorer<'a> {
    fn new(matches: Matches<'_>, scope: &Scope, query: &'a Query) -> Self {
        let context_weight = if query.is_question { 1.0 } else { CONTEXT_WEIGHT_FOR_KEYWORDS };
        let best_session = highest(matches.sessions.values().copied());
        let mut session_bonuses = matches.sessions;
        for (id, score) in &mut session_bonuses {
            let session = &scope.sessions[id];
            let mut bonus = SESSION_WEIGHT * *score / best_session;
            if dates::cover(&query.periods, session.first, session.last) {
                bonus += DATE_BONUS;
            }
            *score = context_weight * bonus;
        }
        let best_turn = highest(matches.turns.values().map(|turn| turn.score));
        Self { query, turns: matches.turns, best_turn, context_weight, session_bonuses }
    }

    fn has_all_terms(&self, turn: &Match) -> bool {
        turn.terms == self.query.terms.len()
    }

    fn own_score(&self, turn: &Match) -> f32 {
        let score = turn.score / self.best_turn;
        if self.query.is_question && turn.posting.asks() {
            score * ASKING_TURN_WEIGHT
        } else if !self.query.is_question && self.has_all_terms(turn) {
            score + ALL_TERMS_BONUS
        } else {
            score
        }
    }

    fn neighbours_score(&self, place: Place) -> f32 {
        let mut score = 0.0;
        for Neighbour { offset, weight } in NEIGHBOURS {
            if let Some(neighbour) = place.moved(offset).and_then(|place| self.turns.get(&place)) {
                let is_question_before = offset == -1 && neighbour.posting.asks();
                let weight = if is_question_before { ANSWER_WEIGHT } else { weight };
                score += neighbour.score / self.best_turn * weight;
            }
        }
        score
    }

    /// Scores a turn without its neighbours, which is cheap enough to do for every match.
    fn alone(&self, turn: &Match) -> Candidate {
        let place = turn.posting.place();
        Candidate {
            place,
            score: self.own_score(turn) + self.session_bonuses[&place.session()],
            matches_itself: true,
            has_all_terms: self.has_all_terms(turn),
        }
    }

    /// Scores the turn at `place`, which need not match itself, together with its neighbours.
    fn with_neighbours(&self, place: Place) -> Candidate {
        let turn = self.turns.get(&place);
        Candidate {
            place,
            score: turn.map_or(0.0, |turn| self.own_score(turn))
                + self.context_weight * self.neighbours_score(place)
                + self.session_bonuses[&place.session()],
            matches_itself: turn.is_some(),
            has_all_terms: turn.is_some_and(|turn| self.has_all_terms(turn)),
        }
    }
}

/// Puts the higher score first. Of equal scores, the later session and then the earlier turn win.
fn best_first(scope: &Scope, left: &Candidate, right: &Candidate) -> Ordering {
    let last_time = |candidate: &Candidate| scope.sessions[&candidate.place.session()].last;
    (right.score.total_cmp(&left.score))
        .then_with(|| last_time(right).cmp(&last_time(left)))
        .then(left.place.cmp(&right.place))
}

/// Finds the turns that hold every token of the query's phrases, or `None` if it has no phrase.
fn with_phrase_tokens(
    index: &Index,
    scope: &Scope,
    query: &Query,
) -> Indexed<Option<Vec<Posting>>> {
    let tokens = query.phrases.iter().flatten().filter(|token| !token.is_empty());
    let tokens: Vec<_> = tokens.take(MOST_PHRASE_TOKENS).cloned().collect();
    if tokens.is_empty() {
        return Ok(None);
    }
    index.postings(scope, &Pattern::of(&tokens), usize::MAX).map(Some)
}

/// Finds the turns that may answer `query`, the best first.
pub(super) fn candidates(
    index: &Index,
    scope: &Scope,
    query: &Query,
    filter: &Filter,
) -> Indexed<Vec<Candidate>> {
    // A turn's time and phrases are known only once it is read. Any number of candidates may fail
    // then, so none can be left out before.
    let is_filtered_later = !query.phrases.is_empty() || filter.times != (i64::MIN..=i64::MAX);
    let needs_every_turn = is_filtered_later || filter.role.is_some();
    let common_from = if needs_every_turn { usize::MAX } else { COMMON_FROM.max(filter.limit) };
    let mut matches = Matches::of(index, scope, query, common_from)?;
    let mut allowed: Option<HashSet<Place>> = None;
    if let Some(postings) = with_phrase_tokens(index, scope, query)? {
        matches.add(&postings, PHRASE_WEIGHT, Form::Variant);
        allowed = Some(postings.into_iter().map(Posting::place).collect());
    }
    let scorer = Scorer::new(matches, scope, query);

    let is_wanted = |turn: &&Match| {
        filter.role.is_none_or(|role| role == turn.posting.role())
            && allowed.as_ref().is_none_or(|places| places.contains(&turn.posting.place()))
    };
    let mut seeds: Vec<_> =
        scorer.turns.values().filter(is_wanted).map(|turn| scorer.alone(turn)).collect();
    let most_seeds = MOST_SEEDS.max(filter.limit);
    if seeds.len() > most_seeds && !is_filtered_later {
        seeds.select_nth_unstable_by(most_seeds, |left, right| best_first(scope, left, right));
        seeds.truncate(most_seeds);
    }

    let mut places: HashSet<_> = seeds.iter().map(|seed| seed.place).collect();
    // The answer to a question may have none of its words, so a match's neighbours compete too.
    if query.is_question && allowed.is_none() {
        for seed in &seeds {
            places.extend(NEIGHBOURS.iter().filter_map(|near| seed.place.moved(-near.offset)));
        }
    }
    let mut candidates: Vec<_> =
        places.into_iter().map(|place| scorer.with_neighbours(place)).collect();
    candidates.sort_unstable_by(|left, right| best_first(scope, left, right));
    Ok(candidates)
}
