//! One file for each page, and the page that each address leads to.

mod activity;
mod context;
mod conversation;
mod conversations;
mod facts;
mod files;
mod notebook;
mod overview;
mod record;
mod search;
mod tree;
mod turns;

use maud::html;

pub(super) use conversation::page_with as conversation;
pub(super) use conversations::list_of;
pub(super) use files::changed_files;
pub(super) use notebook::panes_of;
pub(super) use overview::about_file;
pub(super) use turns::Output;

use super::address::Address;
use super::frame::Page;
use super::parts::message;
use super::visit::{Medium, Visit};
use crate::memory::Result;

/// It gives `None` if the address names nothing.
pub(super) fn at(visit: &Visit<'_>, address: &Address) -> Result<Option<Page>> {
    match address.segments()[..] {
        [] | [""] => overview::page(visit, address).map(Some),
        ["tokens"] => overview::tokens_page(visit, address).map(Some),
        ["health"] => Ok(Some(overview::health_page(visit))),
        ["conversations"] => conversations::page(visit, address).map(Some),
        ["conversations", id] => conversation::page_with(visit, id, address, Output::Cut),
        ["conversations", id, turn] => conversation::whole_turn(visit, id, turn),
        ["search"] => search::page(visit, address).map(Some),
        ["files"] => files::page(visit, address).map(Some),
        ["facts"] => facts::page(visit, address).map(Some),
        ["notebook"] => notebook::list(visit, address).map(Some),
        ["notebook", project] => notebook::page(visit, project, address),
        ["context"] => context::page(visit, address).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn not_found(medium: Medium<'_>) -> Page {
    let why = match medium {
        Medium::Server(_) => "What it named may have been forgotten, or it may be mistyped.",
        Medium::File => "This file does not hold what it names.",
    };
    dead_end(medium, "Nothing is at this address", why)
}

pub(super) fn failure(medium: Medium<'_>, why: &str) -> Page {
    dead_end(medium, "This page cannot be shown", why)
}

fn dead_end(medium: Medium<'_>, title: &str, why: &str) -> Page {
    let body = html! {
        div.empty {
            h1 { (title) }
            p { (message(why)) }
            p { a.button href=(medium.link(&Address::default())) { "Go to the overview" } }
        }
    };
    Page { title: title.into(), body }
}
