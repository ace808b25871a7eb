//! Turning stored values back into whole requests.

use std::io::Write;
use std::rc::Rc;

use super::history::{History, units};
use super::messages::Piece;
use super::value_schema::schema;
use crate::bank::{self, Input};
use crate::json::{Node, write};
use crate::memory::text::spelled_out;

/// Writes a line of JSON for each request of a session.
pub(super) fn write_all(input: &Input, out: &mut dyn Write) -> bank::Result {
    input.check()?;
    let mut history = History::default();
    input.each_value(schema(), 0..u64::MAX, |position, value| {
        let request = whole_request(&mut history, value, input.is_exact(position));
        // JSON allows some controls unescaped, which a terminal would act on. Escaped, they are
        // the same string.
        writeln!(out, "{}", spelled_out(&request, &[])).map_err(bank::Error::Output)?;
        Ok(true)
    })?;
    out.flush().map_err(bank::Error::Output)
}

/// Adds the next stored `value` to `history`, and returns its request as a JSON object.
fn whole_request(history: &mut History<Rc<str>>, value: Node<'_>, is_exact: bool) -> String {
    let request = history.add(value, is_exact, |piece| piece.text().into()).clone();
    let mut messages = history.messages(request.conversation);
    if request.has_response {
        messages.pop();
    }
    let mut object = format!("{{\"index_line\":{}", request.index_line);
    let mut add = |name: &str, json: &str| object.extend([",\"", name, "\":", json]);
    for name in ["timestamp", "query_source", "model", "message_id"] {
        if let Some(member) = value.get(name) {
            add(name, &write::to_string(member));
        }
    }
    add("complete", &request.is_whole.to_string());

    // A member that was not even a list is stored as it was, under `unfit`.
    let unfit = |name| value.get("unfit")?.get(name).map(write::to_string);
    let system_text = request.system_text.as_deref().map(String::from);
    add("system", &unfit("system").or(system_text).unwrap_or_else(|| list(request.system.iter())));
    add("tools", &unfit("tools").unwrap_or_else(|| list(request.tools.iter())));
    add("messages", &unfit("messages").unwrap_or_else(|| list(messages)));
    add("content", &response(value).map_or("[]".into(), write::to_string));
    object + "}"
}

fn list<'a>(items: impl IntoIterator<Item = &'a Rc<str>>) -> String {
    let mut list = String::new();
    write::array(&mut list, items, |out, item| out.push_str(item));
    list
}

fn response(value: Node<'_>) -> Option<Node<'_>> {
    units(value).find_map(|unit| match unit.piece {
        Piece::Response(content) => Some(content),
        _ => None,
    })
}
