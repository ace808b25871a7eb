//! Reading what was typed as terms. Nothing in a query is syntax but a pair of double quotes.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::dates::{self, Period};
use super::term::Term;
use crate::memory::words::{self, Tokenizer};

/// A longer query is cut to this many terms, because each costs a look into the index.
const MOST_TERMS: usize = 64;
/// Terms are taken from this many words. A pasted dump may repeat a few words without end.
const MOST_WORDS: usize = 4096;
/// A phrase is cut to this many tokens, because each may be compared with every token of a turn.
const LONGEST_PHRASE: usize = 200;
/// A query of fewer parts is a keyword or two, even if it ends in a question mark.
const SHORTEST_QUESTION: usize = 3;
/// A text gains this for holding all the query's names letter for letter. It is as much as the
/// best turn gets for its terms, so the exact name comes before its parts.
const EXACT_NAMES_BONUS: f32 = 2.0;
/// A text gains this for holding the whole query letter for letter. It is more than any score.
const EXACT_QUERY_BONUS: f32 = 5.0;

const QUOTES: [char; 3] = ['"', '“', '”'];

pub(crate) struct Query {
    pub(super) terms: Vec<Term>,
    /// These are the tokens of each quoted phrase, in order.
    pub(super) phrases: Vec<Vec<String>>,
    pub(super) is_question: bool,
    pub(super) periods: Vec<Period>,
    /// This is the whole query, [`normalized`], if a turn should gain from holding all of it.
    whole: Option<String>,
    tokenizer: RefCell<Tokenizer>,
}

/// A place where a text holds one of the query's tokens.
pub(super) struct Occurrence {
    pub(super) span: Range<usize>,
    /// This number is the same for all occurrences of one token.
    pub(super) token: usize,
}

/// Returns `text` in lower case, with single spaces.
fn normalized(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.to_lowercase().split_whitespace() {
        if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}

/// Tells whether `text` holds `piece`, and not only as a part of a longer word.
fn holds(text: &str, piece: &str) -> bool {
    let is_in_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
    text.match_indices(piece).any(|(at, _)| {
        let is_joined_before = piece.starts_with(is_in_word) && text[..at].ends_with(is_in_word);
        let is_joined_after =
            piece.ends_with(is_in_word) && text[at + piece.len()..].starts_with(is_in_word);
        !is_joined_before && !is_joined_after
    })
}

/// What one pass over the words of a query gathers.
#[derive(Default)]
struct QueryWords {
    terms: Vec<Term>,
    stop_words: Vec<Term>,
    opens_as_question: bool,
    words: usize,
    parts: usize,
}

impl QueryWords {
    fn read(tokenizer: &mut Tokenizer, text: &str) -> Self {
        let mut read = Self::default();
        words::each_word(text, |word| {
            if read.terms.len() < MOST_TERMS && read.words < MOST_WORDS {
                read.add(Term::new(tokenizer, text, word));
            }
            read.words += 1;
            read.parts += word.parts.len();
        });
        read
    }

    fn add(&mut self, term: Term) {
        if self.words == 0 {
            self.opens_as_question = words::is_question_word(&term.text);
        }
        let list =
            if words::is_stop_word(&term.text) { &mut self.stop_words } else { &mut self.terms };
        let is_new = list.iter().all(|listed| listed.parts != term.parts);
        if is_new && !term.parts.is_empty() && list.len() < MOST_TERMS {
            list.push(term);
        }
    }

    /// Returns the terms to look for. Stop words are among them only if there is nothing else.
    fn into_terms(mut self) -> Vec<Term> {
        if !self.terms.is_empty() {
            return self.terms;
        }
        for term in &mut self.stop_words {
            term.is_everyday = true;
        }
        self.stop_words
    }
}

/// Returns the tokens of each phrase of `text` that stands between a pair of quotes.
fn phrases_in(tokenizer: &mut Tokenizer, text: &str) -> Vec<Vec<String>> {
    let mut pieces = text.split(QUOTES);
    // What follows the last quote is no phrase, whether that quote opens or closes.
    pieces.next_back();
    let mut phrases = Vec::new();
    for quoted in pieces.skip(1).step_by(2) {
        let mut phrase = tokenizer.sequence(quoted);
        phrase.truncate(LONGEST_PHRASE);
        if !phrase.is_empty() {
            phrases.push(phrase);
        }
        if phrases.len() == MOST_TERMS {
            break;
        }
    }
    phrases
}

impl Query {
    pub(crate) fn new(text: &str) -> Self {
        let mut tokenizer = Tokenizer::default();
        let words = QueryWords::read(&mut tokenizer, text);
        let has_question_mark = text.trim_end().ends_with(['?', '？']);
        let asks = has_question_mark || words.opens_as_question;
        // A question that was asked before is not its own answer, so it gets no bonus.
        let mut whole = None;
        if words.parts > 1 && !has_question_mark {
            let is_wrapping = |char| QUOTES.contains(&char) || char == '`' || char == ' ';
            whole = Some(normalized(text).trim_matches(is_wrapping).to_owned());
        }
        Self {
            is_question: asks && words.parts >= SHORTEST_QUESTION,
            terms: words.into_terms(),
            phrases: phrases_in(&mut tokenizer, text),
            periods: dates::named_in(text),
            whole,
            tokenizer: tokenizer.into(),
        }
    }

    /// Tells whether `text` holds each of the quoted phrases.
    pub(super) fn has_phrases(&self, text: &str) -> bool {
        if self.phrases.is_empty() {
            return true;
        }
        let tokens = self.tokenizer.borrow_mut().sequence(text);
        self.phrases.iter().all(|phrase| tokens.windows(phrase.len()).any(|run| run == phrase))
    }

    /// Returns what `text` gains by holding the query, or its names, letter for letter.
    pub(super) fn exactness(&self, text: &str) -> f32 {
        let names: Vec<_> = self.terms.iter().filter(|term| term.is_name).collect();
        if self.whole.is_none() && names.is_empty() {
            return 0.0;
        }
        let text = normalized(text);
        let held = names.iter().filter(|name| holds(&text, &name.text)).count();
        let mut bonus = EXACT_NAMES_BONUS * (held as f32 / names.len().max(1) as f32);
        if self.whole.as_ref().is_some_and(|whole| !whole.is_empty() && holds(&text, whole)) {
            bonus += EXACT_QUERY_BONUS;
        }
        bonus
    }

    /// Returns the share of the terms that `text` matches. Everyday words count only if the query
    /// has no others.
    pub(super) fn share_in(&self, text: &str) -> f32 {
        let mut held = HashSet::default();
        self.tokenizer.borrow_mut().each_token(text, |token, _| {
            held.insert(token.to_owned());
        });
        let is_all_everyday = self.terms.iter().all(|term| term.is_everyday);
        let counted: Vec<_> =
            self.terms.iter().filter(|term| is_all_everyday || !term.is_everyday).collect();
        let matched =
            counted.iter().filter(|term| term.parts.iter().all(|part| held.contains(part)));
        matched.count() as f32 / counted.len().max(1) as f32
    }

    /// Finds where `text` holds a token of the query, in order.
    pub(super) fn occurrences_in(&self, text: &str) -> Vec<Occurrence> {
        let tokens = self.terms.iter().flat_map(|term| {
            term.parts.iter().chain(&term.pairs).chain(term.fallbacks.iter().flatten())
        });
        let numbers: HashMap<&str, usize> = tokens.map(String::as_str).zip(0..).collect();
        let mut occurrences = Vec::new();
        self.tokenizer.borrow_mut().each_token(text, |token, span| {
            if let Some(&token) = numbers.get(token) {
                occurrences.push(Occurrence { span, token });
            }
        });
        occurrences.sort_by_key(|occurrence| occurrence.span.start);
        occurrences
    }
}
