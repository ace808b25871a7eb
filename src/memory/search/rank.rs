//! Scoring turns: BM25 of the turn, of its neighbours and of its session, and the date.

use foldhash::{HashMap, HashSet};

use super::query::Term;
use super::{Filter, Query, dates};
use crate::memory::index::{Index, Indexed, Place, Posting, Scope};
use crate::memory::turn::Role;

/// How much a turn gains from the one so many turns away.
const NEIGHBOURS: [(isize, f32); 4] = [(-1, 0.3), (1, 0.4), (-2, 0.2), (2, 0.3)];
/// The same, from a question just before it, which it is likely to answer.
const ANSWER: f32 = 0.7;
/// A turn that asks counts so much as an answer to a question.
const ASKING: f32 = 0.8;
const TOOL: f32 = 0.7;
const SESSION: f32 = 0.5;
const DATE: f32 = 1.0;
/// How many of the best turns have their neighbours scored too.
const SEEDS: usize = 1000;

pub(super) struct Candidate {
    pub(super) place: Place,
    pub(super) score: f32,
    /// Whether it matches itself, and is not only the neighbour of a turn that does.
    pub(super) matches: bool,
}

struct Match {
    posting: Posting,
    score: f32,
    /// How many of the query's terms it holds.
    terms: usize,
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

struct Scores<'a> {
    scope: &'a Scope,
    all: usize,
    words: f32,
    turns: HashMap<Place, Match>,
    sessions: HashMap<i64, f32>,
}

impl Scores<'_> {
    fn add(&mut self, postings: &[Posting], weight: f32, terms: usize) {
        let (of_turn, usual) =
            (weight * rarity(postings.len(), self.all), self.words / self.all as f32);

        for &posting in postings {
            let found = self.turns.entry(posting.place()).or_insert(Match {
                posting,
                score: 0.0,
                terms: 0,
            });
            let of_role = if posting.role() == Role::Tool { TOOL } else { 1.0 };
            found.score += of_turn * of_role * saturated(1.0, posting.words() / usual, 0.4);
            found.terms += terms;
        }
        let runs: Vec<_> =
            postings.chunk_by(|a, b| a.place().session() == b.place().session()).collect();
        let of_session = weight * rarity(runs.len(), self.scope.sessions.len());
        for run in runs {
            let id = run[0].place().session();
            let length = self.scope.sessions[&id].words as f32 * self.scope.sessions.len() as f32
                / self.words;
            *self.sessions.entry(id).or_default() +=
                of_session * saturated(run.len() as f32, length, 0.75);
        }
    }

    fn add_term(&mut self, index: &Index, term: &Term) -> Indexed<()> {
        let postings = |tokens: &[String]| index.postings(self.scope, tokens, usize::MAX);
        let found = postings(&term.parts)?;
        if found.is_empty() {
            let stand_ins =
                term.stand_ins.iter().map(|it| postings(it)).collect::<Indexed<Vec<_>>>()?;
            stand_ins.iter().for_each(|it| self.add(it, 1.0, 0));
        } else if term.pairs.is_empty() {
            self.add(&found, 1.0, 1);
        } else {
            let in_one_piece = postings(&term.pairs)?;
            self.add(&found, 0.7, 1);
            self.add(&in_one_piece, 0.7, 0);
        }
        Ok(())
    }
}

/// The turns that may answer `query`, best first.
pub(super) fn candidates(
    index: &Index,
    scope: &Scope,
    query: &Query,
    filter: &Filter,
) -> Indexed<Vec<Candidate>> {
    let words = scope.sessions.values().map(|it| it.words).sum::<usize>().max(1) as f32;
    let mut scores = Scores {
        scope,
        all: scope.turns().max(1),
        words,
        turns: HashMap::default(),
        sessions: HashMap::default(),
    };
    query.terms.iter().try_for_each(|term| scores.add_term(index, term))?;
    let required: Vec<_> =
        query.phrases.concat().into_iter().filter(|it| !it.is_empty()).take(200).collect();
    let allowed =
        (!required.is_empty()).then(|| index.postings(scope, &required, usize::MAX)).transpose()?;
    allowed.iter().for_each(|it| scores.add(it, 0.5, 0));
    let allowed: Option<HashSet<_>> =
        allowed.map(|it| it.into_iter().map(Posting::place).collect());

    let Scores { turns, mut sessions, .. } = scores;
    let best = turns.values().map(|it| it.score).fold(f32::MIN_POSITIVE, f32::max);
    let best_session = sessions.values().copied().fold(f32::MIN_POSITIVE, f32::max);
    // For a few words, the turn that holds them is the answer. For a question it may be the next.
    let of_context = if query.is_question { 1.0 } else { 0.3 };
    for (id, score) in &mut sessions {
        let is_dated =
            dates::cover(&query.periods, scope.sessions[id].first, scope.sessions[id].last);
        *score = of_context * (SESSION * *score / best_session + if is_dated { DATE } else { 0.0 });
    }
    let own = |it: &Match| match query.is_question {
        true => it.score / best * if it.posting.asks() { ASKING } else { 1.0 },
        // Of a few words, one turn that has them all comes before any that has some.
        false => it.score / best + f32::from(it.terms == query.terms.len()),
    };
    let in_context = |place: Place| {
        let near = NEIGHBOURS.iter().filter_map(|&(by, weight)| {
            let other = turns.get(&place.moved(by)?)?;
            Some(
                other.score / best * if by == -1 && other.posting.asks() { ANSWER } else { weight },
            )
        });
        turns.get(&place).map_or(0.0, own)
            + of_context * near.sum::<f32>()
            + sessions[&place.session()]
    };

    let is_wanted = |it: &&Match| {
        filter.role.is_none_or(|role| role == it.posting.role())
            && allowed.as_ref().is_none_or(|set| set.contains(&it.posting.place()))
    };
    let alone = |it: &Match| Candidate {
        place: it.posting.place(),
        score: own(it) + sessions[&it.posting.place().session()],
        matches: true,
    };
    let mut found: Vec<_> = turns.values().filter(is_wanted).map(alone).collect();
    let order = |a: &Candidate, b: &Candidate| {
        let last = |it: &Candidate| scope.sessions[&it.place.session()].last;
        b.score.total_cmp(&a.score).then_with(|| (last(b), a.place).cmp(&(last(a), b.place)))
    };
    // A filter that only the turn itself can settle may pass over any number of candidates.
    let is_sieved = allowed.is_some() || filter.times != (i64::MIN..=i64::MAX);
    if let Some(kept) = Some(SEEDS.max(filter.limit)).filter(|&it| it < found.len() && !is_sieved) {
        found.select_nth_unstable_by(kept, order);
        found.truncate(kept);
    }
    let mut places: HashSet<_> = found.iter().map(|it| it.place).collect();
    if query.is_question && allowed.is_none() {
        places.extend(
            found.iter().flat_map(|it| NEIGHBOURS.iter().filter_map(|(by, _)| it.place.moved(-by))),
        );
    }
    let mut found: Vec<_> = places
        .into_iter()
        .map(|place| Candidate {
            place,
            score: in_context(place),
            matches: turns.contains_key(&place),
        })
        .collect();
    found.sort_unstable_by(order);
    Ok(found)
}
