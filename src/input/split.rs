//! Where the values are in a piece of a file.

use std::ops::Range;

use crate::json::{Fault, Problem, is_space, text_end};

/// The syntax problem of a file that begins with an array and goes on with something else.
pub(crate) const TEXT_AFTER_ARRAY: &str = "text after the array";
/// The syntax problem of a file that ends inside the array that it begins with.
pub(crate) const UNCLOSED_ARRAY: &str = "the array is never closed";

/// How a file sets its values apart, and for an array, what comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Syntax {
    /// There is one value on each line.
    Lines,
    /// [`Syntax::Texts`], unless the first is an array, whose elements are then the values.
    Unknown,
    /// One JSON text after another.
    Texts,
    /// An array has opened, and an element or its end comes next.
    FirstElement,
    /// A comma has come, so an element must follow.
    NextElement,
    /// An element has ended, and a comma or the end of the array comes next.
    AfterElement,
    /// Another array may follow, as when the pages of an API's answer are saved in one file.
    AfterArray,
}

/// Adds the whole values in `text` to `spans`, up to `limit`, and moves `syntax` to just after the
/// last of them. If `text` is the last of the file, what is left over counts as a value too, for the
/// parser to judge.
pub(super) fn split(
    text: &[u8],
    is_last: bool,
    limit: usize,
    syntax: &mut Syntax,
    spans: &mut Vec<Range<usize>>,
) -> Result<(), Fault> {
    if *syntax == Syntax::Lines {
        split_lines(text, is_last, limit, spans);
        return Ok(());
    }
    split_texts(text, is_last, limit, syntax, spans)
}

fn split_lines(text: &[u8], is_last: bool, limit: usize, spans: &mut Vec<Range<usize>>) {
    let mut add = |line: Range<usize>| {
        let is_blank = text[line.clone()].iter().all(|&byte| is_space(byte));
        if !is_blank && spans.len() < limit {
            spans.push(line);
        }
    };
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text) {
        add(start..end);
        start = end + 1;
    }
    if is_last {
        add(start..text.len());
    }
}

fn split_texts(
    text: &[u8],
    is_last: bool,
    limit: usize,
    syntax: &mut Syntax,
    spans: &mut Vec<Range<usize>>,
) -> Result<(), Fault> {
    // `syntax` moves only with a whole value, since what follows the last one is split again.
    let mut state = *syntax;
    let mut offset = 0;
    while let Some(&byte) = text.get(offset) {
        if spans.len() == limit {
            return Ok(());
        }
        let unexpected = |problem| Err(Fault::unexpected(text, offset, problem));
        let mut next = offset + 1;
        match (state, byte) {
            _ if is_space(byte) => {}
            (Syntax::Unknown | Syntax::AfterArray, b'[') => state = Syntax::FirstElement,
            (Syntax::FirstElement | Syntax::AfterElement, b']') => state = Syntax::AfterArray,
            (Syntax::AfterElement, b',') => state = Syntax::NextElement,
            (Syntax::AfterElement, _) => return unexpected("expected a comma or `]`"),
            (Syntax::NextElement, b']') => return unexpected("expected a value"),
            (Syntax::AfterArray, _) => return unexpected(TEXT_AFTER_ARRAY),
            _ => {
                next = match text_end(text, offset) {
                    Some(end) => end,
                    None if is_last => text.len(),
                    None => return Ok(()),
                };
                spans.push(offset..next);
                state = if state.is_in_array() { Syntax::AfterElement } else { Syntax::Texts };
                *syntax = state;
            }
        }
        offset = next;
    }
    if is_last && state.is_in_array() {
        return Err(Fault { problem: Problem::Syntax(UNCLOSED_ARRAY), offset });
    }
    Ok(())
}

impl Syntax {
    fn is_in_array(self) -> bool {
        matches!(self, Self::FirstElement | Self::NextElement | Self::AfterElement)
    }
}
