//! What a conversation is made of.

use std::hash::{BuildHasher, Hasher};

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

    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or("it must be user, assistant or tool".into())
    }

    pub(crate) fn name(self) -> &'static str {
        ["user", "assistant", "tool"][self as usize]
    }
}

pub(crate) enum EventBody {
    /// `call` is the id of the tool call that it makes or answers.
    Text { role: Role, text: String, call: Option<String> },
    /// The id of a call that asks this program. Its result is no turn.
    OwnCall(String),
    /// Follows a call that starts a subagent, with its id. Its result may only quote that one's last turn.
    Delegation(String),
}

/// How a source tells what is said for the first time from what is sent again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dedup {
    New,
    /// It was said before, in this session or in one that it continues.
    Repeated,
    /// A copy has the same mark.
    Marked(u64),
}

/// What a reader finds in a stored value.
pub(crate) struct Event {
    pub(crate) time: i64,
    pub(crate) dedup: Dedup,
    pub(crate) of_subagent: bool,
    pub(crate) speech: EventBody,
}

pub(crate) struct Turn {
    /// Milliseconds since 1970.
    pub(crate) time: i64,
    pub(crate) role: Role,
    /// With its secrets masked.
    pub(crate) text: String,
    /// Equal for turns that say the same.
    pub(crate) hash: u64,
    pub(crate) dedup: Dedup,
    pub(crate) of_subagent: bool,
}

/// Milliseconds since 1970; 0 for what is no time.
pub(crate) fn time_of(timestamp: Option<&str>) -> i64 {
    timestamp.and_then(|it| it.parse::<Timestamp>().ok()).map_or(0, Timestamp::as_millisecond)
}

/// The same in every run of one build, so it may go into a cache but not into a bank.
pub(crate) fn hash(parts: &[&str]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write_usize(part.len());
    }
    hasher.finish()
}

/// The turns that `3`, `2-5` or `2-` names.
pub(crate) fn numbers(text: &str) -> Result<std::ops::Range<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
    let ends = first.trim().parse().ok().zip(last.ok()).filter(|(first, last)| first <= last);
    ends.map(|(first, last)| first..last.saturating_add(1))
        .ok_or("expected a number or a range, such as 3 or 2-5".into())
}
