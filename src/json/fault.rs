//! Why a text is not a value.

use super::Pointer;

pub(super) const MORE_TEXT: &str = "more text after the value";

/// A refused text: what is wrong, and at which byte.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) problem: Problem,
    pub(crate) offset: usize,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("not UTF-8; save the text as UTF-8")]
    Encoding,
    #[error("not JSON: the text ends before the value does")]
    Unfinished,
    #[error("not JSON: {0}")]
    Syntax(&'static str),
    #[error("the name {name} is repeated in this object; keep one of the two members")]
    Repeated { object: Pointer, name: String },
    #[error("nested deeper than the limit of 1,000 levels")]
    TooDeep,
    #[error("larger than the limit of 1 GiB for one value")]
    TooLarge,
}

impl Problem {
    /// Whether the text is only a part of a value, or more than one.
    pub(crate) fn is_miscut(&self) -> bool {
        matches!(self, Self::Unfinished | Self::Syntax(MORE_TEXT))
    }
}

impl Fault {
    /// The fault of finding something other than `expected` at `offset`. Habits from other formats
    /// are named, since "expected a value" does not tell a person what to change.
    #[cold]
    pub(crate) fn unexpected(text: &[u8], offset: usize, expected: &'static str) -> Self {
        let rest = text.get(offset..).unwrap_or_default();
        let before = text[..text.len() - rest.len()].trim_ascii_end().last();
        let begins =
            |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start.as_bytes()));
        let problem = match rest.first() {
            None => Problem::Unfinished,
            Some(b']' | b'}') if before == Some(&b',') => {
                Problem::Syntax("a trailing comma; remove it")
            }
            Some(0) => {
                Problem::Syntax("a NUL byte; if the text is UTF-16 or UTF-32, save it as UTF-8")
            }
            Some(b'\'') => Problem::Syntax("single quotes; use double quotes"),
            _ if begins(&["```"]) => Problem::Syntax("a Markdown fence; remove it"),
            _ if begins(&["//", "/*", "#"]) => Problem::Syntax("a comment; remove it"),
            _ if begins(&["NaN", "nan", "Inf", "inf"]) => {
                Problem::Syntax("NaN and Infinity are not JSON numbers; write null or a string")
            }
            _ if begins(&["\u{feff}"]) => Problem::Syntax("a byte order mark; remove it"),
            _ => Problem::Syntax(expected),
        };
        Self { problem, offset }
    }
}
