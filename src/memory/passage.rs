//! Cutting what was said into passages, which are what a search ranks and prints.
//!
//! A passage is short enough that several fit into a hook's context, and long enough to hold a
//! finding together with its reason. It ends where a paragraph, a line or a sentence does.

use std::ops::Range;

use super::turn::Role;

/// A passage has at most this many characters.
pub(crate) const LONGEST: usize = 450;
/// A passage is not ended before this many bytes, so that a heading stays with what it heads.
const SHORTEST: usize = 150;
/// A turn is ranked as at most this many passages, which is what the index has room for.
const MOST_IN_TURN: usize = 63;
/// What ends a passage, from the best place for a cut to the worst.
const ENDINGS: [&[&str]; 4] =
    [&["\n\n"], &["\n"], &[". ", "! ", "? ", "。", "！", "？"], &[" ", "\t", "、", "，"]];

/// Finds where each passage of `text` lies. Together they hold all of it but white space.
pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
    let mut passages = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let (passage, after) = rest.split_at(first_length(rest));
        passages.push(start..start + passage.trim_end().len());
        rest = after.trim_start();
    }
    passages
}

/// Finds the passages as which a turn is ranked. A tool's turn is ranked as one, however long it
/// is. So is all that remains of a pasted document after its first passages.
pub(crate) fn of_turn(role: Role, text: &str) -> Vec<Range<usize>> {
    let mut passages = if role == Role::Tool { Vec::new() } else { split(text) };
    passages.truncate(MOST_IN_TURN);
    match passages.last_mut() {
        Some(last) => last.end = text.trim_end().len(),
        None => passages.push(0..text.len()),
    }
    passages
}

/// Measures the first passage of `text`, in bytes.
fn first_length(text: &str) -> usize {
    let Some((longest, _)) = text.char_indices().nth(LONGEST) else { return text.len() };
    let window = &text[..longest];
    for endings in ENDINGS {
        let ends = endings.iter().filter_map(|ending| Some(window.rfind(ending)? + ending.len()));
        if let Some(end) = ends.max().filter(|&end| end >= SHORTEST) {
            return end;
        }
    }
    longest
}

/// A number that stands for a passage's text. It is the same in every build.
pub(crate) fn key(passage: &str) -> u32 {
    crc32fast::hash(passage.as_bytes())
}
