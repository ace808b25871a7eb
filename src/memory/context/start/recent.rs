//! What the start tells of one conversation, as the index or the banks have it.

use std::cmp::Reverse;

use crate::memory::details::Details;
use crate::memory::index::{Entry, Index, Indexed, Place};
use crate::memory::sessions::SessionId;
use crate::memory::turn::Role;
use crate::memory::{Result, Session, title};

/// No more conversations than this are told of.
pub(super) const MOST_RECENT: usize = 12;

#[derive(Clone)]
pub(super) struct Recent {
    pub(super) id: SessionId,
    /// When it was last active.
    pub(super) last: i64,
    pub(super) is_scripted: bool,
    /// Whether all this is from the index, which has the whole of the conversation.
    pub(super) is_indexed: bool,
    /// `None` as long as the conversation has not been read.
    pub(super) summary: Option<Summary>,
}

#[derive(Clone)]
pub(super) struct Summary {
    pub(super) title: String,
    pub(super) last_answer: Option<String>,
    /// `None` if only the two ends of the conversation have been read.
    pub(super) standing: Option<Standing>,
}

/// Where a conversation stands.
#[derive(Clone)]
pub(super) struct Standing {
    pub(super) last_prompt: Option<String>,
    pub(super) details: Details,
}

/// One of the person's prompts.
pub(super) struct Asked {
    pub(super) time: i64,
    pub(super) text: String,
}

/// Puts a person's conversations before a script's, and among each the latest first.
pub(super) fn sort(recents: &mut [Recent]) {
    recents.sort_by_key(|recent| (recent.is_scripted, Reverse(recent.last)));
}

impl Recent {
    /// Reads no more of the conversation than its first prompt and its last answer, so that a long
    /// one costs no more than a short one. It is `None` if nothing was said.
    pub(super) fn from_banks(session: &Session<'_>, last: i64) -> Result<Option<Self>> {
        let opening = session.opening()?;
        let answer = session.last_answer()?;
        if opening.is_none() && answer.is_none() {
            return Ok(None);
        }
        let is_scripted = opening.as_ref().is_some_and(|opening| opening.is_scripted);
        let title =
            opening.map(|opening| opening.title.unwrap_or_else(|| title::of_turns(&opening.turns)));
        let last = answer.as_ref().map_or(last, |answer| answer.time.max(last));
        let summary = Summary {
            title: title.unwrap_or_default(),
            last_answer: answer.map(|answer| answer.text),
            standing: None,
        };
        Ok(Some(Self {
            id: session.id.clone(),
            last,
            is_scripted,
            is_indexed: false,
            summary: Some(summary),
        }))
    }
}

impl Summary {
    pub(super) fn from_index(index: &Index, entry: &Entry) -> Indexed<Self> {
        let details = index.details(entry.id)?;
        let text_of = |number: Option<usize>| -> Indexed<_> {
            let Some(number) = number else { return Ok(None) };
            Ok(index.turn(Place::new(entry.id, number))?.map(|turn| turn.text))
        };
        Ok(Self {
            title: entry.title.clone(),
            last_answer: text_of(details.last_answer)?,
            standing: Some(Standing { last_prompt: text_of(details.last_prompt)?, details }),
        })
    }

    /// Reads the whole conversation.
    pub(super) fn from_banks(session: &Session<'_>) -> Result<Self> {
        let whole = session.read()?;
        let details = Details::of(&whole.turns, whole.todos, &[]);
        let text_of = |number: Option<usize>| Some(whole.turns[number?].text.clone());
        Ok(Self {
            title: whole.title.unwrap_or_else(|| title::of_turns(&whole.turns)),
            last_answer: text_of(details.last_answer),
            standing: Some(Standing { last_prompt: text_of(details.last_prompt), details }),
        })
    }
}

impl Asked {
    pub(super) fn from_index(index: &Index, session: i64) -> Indexed<Vec<Self>> {
        let mut asked = Vec::new();
        index.each_turn(session, 0..usize::MAX, |turn| {
            if turn.role == Role::User && !turn.is_abandoned {
                asked.push(Self { time: turn.time, text: turn.text });
            }
            true
        })?;
        Ok(asked)
    }

    pub(super) fn from_banks(session: &Session<'_>) -> Result<Vec<Self>> {
        let turns = session.read()?.turns.into_iter();
        let prompts = turns.filter(|turn| turn.role == Role::User && !turn.is_abandoned);
        Ok(prompts.map(|turn| Self { time: turn.time, text: turn.text }).collect())
    }
}
