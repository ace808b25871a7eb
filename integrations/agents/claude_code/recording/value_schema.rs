//! The schema of a recording's values. It must give the same sheets for good. Members that it does
//! not name are loose, and add no sheet.

use std::sync::LazyLock;

use crate::bank::StoredSchema;
use crate::json::{Tape, write};

/// The types of the Messages API, as `tools/make_message_schema.py` generates them.
const MESSAGES: &str = include_str!("messages.schema.json");

/// What a value takes from the response besides its content.
pub(super) const ENDINGS: [&str; 5] =
    ["stop_reason", "stop_sequence", "stop_details", "input_transformations", "context_management"];

pub(in crate::integrations) fn schema() -> &'static StoredSchema {
    static SCHEMA: LazyLock<StoredSchema> =
        LazyLock::new(|| StoredSchema::built_in(&schema_text()));
    &SCHEMA
}

fn schema_text() -> String {
    let tape = Tape::of(MESSAGES.as_bytes()).expect("the message schema is JSON");
    let part = |pointer: &str| {
        write::to_string(tape.root().at(pointer).expect("the message schema has all its roots"))
    };
    let system = part("/properties/system/anyOf/1/items");
    let tools = part("/properties/tools/items");
    let messages = part("/properties/messages/items");
    let content = part("/properties/content");
    let endings = ENDINGS
        .map(|name| format!(r#""{name}":{}"#, part(&format!("/properties/{name}"))))
        .join(",");
    let definitions = part("/definitions");
    let text = r#"{"type":"string"}"#;
    let number = r#"{"type":"integer"}"#;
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
