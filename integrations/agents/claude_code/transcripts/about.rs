//! What a line of a transcript says besides its message.

use crate::integrations::agents::claude_code::usage;
use crate::json::{Node, Type};
use crate::memory::event::{EventBody, Parent, Runner, Title, TitleKind};
use crate::memory::turn;

/// What the client calls the branch when none is checked out.
const NO_BRANCH: &str = "HEAD";

fn record_id(line: Node<'_>, member: &str) -> Option<u64> {
    line.text_of(member).map(|uuid| turn::hash(&[uuid]))
}

/// A compaction begins a new chain, and names apart the line that it follows.
pub(super) fn parent(line: Node<'_>) -> Parent {
    match record_id(line, "parentUuid").or_else(|| record_id(line, "logicalParentUuid")) {
        Some(id) => Parent::Record(id),
        None if line.get("parentUuid").is_some_and(|parent| parent.is(Type::Null)) => Parent::Root,
        None => Parent::Unknown,
    }
}

/// The events that come before those of the line's message.
pub(super) fn of_line(line: Node<'_>, time: i64, of_subagent: bool) -> Vec<EventBody> {
    let mut bodies = Vec::new();
    if let Some(id) = record_id(line, "uuid") {
        bodies.push(EventBody::Record { id, parent: parent(line) });
    }
    let kind = line.text_of("type").unwrap_or_default();
    if matches!(kind, "user" | "assistant") {
        bodies.extend(line.lossy_text_of("cwd").map(EventBody::Folder));
    }
    if kind == "assistant"
        && let Some(message) = line.get("message")
    {
        let id = message.text_of("id").or(line.text_of("requestId")).or(line.text_of("uuid"));
        let response = id.and_then(|id| usage::response(message, id, time));
        bodies.extend(response.map(EventBody::Response));
    }
    if of_subagent {
        return bodies;
    }
    match kind {
        "user" | "assistant" => {
            let branch = line.text_of("gitBranch").filter(|name| !["", NO_BRANCH].contains(name));
            bodies.extend(branch.map(|branch| EventBody::Branch(branch.into())));
        }
        "system" if line.text_of("subtype") == Some("compact_boundary") => {
            bodies.push(EventBody::Compacted);
        }
        _ => bodies.extend(title(line, kind).map(EventBody::Title)),
    }
    bodies
}

fn title(line: Node<'_>, line_type: &str) -> Option<Title> {
    let (member, kind) = match line_type {
        "custom-title" => ("customTitle", TitleKind::ByPerson),
        "ai-title" => ("aiTitle", TitleKind::ByAgent),
        "summary" => ("summary", TitleKind::Summary),
        _ => return None,
    };
    Some(Title { text: line.lossy_text_of(member)?, kind, of_record: record_id(line, "leafUuid") })
}

/// Who the line shows to be running the conversation. Only a prompt can show that it is a person,
/// since a script's prompt may be all that marks its run.
pub(super) fn runner(line: Node<'_>, is_prompt: bool) -> Option<Runner> {
    let signs = ["entrypoint", "promptSource"].map(|member| line.text_of(member));
    if signs.iter().flatten().any(|sign| sign.starts_with("sdk")) {
        return Some(Runner::Script);
    }
    (is_prompt && signs.iter().any(Option::is_some)).then_some(Runner::Person)
}
