//! The part of a turn that shows why it was found.

use std::ops::Range;

use foldhash::HashMap;

use super::query::{Occurrence, Query};
use crate::memory::text::{self, one_line};

/// Returns the last boundary of a character at or before `at`.
fn boundary_before(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// Finds the start of the first stretch of `width` bytes that holds the most different tokens.
fn densest_start(occurrences: &[Occurrence], width: usize) -> usize {
    let mut counts = HashMap::<usize, usize>::default();
    let mut most_tokens = 0;
    let mut best_start = 0;
    let mut first = 0;
    for occurrence in occurrences {
        *counts.entry(occurrence.token).or_default() += 1;
        while occurrences[first].span.start + width < occurrence.span.start {
            let left_behind = occurrences[first].token;
            match counts.get_mut(&left_behind) {
                Some(count) if *count > 1 => *count -= 1,
                _ => drop(counts.remove(&left_behind)),
            }
            first += 1;
        }
        if counts.len() > most_tokens {
            most_tokens = counts.len();
            best_start = occurrences[first].span.start;
        }
    }
    best_start
}

impl Query {
    /// Returns one line of at most `limit` units, from where most of the query's tokens stand.
    pub(crate) fn excerpt(&self, text: &str, limit: usize) -> String {
        if text::units(text) <= limit {
            return one_line(text, limit);
        }
        // The matches may take two thirds of the excerpt. A fifth leads up to them.
        let matches_width = limit * 2 / 3;
        let lead = limit / 5;
        let after_ellipsis = limit.saturating_sub(1);

        let first_match = densest_start(&self.occurrences_in(text), matches_width);
        let latest_start = text.len().saturating_sub(after_ellipsis);
        let earliest = boundary_before(text, first_match.saturating_sub(lead).min(latest_start));
        if earliest == 0 {
            return one_line(text, limit);
        }
        let to_next_word = text[earliest..first_match].find([' ', '\n']).unwrap_or(0);
        format!("…{}", one_line(&text[earliest + to_next_word..], after_ellipsis))
    }

    /// Returns the stretches of `text` that match, in order. Those that touch are merged.
    pub(crate) fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let mut merged = Vec::<Range<usize>>::new();
        for Occurrence { span, .. } in self.occurrences_in(text) {
            match merged.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        merged
    }
}
