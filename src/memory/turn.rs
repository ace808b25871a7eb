//! What a conversation is made of.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// What a person typed.
    User,
    Assistant,
    /// A call with its input, or a result.
    Tool,
}

impl Role {
    pub(crate) const ALL: [Self; 3] = [Self::User, Self::Assistant, Self::Tool];

    /// The role of which `number` is the value as an integer.
    pub(crate) fn numbered(number: u8) -> Self {
        Self::ALL.get(usize::from(number)).copied().unwrap_or(Self::Tool)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

/// How a source tells what is said for the first time from what is only sent again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dedup {
    New,
    /// It was said before, in this conversation or in one that this continues.
    Repeated,
    /// The source gives each record a mark, and a copy in a fork has the same one.
    Marked(u64),
}

pub(crate) struct Turn {
    /// Milliseconds since 1970.
    pub(crate) time: i64,
    pub(crate) role: Role,
    pub(crate) text: String,
    /// It is equal for turns that say the same.
    pub(crate) hash: u64,
    pub(crate) dedup: Dedup,
    pub(crate) of_subagent: bool,
}

/// An RFC 3339 time in milliseconds since 1970, or 0 for anything else.
pub(crate) fn time_of(timestamp: Option<&str>) -> i64 {
    let time = timestamp.and_then(|text| text.parse::<Timestamp>().ok());
    time.map_or(0, Timestamp::as_millisecond)
}

/// A hash that is the same in every run of one build. It may go into a cache, but not into a bank.
pub(crate) fn hash(parts: &[&str]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write_usize(part.len());
    }
    hasher.finish()
}

/// The numbers of the turns that `3`, `2-5` or `2-` names.
pub(crate) fn parse_range(text: &str) -> Result<Range<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..last.saturating_add(1)),
        _ => Err("expected a number or a range, such as 3 or 2-5".into()),
    }
}
