//! Finding the passages of other conversations that bear on a prompt.
//!
//! They are ranked as for a search. But nobody asked for them, so none is given unless one of the
//! best passes a [`RelevanceTest`].

use super::exact::Exact;
use super::hit::{self, Hit};
use super::intent::Intent;
use super::lookup::{self, Effort};
use super::matches::Matches;
use super::query::Query;
use super::rank::{Candidate, Ranking};
use super::relevance::RelevanceTest;
use super::{Filter, closeness};
use crate::memory::index::{Index, Indexed, Place, Scope};
use crate::memory::meaning::similar::Similarities;
use crate::memory::turn::Role;
use crate::memory::words;

/// One of this many best passages that were said must pass the test.
const BEST_TESTED: usize = 5;
/// A tool's turn is tested if it is among this many best candidates.
const BEST_WITH_TOOLS: usize = 20;
/// If it passes, it comes after this many passages that were said.
const SAID_BEFORE_OUTPUT: usize = 2;
/// This many passages are returned. That is more than fit, as some may have been given before.
const MOST_PASSAGES: usize = 10;
/// A passage that scores this much less than the best one is not worth its room.
const MOST_BELOW_BEST: f32 = 3.5;
/// An ending of this many bytes or fewer, such as "Done.", adds nothing to what was asked.
const LONGEST_EMPTY_ENDING: u16 = 20;
/// A turn that holds none of the prompt's words is only a remark on the way, if it is shorter.
const SHORTEST_WITHOUT_WORDS: usize = 100;
/// The answer to a longer question mostly repeats enough of it.
const LONGEST_QUESTION: usize = 120;

/// A passage that bears on the prompt.
pub(crate) struct Related {
    /// If it answers a short question that matches too, this is that question.
    pub(crate) question: Option<Hit>,
    pub(crate) hit: Hit,
    /// If it is a prompt or a tool's output, this tells how that work ended.
    pub(crate) ending: Option<Hit>,
}

/// Finds the model's last word on the work to which the turn at `place` belongs.
fn ending_of(index: &Index, query: &Query, place: Place) -> Indexed<Option<Hit>> {
    let outline = index.outline(place.session())?;
    let is_ending =
        |number: &usize| outline.ends_work(*number) && !outline.turns[*number].is_abandoned;
    let ending = (place.turn()..outline.turns.len()).find(is_ending);
    match ending.filter(|&number| outline.turns[number].length > LONGEST_EMPTY_ENDING) {
        Some(number) => {
            hit::read(index, query, Place::new(place.session(), number).passage(0), 0.0)
        }
        None => Ok(None),
    }
}

/// What stood and was said, the best first.
fn said(candidates: &[Candidate]) -> impl Iterator<Item = &Candidate> {
    candidates.iter().filter(|candidate| !candidate.is_abandoned && candidate.role != Role::Tool)
}

fn is_any_related(candidates: &[Candidate], test: &RelevanceTest) -> bool {
    said(candidates).take(BEST_TESTED).any(|candidate| {
        test.passes_said(candidate.surroundings.held | candidate.surroundings.held_before)
    })
}

/// Returns the best of what was said, as far as that is nearly as good as the very best.
fn best_said(candidates: &[Candidate]) -> Vec<&Candidate> {
    let least = said(candidates).next().map_or(0.0, |best| best.score - MOST_BELOW_BEST);
    said(candidates).take(MOST_PASSAGES).filter(|candidate| candidate.score >= least).collect()
}

/// Finds the passages in `scope` that bear on `prompt`, the best first. `similarities` is asked
/// only once the words have shown that there are some.
pub(crate) fn passages<'s>(
    index: &Index,
    scope: &Scope,
    prompt: &Query,
    similarities: impl FnOnce() -> Option<&'s Similarities>,
) -> Indexed<Vec<Related>> {
    let matches = Matches::new(lookup::all(index, scope, prompt, Effort::Quick)?, scope);
    let test = RelevanceTest::new(&matches.lookups, scope.passages(), Intent::of(&prompt.text));
    let filter = Filter { limit: MOST_PASSAGES, ..Filter::default() };
    let exact = Exact::default();

    let mut ranking = Ranking {
        scope,
        query: prompt,
        filter: &filter,
        matches: &matches,
        exact,
        closeness: None,
    };
    let by_words = ranking.candidates(index)?;

    // Meaning only reorders. A cosine tells too poorly whether a passage is related at all.
    let with_meaning;
    let mut chosen = Vec::new();
    if is_any_related(&by_words, &test) {
        chosen = best_said(&by_words);
        ranking.closeness = closeness::of(index, scope, similarities())?;
        if ranking.closeness.is_some() {
            with_meaning = ranking.candidates(index)?;
            chosen = best_said(&with_meaning);
        }
    }

    // An error or a name may stand only in a tool's output.
    let holds_enough =
        |candidate: &&Candidate| test.passes_tool_output(candidate.surroundings.held);
    if !chosen.iter().any(holds_enough) {
        let is_output = |found: &&Candidate| found.role == Role::Tool && !found.is_abandoned;
        if let Some(output) =
            by_words.iter().take(BEST_WITH_TOOLS).filter(is_output).find(holds_enough)
        {
            chosen.insert(chosen.len().min(SAID_BEFORE_OUTPUT), output);
        }
    }

    let mut related = Vec::new();
    for candidate in chosen {
        related.extend(read(index, prompt, candidate)?);
    }
    Ok(related)
}

/// Reads a candidate with what belongs to it, unless it turns out to tell nothing.
fn read(index: &Index, prompt: &Query, candidate: &Candidate) -> Indexed<Option<Related>> {
    let Candidate { passage, role, score, surroundings, .. } = *candidate;
    let Some(hit) = hit::read(index, prompt, passage, score)? else { return Ok(None) };
    let is_answer = surroundings.is_report || surroundings.question > 0.0;
    if surroundings.held == 0 && !is_answer && hit.turn.text.len() < SHORTEST_WITHOUT_WORDS {
        return Ok(None);
    }
    if role == Role::Assistant && !is_answer && words::only_announces(&hit.turn.text) {
        return Ok(None);
    }
    let place = passage.place();
    let mut related = Related { question: None, hit, ending: None };
    if role != Role::Assistant {
        related.ending = ending_of(index, prompt, place)?;
    } else if let Some(number) = surroundings.question_turn.filter(|_| surroundings.question > 0.0)
    {
        let question =
            hit::read(index, prompt, Place::new(place.session(), number).passage(0), score)?;
        related.question = question.filter(|question| question.turn.text.len() <= LONGEST_QUESTION);
    }
    // Raw output tells the model nothing without what came of it.
    Ok((role != Role::Tool || related.ending.is_some()).then_some(related))
}
