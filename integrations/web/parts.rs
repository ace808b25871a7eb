//! The small pieces that several pages have.

use indicatif::HumanCount;
use jiff::Timestamp;
use maud::{Markup, html};

use super::address::Address;
use super::visit::Visit;
use crate::memory::text::spelled_out;
use crate::memory::time;

/// Stored text with its lines, and with whatever would hide or reorder text spelled out.
pub(super) fn visible(text: &str) -> String {
    spelled_out(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// A message of this program's own, as a sentence. What stands between backticks in it is code.
pub(super) fn message(text: &str) -> Markup {
    let mut text = visible(text);
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
        @if !text.ends_with('.') { "." }
    }
}

pub(super) fn number(count: impl TryInto<u64>) -> String {
    HumanCount(count.try_into().unwrap_or(u64::MAX)).to_string()
}

pub(super) fn moment(time: Timestamp) -> Markup {
    html! { time datetime=(format!("{time:.0}")) { (time::minute(time)) } }
}

pub(super) fn moment_of(millisecond: i64) -> Markup {
    moment(time::of_millisecond(millisecond))
}

/// The name of a project's folder.
pub(super) fn project_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

/// The class that gives an agent its colour.
pub(super) fn agent_class(visit: &Visit<'_>, id: &str) -> String {
    format!("agent-{}", visit.viewer.agents.iter().position(|agent| agent.id() == id).unwrap_or(0))
}

pub(super) fn agent(visit: &Visit<'_>, id: &str) -> Markup {
    html! { span.agent.(agent_class(visit, id)) { (visit.agent_name(id)) } }
}

pub(super) fn project(path: Option<&str>) -> Markup {
    html! {
        @match path {
            Some(path) => span title=(path) { (project_name(path)) },
            None => span { "project unknown" },
        }
    }
}

/// A word on a coloured ground. `tone` is `good`, `bad`, `doubt`, `open` or `plain`.
pub(super) fn badge(tone: &str, word: &str) -> Markup {
    html! { span.badge.(tone) { (word) } }
}

pub(super) fn heading(title: &str, lead: &str) -> Markup {
    html! { h1 { (title) } p.lead { (lead) } }
}

/// What a list says when it has nothing.
pub(super) fn nothing(text: &str) -> Markup {
    html! { p.nothing { (message(text)) } }
}

/// A line for a shell, with a button that copies it.
pub(super) fn command(line: &str) -> Markup {
    html! { div.command { code { (visible(line)) } button type="button" data-copy { "Copy" } } }
}

/// A form whose `fields` narrow the element `#results` as they change.
pub(super) fn form(visit: &Visit<'_>, section: &str, fields: Markup) -> Markup {
    html! {
        form.filters action=(visit.link(&Address::of(&[section]))) data-live {
            (fields)
            noscript { button { "Show" } }
        }
    }
}

/// A menu for the parameter `name`, with the value and the words of each option.
pub(super) fn menu(
    label: &str,
    name: &str,
    chosen: Option<&str>,
    options: &[(&str, String)],
) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) {
                @for (value, words) in options {
                    option value=(value) selected[chosen == Some(value)] { (words) }
                }
            }
        }
    }
}

/// The menu of projects, if there is a choice. Its first option is `none`, if that is given.
pub(super) fn project_menu(visit: &Visit<'_>, address: &Address, none: Option<&str>) -> Markup {
    if visit.viewer.project.is_some() {
        return html! {};
    }
    let projects = visit.projects();
    let mut options = Vec::from_iter(none.map(|words| ("", words.to_string())));
    for project in projects {
        let name = project_name(&project.path);
        let has_namesake =
            projects.iter().filter(|it| project_name(&it.path) == name).nth(1).is_some();
        options
            .push((&project.path, if has_namesake { project.path.clone() } else { name.into() }));
    }
    let chosen = address.get("project").map(|path| match projects.iter().find(|it| it.has(path)) {
        Some(project) => &*project.path,
        None => {
            options.push((path, path.into()));
            path
        }
    });
    menu("Project", "project", chosen, &options)
}

/// The menu of agents, likewise.
pub(super) fn agent_menu(visit: &Visit<'_>, address: &Address, none: Option<&str>) -> Markup {
    let agents = visit.viewer.agents.iter().map(|agent| (agent.id(), agent.name().to_string()));
    let options = Vec::from_iter(none.map(|words| ("", words.into())).into_iter().chain(agents));
    menu("Agent", "agent", address.get("agent"), &options)
}

/// Links to the other pages of `address`, if it has several. `label` tells it from another on the page.
pub(super) fn pager(visit: &Visit<'_>, address: &Address, pages: usize, label: &str) -> Markup {
    let page = address.page();
    let to = |wanted: usize, words: &str, is_there: bool| {
        html! {
            @if is_there {
                a href=(visit.link(&address.clone().on_page(wanted))) { (words) }
            } @else {
                span.unavailable { (words) }
            }
        }
    };
    html! {
        @if pages > 1 {
            nav.pager aria-label=(label) {
                (to(0, "First", page > 0))
                (to(page.min(pages).saturating_sub(1), "Previous", page > 0))
                span { "Page " (number(page + 1)) " of " (number(pages)) }
                (to(page + 1, "Next", page + 1 < pages))
                (to(pages - 1, "Last", page + 1 != pages))
            }
        }
    }
}
