//! How close in meaning the passages of a search are to its query.
//!
//! What counts as a high cosine depends on the model and on the project, so each is measured from
//! the usual one, which is the mean of them all.

use foldhash::HashMap;

use super::bm25::highest;
use crate::memory::index::{Index, Indexed, Scope};
use crate::memory::meaning::similar::{Similarities, Similarity};

/// A few passages tell little of what is usual, so the mean also takes in this many unrelated ones.
const ASSUMED_PASSAGES: f32 = 10.0;
/// A passage that no word leads to must be this share of the way from the usual cosine to 1.
const LEAST_SHARE_ALONE: f32 = 0.2;

/// How close one passage is.
#[derive(Clone, Copy, Default)]
pub(super) struct Close {
    /// It is 0 for a usual cosine, and 1 for the best.
    pub(super) score: f32,
    /// Whether the passage is a hit even if no word leads to it.
    pub(super) is_enough: bool,
}

pub(super) struct Closeness<'s> {
    sessions: HashMap<i64, &'s [Similarity]>,
    usual: f32,
    /// By how much the best cosine is above the usual one.
    lead: f32,
}

/// Returns `None` if no passage in `scope` has been compared with the query.
pub(super) fn of<'s>(
    index: &Index,
    scope: &Scope,
    similarities: Option<&'s Similarities>,
) -> Indexed<Option<Closeness<'s>>> {
    let Some(similarities) = similarities else { return Ok(None) };
    let mut sessions = HashMap::default();
    for (number, id) in index.ids_in(scope)? {
        if let Some(passages) = similarities.sessions.get(&id) {
            sessions.insert(number, passages.as_slice());
        }
    }
    let cosines = || sessions.values().copied().flatten().map(|passage| passage.cosine);
    // Summed more exactly than it is kept, the mean does not depend on the order of the map.
    let sum =
        cosines().map(f64::from).sum::<f64>() as f32 + ASSUMED_PASSAGES * similarities.unrelated;
    let usual = sum / (cosines().count() as f32 + ASSUMED_PASSAGES);
    let lead = highest(cosines().map(|cosine| cosine - usual));
    Ok((!sessions.is_empty()).then_some(Closeness { sessions, usual, lead }))
}

impl Closeness<'_> {
    /// Returns `cosine` on a scale from 0 for a usual one to 1 for the best.
    fn scaled(&self, cosine: f32) -> f32 {
        (cosine - self.usual).max(0.0) / self.lead
    }

    /// Gives the number of each conversation that has vectors, with its best scaled cosine.
    pub(super) fn best_of_each(&self) -> impl Iterator<Item = (i64, f32)> {
        self.sessions.iter().map(|(&session, passages)| {
            (session, self.scaled(highest(passages.iter().map(|passage| passage.cosine))))
        })
    }

    /// Returns how close each passage of a conversation is, by its key.
    pub(super) fn in_session(&self, session: i64) -> HashMap<u32, Close> {
        let passages = self.sessions.get(&session).copied().unwrap_or_default();
        let close = |cosine: f32| Close {
            score: self.scaled(cosine),
            is_enough: cosine - self.usual >= LEAST_SHARE_ALONE * (1.0 - self.usual),
        };
        passages.iter().map(|passage| (passage.key, close(passage.cosine))).collect()
    }
}
