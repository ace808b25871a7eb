//! What happened in one stored request.

use super::history::{List, units};
use super::messages::Piece;
use super::source::{is_aside, is_subagent};
use crate::integrations::agents::claude_code::blocks::{self, Speaker};
use crate::json::Node;
use crate::memory::event::Event;
use crate::memory::turn::{Dedup, time_of};

pub(super) fn of_value(value: Node<'_>, out: &mut Vec<Event>) {
    let source = value.text_of("query_source").unwrap_or_default();
    let time = time_of(value.text_of("timestamp"));
    let of_subagent = is_subagent(source);
    let mut pieces = Vec::from_iter(value.get("shared_prompt").map(Piece::Message));
    pieces.extend(units(value).filter(|unit| unit.list == List::Messages).map(|unit| unit.piece));

    // A request repeats all up to the last answer in it, and what follows that is new.
    let is_answer = |piece: &Piece<'_>| matches!(piece, Piece::Message(message) if message.text_of("role") == Some("assistant"));
    let first_new = pieces.iter().rposition(is_answer).map_or(0, |last| last + 1);

    for (position, &piece) in pieces.iter().enumerate() {
        let is_new = position >= first_new;
        let is_clients_own = is_new && is_aside(source);
        let (content, speaker) = match piece {
            Piece::Response(_) if is_clients_own => continue,
            Piece::Response(content) => (Some(content), Speaker::Assistant),
            Piece::Message(message) | Piece::Plain(message) => match message.text_of("role") {
                Some("assistant") => (message.get("content"), Speaker::Assistant),
                // A subagent's prompt was said in the call that started it.
                Some("user") if of_subagent || is_clients_own => {
                    (message.get("content"), Speaker::Client)
                }
                Some("user") => (message.get("content"), Speaker::Unmarked),
                _ => continue,
            },
        };
        let Some(content) = content else { continue };
        let dedup = if is_new { Dedup::New } else { Dedup::Repeated };
        out.extend(blocks::read(content, speaker).into_iter().map(|body| Event {
            time,
            dedup,
            of_subagent,
            body,
        }));
    }
}
