//! One conversation, a page of turns at a time.

use std::ops::Range;

use maud::{Markup, html};

use super::conversations::title_of;
use super::turns::{self, Output};
use crate::integrations::web::address::{Address, TURNS_OF_PAGE};
use crate::integrations::web::diff::Diff;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, badge, command, message, moment_of, number, visible};
use crate::integrations::web::visit::Visit;
use crate::memory::call::within_project;
use crate::memory::details::TodoStatus;
use crate::memory::selection::Selection;
use crate::memory::sessions::SessionId;
use crate::memory::show::{ShowRequest, Shown};
use crate::memory::{Error, Result};
use crate::wording::plural::counted;

/// So many turns past its page are read too, for the results of the page's last calls.
const TURNS_AHEAD: usize = 30;
/// So many changed files are named, the latest first.
const MOST_FILES: usize = 40;

fn show(visit: &Visit<'_>, id: &str, turns: Range<usize>) -> Result<Option<Shown>> {
    let selection = Selection { project: visit.viewer.project.clone(), agent: None };
    let request =
        ShowRequest { session: id.into(), selection, turns, last: None, most: usize::MAX };
    match visit.memory.show(&request, visit) {
        Err(Error::NoSuchSession { .. } | Error::AmbiguousSession { .. }) => Ok(None),
        shown => shown.map(Some),
    }
}

/// Names what is wrong with the files of the conversation `id`, if anything is.
fn damage(visit: &Visit<'_>, id: &SessionId) -> Option<Markup> {
    let error = visit.memory.check_session(id).err()?;
    Some(html! {
        p.notice.danger { b { "This conversation is damaged. " } (message(&(visit.viewer.word_error)(&error))) }
    })
}

pub(in crate::integrations::web) fn page_with(
    visit: &Visit<'_>,
    id: &str,
    address: &Address,
    output: Output,
) -> Result<Option<Page>> {
    let own = address.page() * TURNS_OF_PAGE..(address.page() + 1) * TURNS_OF_PAGE;
    let Some(shown) = show(visit, id, own.start..own.end + TURNS_AHEAD)? else {
        return Ok(unreadable(visit, id));
    };
    let session = &shown.session;
    if shown.turns.is_empty() {
        return Ok(None);
    }
    let pages = session.turns.div_ceil(TURNS_OF_PAGE);
    let body = html! {
        h1 { (title_of(session)) }
        p.meta.lead {
            (parts::agent(visit, &session.agent))
            @if let Some(path) = &session.project {
                span { a href=(visit.link(&Address::default().with("project", path))) { (parts::project(Some(path))) } }
            }
            @if let Some(branch) = &session.branch { span.branch { (branch) } }
            span { (moment_of(session.first)) }
            span { (counted(session.turns as u64, "turn")) }
        }
        @if let Some(damage) = damage(visit, &session.session_id()) { (damage) }
        div.columns.conversation {
            div.turns {
                h2.unseen { "Turns" }
                (parts::pager(visit, address, pages, "Pages, before the turns"))
                (turns::render(visit, &shown, own, output))
                (parts::pager(visit, address, pages, "Pages, after the turns"))
            }
            div.beside { (beside(visit, &shown)) }
        }
    };
    Ok(Some(Page { title: title_of(session).into(), body }))
}

/// The page of a conversation that is stored, and of which nothing can be read.
fn unreadable(visit: &Visit<'_>, id: &str) -> Option<Page> {
    let id = SessionId::parse(id)?;
    let damage = damage(visit, &id)?;
    // This page says what the notice at its top would.
    visit.take_notices();
    let body = html! {
        h1 { "Conversation " (id.key) }
        p.meta.lead { (parts::agent(visit, &id.agent)) }
        (damage)
        p { a.button href=(visit.link(&Address::of(&["conversations"]))) { "Go to the other conversations" } }
    };
    Some(Page { title: "A damaged conversation".into(), body })
}

fn beside(visit: &Visit<'_>, shown: &Shown) -> Markup {
    let Shown { session, details, .. } = shown;
    let project = session.project.as_deref();
    html! {
        @if let Some(line) = visit.memory.resume_line(session, details) {
            section.card { h2 { "Resume it" } (command(&line)) }
        }
        section.card {
            h2 { "Files changed" }
            @if details.changed.is_empty() { p.meta { "None, as far as its calls tell." } }
            ul.files {
                @for path in details.changed.iter().take(MOST_FILES) {
                    li { a href=(visit.link(&Address::of_file(path, project))) { (within_project(path, project)) } }
                }
                @if let Some(more @ 1..) = details.changed.len().checked_sub(MOST_FILES) {
                    li { "and " (number(more)) " more" }
                }
            }
        }
        @if !details.todos.is_empty() {
            section.card {
                h2 { "Its last list of things to do" }
                ul.todos {
                    @for todo in &details.todos {
                        @let tone = if todo.status == TodoStatus::Done { "good" } else { "open" };
                        li { (badge(tone, todo.status.name())) " " (visible(&todo.text)) }
                    }
                }
            }
        }
    }
}

/// One turn as it is stored, or as its diff, however long it is.
pub(super) fn whole_turn(visit: &Visit<'_>, id: &str, turn: &str) -> Result<Option<Page>> {
    let Ok(turn) = turn.parse::<u32>().map(|turn| turn as usize) else { return Ok(None) };
    let Some(Shown { session, turns, .. }) = show(visit, id, turn..turn + 1)? else {
        return Ok(None);
    };
    let title = format!("Turn {turn} of {}", title_of(&session));
    let back = visit.link(&Address::of_turn(&session.session_id(), turn));
    Ok(turns.first().map(|turn| {
        let body = html! {
            h1 { (title) }
            p.lead { a href=(back) { "Back to the conversation" } }
            @match turn.call.as_ref().and_then(|call| Diff::of(&call.tool, &turn.text)) {
                Some(diff) if !diff.is_empty() => div.call { (diff) },
                _ => pre.card { (visible(&turn.text)) },
            }
        };
        Page { title, body }
    }))
}
