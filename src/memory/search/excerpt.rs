//! The part of a turn that shows why it was found.

use std::ops::Range;

use foldhash::HashMap;

use super::Query;
use crate::memory::text::{self, one_line};

/// The last boundary of a character at or before `at`.
fn floor(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&it| text.is_char_boundary(it)).unwrap_or(0)
}

impl Query {
    /// One line of at most `limit` units, from where the most of the query's tokens stand together.
    pub(crate) fn excerpt(&self, text: &str, limit: usize) -> String {
        if text::units(text) <= limit {
            return one_line(text, limit);
        }
        let (spans, mut counts) = (self.spans_in(text), HashMap::<usize, usize>::default());
        let (mut best, mut first) = ((0, 0), 0);
        for (span, token) in &spans {
            *counts.entry(*token).or_default() += 1;
            while spans[first].0.start + limit * 2 / 3 < span.start {
                counts.entry(spans[first].1).and_modify(|count| *count -= 1);
                counts.retain(|_, count| *count > 0);
                first += 1;
            }
            if counts.len() > best.0 {
                best = (counts.len(), spans[first].0.start);
            }
        }
        // It begins a little earlier, at a word if there is one.
        let early =
            floor(text, best.1.saturating_sub(limit / 5).min(text.len().saturating_sub(limit - 1)));
        match text[early..best.1].find([' ', '\n']).map_or(early, |it| early + it) {
            start if early > 0 => format!("…{}", one_line(&text[start..], limit - 1)),
            _ => one_line(text, limit),
        }
    }

    /// The stretches of `text` that match, apart and in order.
    pub(crate) fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let mut merged = Vec::<Range<usize>>::new();
        for (span, _) in self.spans_in(text) {
            match merged.last_mut().filter(|last| span.start <= last.end) {
                Some(last) => last.end = last.end.max(span.end),
                None => merged.push(span),
            }
        }
        merged
    }
}
