//! What was said in one stored line of a transcript.

use crate::integrations::anthropic::claude_code::blocks;
use crate::json::Node;
use crate::memory::turn::{self, Dedup, Event, Role};

pub(crate) fn said(line: Node<'_>) -> Vec<Event> {
    let is_set = |name| line.get(name).and_then(Node::as_bool) == Some(true);
    let of_subagent = is_set("isSidechain");
    let is_typed = || match line.text_of("promptSource") {
        Some(source) => source != "system",
        None if line
            .at("/message/content")
            .and_then(Node::as_str)
            .and_then(blocks::command)
            .is_some() =>
        {
            true
        }
        None => line.text_of("rowSource") != Some("local") && line.get("toolUseResult").is_none(),
    };
    let (content, role) = match line.text_of("type") {
        _ if ["isMeta", "isCompactSummary", "isApiErrorMessage"].into_iter().any(is_set) => {
            return Vec::new();
        }
        Some("assistant") => (line.at("/message/content"), Some(Role::Assistant)),
        // A subagent's prompt was said in the call that started it.
        Some("user") => {
            (line.at("/message/content"), (!of_subagent && is_typed()).then_some(Role::User))
        }
        // A prompt that was typed while the model was working.
        Some("attachment")
            if line.at("/attachment/type").and_then(Node::as_str) == Some("queued_command") =>
        {
            (line.at("/attachment/prompt"), (!of_subagent).then_some(Role::User))
        }
        _ => return Vec::new(),
    };
    let (uuid, timestamp) = (line.text_of("uuid").unwrap_or_default(), line.text_of("timestamp"));
    let dedup = Dedup::Marked(turn::hash(&[uuid, timestamp.unwrap_or_default()]));
    let time = turn::time_of(timestamp);
    let speech = content.into_iter().flat_map(|content| blocks::speech(content, role));
    speech.map(|speech| Event { time, dedup, of_subagent, speech }).collect()
}
