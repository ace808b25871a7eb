//! What happened in one stored line of a transcript.

use super::about;
use crate::integrations::agents::claude_code::blocks::{self, Speaker};
use crate::integrations::agents::claude_code::tools;
use crate::json::{Node, Tape};
use crate::memory::call::CallStatus;
use crate::memory::event::{Event, EventBody, Parent};
use crate::memory::turn::{self, Dedup, Role};

/// A longer result in a line of progress is mostly a file that was read. Such copies would make the
/// index half as large again, so they are no turns unless the subagent's own file has them.
const LONGEST_RESULT_IN_PROGRESS: usize = 4000;

pub(super) fn of_line(line: Node<'_>, out: &mut Vec<Event>) {
    add_events(line, is_set(line, "isSidechain"), out);

    // Some clients repeat each call of a subagent in a line of progress. That may be its only record.
    let data = line.get("data").filter(|data| data.text_of("type") == Some("agent_progress"));
    if let Some(repeated) = data.and_then(|data| data.get("message")) {
        let first = out.len();
        add_events(repeated, true, out);
        for event in &mut out[first..] {
            if let EventBody::ToolResult(result) = &mut event.body
                && result.status == CallStatus::Succeeded
                && result.text.len() > LONGEST_RESULT_IN_PROGRESS
            {
                result.text.clear();
            }
        }
    }
}

fn add_events(line: Node<'_>, of_subagent: bool, out: &mut Vec<Event>) {
    let content = line.at("/message/content");
    let bodies = match line.text_of("type") {
        _ if is_set(line, "isCompactSummary") || is_set(line, "isApiErrorMessage") => None,
        Some("assistant") if !is_set(line, "isMeta") => {
            content.map(|content| blocks::read(content, Speaker::Assistant))
        }
        Some("user") if is_warm_up(line) => Some(vec![EventBody::WarmUp]),
        // A subagent's prompt was said in the call that started it.
        Some("user") if of_subagent => {
            content.map(|content| blocks::read(content, Speaker::Client))
        }
        Some("user") => content.map(|content| of_user_line(line, content)),
        Some("attachment") if !of_subagent => of_queued_command(line),
        Some("queue-operation") if !of_subagent => of_queue_operation(line).map(|body| vec![body]),
        _ => None,
    };
    let timestamp = line.text_of("timestamp");
    let mark =
        turn::hash(&[line.text_of("uuid").unwrap_or_default(), timestamp.unwrap_or_default()]);
    let time = turn::time_of(timestamp);
    let mut said = bodies.unwrap_or_default();
    if let Some(notes) = line.get("toolUseResult")
        && let [EventBody::ToolResult(result), ..] = &mut said[..]
    {
        tools::correct(result, notes);
    }
    let mut bodies = about::of_line(line, time, of_subagent);
    if !of_subagent {
        let is_prompt = |body: &EventBody| matches!(body, EventBody::Text { role: Role::User, .. });
        bodies.extend(about::runner(line, said.iter().any(is_prompt)).map(EventBody::RunBy));
    }
    for body in bodies.into_iter().chain(said) {
        out.push(Event { time, dedup: Dedup::Marked(mark), of_subagent, body });
    }
}

fn is_warm_up(line: Node<'_>) -> bool {
    !matches!(about::parent(line), Parent::Record(_))
        && line.at("/message/content").is_some_and(blocks::is_warm_up)
}

fn is_set(line: Node<'_>, flag: &str) -> bool {
    line.get(flag).and_then(Node::as_bool) == Some(true)
}

fn of_user_line(line: Node<'_>, content: Node<'_>) -> Vec<EventBody> {
    let is_command = content.as_str().and_then(blocks::typed_command).is_some();
    let is_clients =
        line.text_of("rowSource") == Some("local") || line.get("toolUseResult").is_some();
    let speaker = match line.text_of("promptSource") {
        _ if is_set(line, "isMeta") => Speaker::Client,
        Some("system") => Speaker::Client,
        Some("typed") => Speaker::Person,
        None if is_clients && !is_command => Speaker::Client,
        _ => Speaker::Unmarked,
    };
    let mut bodies = blocks::read(content, speaker);
    if speaker == Speaker::Client {
        bodies.extend(typed_texts(content).into_iter().map(EventBody::Injected));
    }
    bodies
}

/// Newer clients note in an attachment the prompt that they slip to the model while it works.
fn of_queued_command(line: Node<'_>) -> Option<Vec<EventBody>> {
    let attachment = line.get("attachment")?;
    if attachment.text_of("type") != Some("queued_command") {
        return None;
    }
    let prompt = attachment.get("prompt")?;
    if is_set(line, "isMeta") || is_set(attachment, "isMeta") {
        return Some(typed_texts(prompt).into_iter().map(EventBody::Injected).collect());
    }
    Some(blocks::read(prompt, Speaker::Unmarked))
}

fn of_queue_operation(line: Node<'_>) -> Option<EventBody> {
    let mut texts = line.get("content").map(typed_texts).unwrap_or_default();
    match line.text_of("operation")? {
        "enqueue" => {
            texts.retain(|text| !is_task_notice(text) && !is_command_to_client(text));
            Some(EventBody::Enqueued(texts))
        }
        // `dequeue` starts a turn with the entry, and `remove` slips it into the running one.
        "dequeue" | "remove" => Some(EventBody::Dequeued),
        "popAll" => Some(EventBody::Withdrawn(texts.concat())),
        _ => None,
    }
}

/// The texts in `content` that would be turns, if a person had typed them.
fn typed_texts(content: Node<'_>) -> Vec<String> {
    let is_result = |block: Node<'_>| block.get("tool_use_id").is_some();
    if content.children().any(is_result) {
        return Vec::new();
    }
    let texts =
        blocks::read(content, Speaker::Unmarked).into_iter().filter_map(|body| match body {
            EventBody::Text { role: Role::User, text } => Some(text),
            _ => None,
        });
    texts.collect()
}

/// Older clients queue the news of a background task as a JSON object.
fn is_task_notice(text: &str) -> bool {
    text.starts_with('{')
        && Tape::of(text.as_bytes()).is_ok_and(|tape| tape.root().get("task_id").is_some())
}

/// Whether `text` is a command such as `/clear`, which the model never sees. One of the user's own
/// commands looks the same, but becomes a turn when it is delivered.
fn is_command_to_client(text: &str) -> bool {
    let is_name =
        |name: &str| name.chars().all(|char| char.is_ascii_alphanumeric() || "-_:".contains(char));
    text.starts_with("/compact ") || text.strip_prefix('/').is_some_and(is_name)
}
