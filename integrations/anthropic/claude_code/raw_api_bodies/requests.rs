//! Stored values back to whole requests.

use std::io::Write;
use std::rc::Rc;

use super::history::{History, units};
use super::layout;
use crate::bank::Input;
use crate::failure::{Failure, Outcome};
use crate::integrations::anthropic::messages::Piece;
use crate::json::{Node, write};

/// Writes a line of JSON for each request of a session.
pub(crate) fn write_all(input: &Input, out: &mut impl Write) -> Outcome {
    input.check()?;
    let mut history = History::<Rc<str>>::default();
    input.each_value(layout(), 0..u64::MAX, |position, value| {
        let request =
            history.add(value, input.is_exact(position), |piece| piece.text().into()).clone();
        let mut messages = history.messages(request.conversation);
        messages.truncate(messages.len() - usize::from(request.has_response));
        let mut line = format!("{{\"index_line\":{}", request.index_line);
        let mut add = |name: &str, text: &str| line.extend([",\"", name, "\":", text]);
        for name in ["timestamp", "query_source", "model", "message_id"] {
            value.get(name).into_iter().for_each(|it| add(name, &write::to_string(it)));
        }
        add("complete", if request.is_whole { "true" } else { "false" });
        let unfit = |name| value.get("unfit").and_then(|it| it.get(name)).map(write::to_string);
        let list = |items: Vec<&Rc<str>>| {
            let mut list = String::new();
            write::array(&mut list, items, |out, item| out.push_str(item));
            list
        };
        let system = unfit("system").or(request.system_text.as_deref().map(String::from));
        add("system", &system.unwrap_or_else(|| list(request.system.iter().collect())));
        add("tools", &unfit("tools").unwrap_or_else(|| list(request.tools.iter().collect())));
        add("messages", &unfit("messages").unwrap_or_else(|| list(messages)));
        add("content", &response(value).map_or("[]".into(), write::to_string));
        line.push_str("}\n");
        out.write_all(line.as_bytes()).map_err(Failure::of_output)?;
        Ok(true)
    })?;
    out.flush().map_err(Failure::of_output)
}

fn response(value: Node<'_>) -> Option<Node<'_>> {
    units(value).find_map(|unit| match unit.piece {
        Piece::Response(content) => Some(content),
        _ => None,
    })
}
