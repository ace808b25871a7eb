//! Ordering turns by their own match, that of their neighbours and of their session, and the date.

use foldhash::HashSet;

use super::matches::{Match, Matches};
use super::{Filter, Query, dates};
use crate::memory::index::{Index, Indexed, Pattern, Place, Posting, Scope};

/// How much a turn gains from the one so many turns away.
const NEIGHBOURS: [(isize, f32); 4] = [(-1, 0.3), (1, 0.4), (-2, 0.2), (2, 0.3)];
/// The same, from a question just before it, which it is likely to answer.
const ANSWER: f32 = 0.7;
/// A turn that asks counts so much as an answer to a question.
const ASKING: f32 = 0.8;
const SESSION: f32 = 0.5;
const DATE: f32 = 1.0;
/// How many of the best turns have their neighbours scored too.
const SEEDS: usize = 1000;
/// A word is common if this many turns hold it.
const COMMON: usize = 2500;

pub(super) struct Candidate {
    pub(super) place: Place,
    pub(super) score: f32,
    /// Whether it matches itself, and is not only the neighbour of a turn that does.
    pub(super) matches: bool,
    /// Whether it holds all the terms.
    pub(super) is_whole: bool,
}

/// The turns that may answer `query`, best first.
pub(super) fn candidates(
    index: &Index,
    scope: &Scope,
    query: &Query,
    filter: &Filter,
) -> Indexed<Vec<Candidate>> {
    // Only the turn itself says whether it has a time or a phrase, so any number may be passed over.
    let is_sieved = !query.phrases.is_empty() || filter.times != (i64::MIN..=i64::MAX);
    let common =
        if is_sieved || filter.role.is_some() { usize::MAX } else { COMMON.max(filter.limit) };
    let mut scores = Matches::of(index, scope, query, common)?;
    let required: Vec<_> =
        query.phrases.concat().into_iter().filter(|it| !it.is_empty()).take(200).collect();
    let allowed = (!required.is_empty())
        .then(|| index.postings(scope, &Pattern::of(&required), usize::MAX))
        .transpose()?;
    allowed.iter().for_each(|it| scores.add(it, 0.5, false));
    let allowed: Option<HashSet<_>> =
        allowed.map(|it| it.into_iter().map(Posting::place).collect());

    let Matches { turns, mut sessions, .. } = scores;
    let best = turns.values().map(|it| it.score).fold(f32::MIN_POSITIVE, f32::max);
    let best_session = sessions.values().copied().fold(f32::MIN_POSITIVE, f32::max);
    // For a few words, the turn that holds them is the answer. For a question it may be the next.
    let of_context = if query.is_question { 1.0 } else { 0.3 };
    for (id, score) in &mut sessions {
        let is_dated =
            dates::cover(&query.periods, scope.sessions[id].first, scope.sessions[id].last);
        *score = of_context * (SESSION * *score / best_session + if is_dated { DATE } else { 0.0 });
    }
    let is_whole = |it: &Match| it.terms == query.terms.len();
    let own = |it: &Match| match query.is_question {
        true => it.score / best * if it.posting.asks() { ASKING } else { 1.0 },
        // Of a few words, one turn that has them all comes before any that has some.
        false => it.score / best + f32::from(is_whole(it)),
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
        is_whole: is_whole(it),
    };
    let mut found: Vec<_> = turns.values().filter(is_wanted).map(alone).collect();
    let order = |a: &Candidate, b: &Candidate| {
        let last = |it: &Candidate| scope.sessions[&it.place.session()].last;
        b.score.total_cmp(&a.score).then_with(|| (last(b), a.place).cmp(&(last(a), b.place)))
    };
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
            is_whole: turns.get(&place).is_some_and(is_whole),
        })
        .collect();
    found.sort_unstable_by(order);
    Ok(found)
}
