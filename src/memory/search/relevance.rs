//! Deciding whether a passage has enough in common with a prompt to be given unasked.
//!
//! A score only says which passage is the best, and there always is one. So this asks how much of
//! the prompt's topic the passage and what led to it hold. The thresholds were chosen on related
//! and unrelated prompts, as `docs/performance.md` describes.

use super::bm25::rarity;
use super::intent::Intent;
use super::lookup::{Form, Lookup, LookupSet};

/// A small memory says little of how rare a word is, so it is taken to have this many passages.
const LEAST_ASSUMED_PASSAGES: usize = 2000;
/// A shorter name, such as `main.rs`, turns up in unrelated work.
const SHORTEST_RARE_NAME: usize = 8;
/// A name is rare if no more passages and tools' turns than this hold it.
const MOST_HOLDING_RARE_NAME: usize = 150;
/// A rare name from code is seldom shared by accident, so it needs only this share of the topic.
const SHARE_WITH_NAME: f32 = 0.3;

/// What must be held of a prompt's topic.
#[derive(Clone, Copy)]
struct Threshold {
    /// This share of the weight of its words is enough, if it is in at least `words` of them.
    share: f32,
    words: usize,
    /// Fewer words must have this share.
    share_of_fewer: f32,
    /// The words must weigh this much together. A word weighs 4.6 if one passage in a hundred has
    /// it, and 7 if one in a thousand does.
    weight: f32,
}

const FOR_RECALL: Threshold =
    Threshold { share: 0.33, words: 2, share_of_fewer: 0.36, weight: 4.0 };
const FOR_OTHER: Threshold = Threshold { share: 0.45, words: 2, share_of_fewer: 0.95, weight: 6.5 };
const FOR_ORDER: Threshold =
    Threshold { share: 0.65, words: 3, share_of_fewer: 0.95, weight: 11.0 };
/// Long output holds many words by accident, so it must have them nearly all.
const FOR_TOOL_OUTPUT: Threshold =
    Threshold { share: 0.9, words: 4, share_of_fewer: f32::INFINITY, weight: 11.0 };

/// One distinctive word of the prompt.
struct TopicWord {
    lookup: LookupSet,
    weight: f32,
    is_rare_name: bool,
}

pub(super) struct RelevanceTest {
    topic: Vec<TopicWord>,
    intent: Intent,
}

/// Tells whether `lookup` is the one of all `lookups` by which its word counts as held.
fn stands_for_word(lookup: &Lookup<'_>, lookups: &[Lookup<'_>]) -> bool {
    let has_form = |form| {
        lookups.iter().any(|other| other.form == form && other.term.parts == lookup.term.parts)
    };
    match lookup.form {
        Form::Fallback => true,
        // A name counts only in one piece, because its parts are mostly ordinary words.
        Form::Whole => lookup.term.is_name,
        Form::Parts => {
            !(has_form(Form::Fallback) || (lookup.term.is_name && has_form(Form::Whole)))
        }
    }
}

impl RelevanceTest {
    /// `passages` is how many were said in the conversations that are looked at.
    pub(super) fn new(lookups: &[Lookup<'_>], passages: usize, intent: Intent) -> Self {
        let passages = passages.max(LEAST_ASSUMED_PASSAGES) as f32;
        let mut topic = Vec::new();
        for (position, lookup) in lookups.iter().enumerate() {
            // A word that fills the tools' output is part of all work here, unless it is asked about.
            let is_common = if intent == Intent::Recall {
                lookup.is_commonly_said()
            } else {
                lookup.is_common()
            };
            if is_common || !lookup.term.tells_topic() || !stands_for_word(lookup, lookups) {
                continue;
            }
            topic.push(TopicWord {
                lookup: 1 << position,
                weight: rarity(lookup.said_in.max(1) as f32, passages),
                is_rare_name: lookup.term.is_name
                    && lookup.term.text.len() >= SHORTEST_RARE_NAME
                    && !lookup.is_common()
                    && lookup.postings.len() <= MOST_HOLDING_RARE_NAME,
            });
        }
        Self { topic, intent }
    }

    /// Tells whether something said is related, given the lookups that it and what led to it hold.
    pub(super) fn passes_said(&self, held: LookupSet) -> bool {
        let threshold = match self.intent {
            Intent::Recall => FOR_RECALL,
            Intent::Other => FOR_OTHER,
            Intent::Order => FOR_ORDER,
        };
        self.reaches(held, threshold)
    }

    pub(super) fn passes_tool_output(&self, held: LookupSet) -> bool {
        self.reaches(held, FOR_TOOL_OUTPUT)
    }

    fn reaches(&self, held: LookupSet, threshold: Threshold) -> bool {
        let words: Vec<_> = self.topic.iter().filter(|word| word.lookup & held != 0).collect();
        let weight: f32 = words.iter().map(|word| word.weight).sum();
        let share = weight / self.topic.iter().map(|word| word.weight).sum::<f32>();
        if words.iter().any(|word| word.is_rare_name) && share >= SHARE_WITH_NAME {
            return true;
        }
        let least_share =
            if words.len() >= threshold.words { threshold.share } else { threshold.share_of_fewer };
        weight >= threshold.weight && share >= least_share
    }
}
