//! What speaks for a passage, and how much each signal weighs.
//!
//! The weights were fitted on the questions that `docs/performance.md` describes, and then rounded.
//! `docs/search.md` has them as a table.

use super::surroundings::Surroundings;
use crate::memory::index::TurnOutline;
use crate::memory::turn::Role;

/// The weights that differ when there are cosines, which take over a part of what words tell.
pub(super) struct Weights {
    pub(super) passage: f32,
    turn: f32,
    pub(super) window: f32,
    pub(super) session: f32,
    pub(super) meaning: f32,
    pub(super) session_meaning: f32,
    /// A tool's turn has no cosine, which counts against it already.
    tool: f32,
}

impl Weights {
    pub(super) const BY_WORDS: Self = Self {
        passage: 1.9,
        turn: 1.2,
        window: 3.2,
        session: 2.5,
        meaning: 0.0,
        session_meaning: 0.0,
        tool: -2.4,
    };

    /// Even the best match of words may be a poor one, so words weigh less if `best_share` is low.
    /// That is the most that one turn holds of the query's words.
    pub(super) fn with_meaning(best_share: f32) -> Self {
        const SHARE_FOR_FULL_WEIGHT: f32 = 0.6;
        let trust = (best_share / SHARE_FOR_FULL_WEIGHT).min(1.0).sqrt();
        Self {
            passage: 0.6 * trust,
            turn: 0.9 * trust,
            window: 3.2 * trust,
            session: 1.3 * trust,
            meaning: 3.0,
            session_meaning: 3.3,
            tool: -1.2,
        }
    }
}

/// What follows a matching question is likely to answer it.
const AFTER_QUESTION: f32 = 2.1;
const AFTER_PROMPT: f32 = 0.9;
pub(super) const NAMED_DATE: f32 = 5.0;

const STATES_CAUSE: f32 = 1.5;
/// The model's last word on a piece of work sums up what its remarks on the way only touch.
const REPORT: f32 = 0.5;
/// Something said gains up to this much for its length, since a short remark holds no answer.
const LENGTH: f32 = 1.5;
const FULL_LENGTH: f32 = 300.0;
/// A conversation's first turns say what it is about. The gain is halved after so many turns.
const OPENING: f32 = 1.0;
const OPENING_TURNS: f32 = 4.0;
/// A matching question loses up to this much, as it is seldom the answer.
const ASKS: f32 = -1.0;
/// A prompt of more bytes is a pasted plan or log. It has many words, and tells no outcome.
const LONGEST_TYPED_PROMPT: u16 = 900;
const PASTED: f32 = -2.8;
/// A long answer says its point in so many passages, and then goes into detail.
const LEADING_PASSAGES: usize = 2;
/// A later passage loses this much, unless it is itself the best match.
const DETAIL: f32 = -3.7;
/// This is enough to put what a rewind abandoned below all that stood and matches nearly as well.
const ABANDONED: f32 = -6.0;

/// For keywords the match itself is what is looked for, so it weighs this much more.
pub(super) const KEYWORD_MATCH: f32 = 6.0;
/// A turn that holds all the keywords gains enough to come before any that holds some.
pub(super) const ALL_KEYWORDS: f32 = 12.0;
/// Since the match weighs more, so must having been abandoned.
pub(super) const ABANDONED_KEYWORDS: f32 = -4.0;
/// A conversation that has the names in a sentence gains this much toward a closer look.
pub(super) const PROMISE_OF_NAMES: f32 = 5.0;
/// Each of these is more than any passage can have without it.
pub(super) const EXACT_NAMES: f32 = 30.0;
pub(super) const EXACT_QUERY: f32 = 60.0;

/// The scores in here are about 1 for the query's best, and 0 for no match.
pub(super) struct Signals<'a> {
    pub(super) turn: &'a TurnOutline,
    pub(super) surroundings: Surroundings,
    /// The number of its turn.
    pub(super) turn_number: usize,
    /// The passage's number in its turn.
    pub(super) number: usize,
    pub(super) words: f32,
    pub(super) meaning: f32,
    pub(super) states_cause: bool,
}

pub(super) fn weight_if(holds: bool, weight: f32) -> f32 {
    if holds { weight } else { 0.0 }
}

impl Signals<'_> {
    pub(super) fn score(&self, weights: &Weights) -> f32 {
        let Surroundings { whole, window, question, prompt, .. } = self.surroundings;
        weights.passage * self.words
            + weights.meaning * self.meaning
            + weights.turn * whole
            + weights.window * window
            + AFTER_QUESTION * question
            + AFTER_PROMPT * prompt
            + self.likeness_to_an_answer(weights)
            + weight_if(self.turn.is_abandoned, ABANDONED)
    }

    fn likeness_to_an_answer(&self, weights: &Weights) -> f32 {
        let turn = self.turn;
        if turn.role == Role::Tool {
            return weights.tool;
        }
        let own_match = self.words.max(self.meaning).min(1.0);
        LENGTH * (f32::from(turn.length) / FULL_LENGTH).min(1.0)
            + OPENING / (1.0 + self.turn_number as f32 / OPENING_TURNS)
            + weight_if(self.states_cause, STATES_CAUSE)
            + weight_if(self.surroundings.is_report, REPORT)
            + weight_if(turn.asks, ASKS * self.words)
            + weight_if(turn.role == Role::User && turn.length > LONGEST_TYPED_PROMPT, PASTED)
            + weight_if(self.number >= LEADING_PASSAGES, DETAIL * (1.0 - own_match * own_match))
    }
}
