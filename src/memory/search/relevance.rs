//! Deciding whether a turn has enough in common with a prompt to be shown unasked.
//!
//! The thresholds were tuned on related and unrelated prompts, as `docs/performance.md` describes.
//! The fewer terms a turn shares with the prompt, the stricter they are.

use super::matches::rarity;
use crate::memory::index::Posting;
use crate::memory::turn::Role;

/// A small memory says little about how rare a word is, so it is taken to have this many turns.
const LEAST_ASSUMED_TURNS: usize = 4000;
/// A turn of this many words has the usual chance to hold a term. A longer one has more.
const USUAL_TURN_WORDS: f32 = 25.0;
/// A turn of fewer words than this is about whatever it mentions.
const SHORT_TURN_WORDS: f32 = 150.0;
/// A rare name from code is seldom shared by accident, so it needs only this share of the weight.
const SHARE_WITH_NAME: f32 = 0.15;
/// A prompt's only term relates a turn if no more turns than this hold it.
const MOST_TURNS_FOR_LONE_TERM: usize = 8;
/// Above this share a turn holds all the terms, give or take rounding.
const SHARE_OF_ALL: f32 = 0.95;

/// What a turn must reach to count as related.
struct Threshold {
    /// The turn must hold at least this share of the weight of the prompt's terms.
    share: f32,
    /// The logarithm of the number of turns that would do as well by chance must be below this.
    log_by_chance: f32,
}

/// Chance may explain two shared terms in one memory out of twenty.
const FOR_TWO_TERMS: Threshold = Threshold { share: 0.38, log_by_chance: -3.0 };
/// Chance may explain three or more shared terms in one memory out of seven.
const FOR_MORE_TERMS: Threshold = Threshold { share: 0.25, log_by_chance: -2.0 };

/// One distinctive word of the prompt.
struct QueryTerm {
    weight: f32,
    is_rare_name: bool,
    /// This many turns hold it.
    turns: usize,
}

/// What is known of a turn, or of a prompt together with its answer.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// There is a bit for each of the test's terms, which is set if the text holds it.
    pub(super) terms: u64,
    pub(super) role: Role,
    pub(super) words: f32,
}

impl Evidence {
    /// Describes a turn that is not yet known to hold any term.
    pub(super) fn new(posting: Posting) -> Self {
        Self { terms: 0, role: posting.role(), words: posting.words() }
    }
}

pub(super) struct RelevanceTest {
    terms: Vec<QueryTerm>,
    /// The terms are looked for in this many turns.
    turns: usize,
}

impl RelevanceTest {
    pub(super) fn new(turns: usize) -> Self {
        Self { terms: Vec::new(), turns: turns.max(LEAST_ASSUMED_TURNS) }
    }

    /// Adds a term that `turns` turns hold. Returns its bit, or `None` if no bit is left for it.
    pub(super) fn add_term(&mut self, turns: usize, is_rare_name: bool) -> Option<u64> {
        let bit = 1_u64.checked_shl(self.terms.len() as u32)?;
        let weight = rarity(turns.max(1), self.turns);
        self.terms.push(QueryTerm { weight, is_rare_name, turns });
        Some(bit)
    }

    /// Estimates the logarithm of how many texts of `words` words would, by chance, hold `count` of
    /// the terms that together have this `weight`.
    fn log_by_chance(&self, count: usize, weight: f32, words: f32) -> f32 {
        let log_ways_to_choose: f32 =
            (0..count).map(|at| ((self.terms.len() - at) as f32 / (at + 1) as f32).ln()).sum();
        let log_length_factor = count as f32 * (words / USUAL_TURN_WORDS).max(1.0).ln();
        // A term's weight is about the negative logarithm of its chance to be in a turn.
        (self.turns as f32).ln() + log_ways_to_choose + log_length_factor - weight
    }

    /// Returns the share of the terms' weight that a text holds, if that makes the text related.
    pub(super) fn share_if_related(&self, text: Evidence) -> Option<f32> {
        let mut count = 0;
        let mut weight = 0.0;
        let mut has_rare_name = false;
        for (position, term) in self.terms.iter().enumerate() {
            if text.terms >> position & 1 == 1 {
                count += 1;
                weight += term.weight;
                has_rare_name |= term.is_rare_name;
            }
        }
        let share = weight / self.terms.iter().map(|term| term.weight).sum::<f32>();
        let is_short = text.role != Role::Tool && text.words < SHORT_TURN_WORDS;
        let is_related = if has_rare_name {
            share >= SHARE_WITH_NAME
        } else if count == 1 {
            is_short && self.terms.len() == 1 && self.terms[0].turns <= MOST_TURNS_FOR_LONE_TERM
        } else if is_short && share > SHARE_OF_ALL {
            true
        } else {
            let threshold = if count == 2 { FOR_TWO_TERMS } else { FOR_MORE_TERMS };
            share >= threshold.share
                && self.log_by_chance(count, weight, text.words) < threshold.log_by_chance
        };
        is_related.then_some(share)
    }
}
