//! What the content blocks of a message say, leaving out what nobody said.

use std::borrow::Cow;

use super::own_calls::{Recall, recall};
use crate::json::{Node, Type};
use crate::memory::MARK;
use crate::memory::turn::{EventBody, Role};

/// How user text that nobody typed begins.
const UNTYPED: [&str; 19] = [
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<task-notification>",
    "<bash-stdout>",
    "<ide_",
    "<user-prompt-submit-hook>",
    "This session is being continued from a previous conversation",
    "CRITICAL: Respond with TEXT ONLY",
    "Your task is to create a detailed summary of the conversation",
    "[Request interrupted by user",
    "[SUGGESTION MODE",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Stop hook feedback:",
    "SessionStart hook success:",
    "SessionStart hook additional context:",
    "UserPromptSubmit hook success:",
    "UserPromptSubmit hook additional context:",
];
/// What the client puts in place of something.
const STAND_INS: [&str; 4] =
    ["Tool loaded.", "[Old tool result content cleared]", "(no content)", "No response requested."];

/// What each block of `content` says. `role` is that of its plain text; `None` leaves that out.
pub(super) fn speech(content: Node<'_>, role: Option<Role>) -> Vec<EventBody> {
    let blocks = if content.is(Type::Array) { content.children().collect() } else { vec![content] };
    let (mut speech, mut is_expansion) = (Vec::new(), false);
    for it in blocks {
        let text = it.as_str().or(it.text_of("text")).unwrap_or_default();
        // A request has the text that a command stands for after the command itself.
        if std::mem::replace(&mut is_expansion, text.starts_with("<command-message>"))
            && !text.is_empty()
        {
            continue;
        }
        let name = it
            .text_of("name")
            .filter(|_| it.text_of("type").is_some_and(|kind| kind.ends_with("tool_use")));
        let recall = name.map_or(Recall::None, |name| recall(name, it.get("input")));
        speech.extend(block(it, role).filter(|_| recall != Recall::Wholly));
        match it.text_of("id").map(String::from) {
            Some(id) if recall != Recall::None => speech.push(EventBody::OwnCall(id)),
            Some(id) if matches!(name, Some("Agent" | "Task")) => {
                speech.push(EventBody::Delegation(id))
            }
            _ => {}
        }
    }
    speech
}

/// What was typed, if `text` is a command of the user's own or a skill. The client's built-in
/// commands have their tags in another order.
pub(super) fn command(text: &str) -> Option<String> {
    let inside = |tag: &str| {
        Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
    };
    let name = text.starts_with("<command-message>").then(|| inside("command-name"))??;
    Some(format!("{name} {}", inside("command-args").unwrap_or_default()))
}

fn block(block: Node<'_>, role: Option<Role>) -> Option<EventBody> {
    let kind =
        if block.is(Type::String) { "text" } else { block.text_of("type").unwrap_or_default() };
    let mut text = String::new();
    let (role, call) = match kind {
        "thinking" | "redacted_thinking" | "compaction" | "image" => return None,
        _ if kind.ends_with("tool_use") => {
            let (name, call) = (block.text_of("name").unwrap_or("tool"), block.text_of("id"));
            text.push_str(name);
            block.get("input").into_iter().for_each(|input| arguments(&mut text, input, ""));
            (Role::Tool, call)
        }
        _ if kind.ends_with("tool_result") => {
            prose(&mut text, block.get("content")?);
            (Role::Tool, block.text_of("tool_use_id"))
        }
        _ => {
            prose(&mut text, block);
            let is_attached =
                role == Some(Role::User) && kind != "text" && block.get("text").is_none();
            (if is_attached { Role::Tool } else { role? }, None)
        }
    };
    let text = match role {
        Role::Assistant => text.as_str().into(),
        Role::User => command(&text).map_or_else(|| without_reminders(&text), Cow::Owned),
        Role::Tool => without_reminders(&text),
    };
    let text = text.trim();
    let is_untyped = role == Role::User && !is_typed(text);
    let is_ours =
        role != Role::Assistant && text.lines().next().is_some_and(|line| line.contains(MARK));
    (!text.is_empty() && !is_untyped && !is_ours && !STAND_INS.contains(&text))
        .then(|| EventBody::Text { role, text: text.into(), call: call.map(String::from) })
}

/// Whether a person may have typed this user text.
pub(super) fn is_typed(text: &str) -> bool {
    !UNTYPED.iter().any(|start| text.trim_start().starts_with(start))
}

/// Appends a line `name: value` for each scalar in a call's input.
fn arguments(out: &mut String, node: Node<'_>, name: &str) {
    for child in node.sorted_children() {
        let name = if child.position().is_some() { name } else { child.name().as_str() };
        match child.of_type() {
            Type::Object | Type::Array => arguments(out, child, name),
            Type::Null => {}
            _ => out.extend(["\n", name, ": ", &child.text().lossy()]),
        }
    }
}

/// Appends the strings in `node` that a person would read, whatever kind of block it is.
fn prose(out: &mut String, node: Node<'_>) {
    let kind = node.text_of("type").unwrap_or_default();
    if node.is(Type::String) {
        out.extend([if out.is_empty() { "" } else { "\n" }, &node.text().lossy()]);
    } else if let Some(text) = node.get("text").filter(|_| kind == "text") {
        prose(out, text);
    } else if !matches!(kind, "image" | "base64" | "tool_reference") {
        let is_opaque = |name: &str| {
            matches!(name, "type" | "id" | "signature" | "media_type" | "cache_control")
                || name.ends_with("_id")
                || name.starts_with("encrypted")
        };
        node.sorted_children()
            .into_iter()
            .filter(|it| !is_opaque(it.name().as_str()))
            .for_each(|it| prose(out, it));
    }
}

fn without_reminders(text: &str) -> Cow<'_, str> {
    const OPEN: &str = "<system-reminder>";
    const CLOSE: &str = "</system-reminder>";
    if !text.contains(OPEN) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(OPEN) {
        // Somebody who only mentions the tag does so in the middle of a text, and does not close it.
        let after = inside.split_once(CLOSE).map(|(_, after)| after);
        let Some(after) = after.or((kept.is_empty() && before.trim().is_empty()).then_some(""))
        else {
            break;
        };
        kept.push_str(before);
        rest = after;
    }
    (kept + rest).into()
}
