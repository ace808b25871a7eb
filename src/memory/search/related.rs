//! Finding the turns of other sessions that bear on a prompt.
//!
//! Nobody asked for them, so a doubtful one is left out: each must pass a [`RelevanceTest`].

use foldhash::HashMap;

use super::Hit;
use super::query::Query;
use super::relevance::{Evidence, RelevanceTest};
use super::term::Term;
use crate::memory::index::{Index, Indexed, IndexedTurn, Pattern, Place, Posting, Scope};
use crate::memory::turn::Role;

/// This many turns are returned. That is more than are shown, as some may have been shown before.
const MOST_TURNS: usize = 12;
/// No more terms, or fallbacks of one term, than this are looked up, so that the hook stays quick.
const MOST_LOOK_UPS: usize = 24;
/// A word is common, and tells nothing about a prompt, if one in this many turns holds it.
const COMMON_ONE_IN: usize = 10;
/// In a small memory a word is not common below this many turns, which one topic can fill.
const LEAST_COMMON: usize = 30;
/// In a large memory a word is common from this many turns, which bounds the postings read.
const MOST_COMMON: usize = 600;
/// A shorter name, such as `main.rs`, turns up in unrelated work.
const SHORTEST_RARE_NAME: usize = 8;
/// A shorter word is an abbreviation or a variable, and tells no topic.
const SHORTEST_TOPIC_WORD: usize = 3;
/// A shorter number is a count or a line, while a longer one may be a port or a ticket.
const SHORTEST_TOPIC_NUMBER: usize = 4;
/// A tool's turn counts this much, so that what was said about a thing comes before its output.
const TOOL_WEIGHT: f32 = 0.75;
/// The answer to a prompt is looked for within this many turns, most of which are tool calls.
const ANSWER_WITHIN_TURNS: usize = 80;
/// An answer of this many bytes or fewer, such as "Done.", adds nothing to what was asked.
const LONGEST_EMPTY_ANSWER: usize = 20;

struct RelatedTurn {
    place: Place,
    score: f32,
}

/// Finds the assistant's last word on the prompt at `place`.
fn answer_to(index: &Index, place: Place) -> Indexed<Option<IndexedTurn>> {
    let mut answer = None;
    let following = place.turn() + 1..place.turn() + ANSWER_WITHIN_TURNS;
    index.each_turn(place.session(), following, |turn| {
        let is_next_prompt = turn.role == Role::User;
        if turn.role == Role::Assistant {
            answer = Some(turn);
        }
        !is_next_prompt
    })?;
    Ok(answer)
}

/// Finds up to `limit` turns that hold `term`. If none does, gives a list for each fallback.
fn look_up(index: &Index, scope: &Scope, term: &Term, limit: usize) -> Indexed<Vec<Vec<Posting>>> {
    // A name counts only in one piece, because its parts are mostly ordinary words.
    let tokens = if term.is_name && !term.pairs.is_empty() { &term.pairs } else { &term.parts };
    let postings = index.postings(scope, &Pattern::of(tokens), limit)?;
    if !postings.is_empty() || term.fallbacks.is_empty() {
        return Ok(vec![postings]);
    }
    let fallbacks = term.fallbacks.iter().take(MOST_LOOK_UPS);
    fallbacks.map(|tokens| index.postings(scope, &Pattern::of(tokens), limit)).collect()
}

/// Scores the turn at `place`, if it passes `test` by itself or together with its answer.
fn score(test: &RelevanceTest, evidence: &HashMap<Place, Evidence>, place: Place) -> Option<f32> {
    let own = evidence[&place];
    let mut share = None;
    if own.role == Role::User
        && let Some(next) = place.moved(1).and_then(|next| evidence.get(&next))
        && next.role == Role::Assistant
    {
        let both = Evidence { terms: own.terms | next.terms, words: own.words + next.words, ..own };
        share = test.share_if_related(both);
    }
    let share = share.or_else(|| test.share_if_related(own))?;
    Some(if own.role == Role::Tool { share * TOOL_WEIGHT } else { share })
}

/// Finds the places of the turns in `scope` that are related to `prompt`, the best first.
fn related_turns(index: &Index, scope: &Scope, prompt: &Query) -> Indexed<Vec<RelatedTurn>> {
    let common_from = (scope.turns() / COMMON_ONE_IN).clamp(LEAST_COMMON, MOST_COMMON);
    let mut test = RelevanceTest::new(scope.turns());
    let mut evidence = HashMap::<Place, Evidence>::default();
    for term in prompt.topic().take(MOST_LOOK_UPS) {
        for postings in look_up(index, scope, term, common_from)? {
            if postings.len() >= common_from {
                continue;
            }
            let is_rare_name = term.is_name
                && term.text.len() >= SHORTEST_RARE_NAME
                && postings.len() < common_from / 2;
            let Some(bit) = test.add_term(postings.len(), is_rare_name) else { break };
            for posting in postings {
                evidence.entry(posting.place()).or_insert(Evidence::new(posting)).terms |= bit;
            }
        }
    }
    let mut related = Vec::new();
    for &place in evidence.keys() {
        if let Some(score) = score(&test, &evidence, place) {
            related.push(RelatedTurn { place, score });
        }
    }
    // Of equal scores, the later session and then the earlier turn come first.
    related.sort_by(|left, right| {
        (right.score.total_cmp(&left.score))
            .then(right.place.session().cmp(&left.place.session()))
            .then(left.place.cmp(&right.place))
    });
    Ok(related)
}

/// Finds the turns of `project`, outside the session `current`, that bear on `prompt`. The best
/// comes first, and an earlier prompt is followed by the answer that it got.
pub(crate) fn turns(
    index: &Index,
    project: &str,
    current: &str,
    prompt: &Query,
) -> Indexed<Vec<Hit>> {
    let mut scope = index.scope(Some(project))?;
    if let Some(id) = index.id_of(current)? {
        scope.sessions.remove(&id);
    }
    let related = related_turns(index, &scope, prompt)?;
    let mut hits = Vec::new();
    for RelatedTurn { place, score } in related.into_iter().take(MOST_TURNS) {
        let session = index.entry(place.session())?;
        let Some(turn) = index.turn(place)? else { continue };
        let is_prompt = turn.role == Role::User;
        hits.push(Hit { session: session.clone(), turn, score });
        if is_prompt
            && let Some(answer) = answer_to(index, place)?
            && answer.text.len() > LONGEST_EMPTY_ANSWER
        {
            hits.push(Hit { session, turn: answer, score });
        }
    }
    Ok(hits)
}

impl Query {
    /// Returns the terms that tell what a prompt is about.
    fn topic(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| {
            let is_number = term.text.parse::<u32>().is_ok();
            let shortest = if is_number { SHORTEST_TOPIC_NUMBER } else { SHORTEST_TOPIC_WORD };
            !term.is_everyday && term.text.len() >= shortest
        })
    }

    /// Tells whether anything could be related to this prompt, which is known without the index.
    pub(crate) fn has_topic(&self) -> bool {
        self.topic().next().is_some()
    }
}
