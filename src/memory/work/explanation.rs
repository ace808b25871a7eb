//! What the model said of an error.

use super::remedy::Remedy;
use crate::memory::index::IndexedTurn;
use crate::memory::passage;
use crate::memory::turn::Role;

/// What the model says within so many turns of a call is about that call. There is room for the
/// results of a few calls that were made together.
const MOST_TURNS_TO_REACTION: usize = 4;
/// A passage with one of these says why something went wrong, or what was done about it.
const CAUSES: [&str; 10] = [
    "because",
    "the issue",
    "the problem",
    "cause",
    "due to",
    "instead",
    "need to",
    "needs",
    "the fix",
    "fixed",
];

/// One passage from the turns `later`, which follow the call that failed. It is the last before
/// the pass that gives a cause, or else such a one in the report of a change, or else the model's
/// first reaction.
pub(super) fn find(later: &[IndexedTurn], remedy: Option<&Remedy>) -> Option<String> {
    let mut with_cause = None;
    let mut before_pass = later;
    if let Some(remedy) = remedy {
        let (before, after) =
            later.split_at(later.partition_point(|turn| turn.number < remedy.turn));
        before_pass = before;
        with_cause = passages_in(before).rfind(gives_cause);
        // After a command that was merely corrected, the model goes on with other things.
        if with_cause.is_none() && !remedy.files.is_empty() {
            with_cause = passages_in(reaction(after)).find(gives_cause);
        }
    }
    with_cause.or_else(|| passages_in(reaction(before_pass)).next()).map(String::from)
}

fn reaction(turns: &[IndexedTurn]) -> &[IndexedTurn] {
    &turns[..turns.len().min(MOST_TURNS_TO_REACTION)]
}

fn passages_in(turns: &[IndexedTurn]) -> impl DoubleEndedIterator<Item = &str> {
    let said = turns.iter().filter(|turn| turn.role == Role::Assistant && !turn.is_abandoned);
    said.flat_map(|turn| passage::split(&turn.text).into_iter().map(|span| &turn.text[span]))
}

fn gives_cause(passage: &&str) -> bool {
    let passage = passage.to_lowercase();
    CAUSES.iter().any(|cause| passage.contains(cause))
}
