//! A record of the notebook, whole, from the JSON that `note open` gives.

use maud::{Markup, html};
use serde_json::Value;

use crate::integrations::web::address::Address;
use crate::integrations::web::parts::{badge, moment, visible};
use crate::integrations::web::visit::Visit;
use crate::memory::sessions::SessionId;

/// How a member is shown.
#[derive(Clone, Copy)]
enum Form {
    Text,
    Code,
    /// Labels with commas between them, each of which may be followed by words.
    Labels,
    Conversation,
    /// A text that is marked as what was measured, or as what somebody made of that.
    Measurement,
    Interpretation,
    /// A list of further things that were written, each with members of its own.
    Parts,
}

/// The members that are shown, in order, with their titles.
const MEMBERS: [(&str, &str, Form); 42] = [
    ("hypothesis", "Hypothesis", Form::Text),
    ("question", "Question", Form::Labels),
    ("wanted", "Wanted", Form::Text),
    ("because", "Because", Form::Text),
    ("invocation", "Invocation", Form::Code),
    ("observed", "Observed", Form::Code),
    ("needed", "Needed", Form::Text),
    ("owner", "Owner", Form::Text),
    ("attempt", "In the attempt", Form::Labels),
    ("stopped", "It stopped the attempt", Form::Text),
    ("prompted_by", "Prompted by", Form::Labels),
    ("why_now", "Why now", Form::Interpretation),
    ("measure", "Measure", Form::Text),
    ("falsifier", "It is wrong if", Form::Text),
    ("apparatus", "Apparatus", Form::Text),
    ("result", "Result", Form::Measurement),
    ("answer", "Answer", Form::Text),
    ("text", "Text", Form::Text),
    ("answer_is", "The answer is", Form::Text),
    ("cause", "Cause", Form::Text),
    ("change", "Change", Form::Text),
    ("verify", "Verify", Form::Text),
    ("invalidates", "It invalidates", Form::Text),
    ("why", "Why", Form::Text),
    ("blocked_by", "Blocked by", Form::Labels),
    ("cites", "It cites", Form::Labels),
    ("user_said", "The user said", Form::Text),
    ("user_said_in", "Said in", Form::Conversation),
    ("answer_standing", "The answer is", Form::Text),
    ("answer_over_it", "The answer over it is", Form::Text),
    ("parent", "It serves", Form::Labels),
    ("supersedes", "It replaces", Form::Labels),
    ("superseded_by", "Replaced by", Form::Labels),
    ("labels_there", "What its labels meant where it was written", Form::Text),
    ("commit", "Commit", Form::Code),
    ("changed", "Changed files", Form::Code),
    ("untracked", "Untracked files", Form::Code),
    ("closings", "Closed", Form::Parts),
    ("postscripts", "Postscript", Form::Parts),
    ("queries", "Query", Form::Parts),
    ("replies", "Reply", Form::Parts),
    ("subquestions", "Questions that serve it", Form::Labels),
];

/// The colour of a state, as [`badge`] takes it.
pub(super) fn tone_of(state: &str) -> &'static str {
    match state {
        "CONFIRMED" | "ANSWERED" | "FIXED" | "ACCEPTED" => "good",
        "FALSIFIED" | "DISPUTED" => "bad",
        "INCONCLUSIVE" | "BLOCKED" => "doubt",
        "OPEN" => "open",
        _ => "plain",
    }
}

pub(super) fn state(state: &str) -> Markup {
    html! { span.badge.state.(tone_of(state)) { (state) } }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => visible(text),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

struct Record<'r> {
    visit: &'r Visit<'r>,
    /// Its labels are those of this project.
    project: &'r str,
}

pub(super) fn render(visit: &Visit<'_>, whole: &Value) -> Markup {
    let record = Record { visit, project: whole["project"].as_str().unwrap_or_default() };
    let doubts =
        ["false_readings", "warnings"].into_iter().filter_map(|name| whole[name].as_array());
    html! {
        h2 { (text(&whole["label"])) " " span.kind { (text(&whole["kind"])) } " " (state(&text(&whole["state"]))) }
        @for doubt in doubts.flatten() { p.notice.warning { (text(doubt)) } }
        (record.members(whole, whole["kind"] == "attempt"))
        @if let Some(attempts) = whole["attempts"].as_str() {
            div.field { h3 { "Attempts" } (record.labels(attempts)) }
        }
    }
}

impl Record<'_> {
    /// An attempt's `question` is a label, while any other's is its text.
    fn members(&self, written: &Value, is_attempt: bool) -> Markup {
        html! {
            (self.origin(written))
            @if written["headline"].is_string() { p.headline { (text(&written["headline"])) } }
            @for (name, title, form) in MEMBERS.into_iter().filter(|(name, ..)| !written[name].is_null()) {
                @let form = match (name, written["text_is"].as_str()) {
                    ("question", _) if !is_attempt => Form::Text,
                    ("text", Some("interpretation")) => Form::Interpretation,
                    ("text", Some(_)) => Form::Measurement,
                    _ => form,
                };
                (self.member(title, &written[name], form))
            }
        }
    }

    fn member(&self, title: &str, value: &Value, form: Form) -> Markup {
        let field = |body: Markup| html! { div.field { h3 { (title) } (body) } };
        let marked = |kind: &str| {
            html! { div.field.(kind) { h3 { (title) " " span { (kind) } } p.value { (text(value)) } } }
        };
        match form {
            Form::Text => field(html! { p.value { (text(value)) } }),
            Form::Code => field(html! { pre { (text(value)) } }),
            Form::Labels => field(self.labels(&text(value))),
            Form::Conversation => field(html! { p { (self.conversation(&text(value))) } }),
            Form::Measurement => marked("measurement"),
            Form::Interpretation => marked("interpretation"),
            Form::Parts => {
                html! { @for part in value.as_array().into_iter().flatten() { (self.part(title, part)) } }
            }
        }
    }

    fn part(&self, title: &str, part: &Value) -> Markup {
        let outcome =
            ["verdict", "resolution", "decision"].into_iter().find_map(|name| part[name].as_str());
        html! {
            div.part {
                h3 {
                    (title)
                    @if let Some(side) = part["from"].as_str() { " from " (side) }
                    @if let Some(outcome) = outcome { " " (state(outcome)) }
                    @if let Some(footing) = part["text_is"].as_str().filter(|it| *it != "interpretation") {
                        " " (badge("plain", footing))
                    }
                }
                (self.members(part, false))
            }
        }
    }

    /// When and where it was written.
    fn origin(&self, written: &Value) -> Markup {
        html! {
            p.meta {
                @if let Ok(time) = text(&written["written"]).parse() { span { (moment(time)) } }
                span { "home " (text(&written["home"])) }
                @if written["waited"] == true { span { "it waited for an open attempt" } }
                @if let Some(id) = written["conversation"].as_str() { span { (self.conversation(id)) } }
            }
        }
    }

    /// `named` is a conversation's id, or says why there is none.
    fn conversation(&self, named: &str) -> Markup {
        let is_known =
            |id: &SessionId| self.visit.viewer.agents.iter().any(|agent| agent.id() == id.agent);
        match SessionId::parse(named).filter(is_known) {
            Some(id) => html! {
                a href=(self.visit.link(&Address::of_conversation(&id))) {
                    "a conversation with " (self.visit.agent_name(&id.agent))
                }
            },
            None => html! { (named) },
        }
    }

    fn labels(&self, list: &str) -> Markup {
        html! { ul.labels { @for entry in list.split(", ") { li { (self.label(entry)) } } } }
    }

    /// `entry` is such as `A4`, `refutes:other/A2` or `Q1 ANSWERED (postscript)`.
    fn label(&self, entry: &str) -> Markup {
        let cited = entry.split_once(':').map_or(entry, |(_role, cited)| cited);
        let (project, rest) = cited.split_once('/').unwrap_or((self.project, cited));
        let label = rest.split(' ').next().unwrap_or_default();
        let is_label = label.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        html! {
            @if is_label {
                a href=(self.visit.link(&Address::of_record(project, label))) { (entry) }
            } @else {
                (entry)
            }
        }
    }
}
