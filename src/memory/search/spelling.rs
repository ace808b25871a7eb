//! Trying a word that the memory lacks as its nearest spelling.

use std::collections::BTreeSet;

use super::lookup::{Form, Lookup};
use super::query::{Correction, Query};
use crate::memory::index::{Index, Indexed, Part, Pattern, Posting, Scope};
use crate::memory::words::{self, Tokenizer};

/// A shorter word is one slip away from too many others, and a longer run of letters is no word.
const LETTERS: std::ops::RangeInclusive<usize> = 5..=24;
/// In a shorter word, a letter that is wrong or too many mostly makes another word: flask, flash.
const LEAST_LETTERS_FOR_ANY_SLIP: usize = 6;
/// A query that lacks more words is about something else, and not misspelled.
const MOST_LACKING: usize = 3;
/// Spellings are compared by how many passages hold them, up to this many.
const MOST_COUNTED: usize = 100;
/// So many spellings are ruled out by one look into the index.
const SPELLINGS_AT_ONCE: usize = 32;
/// So many turns are read to see how a spelling is written there.
const MOST_TURNS_READ: usize = 8;

/// Returns the words that differ from `word` by one slip: two letters swapped, one left out, one
/// too many, or one wrong. `word` is in ASCII.
fn slips(word: &str) -> Vec<String> {
    let mut words = Vec::new();
    for at in 1..word.len() {
        words.push([&word[..at - 1], &word[at..=at], &word[at - 1..at], &word[at + 1..]].concat());
    }
    // People seldom get the first letter wrong, while many words differ only in that.
    for at in 1..=word.len() {
        words.extend(('a'..='z').map(|letter| format!("{}{letter}{}", &word[..at], &word[at..])));
    }
    if word.len() < LEAST_LETTERS_FOR_ANY_SLIP {
        return words;
    }
    words.extend((1..word.len()).map(|at| [&word[..at], &word[at + 1..]].concat()));
    for at in 1..word.len() {
        words.extend(
            ('a'..='z').map(|letter| format!("{}{letter}{}", &word[..at], &word[at + 1..])),
        );
    }
    words
}

struct Speller<'a> {
    index: &'a Index,
    scope: &'a Scope,
    tokenizer: Tokenizer,
}

impl Speller<'_> {
    /// Finds the passages that match, up to `limit` in each part of the index.
    fn holding(&self, pattern: &Pattern, limit: usize) -> Indexed<Vec<Posting>> {
        let mut postings = self.index.postings(self.scope, Part::Said, pattern, limit)?;
        postings.extend(self.index.postings(self.scope, Part::Tools, pattern, limit)?);
        Ok(postings)
    }

    /// Finds the words for `token` in some turns that hold it. The slip that led to it may be none.
    fn words_for(&mut self, token: &str, holding: &[Posting]) -> Indexed<Vec<String>> {
        let mut words = Vec::new();
        for posting in holding.iter().take(MOST_TURNS_READ) {
            let Some(turn) = self.index.turn(posting.place())? else { continue };
            self.tokenizer.each_token(&turn.text, |found, span| {
                if found == token && turn.text[span.clone()].is_ascii() {
                    words.push(turn.text[span].to_ascii_lowercase());
                }
            });
        }
        Ok(words)
    }

    fn token(&mut self, word: &str) -> String {
        self.tokenizer.sequence(word).concat()
    }

    /// Finds the spelling of `word` that most passages hold, unless any holds the word itself.
    fn nearest(&mut self, word: &str, is_in_sentence: bool) -> Indexed<Option<String>> {
        let own = Pattern::of(&[self.token(word)]);
        if !self.holding(&own, 1)?.is_empty() {
            return Ok(None);
        }
        let slips = slips(word);
        let tokens: BTreeSet<_> = slips.iter().map(|slip| self.token(slip)).collect();
        let tokens = Vec::from_iter(tokens);
        let mut most_holding = Vec::new();
        let mut nearest = "";
        for group in tokens.chunks(SPELLINGS_AT_ONCE) {
            let patterns: Vec<_> = group.chunks(1).map(Pattern::of).collect();
            let Some(any) = Pattern::any(patterns.iter()) else { continue };
            if !self.index.has_anywhere(&any)? {
                continue;
            }
            for (token, pattern) in group.iter().zip(&patterns) {
                let holding = self.holding(pattern, MOST_COUNTED)?;
                if holding.len() > most_holding.len() {
                    most_holding = holding;
                    nearest = token;
                }
            }
        }
        let written = self.words_for(nearest, &most_holding)?;
        let one_slip_away = written.iter().find(|written| slips.contains(written));
        if !is_in_sentence && word.len() >= LEAST_LETTERS_FOR_ANY_SLIP {
            return Ok(one_slip_away.or(written.first()).cloned());
        }
        // A short word, or one in a sentence, is often sound though the memory lacks it.
        Ok(one_slip_away
            .filter(|word| !words::is_everyday(word) && !words::is_stop_word(word))
            .cloned())
    }
}

/// Finds the words of `query` that `scope` lacks, but has in a spelling that is one slip away.
pub(super) fn corrections(
    index: &Index,
    scope: &Scope,
    query: &Query,
    lookups: &[Lookup<'_>],
) -> Indexed<Vec<Correction>> {
    let is_found = |typed: &Lookup<'_>| {
        lookups.iter().any(|lookup| lookup.term.parts == typed.term.parts && lookup.is_found())
    };
    let lacking: Vec<_> = (lookups.iter())
        .filter(|lookup| lookup.form == Form::Parts && !is_found(lookup))
        .map(|lookup| lookup.term)
        .collect();
    let mut corrections = Vec::new();
    if lacking.is_empty() || lacking.len() > MOST_LACKING {
        return Ok(corrections);
    }
    let mut speller = Speller { index, scope, tokenizer: Tokenizer::default() };
    let terms = lacking.into_iter().filter(|term| !term.is_everyday && !query.is_quoted(term));
    let is_word = |part: &&String| {
        LETTERS.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    // A long name or path may have many parts, and each costs hundreds of looks into the index.
    for typed in terms.flat_map(|term| &term.typed_parts).filter(is_word).take(2 * MOST_LACKING) {
        if let Some(tried) = speller.nearest(typed, !query.is_keywords)? {
            corrections.push(Correction { typed: typed.clone(), tried });
        }
    }
    Ok(corrections)
}
