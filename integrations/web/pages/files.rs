//! The files that were changed lately, and for one file, who changed it and why.

use maud::{Markup, html};

use super::conversations::title_of;
use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, badge, moment_of, nothing, number};
use crate::integrations::web::visit::Visit;
use crate::memory::Result;
use crate::memory::call::within_project;
use crate::memory::work::blame::{BlameRequest, Touch};
use crate::memory::work::changed::ChangedFile;
use crate::memory::work::paths;
use crate::wording::plural::counted;

/// The list has the files of so many of the latest conversations, and at most so many files. That in
/// a single file is longer, since no other file can be asked for there.
const SERVED: (usize, usize) = (100, 150);
const IN_FILE: (usize, usize) = (1000, 3000);
const MOST_CONVERSATIONS: usize = 40;
/// So many of the paths that fit are named for one conversation.
const MOST_PATHS: usize = 3;

pub(in crate::integrations::web) fn changed_files(
    visit: &Visit<'_>,
    address: &Address,
) -> Result<Vec<ChangedFile>> {
    let (sessions, most) = if visit.is_file() { IN_FILE } else { SERVED };
    let mut files = visit.memory.changed_files(&visit.selection(address), sessions, visit)?;
    files.truncate(most);
    Ok(files)
}

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let path = address.get("path").map(str::trim).filter(|path| !path.is_empty());
    let results = match path {
        Some(path) => history(visit, address, path)?,
        None => latest(visit, &changed_files(visit, address)?),
    };
    let fields = html! {
        label.grows {
            span { "A file or a folder" }
            input type="search" name="path" value=[path] placeholder="src/db.rs" autocomplete="off";
        }
        (parts::project_menu(visit, address, Some("All projects")))
    };
    let body = html! {
        (parts::heading("Files", "Which conversations changed a file, and why."))
        @if !visit.is_file() { (parts::form(visit, "files", fields)) }
        div #results { (results) }
    };
    Ok(Page { title: path.map_or("Files", parts::project_name).into(), body })
}

fn latest(visit: &Visit<'_>, files: &[ChangedFile]) -> Markup {
    if files.is_empty() {
        return nothing("none of the latest conversations has changed a file");
    }
    html! {
        h2 { "Changed lately" }
        ol.rows.card.tight {
            @for ChangedFile { path, project, last, sessions } in files {
                li {
                    a.title.code href=(visit.link(&Address::of_file(path, project.as_deref()))) {
                        (within_project(path, project.as_deref()))
                    }
                    span.aside.meta {
                        @if *sessions > 1 { span { (counted(*sessions as u64, "conversation")) } }
                        (parts::project(project.as_deref()))
                        (moment_of(*last))
                    }
                }
            }
        }
    }
}

fn history(visit: &Visit<'_>, address: &Address, path: &str) -> Result<Markup> {
    let selection = visit.selection(address);
    let project = selection.project.as_ref().map(|project| project.path().to_owned());
    let request = BlameRequest {
        path: path.into(),
        // Without a project, a relative path is only the end of one.
        folder: project.as_deref().unwrap_or("/").into(),
        with_reads: false,
        selection,
        limit: MOST_CONVERSATIONS,
    };
    let blame = visit.memory.blame(&request, visit)?;
    Ok(html! {
        h2.code { (within_project(path, project.as_deref())) }
        p.count role="status" {
            "Changed in " (counted((blame.touches.len() + blame.left_out) as u64, "conversation"))
            @if blame.readers > 0 { ", and only read in " (number(blame.readers)) }
            @if blame.left_out > 0 { ". These are the latest " (blame.touches.len()) }
        }
        @if !blame.touches.is_empty() {
            ol.rows.card { @for touch in &blame.touches { (row(visit, touch, path)) } }
        }
        @if !blame.similar.is_empty() {
            h3 { "Files with a similar name" }
            ul.files {
                @for similar in &blame.similar {
                    li { a href=(visit.link(&Address::of_file(similar, project.as_deref()))) { (similar) } }
                }
            }
        }
    })
}

fn row(visit: &Visit<'_>, touch: &Touch, asked_path: &str) -> Markup {
    let Touch { session, story, files, .. } = touch;
    html! {
        li {
            a.title href=(visit.link(&Address::of_turn(&session.session_id(), touch.turn))) { (title_of(session)) }
            span.aside { (moment_of(touch.time)) }
            dl.story {
                @if let Some(asked) = &story.asked { dt { "Asked" } dd { (asked) } }
                @if let Some(ended) = &story.ended { dt { "Ended" } dd { (ended) } }
            }
            p.meta {
                (parts::agent(visit, &session.agent))
                (parts::project(session.project.as_deref()))
                span { (counted(touch.count as u64, "change")) }
                @if files != &[asked_path] {
                    span.code { (paths::listed(files, session.project.as_deref(), MOST_PATHS)) }
                }
                @if touch.is_abandoned { (badge("plain", "rewound")) }
            }
        }
    }
}
