//! What was said in one stored request.

use super::history::units;
use super::{is_aside, is_subagent};
use crate::integrations::anthropic::claude_code::blocks;
use crate::integrations::anthropic::messages::Piece;
use crate::json::Node;
use crate::memory::turn::{Dedup, Event, Role, time_of};

pub(crate) fn said(value: Node<'_>) -> Vec<Event> {
    let source = value.text_of("query_source").unwrap_or_default();
    let (time, of_subagent) = (time_of(value.text_of("timestamp")), is_subagent(source));
    let shared = value.get("shared_prompt").map(Piece::Message);
    let pieces = units(value).filter(|unit| unit.list == "messages").map(|unit| unit.piece);
    let pieces: Vec<_> = shared.into_iter().chain(pieces).collect();
    // A request repeats all up to the last answer in it, and what follows that is new.
    let is_answer = |it: &Piece<'_>| matches!(it, Piece::Message(it) if it.text_of("role") == Some("assistant"));
    let repeated = pieces.iter().rposition(is_answer).map_or(0, |last| last + 1);

    let mut said = Vec::new();
    for (at, &piece) in pieces.iter().enumerate() {
        let is_own_part_of_aside = at >= repeated && is_aside(source);
        let (content, role) = match piece {
            Piece::Response(_) if is_own_part_of_aside => continue,
            Piece::Response(content) => (Some(content), Some(Role::Assistant)),
            Piece::Message(message) | Piece::Plain(message) => match message.text_of("role") {
                Some("assistant") => (message.get("content"), Some(Role::Assistant)),
                // A subagent's prompt was said in the call that started it.
                Some("user") if of_subagent || is_own_part_of_aside => {
                    (message.get("content"), None)
                }
                Some("user") => (message.get("content"), Some(Role::User)),
                _ => continue,
            },
        };
        let dedup = if at < repeated { Dedup::Repeated } else { Dedup::New };
        let speech = content.into_iter().flat_map(|content| blocks::speech(content, role));
        said.extend(speech.map(|speech| Event { time, dedup, of_subagent, speech }));
    }
    said
}
