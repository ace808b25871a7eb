//! Giving a title to a schema that lacks one.

use super::keywords::title_of;
use crate::json::{Tape, Type, write};

/// Gives `schema` the title `name` if it has none. Its lines stay where they are, so that a
/// refusal still names the right one.
pub(crate) fn titled(mut schema: Vec<u8>, name: &str) -> Vec<u8> {
    let Ok(tape) = Tape::of(&schema) else { return schema };
    let root = tape.root();
    let title = format!("\"title\":{}", write::quoted(&name.replace(char::is_control, " ")));
    match root.as_bool() {
        Some(true) => return format!("{{{title}}}").into_bytes(),
        Some(false) => return format!("{{{title},\"not\":{{}}}}").into_bytes(),
        None => {}
    }
    if root.is(Type::Object) && title_of(root).is_none() {
        // A title such as null counts as none, and is renamed to make way.
        if let Some(unusable) = root.get("title").map(|title| title.offset())
            && schema[unusable..].starts_with(b"title")
        {
            schema.splice(unusable..unusable, *b"unusable ");
        }
        let member = if root.len() > 0 { title + "," } else { title };
        let after_brace = schema.len() - schema.trim_ascii_start().len() + 1;
        schema.splice(after_brace..after_brace, member.bytes());
    }
    schema
}
