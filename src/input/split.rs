//! Where the values are in a piece of a file.

use std::ops::Range;

use crate::json::{Fault, Problem, is_space, text_end};

/// The syntax problem of a file that begins with an array and goes on with something else.
pub(crate) const TEXT_AFTER_ARRAY: &str = "text after the array";

/// How a file sets its values apart, and for an array, what comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Syntax {
    Lines,
    /// [`Syntax::Texts`], unless the first is an array, whose elements are then the values.
    Unknown,
    /// One JSON text after another.
    Texts,
    FirstElement,
    NextElement,
    AfterElement,
    /// Another array may follow, as when the pages of an API's answer are saved in one file.
    AfterArray,
}

/// Adds the whole values in `text` to `spans`, up to `most`, and moves `syntax` to just after the last.
/// If the file `ends` with `text`, what is left counts as a value, for the parser to judge.
pub(super) fn split(
    text: &[u8],
    ends: bool,
    most: usize,
    syntax: &mut Syntax,
    spans: &mut Vec<Range<usize>>,
) -> Result<(), Fault> {
    if *syntax == Syntax::Lines {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text).chain(ends.then_some(text.len())) {
            if spans.len() < most && !text[start..end].iter().all(|&byte| is_space(byte)) {
                spans.push(start..end);
            }
            start = end + 1;
        }
        return Ok(());
    }
    let (mut at, mut now) = (0, *syntax);
    while let Some(&byte) = text.get(at) {
        if spans.len() == most {
            return Ok(());
        }
        now = match (now, byte) {
            _ if is_space(byte) => now,
            (Syntax::Unknown | Syntax::AfterArray, b'[') => Syntax::FirstElement,
            (Syntax::FirstElement | Syntax::AfterElement, b']') => Syntax::AfterArray,
            (Syntax::AfterElement, b',') => Syntax::NextElement,
            (Syntax::AfterElement, _) => {
                return Err(Fault::unexpected(text, at, "expected a comma or `]`"));
            }
            (Syntax::NextElement, b']') => {
                return Err(Fault::unexpected(text, at, "expected a value"));
            }
            (Syntax::AfterArray, _) => {
                return Err(Fault::unexpected(text, at, TEXT_AFTER_ARRAY));
            }
            _ => {
                let Some(end) = text_end(text, at).or(ends.then_some(text.len())) else {
                    return Ok(());
                };
                spans.push(at..end);
                at = end - 1;
                let alone = matches!(now, Syntax::Unknown | Syntax::Texts);
                *syntax = if alone { Syntax::Texts } else { Syntax::AfterElement };
                *syntax
            }
        };
        at += 1;
    }
    match now {
        Syntax::FirstElement | Syntax::NextElement | Syntax::AfterElement if ends => Err(Fault {
            problem: Problem::Syntax("the array is never closed; is the file whole?"),
            offset: at,
        }),
        _ => Ok(()),
    }
}
