//! The notebook's projects, and one project as a tree beside the record that is selected in it.

use maud::{Markup, html};

use super::{record, tree};
use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, moment, nothing, visible};
use crate::integrations::web::visit::Visit;
use crate::memory::notebook::ProjectDigest;
use crate::memory::notebook::tree::{Overview, Tree};
use crate::memory::{Error, PROGRAM, Result};
use crate::wording::plural::counted;

pub(super) fn list(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let overviews = visit.memory.notebook_overviews(visit.project(address).as_ref())?;
    let body = html! {
        (parts::heading("Notebook", "What has been asked, what was tried, and what is ruled out."))
        @if !visit.is_file() { (parts::form(visit, "notebook", parts::project_menu(visit, address, Some("All projects")))) }
        div #results {
            @if overviews.is_empty() {
                (nothing(&format!("there is no investigation yet; `{PROGRAM} --install=all --notebook` gives the model the tools to keep one")))
            } @else {
                ol.rows.card { @for overview in &overviews { (row(visit, overview)) } }
            }
        }
    };
    Ok(Page { title: "Notebook".into(), body })
}

fn row(visit: &Visit<'_>, overview: &Overview) -> Markup {
    html! {
        li {
            a.title href=(visit.link(&Address::of(&["notebook", &overview.name]))) { (overview.name) }
            @if let Some(last) = overview.last { span.aside { (moment(last)) } }
            @if let Some(description) = &overview.description { p.excerpt { (visible(description)) } }
            p.meta {
                (counts(overview))
                @if let Some(position) = &overview.position { span { "now at " (position.label) ": " (position.headline) } }
            }
        }
    }
}

fn counts(overview: &Overview) -> Markup {
    html! {
        span { (counted(overview.questions as u64, "question")) }
        span {
            (counted(overview.attempts as u64, "attempt"))
            @if overview.open_attempts > 0 { ", " (overview.open_attempts) " open" }
        }
    }
}

/// A project or a record that is not there is refused, and has no page.
fn unless_refused<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(Error::Notebook(_)) => Ok(None),
        answer => answer.map(Some),
    }
}

pub(super) fn page(visit: &Visit<'_>, project: &str, address: &Address) -> Result<Option<Page>> {
    let Some(tree) = unless_refused(visit.memory.notebook_tree(project))? else { return Ok(None) };
    let name = &tree.overview.name;
    if let Some(only) = &visit.viewer.project
        && !visit.memory.notebook_projects_of(only)?.contains(name)
    {
        return Ok(None);
    }
    let (selected, pane) = match address.get("node") {
        None => (None, digest(visit, &tree, &visit.memory.notebook_digest(name)?)),
        // A label with a slash is another project's, and has its address there.
        Some(label) if label.contains('/') => return Ok(None),
        Some(label) => match unless_refused(visit.memory.notebook_records(name, &[label]))? {
            Some(records) => {
                (records[0]["label"].as_str().map(String::from), record::render(visit, &records[0]))
            }
            None => return Ok(None),
        },
    };
    let body = html! {
        h1 { (name) }
        p.meta.lead { (counts(&tree.overview)) }
        div.notebook.selects[selected.is_some()] {
            (tree::render(visit, &tree, selected.as_deref()))
            (framed(selected.as_deref(), pane))
        }
    };
    let title = selected.map_or(name.clone(), |label| format!("{label} in {name}"));
    Ok(Some(Page { title, body }))
}

fn framed(label: Option<&str>, pane: Markup) -> Markup {
    html! { section #pane.card tabindex="0" aria-label="The selected record" data-label=(label.unwrap_or_default()) { (pane) } }
}

/// For a file, a template of the pane of each record in `project`.
pub(in crate::integrations::web) fn panes_of(visit: &Visit<'_>, project: &str) -> Result<Markup> {
    let tree = visit.memory.notebook_tree(project)?;
    let labels = Vec::from_iter(tree.nodes().map(|node| &*node.label));
    let records = visit.memory.notebook_records(project, &labels)?;
    Ok(html! {
        @for (label, record) in labels.into_iter().zip(&records) {
            @let address = Address::of_record(project, label);
            template data-address=(address.to_string()) data-title=(format!("{label} in {project}")) {
                (framed(Some(label), html! { div data-find=(visit.link(&address)) { (record::render(visit, record)) } }))
            }
        }
    })
}

fn digest(visit: &Visit<'_>, tree: &Tree, digest: &ProjectDigest) -> Markup {
    html! {
        h2 { "Digest" }
        @if let Some(description) = &tree.overview.description { p.value { (visible(description)) } }
        p.tally { (tree::tally(&tree.branches)) }
        @for (title, text) in [("Where the work is", &digest.trunk), ("What is ruled out, and what stands", &digest.path)] {
            h3 { (title) }
            // Its first line is the name and the description.
            (sections(visit, tree, text.split_once('\n').map_or("", |(_, rest)| rest)))
        }
    }
}

/// One of the notebook's views of text. A line in capitals is the title of a section there.
fn sections(visit: &Visit<'_>, tree: &Tree, text: &str) -> Markup {
    let is_title =
        |line: &str| line.chars().all(|char| char.is_ascii_uppercase() || " ,".contains(char));
    let linked = |line: &str| match line.split_once(' ') {
        Some((label, rest)) if tree.nodes().any(|node| node.label == label) => {
            html! { a href=(visit.link(&Address::of_record(&tree.overview.name, label))) { (label) } " " (rest) }
        }
        _ => html! { (line) },
    };
    html! {
        @for line in text.lines().filter(|line| !line.trim().is_empty()) {
            @if is_title(line) { h4 { (line) } } @else { p.line.indented[line.starts_with(' ')] { (linked(line.trim_start())) } }
        }
    }
}
