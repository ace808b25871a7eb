//! Text cut into the tokens that the index holds and a query asks for.
//!
//! A [`Word`] is what stands between spaces and punctuation. A name such as `parse_config`,
//! `parseConfig` or `src/db.rs` is one word of several parts, and gives a token for each part and
//! each pair of neighbours. In a script that has no spaces, each character is a part.

mod english;

use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(super) use english::{is_everyday, is_question_word, is_stop_word};

/// A longer part is cut to this many bytes. It holds a SHA-256 in hexadecimal.
const LONGEST: usize = 64;

#[derive(Default)]
pub(super) struct Word {
    /// Where each part lies in the text.
    pub(super) parts: Vec<Range<usize>>,
    pub(super) is_unspaced: bool,
}

impl Word {
    pub(super) fn span(&self) -> Range<usize> {
        self.parts[0].start..self.parts[self.parts.len() - 1].end
    }
}

/// Whether `char` is of a script that is written without spaces, or with endings that join a word.
fn is_unspaced(char: char) -> bool {
    matches!(u32::from(char), 0xe00..=0xeff | 0x1000..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x3005..=0x3007
        | 0x3040..=0x31ff | 0x3400..=0x9fff | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xff66..=0xffdc | 0x20000..=0x323af)
}

/// Whether `char` is only a part of the character before it.
fn is_attached(char: char) -> bool {
    !char.is_ascii()
        && (is_combining_mark(char)
            || matches!(char, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}'))
}

pub(super) fn each_word(text: &str, mut each: impl FnMut(&Word)) {
    let (mut word, mut previous) = (Word::default(), ' ');
    let mut chars = text.char_indices().peekable();
    while let Some((at, char)) = chars.next() {
        let end = at + char.len_utf8();
        let next = chars.peek().map_or(' ', |it| it.1);
        let gap = word.parts.last().map(|last| at - last.end);
        if let Some(last) = word.parts.last_mut().filter(|_| gap == Some(0) && is_attached(char)) {
            last.end = end;
            continue;
        }
        let (is_letter, is_unspaced) =
            (char.is_alphanumeric(), !char.is_ascii() && is_unspaced(char));
        let joins = match is_letter {
            true => is_unspaced == word.is_unspaced,
            false => !word.is_unspaced && "_./:-\\".contains(char) && gap.is_some_and(|it| it < 3),
        };
        if !joins && gap.is_some() {
            each(&word);
            word.parts.clear();
        }
        if is_letter {
            // The `S` of `HTTPServer` begins a part, and the `L` of `URLs` does not.
            let is_hump = char.is_uppercase()
                && (previous.is_lowercase()
                    || (next.is_lowercase() && (next != 's' || !previous.is_uppercase())));
            word.is_unspaced = is_unspaced;
            match word.parts.last_mut() {
                Some(last) if last.end == at && !is_unspaced && !is_hump => last.end = end,
                _ => word.parts.push(at..end),
            }
        }
        previous = char;
    }
    if !word.parts.is_empty() {
        each(&word);
    }
}

/// The first seven digits of a longer hash, which is how people name a commit.
pub(super) fn short_hash(part: &str) -> Option<&str> {
    let is_hash = part.len() > 7 && part.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    (is_hash && part.bytes().any(|it| it.is_ascii_digit()) && part.bytes().any(|it| it > b'9'))
        .then(|| &part[..7])
}

/// Appends `text` without its letter case and accents.
pub(super) fn fold(out: &mut String, text: &str) {
    if text.is_ascii() {
        return out.extend(text.chars().map(|it| it.to_ascii_lowercase()));
    }
    let bare = text.nfkd().filter(|it| !('\u{300}'..='\u{36f}').contains(it));
    for char in bare.flat_map(char::to_lowercase).nfc() {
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

pub(super) struct Tokenizer {
    stemmer: Stemmer,
    /// Stemming costs more than all else, and most words come again.
    stems: HashMap<Box<str>, Box<str>>,
    folded: String,
}

impl Default for Tokenizer {
    fn default() -> Self {
        Self {
            stemmer: Stemmer::create(Algorithm::English),
            stems: HashMap::default(),
            folded: String::new(),
        }
    }
}

impl Tokenizer {
    /// The token for these parts of `text`, joined.
    pub(super) fn token(&mut self, text: &str, parts: &[Range<usize>]) -> &str {
        self.folded.clear();
        parts.iter().for_each(|part| fold(&mut self.folded, &text[part.clone()]));
        while self.folded.len() > LONGEST {
            self.folded.pop();
        }
        if self.folded.len() < 3 || !self.folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return &self.folded;
        }
        if !self.stems.contains_key(&*self.folded) {
            if self.stems.len() > 200_000 {
                self.stems.clear();
            }
            let stem = self.stemmer.stem(english::regular(&self.folded));
            self.stems.insert(self.folded.as_str().into(), stem.into());
        }
        &self.stems[&*self.folded]
    }

    /// Gives `each` every token of `text` and where it lies. Returns how many parts there are.
    pub(super) fn each_token(
        &mut self,
        text: &str,
        mut each: impl FnMut(&str, Range<usize>),
    ) -> usize {
        let mut count = 0;
        each_word(text, |word| {
            count += word.parts.len();
            // A name in camel case may be asked for in lower case.
            let humps = word
                .parts
                .chunk_by(|a, b| a.end == b.start)
                .filter(|it| it.len() > 2 && !word.is_unspaced);
            for parts in word.parts.chunks(1).chain(word.parts.windows(2)).chain(humps) {
                each(self.token(text, parts), parts[0].start..parts[parts.len() - 1].end);
            }
            word.parts.iter().for_each(|part| {
                short_hash(&text[part.clone()]).into_iter().for_each(|it| each(it, part.clone()))
            });
        });
        count
    }

    /// The token of each part, in order.
    pub(super) fn sequence(&mut self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        each_word(text, |word| {
            tokens.extend(word.parts.chunks(1).map(|it| self.token(text, it).to_owned()))
        });
        tokens
    }
}
