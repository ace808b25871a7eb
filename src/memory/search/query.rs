//! What was typed, read as terms. Nothing in it is syntax but a pair of double quotes.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashSet;

use super::dates::{self, Period};
use crate::memory::words::{self, Tokenizer, Word};

/// A longer query is cut to this many terms.
const TERMS: usize = 64;

/// One word of a query. A turn matches if it holds the token of every part.
pub(super) struct Term {
    pub(super) parts: Vec<String>,
    /// The tokens of neighbouring parts, which a turn has if it holds the word in one piece.
    pub(super) pairs: Vec<String>,
    /// What to look for if no turn matches.
    pub(super) stand_ins: Vec<Vec<String>>,
    /// As typed, in lower case.
    pub(super) text: String,
    /// Whether it looks like a name from code: a path, an identifier or a hash.
    pub(super) is_name: bool,
    pub(super) is_everyday: bool,
}

pub(crate) struct Query {
    pub(super) terms: Vec<Term>,
    /// The tokens of each quoted phrase, in order.
    pub(super) phrases: Vec<Vec<String>>,
    pub(super) is_question: bool,
    pub(super) periods: Vec<Period>,
    /// All of it as [`plain`] text, if it has several parts.
    whole: Option<String>,
    tokenizer: RefCell<Tokenizer>,
}

/// In lower case, with single spaces.
fn plain(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `text` holds `piece`, and not as a part of a longer word.
fn holds(text: &str, piece: &str) -> bool {
    let is_inner = |char: char| char.is_ascii_alphanumeric() || char == '_';
    text.match_indices(piece).any(|(at, _)| {
        !((piece.starts_with(is_inner) && text[..at].ends_with(is_inner))
            || (piece.ends_with(is_inner) && text[at + piece.len()..].starts_with(is_inner)))
    })
}

fn term(tokenizer: &mut Tokenizer, text: &str, word: &Word) -> Term {
    let all = &word.parts[..word.parts.len().min(TERMS)];
    let mut tokens = |parts: &[Range<usize>], size| {
        let tokens = parts.windows(size).map(|it| tokenizer.token(text, it).to_owned());
        tokens.filter(|it| !it.is_empty()).collect::<Vec<_>>()
    };
    let (parts, pairs, typed) = (tokens(all, 1), tokens(all, 2), &text[word.span()]);
    if word.is_unspaced {
        // A whole sentence is one run, so it is also looked for two characters at a time.
        let stand_ins =
            pairs.iter().filter(|_| pairs.len() > 1).map(|it| vec![it.clone()]).collect();
        let parts = if pairs.is_empty() { parts } else { pairs };
        return Term {
            parts,
            pairs: Vec::new(),
            stand_ins,
            text: typed.to_lowercase(),
            is_name: false,
            is_everyday: false,
        };
    }
    // A file may have been named by a shorter path, and a name in camel case in lower case.
    let last = typed
        .rfind(['/', '\\'])
        .map(|at| all.partition_point(|it| it.start < word.span().start + at));
    let stand_in = tokens(&all[last.unwrap_or(0)..], last.map_or(all.len(), |_| 1));
    let stand_in = Some(stand_in).filter(|it| all.len() > 1 && !it.is_empty());
    let stand_ins =
        Vec::from_iter(stand_in.or_else(|| Some(vec![words::short_hash(typed)?.into()])));
    let is_mixed = typed.len() > 3
        && typed.contains(|it: char| it.is_ascii_digit())
        && typed.contains(|it: char| it.is_ascii_alphabetic());
    let is_hyphenated = all.len() == 2 && typed.contains('-');
    let is_name = typed.len() > 4 && (is_mixed || (all.len() > 1 && !is_hyphenated));
    let text = typed.to_lowercase();
    Term { parts, pairs, stand_ins, is_everyday: words::is_everyday(&text), text, is_name }
}

impl Query {
    pub(crate) fn new(text: &str) -> Self {
        let (mut tokenizer, mut terms, mut stop_words) =
            (Tokenizer::default(), Vec::<Term>::new(), Vec::new());
        let (mut first, mut parts) = (None, 0);
        words::each_word(text, |word| {
            parts += word.parts.len();
            if terms.len() < TERMS {
                let term = term(&mut tokenizer, text, word);
                first.get_or_insert_with(|| term.text.clone());
                let list =
                    if words::is_stop_word(&term.text) { &mut stop_words } else { &mut terms };
                if !term.parts.is_empty()
                    && list.len() < TERMS
                    && list.iter().all(|it| it.parts != term.parts)
                {
                    list.push(term);
                }
            }
        });
        if terms.is_empty() {
            stop_words.iter_mut().for_each(|it| it.is_everyday = true);
            terms = stop_words;
        }
        let pieces: Vec<_> = text.split(['"', '“', '”']).collect();
        let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2);
        let phrases = quoted.map(|it| tokenizer.sequence(it)).filter(|it| !it.is_empty()).collect();
        let has_mark = text.trim_end().ends_with(['?', '？']);
        let asks = has_mark || first.is_some_and(|it| words::is_question_word(&it));
        // A question that was asked before is not its own answer.
        let whole = (parts > 1 && !has_mark)
            .then(|| plain(text).trim_matches(['"', '“', '”', '`', ' ']).into());
        Self {
            terms,
            phrases,
            is_question: asks && parts > 2,
            periods: dates::named_in(text),
            whole,
            tokenizer: tokenizer.into(),
        }
    }

    pub(super) fn has_phrases(&self, text: &str) -> bool {
        self.phrases.is_empty() || {
            let tokens = self.tokenizer.borrow_mut().sequence(text);
            self.phrases.iter().all(|phrase| tokens.windows(phrase.len()).any(|it| it == phrase))
        }
    }

    /// What a text gains by holding the query, or its names, letter for letter. For the whole query
    /// that is more than any score.
    pub(super) fn exactness(&self, text: &str) -> f32 {
        let names = || self.terms.iter().filter(|it| it.is_name);
        if self.whole.is_none() && names().next().is_none() {
            return 0.0;
        }
        let text = plain(text);
        let held = names().filter(|it| holds(&text, &it.text)).count() as f32
            / names().count().max(1) as f32;
        let is_whole = self.whole.as_ref().is_some_and(|it| !it.is_empty() && holds(&text, it));
        2.0 * held + if is_whole { 5.0 } else { 0.0 }
    }

    /// The share of the terms that `text` matches, the everyday ones aside.
    pub(super) fn share_in(&self, text: &str) -> f32 {
        let mut held = HashSet::default();
        self.tokenizer.borrow_mut().each_token(text, |token, _| held.extend([token.to_owned()]));
        let has_topic = self.terms.iter().any(|it| !it.is_everyday);
        let terms = || self.terms.iter().filter(|it| !(it.is_everyday && has_topic));
        let matched = terms().filter(|term| term.parts.iter().all(|it| held.contains(it))).count();
        matched as f32 / terms().count().max(1) as f32
    }

    /// Where `text` holds a token of the query, each with a number that tells which, in order.
    pub(super) fn spans_in(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let tokens = self
            .terms
            .iter()
            .flat_map(|it| it.parts.iter().chain(&it.pairs).chain(it.stand_ins.iter().flatten()));
        let wanted: foldhash::HashMap<_, _> = tokens.map(String::as_str).zip(0..).collect();
        let mut spans = Vec::new();
        self.tokenizer
            .borrow_mut()
            .each_token(text, |token, span| spans.extend(wanted.get(token).map(|&it| (span, it))));
        spans.sort_by_key(|(span, _)| span.start);
        spans
    }
}
