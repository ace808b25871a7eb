//! What `search` finds, with the matches marked.

use maud::{Markup, html};

use super::conversations::title_of;
use super::{facts, record};
use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, badge, moment, moment_of, nothing};
use crate::integrations::web::visit::Visit;
use crate::memory::Result;
use crate::memory::search::{Correction, Hit, NoteHit, Query};
use crate::memory::service::{Hits, Only, SearchRequest};
use crate::memory::turn::Role;
use crate::wording::plural::counted;

const MOST_HITS: usize = 30;
const FACT_UNITS: usize = 300;
const KINDS: [(&str, &str); 6] = [
    ("", "Everything"),
    ("user", "Your prompts"),
    ("assistant", "Answers"),
    ("tool", "Calls and output"),
    ("fact", "Facts"),
    ("note", "The notebook"),
];

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let words = address.get("q").filter(|words| !words.trim().is_empty());
    let results = match words {
        Some(words) => results(visit, address, words)?,
        None if visit.is_file() => nothing("this finds whatever has all the words that you type"),
        None => nothing("type some words or a question; a phrase in \"double quotes\" must match"),
    };
    let fields = html! {
        label.wide {
            span.unseen { "Words or a question" }
            input #words type="search" name="q" value=[words] placeholder="How did we fix that timeout?"
                autocomplete="off" autofocus[words.is_none()];
        }
        @if !visit.is_file() {
            (parts::project_menu(visit, address, Some("All projects")))
            (parts::agent_menu(visit, address, Some("All agents")))
            (parts::menu("Look in", "role", address.get("role"), &KINDS.map(|(name, words)| (name, words.into()))))
        }
    };
    let body = html! {
        h1 { "Search" }
        (parts::form(visit, "search", fields))
        div #results { (results) }
    };
    Ok(Page { title: "Search".into(), body })
}

fn results(visit: &Visit<'_>, address: &Address, words: &str) -> Result<Markup> {
    let request = SearchRequest {
        query: words.into(),
        selection: visit.selection(address),
        asker: None,
        owner: visit.viewer.owner.clone(),
        since: None,
        until: None,
        only: address.get("role").and_then(|role| Only::parse(role).ok()),
        limit: MOST_HITS,
    };
    let Hits { query, corrections, facts, notes, turns } = visit.memory.search(&request, visit)?;
    let count = facts.len() + notes.len() + turns.len();
    if count == 0 {
        return Ok(html! { div role="status" { (nothing("nothing matches")) } });
    }
    Ok(html! {
        p.count role="status" {
            @if count == MOST_HITS { "The best " }
            (counted(count as u64, "result"))
            @if let Some(note) = Correction::note(&corrections) { ". " (note) }
        }
        ol.rows.card {
            @for hit in facts {
                @let link = visit.link(&facts::address_of(&hit.fact));
                @let fact = hit.fact.masked();
                li {
                    a.title href=(link) { (marked(&fact.key, &query)) }
                    span.aside { (moment(fact.since)) }
                    p.excerpt { (marked(&query.excerpt(&fact.value, FACT_UNITS), &query)) }
                    p.meta { (badge("plain", "fact")) span { "from " (fact.source) } }
                }
            }
            @for hit in &notes { (note(visit, hit, &query)) }
            @for hit in &turns { (turn(visit, hit, &query)) }
        }
    })
}

fn note(visit: &Visit<'_>, NoteHit { digest, text, .. }: &NoteHit, query: &Query) -> Markup {
    html! {
        li {
            a.title href=(visit.link(&Address::of_record(&digest.project, &digest.label))) {
                (digest.project) " " (digest.label)
            }
            span.aside { (moment(digest.time)) }
            p.excerpt { (marked(text, query)) }
            p.meta { (record::state(&digest.state)) span { (digest.kind) " in the notebook" } }
        }
    }
}

fn turn(visit: &Visit<'_>, Hit { session, turn, text, .. }: &Hit, query: &Query) -> Markup {
    let what = match (turn.role, &turn.call) {
        (Role::User, _) => "prompt",
        (Role::Assistant, _) => "answer",
        (Role::Tool, Some(_)) => "call",
        (Role::Tool, None) => "output",
    };
    html! {
        li {
            a.title href=(visit.link(&Address::of_turn(&session.session_id(), turn.number))) { (title_of(session)) }
            span.aside { (moment_of(turn.time)) }
            p.excerpt.code[turn.role == Role::Tool] { (marked(text, query)) }
            p.meta {
                (parts::agent(visit, &session.agent))
                (parts::project(session.project.as_deref()))
                span { (what) ", turn " (turn.number) }
                @if turn.is_abandoned { (badge("plain", "rewound")) }
            }
        }
    }
}

fn marked(text: &str, query: &Query) -> Markup {
    let matches = query.matches(text);
    let ends = std::iter::once(0).chain(matches.iter().map(|span| span.end));
    html! {
        @for (span, done) in matches.iter().zip(ends) { (text[done..span.start]) mark { (text[span.clone()]) } }
        (text[matches.last().map_or(0, |span| span.end)..])
    }
}
