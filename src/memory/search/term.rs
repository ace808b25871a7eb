//! One word of a query, and the tokens by which it is looked for.

use std::ops::Range;

use crate::memory::words::{self, Tokenizer, Word};

/// A word is looked for by no more of its parts than this, which are plenty to single it out.
const MOST_PARTS: usize = 64;
/// A shorter word, such as `v2` or `a.b`, is too common to count as a name from code.
const SHORTEST_NAME: usize = 5;
/// A shorter word cannot be told from encoded data by the mix of its letters.
const SHORTEST_ENCODED: usize = 16;
/// A shorter word is an abbreviation or a variable, and tells no topic.
const SHORTEST_TOPIC_WORD: usize = 3;
/// A shorter number is a count or a line, while a longer one may be a port or a ticket.
const SHORTEST_TOPIC_NUMBER: usize = 4;

/// One word of a query. A turn matches it if the turn holds the token of every part.
pub(super) struct Term {
    pub(super) parts: Vec<String>,
    /// These are the tokens of neighbouring parts. A turn with the whole word has them.
    pub(super) pairs: Vec<String>,
    /// Each of these sets of tokens is looked for if no turn matches the word itself.
    pub(super) fallbacks: Vec<Vec<String>>,
    /// This is the word as it was typed, in lower case.
    pub(super) text: String,
    /// These are its parts as they were typed, in lower case.
    pub(super) typed_parts: Vec<String>,
    /// This tells whether it looks like a name from code: a path, an identifier or a hash.
    pub(super) is_name: bool,
    pub(super) is_everyday: bool,
}

/// Returns the token of each group of parts.
fn tokens<'p>(
    tokenizer: &mut Tokenizer,
    query: &str,
    groups: impl Iterator<Item = &'p [Range<usize>]>,
) -> Vec<String> {
    let tokens = groups.map(|group| tokenizer.token(query, group).to_owned());
    tokens.filter(|token| !token.is_empty()).collect()
}

/// Returns the tokens of another spelling that a turn may have for a word of these `parts`.
fn fallback(
    tokenizer: &mut Tokenizer,
    query: &str,
    typed: Range<usize>,
    parts: &[Range<usize>],
) -> Vec<String> {
    let word = &query[typed.clone()];
    if parts.len() == 1 {
        // A commit may have been named by the start of its hash.
        return words::short_hash(word).map(String::from).into_iter().collect();
    }
    if word.len() >= SHORTEST_ENCODED && words::looks_like_base64(word.as_bytes()) {
        // An id may stand in a longer run of encoded data, which is cut only at its punctuation.
        return tokens(tokenizer, query, parts.chunk_by(|left, right| left.end == right.start));
    }
    if let Some(slash) = word.rfind(['/', '\\']) {
        // A file may have been named by a shorter path.
        let file_name = parts.partition_point(|part| part.start < typed.start + slash);
        return tokens(tokenizer, query, parts[file_name..].chunks(1));
    }
    // A name in camel case may have been written in lower case.
    tokens(tokenizer, query, [parts].into_iter())
}

fn looks_like_name(typed: &str, parts: usize) -> bool {
    let is_mixed = typed.contains(|char: char| char.is_ascii_digit())
        && typed.contains(|char: char| char.is_ascii_alphabetic());
    // Two words with a hyphen between them are ordinary English.
    let is_hyphenated = parts == 2 && typed.contains('-');
    typed.len() >= SHORTEST_NAME && (is_mixed || (parts > 1 && !is_hyphenated))
}

impl Term {
    /// Makes the term for one `word` of `query`.
    pub(super) fn new(tokenizer: &mut Tokenizer, query: &str, word: &Word) -> Self {
        let spans = &word.parts[..word.parts.len().min(MOST_PARTS)];
        let parts = tokens(tokenizer, query, spans.chunks(1));
        let pairs = tokens(tokenizer, query, spans.windows(2));
        let typed = &query[word.span()];
        let text = typed.to_lowercase();
        if word.is_unspaced {
            return Self::unspaced(text, parts, pairs);
        }
        let fallback = fallback(tokenizer, query, word.span(), spans);
        Self {
            parts,
            pairs,
            fallbacks: if fallback.is_empty() { Vec::new() } else { vec![fallback] },
            typed_parts: spans.iter().map(|span| query[span.clone()].to_lowercase()).collect(),
            is_name: looks_like_name(typed, spans.len()),
            is_everyday: words::is_everyday(&text),
            text,
        }
    }

    /// Tells whether a phrase of these tokens has all its parts.
    pub(super) fn is_in(&self, phrase: &[String]) -> bool {
        self.parts.iter().all(|part| phrase.contains(part))
    }

    /// Tells whether it says something of what a prompt is about.
    pub(super) fn tells_topic(&self) -> bool {
        let is_number = self.text.parse::<u32>().is_ok();
        let shortest = if is_number { SHORTEST_TOPIC_NUMBER } else { SHORTEST_TOPIC_WORD };
        !self.is_everyday && !words::is_routine(&self.text) && self.text.len() >= shortest
    }

    /// Makes the term for a run of a script without spaces, which is looked for by its pairs.
    fn unspaced(text: String, characters: Vec<String>, pairs: Vec<String>) -> Self {
        // The run may be a whole sentence, so each pair is also looked for by itself.
        let mut fallbacks = Vec::new();
        if pairs.len() > 1 {
            fallbacks = pairs.iter().map(|pair| vec![pair.clone()]).collect();
        }
        Self {
            parts: if pairs.is_empty() { characters } else { pairs },
            pairs: Vec::new(),
            fallbacks,
            text,
            typed_parts: Vec::new(),
            is_name: false,
            is_everyday: false,
        }
    }
}
