//! Recognising encoded data in text: base64 in its variants, base85, and hex dumps.
//!
//! Cut like a name from code, such data gives a new token every two or three bytes. None of them
//! means anything, and they cost the index many times what prose does.

use std::ops::Range;

/// A shorter run is left alone. Programs wrap base64 at 60, 64 or 76 characters.
const SHORTEST_BASE64: usize = 56;
/// Capitals are two in five characters of base64, and under one in five of a name in camel case.
const CHARACTERS_PER_CAPITAL: usize = 4;
/// In base64 a capital follows a small letter once in six characters. A name in capitals, or a
/// path that holds one, has few such humps.
const CHARACTERS_PER_HUMP: usize = 16;
/// A long run is judged in blocks of this size, so that words glued to the data are not taken in.
const BLOCK: usize = 256;
/// A line of a hex dump has at least this many groups, and a sentence or a MAC address has fewer.
const FEWEST_HEX_GROUPS: usize = 8;
/// The longest group of a hex dump is the offset at the start of its line.
const LONGEST_HEX_GROUP: usize = 8;

/// Tells whether `run` mixes small and capital letters as random data does.
pub(crate) fn looks_like_base64(run: &[u8]) -> bool {
    let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let length = run.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    if capitals == 0 || capitals * CHARACTERS_PER_CAPITAL < length {
        return false;
    }
    // Zero bytes, of which programs and bitmaps are full, are encoded as `A` and have no humps.
    let zeros = run.windows(2).filter(|pair| pair == b"AA").count();
    let is_hump = |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let humps = run.windows(2).filter(is_hump).count();
    (humps + zeros) * CHARACTERS_PER_HUMP >= length
}

/// Tells whether `byte` is in the alphabet of base64, base64url or git's base85.
fn is_in_alphabet(byte: u8) -> bool {
    byte.is_ascii_graphic()
        && !matches!(byte, b'"' | b'\'' | b',' | b'.' | b':' | b'[' | b']' | b'\\')
}

/// Measures the groups of hexadecimal digits with which `bytes` begin, if they make a dump.
fn hex_dump_length(bytes: &[u8]) -> Option<usize> {
    let mut groups = 0;
    let mut end = 0;
    let mut rest = bytes;
    loop {
        let group = rest.strip_prefix(b"0x").or_else(|| rest.strip_prefix(b"\\x")).unwrap_or(rest);
        let digits = group
            .iter()
            .take(LONGEST_HEX_GROUP)
            .take_while(|byte| byte.is_ascii_hexdigit())
            .count();
        let after = &group[digits..];
        if digits < 2 || after.first().is_some_and(u8::is_ascii_alphanumeric) {
            break;
        }
        groups += 1;
        end = bytes.len() - after.len();
        let gap = after.iter().take(2).take_while(|byte| b" ,:".contains(byte)).count();
        rest = &after[gap..];
    }
    (groups >= FEWEST_HEX_GROUPS).then_some(end)
}

/// Measures the margin in which a dump repeats a line's bytes as characters, if there is one.
fn margin_length(rest: &[u8]) -> usize {
    const LONGEST_MARGIN: usize = "  |0123456789abcdef|".len();
    let length = rest.iter().take(LONGEST_MARGIN + 1).position(|&byte| byte == b'\n');
    length.filter(|&length| rest.starts_with(b"  ") && rest[..length].is_ascii()).unwrap_or(0)
}

/// Tells whether `run` is a line of a hex dump without groups. Such lines have 60 or 76 digits,
/// while the length of a hash is a multiple of eight.
fn is_plain_hex_line(run: &[u8]) -> bool {
    !run.len().is_multiple_of(8) && run.iter().all(u8::is_ascii_hexdigit)
}

/// Tells whether a dump is only a row of decimal numbers, which people do search for.
fn is_decimal(dump: &[u8]) -> bool {
    !dump.iter().any(u8::is_ascii_alphabetic)
}

/// Finds the first stretch of encoded data that begins at or after `from`.
pub(super) fn next_stretch(text: &str, from: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = from;
    while at < bytes.len() {
        let rest = &bytes[at..];
        if let Some(length) = hex_dump_length(rest) {
            if !is_decimal(&rest[..length]) {
                return Some(at..at + length + margin_length(&rest[length..]));
            }
            at += length;
            continue;
        }
        let mut length = rest.iter().take(BLOCK).take_while(|&&byte| is_in_alphabet(byte)).count();
        if length == BLOCK {
            // A block does not end in the middle of a word.
            length += rest[BLOCK..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        }
        let run = &rest[..length];
        if length >= SHORTEST_BASE64 && (looks_like_base64(run) || is_plain_hex_line(run)) {
            return Some(at..at + length);
        }
        at += length.max(1);
        if bytes.get(at) == Some(&b' ') {
            at += 1;
        }
    }
    None
}
