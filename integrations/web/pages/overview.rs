//! The first page: how much there is, of all projects or of one, and whether anything needs doing.

use maud::{Markup, html};

use super::{activity, conversations};
use crate::integrations::web::Contents;
use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{
    command, message, moment, moment_of, nothing, number, project_name,
};
use crate::integrations::web::visit::Visit;
use crate::memory::index::Spans;
use crate::memory::listing::ListRequest;
use crate::memory::selection::Selection;
use crate::memory::status::Status;
use crate::memory::usage::{Grouping, UsageRequest, UsageRow};
use crate::memory::{PROGRAM, Result, time};
use crate::wording::plural::counted;

const LATEST_CONVERSATIONS: usize = 6;
/// The tokens and the health take a look at every conversation. With more than these, the page comes
/// without them, and its script asks for them afterwards.
const MOST_TO_WAIT_FOR: usize = 200;

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let selection = Selection { project: visit.project(address), agent: None };
    let mut spans = visit.memory.spans(&Selection::default(), visit)?;
    let can_wait = visit.is_file() || count(&spans) <= MOST_TO_WAIT_FOR;
    spans.retain(|spans| selection.has_project(spans.project.as_deref()));

    let path = selection.project.as_ref().map(|project| project.path().to_owned());
    let within =
        |section| Address::of(&[section]).with("project", path.as_deref().unwrap_or_default());
    let title = path.as_deref().map_or("Overview", project_name).to_owned();
    let request =
        ListRequest { selection, limit: Some(LATEST_CONVERSATIONS), ..ListRequest::default() };
    let latest = visit.memory.list_sessions(&request, visit)?;
    let tokens =
        if can_wait { tokens(visit, address)? } else { later(visit, &within("tokens"), "Tokens") };
    let health = match can_wait {
        // It is of this machine and this moment, and may name other projects.
        _ if visit.is_file() => html! {},
        true => health(visit),
        false => later(visit, &within("health"), "Health"),
    };

    let body = html! {
        h1 { (title) }
        p.lead {
            @if let Some(path) = &path { code { (path) } " · " }
            (counted(count(&spans) as u64, "conversation"))
            @if path.is_none() { " in " (counted(visit.projects().len() as u64, "project")) }
        }
        @if visit.is_file() { div data-about {} }
        @if path.is_some() {
            p.actions {
                a.button href=(visit.link(&within("conversations"))) { "Conversations" }
                a.button href=(visit.link(&within("files"))) { "Changed files" }
                a.button href=(visit.link(&within("facts"))) { "Facts" }
                a.button href=(visit.link(&within("context"))) { "What a new conversation is told" }
            }
        }
        @if spans.is_empty() { (how_to_fill()) } @else { (activity::chart(visit, &spans, &within("conversations"))) }
        div.columns {
            div {
                @if path.is_none() && !visit.projects().is_empty() { (projects(visit)) }
                @if !latest.is_empty() {
                    section.card {
                        h2 { "Latest conversations" }
                        ol.rows { @for listed in &latest { (conversations::row(visit, &listed.session)) } }
                    }
                }
            }
            div { (health) @if !spans.is_empty() { (tokens) } }
        }
    };
    Ok(Page { title, body })
}

fn count(spans: &[Spans]) -> usize {
    spans.iter().map(|spans| spans.times.len()).sum()
}

fn how_to_fill() -> Markup {
    html! {
        section.card {
            h2 { "No conversation is stored here yet" }
            p { "Give the coding agents on this machine a memory, and each conversation will appear by itself:" }
            (command(&format!("{PROGRAM} --install=all")))
            p { "Store the conversations that you have had already, and then reload this page:" }
            (command(&format!("{PROGRAM} import")))
        }
    }
}

fn projects(visit: &Visit<'_>) -> Markup {
    html! {
        section.card {
            h2 { "Projects" }
            ol.rows {
                @for project in visit.projects() {
                    li {
                        a.title href=(visit.link(&Address::default().with("project", &project.path))) {
                            (project_name(&project.path))
                        }
                        @if let Some(last) = project.last { span.aside { (moment_of(last)) } }
                        p.meta {
                            span { (counted(project.sessions, "conversation")) }
                            span { (project.path) }
                            @for other in &project.other_paths { span { "also " (other) } }
                        }
                    }
                }
            }
        }
    }
}

/// A card that the script replaces with the one at `address`.
fn later(visit: &Visit<'_>, address: &Address, title: &str) -> Markup {
    let link = visit.link(address);
    html! {
        section.card data-load=(link) {
            h2 { (title) }
            p.nothing { a href=(link) { "Looking through all conversations…" } }
        }
    }
}

pub(super) fn tokens_page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    Ok(Page { title: "Tokens".into(), body: html! { h1 { "Overview" } (tokens(visit, address)?) } })
}

pub(super) fn health_page(visit: &Visit<'_>) -> Page {
    Page { title: "Health".into(), body: html! { h1 { "Overview" } (health(visit)) } }
}

fn tokens(visit: &Visit<'_>, address: &Address) -> Result<Markup> {
    let selection = Selection { project: visit.project(address), agent: None };
    let request = UsageRequest { selection, by: Grouping::Model, since: None, until: None };
    let rows = visit.memory.usage(&request, visit)?;
    let cells = |row: &UsageRow| {
        html! { @for count in row.counts() { td title=(number(count)) { (rounded(count)) } } }
    };
    Ok(html! {
        section.card {
            h2 { "Tokens" }
            @if rows.is_empty() {
                (nothing("the agents have noted none for these conversations"))
            } @else {
                table.numbers {
                    thead { tr { th { "model" } @for name in UsageRow::COUNTS { th { (name) } } } }
                    tbody { @for row in &rows { tr { th scope="row" { (row.key) } (cells(row)) } } }
                    tfoot { tr { th scope="row" { "total" } (cells(&UsageRow::total_of(&rows))) } }
                }
            }
        }
    })
}

/// To about three digits, such as `12.3M`.
fn rounded(count: u64) -> String {
    let units = [(1e9, 'B'), (1e6, 'M'), (1e3, 'k')];
    match units.into_iter().find(|(size, _)| count as f64 >= *size) {
        Some((size, unit)) if count as f64 >= 100.0 * size => {
            format!("{:.0}{unit}", count as f64 / size)
        }
        Some((size, unit)) => format!("{:.1}{unit}", count as f64 / size),
        None => count.to_string(),
    }
}

fn health(visit: &Visit<'_>) -> Markup {
    let status = Status::without_writing(&visit.viewer.env, visit.viewer.agents);
    let backup = status.last_backup.and_then(|time| time.parse().ok());
    html! {
        section.card {
            h2 { "Health" }
            @if status.problems.is_empty() { p.notice.fine { "Memory is being kept, and nothing needs doing." } }
            @for problem in &status.problems {
                p.notice.warning { (message(&problem.problem)) " " (message(&problem.advice)) }
            }
            p.meta { @match backup { Some(time) => span { "Last backup: " (moment(time)) }, None => "No backup yet" } }
        }
    }
}

/// What the overview of a file says of that file.
pub(in crate::integrations::web) fn about_file(contents: &Contents) -> Markup {
    html! {
        p.notice {
            "This file was made on " (moment(time::now())) ", with secrets masked."
            @if contents.is_output_left_out { " To keep it small, the output of tools is left out." }
            @if contents.conversations_left_out > 0 {
                " Of the conversations it holds only the latest " (number(contents.conversations)) "."
            }
        }
    }
}
