//! What the content blocks of a message say, leaving out what nobody said.

use std::borrow::Cow;

use crate::json::{Node, Type};
use crate::memory::turn::{Role, Speech};
use crate::memory::{MARK, PROGRAM};

/// How user text that nobody typed begins.
const UNTYPED: [&str; 17] = [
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
    "SessionStart hook ",
    "UserPromptSubmit hook ",
];
/// What the client puts in place of something.
const STAND_INS: [&str; 4] =
    ["Tool loaded.", "[Old tool result content cleared]", "(no content)", "No response requested."];
/// The arguments with which this program prints from memory.
const RECALLS: [&str; 11] = [
    "search",
    "show",
    "sessions",
    "requests",
    "fact",
    "rebuild",
    "status",
    "--filter",
    "--new",
    "--names",
    "--add-context",
];

/// What each block of `content` says. `role` is that of its plain text; `None` leaves that out.
pub(super) fn speech(content: Node<'_>, role: Option<Role>) -> Vec<Speech> {
    let blocks = if content.is(Type::Array) { content.children().collect() } else { vec![content] };
    let delegation = |it: Node<'_>| {
        let id =
            it.text_of("id").filter(|_| matches!(it.text_of("name"), Some("Agent" | "Task")))?;
        Some(Speech::Delegation(id.into()))
    };
    blocks.into_iter().flat_map(|it| [block(it, role), delegation(it)]).flatten().collect()
}

fn block(block: Node<'_>, role: Option<Role>) -> Option<Speech> {
    let kind =
        if block.is(Type::String) { "text" } else { block.text_of("type").unwrap_or_default() };
    let mut text = String::new();
    let (role, call) = match kind {
        "thinking" | "redacted_thinking" | "compaction" | "image" => return None,
        _ if kind.ends_with("tool_use") => {
            let (name, call) = (block.text_of("name").unwrap_or("tool"), block.text_of("id"));
            text.push_str(name);
            block.get("input").into_iter().for_each(|input| arguments(&mut text, input, ""));
            if is_recall(name, block.get("input")) {
                return Some(Speech::OwnCall(call?.into()));
            }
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
    let text = without_reminders(&text);
    let text = text.trim();
    let is_untyped = role == Role::User && !is_typed(text);
    let is_ours =
        role != Role::Assistant && text.lines().next().is_some_and(|line| line.contains(MARK));
    (!text.is_empty() && !is_untyped && !is_ours && !STAND_INS.contains(&text))
        .then(|| Speech::Text { role, text: text.into(), call: call.map(String::from) })
}

/// Whether a person may have typed this user text.
pub(super) fn is_typed(text: &str) -> bool {
    !UNTYPED.iter().any(|start| text.trim_start().starts_with(start))
}

/// Whether a call asks this program for what it remembers.
fn is_recall(tool: &str, input: Option<Node<'_>>) -> bool {
    let command = input.and_then(|input| input.text_of("command")).unwrap_or_default();
    let asks = |rest: &str| {
        let mut words = rest.trim_start_matches(['"', '\'']).split(' ').skip(1);
        let is_recall = |word: &str| RECALLS.contains(&word.split('=').next().unwrap_or_default());
        words.clone().next().is_some_and(is_recall)
            || words.any(|it| it.starts_with("--") && is_recall(it))
    };
    tool.strip_prefix("mcp__").is_some_and(|rest| rest.replace('_', "-").starts_with(PROGRAM))
        || command
            .split(PROGRAM)
            .skip(1)
            .any(|rest| rest.starts_with([' ', '"', '\'']) && asks(rest))
}

/// Members come in an order of their own, which is the same however they were stored.
fn in_order(node: Node<'_>) -> Vec<Node<'_>> {
    let mut children: Vec<_> = node.children().collect();
    children.sort_by_key(|child| child.name().as_bytes());
    children
}

/// Appends a line `name: value` for each scalar in a call's input.
fn arguments(out: &mut String, node: Node<'_>, name: &str) {
    for child in in_order(node) {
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
        in_order(node)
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
