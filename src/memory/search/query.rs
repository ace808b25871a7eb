//! Reading what was typed as terms. Nothing in a query is syntax but a pair of double quotes.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::dates::{self, Period};
use super::term::Term;
use crate::memory::words::{self, Tokenizer};

/// A longer query is cut to this many terms, because each costs a look into the index or two.
const MOST_TERMS: usize = 48;
/// Terms are taken from this many words. A pasted dump may repeat a few words without end.
const MOST_WORDS: usize = 4096;
/// A phrase is cut to this many tokens, because each may be compared with every token of a turn.
const LONGEST_PHRASE: usize = 200;
/// A query of fewer parts is a keyword or two, even if it ends in a question mark.
const SHORTEST_QUESTION: usize = 3;
/// A query of more words is a sentence, whose answer may stand beside its matches.
const MOST_KEYWORDS: usize = 3;

const QUOTES: [char; 3] = ['"', '“', '”'];

pub(crate) struct Query {
    pub(super) text: String,
    pub(super) terms: Vec<Term>,
    /// These are the tokens of each quoted phrase, in order.
    pub(super) phrases: Vec<Vec<String>>,
    /// Whether it is only a few words, which are then themselves what is looked for.
    pub(super) is_keywords: bool,
    pub(super) periods: Vec<Period>,
    /// This is the whole query, [`normalized`], if a turn should gain from holding all of it.
    whole: Option<String>,
    tokenizer: RefCell<Tokenizer>,
}

/// What of a query a text holds letter for letter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exactness {
    /// All the names from code among its keywords.
    Names,
    Query,
}

/// A word that is looked for in another spelling.
pub(crate) struct Correction {
    /// Both are in lower case.
    pub(crate) typed: String,
    pub(crate) tried: String,
}

impl Correction {
    /// Returns the line that tells of these corrections, if there are any.
    pub(crate) fn note(corrections: &[Self]) -> Option<String> {
        let pairs: Vec<_> = corrections
            .iter()
            .map(|word| format!("\"{}\" for \"{}\"", word.tried, word.typed))
            .collect();
        (!pairs.is_empty())
            .then(|| format!("Tried {}, which the memory lacks.\n", pairs.join(" and ")))
    }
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

    /// Returns the terms to look for. Stop words are among them only if the query, or one of its
    /// `phrases`, has nothing else.
    fn into_terms(mut self, phrases: &[Vec<String>]) -> Vec<Term> {
        if !self.terms.is_empty() {
            let is_bare = |phrase: &&Vec<String>| !self.terms.iter().any(|term| term.is_in(phrase));
            let bare: Vec<_> = phrases.iter().filter(is_bare).collect();
            self.stop_words.retain(|term| bare.iter().any(|phrase| term.is_in(phrase)));
        }
        self.terms
            .extend(self.stop_words.into_iter().map(|term| Term { is_everyday: true, ..term }));
        self.terms.truncate(MOST_TERMS);
        self.terms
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
    /// Reads a prompt, in which quotes are only punctuation.
    pub(crate) fn of_prompt(prompt: &str) -> Self {
        let mut query = Self { is_keywords: false, ..Self::new(&prompt.replace(QUOTES, " ")) };
        // The name of a slash command is the same whatever it is used on.
        if let Some(command) = prompt
            .strip_prefix('/')
            .and_then(|rest| rest.split_whitespace().next())
            .filter(|name| !name.contains('/'))
        {
            query.terms.retain(|term| !term.text.eq_ignore_ascii_case(command));
        }
        query
    }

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
        let is_question = asks && words.parts >= SHORTEST_QUESTION;
        let phrases = phrases_in(&mut tokenizer, text);
        Self {
            text: text.into(),
            is_keywords: !is_question && words.words <= MOST_KEYWORDS,
            terms: words.into_terms(&phrases),
            phrases,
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

    /// Tells whether `term` stands in one of the quoted phrases.
    pub(super) fn is_quoted(&self, term: &Term) -> bool {
        self.phrases.iter().any(|phrase| term.is_in(phrase))
    }

    /// Tells whether holding the query letter for letter is more than holding its terms.
    pub(super) fn can_be_exact(&self) -> bool {
        self.whole.is_some() || (self.is_keywords && self.terms.iter().any(|term| term.is_name))
    }

    /// Tells how much of the query `text` holds letter for letter.
    pub(super) fn exactness(&self, text: &str) -> Option<Exactness> {
        if !self.can_be_exact() {
            return None;
        }
        let text = normalized(text);
        if self.whole.as_ref().is_some_and(|whole| !whole.is_empty() && holds(&text, whole)) {
            return Some(Exactness::Query);
        }
        let mut names = self.terms.iter().filter(|term| term.is_name).peekable();
        let has_names = self.is_keywords && names.peek().is_some();
        (has_names && names.all(|name| holds(&text, &name.text))).then_some(Exactness::Names)
    }

    /// Tells whether anything could be related to this prompt, which is known without the index.
    pub(crate) fn has_topic(&self) -> bool {
        self.terms.iter().any(Term::tells_topic)
    }

    /// Returns the query with these corrections made. A capital at a word's start stays one.
    pub(crate) fn respelled(&self, corrections: &[Correction]) -> Self {
        let mut text = String::new();
        let mut done = 0;
        words::each_word(&self.text, |word| {
            for part in &word.parts {
                let typed = &self.text[part.clone()];
                let is_its =
                    |correction: &&Correction| correction.typed.eq_ignore_ascii_case(typed);
                let Some(Correction { tried, .. }) = corrections.iter().find(is_its) else {
                    continue;
                };
                text += &self.text[done..part.start];
                let start = text.len();
                text += tried;
                if typed.starts_with(char::is_uppercase) {
                    text[start..=start].make_ascii_uppercase();
                }
                done = part.end;
            }
        });
        Self::new(&(text + &self.text[done..]))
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
