//! How well the turns of one conversation match a query, each together with what stands around it.
//!
//! In coding work the words of a question are spread over a prompt, some calls and their output,
//! and the answer is a sentence that the model wrote after them.

use foldhash::HashMap;

use super::bm25::{self, Lengths};
use super::closeness::Close;
use super::lookup::LookupSet;
use super::matches::{self, Matches};
use crate::memory::index::Outline;
use crate::memory::turn::Role;

/// What was said has about this many bytes in a turn.
const TURNS: Lengths = Lengths { average: 440.0, penalty: 0.5 };
/// A turn's window has this many turns on each side of it.
const WINDOW: usize = 6;
/// In a window, a mention counts this much less for each turn that it is away.
const FADING: f32 = 0.7;
/// In a window, a tool's turn that holds a term counts as this share of one mention.
const TOOL_SHARE_IN_WINDOW: f32 = 0.3;
/// A question that is only close in meaning passes this share on to its answer.
const SHARE_OF_MEANING: f32 = 0.5;

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    /// The score of the turn's best passage, by its words or by its meaning.
    pub(super) best: f32,
    /// The BM25 of the turn as a whole, if it was said.
    pub(super) whole: f32,
    /// The BM25 of its window.
    pub(super) window: f32,
    /// The `best` of what was said last before it, if that asked something.
    pub(super) question: f32,
    /// The number of that turn, if it asked something.
    pub(super) question_turn: Option<usize>,
    /// The `best` of the prompt whose work it ends, however many turns before it that is.
    pub(super) prompt: f32,
    /// Whether it is the model's last word on work for which it used tools.
    pub(super) is_report: bool,
    /// The lookups that have found it.
    pub(super) held: LookupSet,
    /// Those that have found what was said last before it, or the prompt whose work it ends.
    pub(super) held_before: LookupSet,
}

/// Returns the surroundings of each turn of `session`. `close` is by the keys of its passages.
pub(super) fn of_session(
    matches: &Matches<'_>,
    session: i64,
    outline: &Outline,
    close: &HashMap<u32, Close>,
) -> Vec<Surroundings> {
    let mut turns = vec![Surroundings::default(); outline.turns.len()];
    for found in matches.in_session(session) {
        if let Some(turn) = turns.get_mut(found.passage.place().turn()) {
            turn.best = turn.best.max(found.score);
            turn.held |= found.held;
        }
    }
    for (turn, turn_outline) in turns.iter_mut().zip(&outline.turns) {
        let passages =
            outline.passages_of(turn_outline).iter().filter_map(|passage| close.get(&passage.key));
        for passage in passages.filter(|passage| passage.is_enough) {
            turn.best = turn.best.max(SHARE_OF_MEANING * passage.score);
        }
    }
    add_windows(&mut turns, matches, session, outline);
    add_what_came_before(&mut turns, outline);
    turns
}

fn add_windows(turns: &mut [Surroundings], matches: &Matches<'_>, session: i64, outline: &Outline) {
    let mut mentions_near = vec![0.0; turns.len()];
    for (lookup, weight) in matches.lookups.iter().zip(&matches.weights) {
        let postings = matches::run_of(&lookup.postings, session, |posting| posting.passage());
        if postings.is_empty() {
            continue;
        }
        for in_turn in postings.chunk_by(|left, right| left.place() == right.place()) {
            let number = in_turn[0].place().turn();
            let Some(turn) = outline.turns.get(number) else { continue };
            let mut mentions = TOOL_SHARE_IN_WINDOW;
            if turn.role != Role::Tool {
                mentions = in_turn.iter().map(|posting| posting.count() as f32).sum();
                turns[number].whole += weight * TURNS.weight(mentions, turn.length.into());
            }
            mentions_near[number] += mentions;
            for distance in 1..=WINDOW {
                mentions *= FADING;
                for near in [number.checked_sub(distance), Some(number + distance)] {
                    if let Some(sum) = near.and_then(|near| mentions_near.get_mut(near)) {
                        *sum += mentions;
                    }
                }
            }
        }
        for (turn, mentions) in turns.iter_mut().zip(&mut mentions_near) {
            turn.window += weight * bm25::saturated(std::mem::take(mentions));
        }
    }
}

fn add_what_came_before(turns: &mut [Surroundings], outline: &Outline) {
    let mut said_last: Option<usize> = None;
    // A prompt that is typed while the model works joins the one that started the work.
    let mut prompts = Surroundings::default();
    let mut has_used_tools = false;
    for (number, turn) in outline.turns.iter().enumerate() {
        if turn.role == Role::Tool {
            has_used_tools = true;
            continue;
        }
        if let Some(before) = said_last.replace(number) {
            turns[number].held_before = turns[before].held;
            if outline.turns[before].asks {
                turns[number].question = turns[before].best;
                turns[number].question_turn = Some(before);
            }
        }
        if turn.role == Role::User && turns[number].best > prompts.best {
            prompts = turns[number];
        } else if outline.ends_work(number) {
            turns[number].prompt = prompts.best;
            turns[number].held_before |= prompts.held;
            turns[number].is_report = has_used_tools;
            prompts = Surroundings::default();
            has_used_tools = false;
        }
    }
}
