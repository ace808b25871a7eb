//! The list of conversations.

use maud::{Markup, html};

use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, moment_of, nothing};
use crate::integrations::web::visit::Visit;
use crate::memory::Result;
use crate::memory::index::Entry;
use crate::memory::listing::ListRequest;
use crate::memory::time::{self, When};
use crate::wording::plural::counted;

const ROWS_OF_PAGE: usize = 50;
const NONE_FITS: &str = "no conversation fits these choices";

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let when = |name| address.get(name).map(When::parse).transpose();
    let (since, until) = match (when("since"), when("until")) {
        (Ok(since), Ok(until)) => (since, until),
        (Err(why), _) | (_, Err(why)) => return Ok(framed(visit, address, nothing(&why))),
    };
    let selection = visit.selection(address);
    let request = ListRequest { selection, since, until, limit: Some(ROWS_OF_PAGE) };
    let listed =
        visit.memory.list_sessions_after(address.page() * ROWS_OF_PAGE, &request, visit)?;
    let results = html! {
        @if listed.total == 0 { (nothing(NONE_FITS)) } @else {
            p.count role="status" { (counted(listed.total as u64, "conversation")) }
            ol.rows.card { @for listed in &listed.sessions { (row(visit, &listed.session)) } }
            @if listed.sessions.is_empty() {
                p.nothing { "They end before this page. " a href=(visit.link(&address.clone().on_page(0))) { "Go to the first" } }
            }
            (parts::pager(visit, address, listed.total.div_ceil(ROWS_OF_PAGE), "Pages"))
        }
    };
    Ok(framed(visit, address, results))
}

/// The page of a file, which has all its `sessions`, and whose script narrows them.
pub(in crate::integrations::web) fn list_of(visit: &Visit<'_>, sessions: &[Entry]) -> Page {
    let results = html! {
        p.count role="status" { (counted(sessions.len() as u64, "conversation")) }
        ol.rows.card { @for session in sessions { (row(visit, session)) } }
    };
    framed(visit, &Address::default(), results)
}

fn framed(visit: &Visit<'_>, address: &Address, results: Markup) -> Page {
    let fields = html! {
        (parts::project_menu(visit, address, Some("All projects")))
        (parts::agent_menu(visit, address, Some("All agents")))
        @for (name, label) in [("since", "From"), ("until", "To")] {
            label { span { (label) } input type="date" name=(name) value=[address.get(name)]; }
        }
    };
    let body = html! {
        h1 { "Conversations" }
        (parts::form(visit, "conversations", fields))
        div #results { (results) }
    };
    Page { title: "Conversations".into(), body }
}

pub(super) fn title_of(session: &Entry) -> &str {
    if session.title.is_empty() { "Untitled" } else { &session.title }
}

pub(super) fn row(visit: &Visit<'_>, session: &Entry) -> Markup {
    // What a file's script narrows the list by.
    let facets = visit.is_file().then(|| {
        let own = |path| visit.projects().iter().find(|project| project.has(path));
        let [since, until] = [session.first, session.last].map(|it| time::day(time::of_millisecond(it)));
        let project = session.project.as_deref().and_then(own).map(|project| &project.path);
        serde_json::json!({"project": project, "agent": session.agent, "since": since, "until": until}).to_string()
    });
    html! {
        li data-facets=[facets] {
            a.title href=(visit.link(&Address::of_conversation(&session.session_id()))) { (title_of(session)) }
            span.aside { (moment_of(session.last)) }
            p.meta {
                (parts::agent(visit, &session.agent))
                (parts::project(session.project.as_deref()))
                @if let Some(branch) = &session.branch { span.branch { (branch) } }
                span { (counted(session.turns as u64, "turn")) }
                @if session.is_scripted { span { "run by a script" } }
            }
        }
    }
}
