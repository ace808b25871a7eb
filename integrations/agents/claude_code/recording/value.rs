//! A request and its response as one value, which holds each piece that is new in its session.

use super::history::{History, Request};
use super::line::{Bodies, Line};
use super::messages::{Piece, uncached};
use super::source::is_aside;
use super::value_schema::{ENDINGS, schema};
use crate::json::write::{self, quoted};
use crate::json::{Node, Tape, Type};

/// A member of an object that is being written.
struct Member {
    name: &'static str,
    json: String,
}

impl Member {
    fn new(name: &'static str, json: impl ToString) -> Self {
        Self { name, json: json.to_string() }
    }

    fn text(&self) -> String {
        format!("\"{}\":{}", self.name, self.json)
    }
}

/// A new piece, with its pointer in the whole request.
struct NewUnit {
    pointer: String,
    piece: Member,
}

/// A value, before it is known which of its parts fit the schema.
#[derive(Default)]
struct Draft {
    head: Vec<Member>,
    units: Vec<NewUnit>,
    endings: Vec<Member>,
    /// Members that are not even of the type that they should be.
    unfit: Vec<Member>,
    /// Members that the schema does not name.
    loose: Vec<Member>,
}

/// The id of the response that a request follows, if the request holds only what came after that.
pub(super) fn previous_message_id(request: Node<'_>) -> Option<&str> {
    let thread =
        request.get("thread").filter(|thread| thread.text_of("type") == Some("continue"))?;
    Some(thread.text_of("previous_message_id").unwrap_or_default())
}

/// Makes the value of the request at `index_line`, and adds it to `history`. It fails, with the
/// cause, only for a request that is past the converter's limits.
pub(super) fn make(
    history: &mut History<u128>,
    index_line: u64,
    line: &Line,
    bodies: &Bodies,
) -> Result<String, String> {
    let draft = Draft::new(history, index_line, line, bodies);
    let schema = &schema().plan.schema;
    let parse = |text: &str| Tape::of(text.as_bytes()).map_err(|fault| fault.problem.to_string());
    let mut text = draft.write(|_| true, |_| true);
    let mut tape = parse(&text)?;
    schema.stack_for(&tape).map_err(|error| error.to_string())?;
    if !schema.root().accepts(tape.root()) {
        let units: Vec<_> = tape.root().get("units").into_iter().flat_map(Node::children).collect();
        let unit_schema = schema.root().property("units").and_then(|units| units.one("items"));
        let unit_fits = |position: usize| {
            unit_schema.is_some_and(|unit_schema| unit_schema.accepts(units[position]))
        };
        let ending_fits = |name: &str| match (schema.root().property(name), tape.root().get(name)) {
            (Some(ending_schema), Some(ending)) => ending_schema.accepts(ending),
            _ => false,
        };
        text = draft.write(unit_fits, ending_fits);
        tape = parse(&text)?;
    }
    history.add(tape.root(), true, |piece| piece.digest());
    Ok(text)
}

fn digests(pieces: &[Node<'_>]) -> Vec<u128> {
    pieces.iter().map(|&piece| Piece::Plain(piece).digest()).collect()
}

impl Draft {
    fn new(history: &History<u128>, index_line: u64, line: &Line, bodies: &Bodies) -> Self {
        let request = bodies.request.root();
        let response = bodies.response.root();
        let mut draft = Self::default();
        let system_text = request.get("system").filter(|system| system.is(Type::String));
        let system = if system_text.is_some() { Vec::new() } else { draft.list(request, "system") };
        let tools = draft.list(request, "tools");
        let messages = draft.list(request, "messages");
        let tool_digests = digests(&tools);

        // The parent is the earlier request that this one has most in common with.
        let previous = previous_message_id(request);
        let shared = match previous {
            Some(id) => history.answered_by(id).map(|parent| (parent, parent.conversation.len)),
            None => history
                .longest_shared(messages.iter().map(|&message| Piece::Message(message).digest())),
        };
        let kept = shared.map_or(0, |(_, kept)| kept);
        let continued = shared.map(|(parent, _)| parent);
        let parent = continued.or_else(|| history.with_most_tools(&tool_digests));

        let parent_text = parent.and_then(|parent| parent.system_text);
        if let Some(text) = system_text
            && parent_text != Some(Piece::Plain(text).digest())
        {
            draft.add_unit("/system".into(), "system", text);
        }
        draft.add_changed(
            "system",
            &system,
            &digests(&system),
            parent.map_or(&[], |parent| &parent.system),
        );
        draft.add_changed(
            "tools",
            &tools,
            &tool_digests,
            parent.map_or(&[], |parent| &parent.tools),
        );
        let new_messages = if previous.is_some() { &messages } else { &messages[kept..] };
        for (position, &message) in new_messages.iter().enumerate() {
            draft.add_unit(format!("/messages/{}", kept + position), "messages", message);
        }
        if let Some(content) = response.get("content") {
            draft.add_unit(format!("/messages/{}", kept + new_messages.len()), "content", content);
        }
        draft.add_rest_of_response(line, response);

        if parent_text.is_some() && system_text.is_none() && system.is_empty() {
            draft.loose.push(Member::new("no_system", true));
        }
        if let Some(id) = previous
            && !continued.is_some_and(|parent| parent.is_whole)
        {
            draft.loose.push(Member::new("incomplete", true));
            draft.loose.push(Member::new("previous_message_id", quoted(id)));
        }
        // An aside's own prompt is no turn, so one that a conversation shares with it is kept again.
        if previous.is_none()
            && !is_aside(&line.query_source)
            && let Some(position) =
                continued.and_then(position_of_aside_prompt).filter(|&position| position < kept)
        {
            draft.loose.push(Member::new("shared_prompt", write::to_string(messages[position])));
        }

        draft.head = vec![
            Member::new("index_line", index_line),
            Member::new("session_id", quoted(&line.session)),
            Member::new("query_source", quoted(&line.query_source)),
            Member::new("model", quoted(&line.model)),
            Member::new("timestamp", quoted(&line.timestamp)),
            Member::new("extends", parent.map_or(0, |parent| parent.index_line)),
            Member::new("kept", kept),
            Member::new(
                "count",
                format!(r#"{{"system":{},"tools":{}}}"#, system.len(), tools.len()),
            ),
        ];
        draft
    }

    /// The elements of the request's list `name`. A member that is no list is kept as unfit.
    fn list<'a>(&mut self, request: Node<'a>, name: &'static str) -> Vec<Node<'a>> {
        match request.get(name) {
            Some(list) if list.is(Type::Array) => list.children().collect(),
            Some(other) => {
                self.unfit.push(Member::new(name, write::to_string(other)));
                Vec::new()
            }
            None => Vec::new(),
        }
    }

    fn add_unit(&mut self, pointer: String, name: &'static str, piece: Node<'_>) {
        let mut json = String::new();
        uncached(&mut json, piece);
        self.units.push(NewUnit { pointer, piece: Member { name, json } });
    }

    /// Adds each of `pieces` that differs from the parent's in the same place.
    fn add_changed(
        &mut self,
        name: &'static str,
        pieces: &[Node<'_>],
        digests: &[u128],
        of_parent: &[u128],
    ) {
        for (position, &piece) in pieces.iter().enumerate() {
            if of_parent.get(position) != Some(&digests[position]) {
                self.add_unit(format!("/{name}/{position}"), name, piece);
            }
        }
    }

    fn add_rest_of_response(&mut self, line: &Line, response: Node<'_>) {
        let is_empty =
            |node: Node<'_>| node.is(Type::Null) || (node.is_container() && node.len() == 0);
        for name in ENDINGS {
            if let Some(ending) = response.get(name).filter(|&ending| !is_empty(ending)) {
                self.endings.push(Member::new(name, write::to_string(ending)));
            }
        }
        if let Some(id) = line.message_id.as_deref().or(response.text_of("id")) {
            self.loose.push(Member::new("message_id", quoted(id)));
        }
        if let Some(usage) = response.get("usage") {
            self.loose.push(Member::new("usage", write::to_string(usage)));
        }
    }

    /// The value as JSON. What does not fit goes under a member `unfit`, where the schema leaves it
    /// loose. `unit_fits` is given a unit's position, and `ending_fits` an ending's name.
    fn write(
        &self,
        unit_fits: impl Fn(usize) -> bool,
        ending_fits: impl Fn(&str) -> bool,
    ) -> String {
        let mut units = String::new();
        write::array(&mut units, self.units.iter().enumerate(), |out, (position, unit)| {
            let piece = unit.piece.text();
            let piece = if unit_fits(position) { piece } else { format!("\"unfit\":{{{piece}}}") };
            out.extend([r#"{"request":{"pointer":""#, &unit.pointer, "\"},", &piece, "}"]);
        });
        let (fit, unfit): (Vec<_>, Vec<_>) =
            self.endings.iter().partition(|ending| ending_fits(ending.name));

        let mut members: Vec<_> = self.head.iter().map(Member::text).collect();
        members.push(format!("\"units\":{units}"));
        members.extend(fit.into_iter().chain(&self.loose).map(Member::text));
        let unfit: Vec<_> = unfit.into_iter().chain(&self.unfit).map(Member::text).collect();
        if !unfit.is_empty() {
            members.push(format!("\"unfit\":{{{}}}", unfit.join(",")));
        }
        format!("{{{}}}", members.join(","))
    }
}

/// Where the last message of `request` stands, if the client made the request for its own ends.
fn position_of_aside_prompt(request: &Request<u128>) -> Option<usize> {
    let messages = request.conversation.len - usize::from(request.has_response);
    if request.is_aside { messages.checked_sub(1) } else { None }
}
