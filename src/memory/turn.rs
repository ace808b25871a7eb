//! What a conversation is made of.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use jiff::Timestamp;

use super::call::Call;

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
    /// Whether the person rewound the conversation to a point before it.
    pub(crate) is_abandoned: bool,
    /// It is set on the turn of a call.
    pub(crate) call: Option<Call>,
    /// On the turn of a result, the hash of its call's turn.
    pub(crate) call_hash: Option<u64>,
}

impl Turn {
    /// A new turn of the main conversation, which is neither a call nor a result.
    pub(crate) fn new(time: i64, role: Role, text: String, hash: u64) -> Self {
        Self {
            time,
            role,
            text,
            hash,
            dedup: Dedup::New,
            of_subagent: false,
            is_abandoned: false,
            call: None,
            call_hash: None,
        }
    }
}

/// Tells each call the number of its result, once no more turns will be added or left out.
/// Returns, for each turn, the number of the call that it answers.
pub(crate) fn link_results(turns: &mut [Turn]) -> Vec<Option<usize>> {
    let mut calls = foldhash::HashMap::default();
    let mut answered = Vec::with_capacity(turns.len());
    for number in 0..turns.len() {
        if turns[number].call.is_some() {
            calls.insert(turns[number].hash, number);
        }
        let call_number = turns[number].call_hash.and_then(|hash| calls.get(&hash).copied());
        if let Some(call) = call_number.and_then(|call_number| turns[call_number].call.as_mut()) {
            call.result.get_or_insert(number);
        }
        answered.push(call_number);
    }
    answered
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
