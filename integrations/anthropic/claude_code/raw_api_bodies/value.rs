//! A request and its response as one value, which holds each piece that is new in its session.

use std::fmt::Write;

use super::history::{History, Request};
use super::line::Line;
use super::{ENDINGS, is_aside, layout};
use crate::integrations::anthropic::messages::{Piece, uncached};
use crate::json::write::{self, quoted};
use crate::json::{Node, Tape, Type};

/// A member of a value or of a unit, and its text.
type Member<'a> = (&'a str, String);

/// A value, before it is known which of its parts fit the schema.
#[derive(Default)]
struct Draft<'a> {
    head: String,
    /// Each after its pointer.
    units: Vec<(String, Member<'a>)>,
    endings: Vec<Member<'a>>,
    /// Members that are not even of the kind that they should be.
    unfit: Vec<Member<'a>>,
    /// Members that the schema does not name.
    loose: Vec<Member<'a>>,
}

/// The response that a delta follows.
pub(super) fn previous_message_id(request: Node<'_>) -> Option<&str> {
    let thread = request.get("thread").filter(|it| it.text_of("type") == Some("continue"))?;
    Some(thread.text_of("previous_message_id").unwrap_or_default())
}

/// Makes the value of the request at `index_line`, and adds it to `history`.
pub(super) fn make(
    history: &mut History<u128>,
    index_line: u64,
    line: &Line,
    bodies: &[Tape; 2],
) -> Result<String, String> {
    let draft = draft(history, index_line, line, bodies[0].root(), bodies[1].root());
    let root = layout().plan.schema.root();
    let parse = |text: &str| Tape::of(text.as_bytes()).map_err(|fault| fault.problem.to_string());
    let mut text = draft.write(|_| true, |_| true);
    let mut tape = parse(&text)?;
    layout().plan.schema.stack_for(&tape).map_err(|error| error.to_string())?;
    if !root.accepts(tape.root()) {
        let units: Vec<_> = tape.root().get("units").into_iter().flat_map(Node::children).collect();
        let unit = root.property("units").and_then(|it| it.one("items"));
        let ending_fits = |name: &str| {
            root.property(name).zip(tape.root().get(name)).is_some_and(|(sub, it)| sub.accepts(it))
        };
        text = draft.write(|at| unit.is_some_and(|unit| unit.accepts(units[at])), ending_fits);
        tape = parse(&text)?;
    }
    history.add(tape.root(), true, |piece| piece.digest());
    Ok(text)
}

fn draft<'a>(
    history: &History<u128>,
    index_line: u64,
    line: &Line,
    request: Node<'a>,
    response: Node<'a>,
) -> Draft<'a> {
    let mut draft = Draft::default();
    let system_text = request.get("system").filter(|it| it.is(Type::String));
    let [system, tools, messages] =
        ["system", "tools", "messages"].map(|name| match request.get(name) {
            Some(odd) if !odd.is(Type::Array) && (name != "system" || system_text.is_none()) => {
                draft.unfit.push((name, write::to_string(odd)));
                Vec::new()
            }
            list => list.into_iter().flat_map(Node::children).collect(),
        });
    let digests =
        |list: &[Node<'_>]| list.iter().map(|&it| Piece::Plain(it).digest()).collect::<Vec<_>>();
    let tool_digests = digests(&tools);

    let previous = previous_message_id(request);
    let shared = match previous {
        Some(id) => history.answered_by(id).map(|parent| (parent, parent.conversation.len)),
        None => history.longest_run(messages.iter().map(|&it| Piece::Message(it).digest())),
    };
    let kept = shared.map_or(0, |(_, kept)| kept);
    let parent = shared.map(|(parent, _)| parent).or_else(|| history.most_tools(&tool_digests));

    let mut add = |pointer: String, name: &'a str, node: Node<'_>| {
        let mut text = String::new();
        uncached(&mut text, node);
        draft.units.push((pointer, (name, text)));
    };
    let held_text = parent.and_then(|it| it.system_text);
    if let Some(text) = system_text.filter(|&it| held_text != Some(Piece::Plain(it).digest())) {
        add("/system".into(), "system", text);
    }
    let held = |list: fn(&Request<u128>) -> &[u128]| parent.map_or(&[][..], list);
    for (name, list, new, held) in [
        ("system", &system, digests(&system), held(|it| &it.system)),
        ("tools", &tools, tool_digests, held(|it| &it.tools)),
    ] {
        for at in (0..list.len()).filter(|&at| held.get(at) != Some(&new[at])) {
            add(format!("/{name}/{at}"), name, list[at]);
        }
    }
    let new = &messages[if previous.is_some() { 0 } else { kept }..];
    for (at, &message) in new.iter().enumerate() {
        add(format!("/messages/{}", kept + at), "messages", message);
    }
    if let Some(content) = response.get("content") {
        add(format!("/messages/{}", kept + new.len()), "content", content);
    }

    let is_empty = |it: &Node<'_>| it.is(Type::Null) || (it.is_container() && it.len() == 0);
    let endings = ENDINGS
        .iter()
        .filter_map(|&name| Some((name, response.get(name).filter(|it| !is_empty(it))?)));
    draft.endings = endings.map(|(name, it)| (name, write::to_string(it))).collect();

    let message_id = line.message_id.as_deref().or(response.text_of("id"));
    draft.loose.extend(message_id.map(|id| ("message_id", quoted(id))));
    draft.loose.extend(response.get("usage").map(|it| ("usage", write::to_string(it))));
    if held_text.is_some() && system_text.is_none() && system.is_empty() {
        draft.loose.push(("no_system", "true".into()));
    }
    if let Some(id) = previous.filter(|_| !shared.is_some_and(|(parent, _)| parent.is_whole)) {
        draft.loose.extend([("incomplete", "true".into()), ("previous_message_id", quoted(id))]);
    }
    // An aside's own prompt is no turn, so one that a conversation shares with it is said again.
    if let Some((parent, _)) = shared.filter(|(it, _)| it.is_aside && !is_aside(&line.query_source))
    {
        let asked = (parent.conversation.len - usize::from(parent.has_response)).checked_sub(1);
        let asked = asked.filter(|&at| at < kept && previous.is_none()).map(|at| messages[at]);
        draft.loose.extend(asked.map(|it| ("shared_prompt", write::to_string(it))));
    }

    let [session, source, model, time] =
        [&line.session, &line.query_source, &line.model, &line.timestamp].map(|it| quoted(it));
    let (extends, system, tools) =
        (parent.map_or(0, |it| it.index_line), system.len(), tools.len());
    draft.head = format!(
        r#""index_line":{index_line},"session_id":{session},"query_source":{source},"model":{model},"timestamp":{time},"extends":{extends},"kept":{kept},"count":{{"system":{system},"tools":{tools}}}"#
    );
    draft
}

impl Draft<'_> {
    /// What does not fit goes under a member `unfit`, where the schema leaves it loose.
    fn write(
        &self,
        unit_fits: impl Fn(usize) -> bool,
        ending_fits: impl Fn(&str) -> bool,
    ) -> String {
        let member = |(name, text): &Member<'_>| format!("\"{name}\":{text}");
        let mut out = format!("{{{},\"units\":", self.head);
        write::array(
            &mut out,
            self.units.iter().enumerate(),
            |out, (at, (pointer, (name, text)))| {
                let (open, close) = if unit_fits(at) { ("", "") } else { ("\"unfit\":{", "}") };
                let _ = write!(
                    out,
                    r#"{{"request":{{"pointer":"{pointer}"}},{open}"{name}":{text}{close}}}"#
                );
            },
        );
        let (fit, unfit): (Vec<_>, Vec<_>) =
            self.endings.iter().partition(|(name, _)| ending_fits(name));
        for each in fit.into_iter().chain(&self.loose) {
            out.extend([",", &member(each)]);
        }
        let unfit: Vec<_> = unfit.into_iter().chain(&self.unfit).map(member).collect();
        if !unfit.is_empty() {
            out.extend([",\"unfit\":{", &unfit.join(","), "}"]);
        }
        out + "}"
    }
}
