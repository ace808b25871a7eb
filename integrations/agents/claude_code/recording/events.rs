//! What happened in one stored request.

use super::history::{List, units};
use super::messages::Piece;
use super::source::{is_aside, is_subagent};
use crate::integrations::agents::claude_code::blocks::{self, Speaker};
use crate::integrations::agents::claude_code::usage;
use crate::json::{Node, Tape};
use crate::memory::event::{Event, EventBody, Runner, Title, TitleKind};
use crate::memory::turn::{Dedup, time_of};

pub(super) fn of_value(value: Node<'_>, out: &mut Vec<Event>) {
    let source = value.text_of("query_source").unwrap_or_default();
    let time = time_of(value.text_of("timestamp"));
    let of_subagent = is_subagent(source);
    let mut pieces = Vec::from_iter(value.get("shared_prompt").map(Piece::Message));
    pieces.extend(units(value).filter(|unit| unit.list == List::Messages).map(|unit| unit.piece));

    for body in about(value, &pieces, time) {
        out.push(Event { time, dedup: Dedup::New, of_subagent, body });
    }
    if let [Piece::Message(only), Piece::Response(_)] = pieces[..]
        && value.get("kept").and_then(Node::as_u64) == Some(0)
        && only.get("content").is_some_and(blocks::is_warm_up)
    {
        return;
    }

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

/// What a request says besides its messages.
fn about(value: Node<'_>, pieces: &[Piece<'_>], time: i64) -> Vec<EventBody> {
    let id = value.text_of("message_id").or(value.text_of("timestamp")).unwrap_or_default();
    let response = usage::response(value, id, time).map(EventBody::Response);
    let of_source = match value.text_of("query_source").unwrap_or_default() {
        "compact" => Some(EventBody::Compacted),
        "generate_session_title" => pieces.last().and_then(title_in).map(EventBody::Title),
        source if source.starts_with("sdk") => Some(EventBody::RunBy(Runner::Script)),
        source if source.starts_with("repl_main_thread") => Some(EventBody::RunBy(Runner::Person)),
        _ => None,
    };
    response.into_iter().chain(of_source).collect()
}

/// The client asks for a title as a JSON object.
fn title_in(piece: &Piece<'_>) -> Option<Title> {
    let Piece::Response(content) = piece else { return None };
    let answer = content.children().find_map(|block| block.text_of("text"))?;
    let text = Tape::of(answer.as_bytes()).ok()?.root().lossy_text_of("title")?;
    Some(Title { text, kind: TitleKind::ByAgent, of_record: None })
}
