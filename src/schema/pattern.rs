//! Patterns as JavaScript reads them, respelled for `jsonschema`.
//!
//! The crate takes the strict syntax of ECMA-262 and hands it to a Rust engine. Real schemas are
//! also written in the lenient syntax of that standard's Annex B. This rewrites those forms, and
//! passes on whatever else it meets for the crate to judge.
//!
//! The engine's `\b` knows the letters of every script, and JavaScript's only those of ASCII. It stays
//! as it is, since the lookarounds that would mend it pass the limit on backtracking in a long text.

use crate::json::stand_in_for;

const ANY_CHARACTER: &str = r"[\s\S]";
const NO_CHARACTER: &str = r"[^\s\S]";

const FIRST_SURROGATE: u32 = 0xD800;
const FIRST_LOW_SURROGATE: u32 = 0xDC00;
const LAST_SURROGATE: u32 = 0xDFFF;

/// A piece of a pattern that stands for one character.
#[derive(Clone, Copy)]
enum Atom<'a> {
    /// A code point, which may be a lone surrogate.
    Code(u32),
    /// An escape such as `\d` or `\p{L}`, which the crate reads rightly or refuses.
    Verbatim(&'a str),
}

pub(super) fn respell(pattern: &str) -> String {
    let mut respeller = Respeller { rest: pattern, out: String::new() };
    while !respeller.rest.is_empty() {
        respeller.piece();
    }
    respeller.out
}

struct Respeller<'a> {
    rest: &'a str,
    out: String,
}

impl<'a> Respeller<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest.starts_with(prefix);
        if is_there {
            self.take(prefix.len());
        }
        is_there
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    fn copy(&mut self, len: usize) {
        let taken = self.take(len);
        self.out.push_str(taken);
    }

    /// Respells the next piece outside a class.
    fn piece(&mut self) {
        if self.eat("[^]") {
            self.out.push_str(ANY_CHARACTER);
        } else if self.eat("[]") {
            self.out.push_str(NO_CHARACTER);
        } else if self.rest.starts_with('[') {
            self.class();
        } else if let Some(len) = repetition_len(self.rest) {
            self.copy(len);
        } else if self.rest.starts_with(['^', '$', '.', '*', '+', '?', '(', ')', '|']) {
            self.copy(1);
        } else {
            match self.atom() {
                Atom::Code(code) => self.push_code(code, r"^$\.*+?()[]{}|"),
                Atom::Verbatim(text) => self.out.push_str(text),
            }
        }
    }

    fn class(&mut self) {
        self.copy(if self.rest.starts_with("[^") { 2 } else { 1 });
        while !self.rest.is_empty() && !self.rest.starts_with(']') {
            let first = self.class_atom();
            let is_range = self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-");
            if !is_range {
                self.push_in_class(first);
                continue;
            }
            match (first, self.class_atom()) {
                (Atom::Code(from), Atom::Code(to)) => self.push_range(from, to),
                // A set such as `\w` cannot begin or end a range, so the hyphen stands for itself.
                (_, last) => {
                    for atom in [first, Atom::Code('-'.into()), last] {
                        self.push_in_class(atom);
                    }
                }
            }
        }
        if !self.rest.is_empty() {
            self.copy(1);
        }
    }

    fn class_atom(&mut self) -> Atom<'a> {
        const BACKSPACE: u32 = 8;
        if self.eat(r"\b") { Atom::Code(BACKSPACE) } else { self.atom() }
    }

    /// Reads a character or an escape.
    fn atom(&mut self) -> Atom<'a> {
        let mut chars = self.rest.chars();
        let first = chars.next().unwrap_or_default();
        let Some(escaped) = chars.next().filter(|_| first == '\\') else {
            let text = self.take(first.len_utf8());
            return if first == '\\' { Atom::Verbatim(text) } else { Atom::Code(first.into()) };
        };
        if let Some(code) = self.numbered_escape() {
            return Atom::Code(code);
        }
        let after = chars.as_str();
        let letter = after.chars().next().filter(char::is_ascii_alphabetic);
        let code = match (escaped, letter) {
            ('c', Some(letter)) => {
                self.take(1);
                u32::from(letter) % 32
            }
            ('t', _) => '\t'.into(),
            ('n', _) => '\n'.into(),
            ('v', _) => '\x0b'.into(),
            ('f', _) => '\x0c'.into(),
            ('r', _) => '\r'.into(),
            ('p' | 'P', _) if after.starts_with('{') => {
                let len = self.rest.find('}').map_or(self.rest.len(), |end| end + 1);
                return Atom::Verbatim(self.take(len));
            }
            _ if escaped.is_ascii_alphanumeric() => return Atom::Verbatim(self.take(2)),
            _ => escaped.into(),
        };
        self.take(1 + escaped.len_utf8());
        Atom::Code(code)
    }

    /// Reads an escape that gives a code point by its number. Two halves of a pair give one.
    fn numbered_escape(&mut self) -> Option<u32> {
        if let Some(digits) = self.rest.strip_prefix(r"\0") {
            let len =
                digits.bytes().take(2).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return u32::from_str_radix(&self.take(2 + len)[1..], 8).ok();
        }
        if let Some(braced) = self.rest.strip_prefix(r"\u{") {
            let (digits, _) = braced.split_once('}')?;
            let code = hexadecimal(digits).filter(|&code| code <= char::MAX.into())?;
            self.take(digits.len() + r"\u{}".len());
            return Some(code);
        }
        if let Some(digits) = self.rest.strip_prefix(r"\x") {
            let code = hexadecimal(digits.get(..2)?)?;
            self.take(r"\x00".len());
            return Some(code);
        }
        let unit = |text: &str| hexadecimal(text.strip_prefix(r"\u")?.get(..4)?);
        let high = unit(self.rest)?;
        self.take(r"\u0000".len());
        match (high, unit(self.rest)) {
            (
                FIRST_SURROGATE..FIRST_LOW_SURROGATE,
                Some(low @ FIRST_LOW_SURROGATE..=LAST_SURROGATE),
            ) => {
                self.take(r"\u0000".len());
                Some(0x1_0000 + ((high - FIRST_SURROGATE) << 10) + (low - FIRST_LOW_SURROGATE))
            }
            _ => Some(high),
        }
    }

    fn push_range(&mut self, from: u32, to: u32) {
        // Lone surrogates are held as other characters, so their part of a range is one of its own.
        let parts = [
            (from, to.min(FIRST_SURROGATE - 1)),
            (from.max(FIRST_SURROGATE), to.min(LAST_SURROGATE)),
            (from.max(LAST_SURROGATE + 1), to),
        ];
        if from > to {
            // The crate refuses a range that runs backwards.
            self.out.push_str("z-a");
        }
        for (from, to) in parts.into_iter().filter(|(from, to)| from <= to) {
            self.push_in_class(Atom::Code(from));
            self.out.push('-');
            self.push_in_class(Atom::Code(to));
        }
    }

    fn push_in_class(&mut self, atom: Atom<'_>) {
        match atom {
            // The engine reads each of these as an operator on sets when it is doubled.
            Atom::Code(code) if ['-', '&', '~'].map(u32::from).contains(&code) => {
                self.out.push_str(&format!(r"\x{code:02x}"));
            }
            Atom::Code(code) => self.push_code(code, r"\[]^"),
            Atom::Verbatim(text) => self.out.push_str(text),
        }
    }

    /// Appends a character that is to match itself, after a backslash if it is one of `special`.
    fn push_code(&mut self, code: u32, special: &str) {
        let char = char::from_u32(code).unwrap_or_else(|| stand_in_for(code as u16));
        if special.contains(char) {
            self.out.push('\\');
        }
        self.out.push(char);
    }
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// The length of the `{2}`, `{2,}` or `{2,5}` that `text` begins with. Any other brace is a character.
fn repetition_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('{')?;
    let len = inside.find(|char: char| !char.is_ascii_digit() && char != ',')?;
    let is_repetition = inside[len..].starts_with('}')
        && inside.starts_with(|char: char| char.is_ascii_digit())
        && inside[..len].matches(',').count() <= 1;
    is_repetition.then_some(len + 2)
}
