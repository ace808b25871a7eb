//! A recording: the folder in which Claude Code leaves each request and response, and an index.
//!
//! `reading` follows the index, and `store` takes its lines session by session. `value` makes one
//! request a value that holds only what its session's `history` does not; `requests` undoes that.
//! `spent` removes the files that are then not needed, and `turns` reads values as a conversation.

mod all;
mod history;
mod line;
mod reading;
pub(crate) mod requests;
pub(crate) mod spent;
mod store;
mod turns;
mod value;

use std::sync::LazyLock;

use crate::bank::StoredSchema;
use crate::integrations::anthropic::messages;
use crate::json::{Tape, write};
pub(crate) use all::values;
pub(crate) use reading::{Pending, Reading};
pub(crate) use store::store;
pub(crate) use turns::said;

pub(crate) const NAME: &str = "anthropic/claude_code/raw_api_bodies";
pub(crate) const INDEX: &str = "index.jsonl";

/// What a value takes from the response besides its content.
const ENDINGS: [&str; 5] =
    ["stop_reason", "stop_sequence", "stop_details", "input_transformations", "context_management"];

/// It must give the same sheets for good. Members that it does not name are loose, and add none.
pub(crate) fn layout() -> &'static StoredSchema {
    static LAYOUT: LazyLock<StoredSchema> = LazyLock::new(|| StoredSchema::built_in(&schema()));
    &LAYOUT
}

fn schema() -> String {
    let tape = Tape::of(messages::SCHEMA.as_bytes()).expect("the message schema is JSON");
    let part = |pointer: &str| {
        write::to_string(tape.root().at(pointer).expect("the message schema has all its roots"))
    };
    let [system, tools, messages, content] =
        ["system/anyOf/1/items", "tools/items", "messages/items", "content"]
            .map(|it| part(&format!("/properties/{it}")));
    let endings = ENDINGS
        .map(|name| format!(r#""{name}":{}"#, part(&format!("/properties/{name}"))))
        .join(",");
    let (text, number, definitions) =
        (r#"{"type":"string"}"#, r#"{"type":"integer"}"#, part("/definitions"));
    format!(
        r#"{{"title": "raw_api_bodies", "type": "object",
        "required": ["index_line", "session_id", "query_source", "model", "timestamp", "extends", "kept", "count", "units"],
        "properties": {{
            "index_line": {number}, "session_id": {text}, "query_source": {text}, "model": {text},
            "timestamp": {text}, "extends": {number}, "kept": {number},
            "count": {{"type": "object", "required": ["system", "tools"],
                "properties": {{"system": {number}, "tools": {number}}}}},
            "units": {{"type": "array", "items": {{"type": "object", "required": ["request"], "properties": {{
                "request": {{"type": "object", "required": ["pointer"], "properties": {{"pointer": {text}}}}},
                "system": {{"anyOf": [{text}, {system}]}}, "tools": {tools}, "messages": {messages},
                "content": {content}}}}}}},
            {endings}}},
        "definitions": {definitions}}}"#
    )
}

/// Whether the client made a request for its own ends, such as a title, and not to converse.
fn is_aside(query_source: &str) -> bool {
    const ENDS: [&str; 10] = [
        "title",
        "suggestion",
        "compact",
        "summary",
        "web_search",
        "web_fetch",
        "extract",
        "classif",
        "quota",
        "session_memory",
    ];
    !is_subagent(query_source) && ENDS.iter().any(|end| query_source.contains(end))
}

fn is_subagent(query_source: &str) -> bool {
    query_source.starts_with("agent:")
}
