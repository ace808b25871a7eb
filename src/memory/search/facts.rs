//! Finding the facts that match a query.

use super::Filter;
use super::query::Query;
use crate::memory::facts::Fact;
use crate::memory::secrets;

/// No more facts than this stand above the turns, so that they do not crowd the turns out.
const MOST_FACTS: usize = 5;
/// A fact must hold this share of the query's terms, because it is shown above every turn.
const LEAST_SHARE_IN_FACT: f32 = 0.5;
/// A fact gains as much for holding the exact query as it does for holding all its terms.
const EXACT_BONUS: f32 = 1.0;

/// Finds the facts that best match `query`, the best first, each after its score.
pub(crate) fn facts<'f>(
    facts: impl Iterator<Item = &'f Fact>,
    query: &Query,
    filter: &Filter,
) -> Vec<(f32, &'f Fact)> {
    let mut scored = Vec::new();
    for fact in facts.filter(|fact| filter.times.contains(&fact.since.as_millisecond())) {
        // Only what would be shown is matched, so that a search cannot confirm a guess at a secret.
        let key = secrets::masked(fact.key.clone());
        let text = format!("{key}: {}", secrets::masked_value(&fact.key, &fact.value));
        let share = query.share_in(&text);
        if share >= LEAST_SHARE_IN_FACT && query.has_phrases(&text) {
            let bonus = if query.exactness(&text).is_some() { EXACT_BONUS } else { 0.0 };
            scored.push((share + bonus, fact));
        }
    }
    scored.sort_by(|(left_score, left), (right_score, right)| {
        right_score.total_cmp(left_score).then(right.recorded.cmp(&left.recorded))
    });
    scored.truncate(filter.limit.min(MOST_FACTS));
    scored
}
