//! What the hooks would tell a new conversation.

use maud::{Markup, html};

use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, nothing, project_name};
use crate::integrations::web::visit::Visit;
use crate::memory::Result;
use crate::wording::plural::counted;

const TITLE: &str = "What the model is told";
const LEAD: &str =
    "A new conversation in a project starts with this, and each prompt may bring more.";

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let latest = || visit.projects().first().map(|project| visit.memory.project(&project.path));
    let Some(project) = visit.project(address).or_else(latest) else {
        let body = html! { (parts::heading(TITLE, LEAD)) (nothing("no project has a memory yet")) };
        return Ok(Page { title: TITLE.into(), body });
    };
    let agents = visit.viewer.agents;
    let agent =
        *agents.iter().find(|agent| Some(agent.id()) == address.get("agent")).unwrap_or(&agents[0]);
    let prompt = address.get("prompt").unwrap_or_default();
    let preview = visit.memory.preview_context(&project, agent, prompt, visit)?;

    let fields = html! {
        (parts::project_menu(visit, &address.clone().with("project", project.path()), None))
        @if !visit.is_file() {
            (parts::agent_menu(visit, address, None))
            label.grows {
                span { "Try a prompt" }
                input type="search" name="prompt" value=(prompt) placeholder="Why did we drop the cache?" autocomplete="off";
            }
        }
    };
    let body = html! {
        (parts::heading(TITLE, LEAD))
        (parts::form(visit, "context", fields))
        div #results {
            @if !prompt.trim().is_empty() {
                section {
                    h2 { "Added to this prompt" }
                    @if preview.at_prompt.is_empty() {
                        (nothing("nothing would be added, since the hook speaks only if an earlier conversation clearly bears on the prompt"))
                    } @else {
                        (sheets(visit, &preview.at_prompt))
                    }
                }
            }
            section {
                h2 { "At the start, in " (project_name(project.path())) }
                (sheets(visit, &preview.at_start))
            }
        }
    };
    Ok(Page { title: TITLE.into(), body })
}

/// A context is a line of introduction, and then MTSV sheets.
fn sheets(visit: &Visit<'_>, context: &str) -> Markup {
    html! {
        @for sheet in context.split('\x0c').skip(1) {
            @let mut lines = sheet.lines();
            @let (name, header) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            div.card.sheet {
                h3 { (name) }
                table {
                    thead { tr { @for column in header.split('\t') { th { (column) } } } }
                    tbody {
                        @for record in lines {
                            (row(visit, &Vec::from_iter(header.split('\t').zip(record.split('\t')))))
                        }
                    }
                }
            }
        }
        details.history {
            summary { "The very text: " (counted(context.chars().count() as u64, "character")) }
            pre.card { (context.replace('\x0c', "␌")) }
        }
    }
}

/// `fields` has each field after the name of its column.
fn row(visit: &Visit<'_>, fields: &[(&str, &str)]) -> Markup {
    let turn = fields.iter().find(|(column, _)| *column == "turn").and_then(|it| it.1.parse().ok());
    html! {
        tr {
            @for &(column, field) in fields {
                td data-column=(column) {
                    // A context names a conversation without its agent, which only the server can look up.
                    @if column == "session" && !visit.is_file() {
                        a href=(visit.link(&Address::of(&["conversations", field]).at_turn(turn.unwrap_or(0)))) { (field) }
                    } @else {
                        (field)
                    }
                }
            }
        }
    }
}
