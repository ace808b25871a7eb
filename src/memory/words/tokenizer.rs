//! Turning the parts of words into tokens, which have no letter case, accents or English endings.

use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::english;
use super::split::{each_word, span_of};

/// A longer token is cut to this many bytes, which hold a SHA-256 in hexadecimal.
const LONGEST_TOKEN: usize = 64;
/// The stemmer leaves shorter words as they are.
const SHORTEST_STEMMED: usize = 3;
/// A table of remembered tokens is emptied when it has this many, which take about 5 MB.
const MOST_REMEMBERED: usize = 110_000;
/// People name a commit by this many digits of its hash.
const SHORT_HASH_DIGITS: usize = 7;

/// Returns the first digits of `part`, if it is a longer hash.
pub(crate) fn short_hash(part: &str) -> Option<&str> {
    let is_hash = part.len() > SHORT_HASH_DIGITS
        && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        && part.bytes().any(|byte| byte.is_ascii_digit())
        && part.bytes().any(|byte| byte.is_ascii_lowercase());
    is_hash.then(|| &part[..SHORT_HASH_DIGITS])
}

/// Appends `part` without its letter case and accents, and stops soon after a token's length.
fn push_folded(out: &mut String, part: &str) {
    if part.is_ascii() {
        let start = out.len();
        out.push_str(&part[..part.len().min(LONGEST_TOKEN)]);
        out[start..].make_ascii_lowercase();
        return;
    }
    let is_accent = |char: &char| ('\u{300}'..='\u{36f}').contains(char);
    // Decomposed, a letter takes up to four characters, so these are enough to fill a token.
    let decomposed = part.chars().take(4 * LONGEST_TOKEN).nfkd();
    for char in decomposed.filter(|char| !is_accent(char)).flat_map(char::to_lowercase).nfc() {
        match char {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            _ if char.is_ascii() && !char.is_ascii_alphanumeric() => {}
            _ => out.push(char),
        }
    }
}

/// The bytes of a short word, followed by zeros. Two numbers are far quicker to hash and to compare
/// than a text is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spelling(u64, u64);

impl Spelling {
    const LONGEST: usize = 16;

    /// The spelling of `span` in `text`, unless it is too long.
    #[inline]
    fn of(text: &str, span: Range<usize>) -> Option<Self> {
        let spare_bytes = Self::LONGEST.checked_sub(span.len())?;
        let number = match text.as_bytes()[span.start..].first_chunk() {
            Some(&chunk) => {
                u128::from_le_bytes(chunk) & u128::MAX.checked_shr(8 * spare_bytes as u32)?
            }
            None => text.as_bytes()[span].iter().rfold(0, |all, &byte| all << 8 | u128::from(byte)),
        };
        Some(Self(number as u64, (number >> 64) as u64))
    }
}

/// The token of each spelling. Folding and stemming cost more than all else, and most words come
/// again. A short token lies in the table itself, so that finding it waits for memory only once.
type Remembered = HashMap<Spelling, CompactString>;

pub(crate) struct Tokenizer {
    stemmer: Stemmer,
    /// These are for single parts, by the way they are written.
    of_parts: Remembered,
    /// These are for joined parts, by what they are folded to. Few come again, so among the single
    /// parts they would only spread those over more memory.
    of_joined: Remembered,
    folded: String,
}

impl Default for Tokenizer {
    fn default() -> Self {
        Self {
            stemmer: Stemmer::create(Algorithm::English),
            of_parts: Remembered::default(),
            of_joined: Remembered::default(),
            folded: String::new(),
        }
    }
}

fn fold(folded: &mut String, text: &str, parts: &[Range<usize>]) {
    folded.clear();
    for part in parts {
        if folded.len() < LONGEST_TOKEN {
            push_folded(folded, &text[part.clone()]);
        }
    }
    while folded.len() > LONGEST_TOKEN {
        folded.pop();
    }
}

fn may_be_english(folded: &str) -> bool {
    folded.len() >= SHORTEST_STEMMED && folded.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn stem(stemmer: &Stemmer, folded: &mut String) {
    if may_be_english(folded) {
        *folded = stemmer.stem(english::plain_form(folded)).into_owned();
    }
}

impl Tokenizer {
    /// Returns the token for these parts of `text`, joined into one.
    pub(crate) fn token(&mut self, text: &str, parts: &[Range<usize>]) -> &str {
        let Self { stemmer, of_parts, of_joined, folded } = self;
        let (remembered, spelling) = if let [part] = parts {
            (of_parts, Spelling::of(text, part.clone()))
        } else {
            fold(folded, text, parts);
            (of_joined, Spelling::of(folded, 0..folded.len()).filter(|_| may_be_english(folded)))
        };
        let work_out = |folded: &mut String| {
            if parts.len() == 1 {
                fold(folded, text, parts);
            }
            stem(stemmer, folded);
        };
        let Some(spelling) = spelling else {
            work_out(folded);
            return folded;
        };
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.entry(spelling).or_insert_with(|| {
            work_out(folded);
            CompactString::new(folded)
        })
    }

    /// Gives `each` every token of `text` with its span, and returns how many parts the text has.
    ///
    /// A word gives a token for each part and for each pair of neighbouring parts.
    pub(crate) fn each_token(
        &mut self,
        text: &str,
        mut each: impl FnMut(&str, Range<usize>),
    ) -> usize {
        let mut count = 0;
        each_word(text, |word| {
            count += word.parts.len();
            for part in word.parts.chunks(1) {
                each(self.token(text, part), span_of(part));
            }
            for pair in word.parts.windows(2) {
                each(self.token(text, pair), span_of(pair));
            }
            // A name in camel case may be asked for in lower case, where it is a single part.
            for name in word.parts.chunk_by(|left, right| left.end == right.start) {
                if name.len() > 2 && !word.is_unspaced {
                    each(self.token(text, name), span_of(name));
                }
            }
            for part in &word.parts {
                if let Some(digits) = short_hash(&text[part.clone()]) {
                    each(digits, part.clone());
                }
            }
        });
        count
    }

    /// Returns the token of each part of `text`, in order.
    pub(crate) fn sequence(&mut self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        each_word(text, |word| {
            for part in word.parts.chunks(1) {
                tokens.push(self.token(text, part).to_owned());
            }
        });
        tokens
    }
}
