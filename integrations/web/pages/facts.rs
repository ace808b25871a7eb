//! The facts, each with its history.

use jiff::Timestamp;
use maud::{Markup, html};

use crate::bank::names;
use crate::integrations::web::address::Address;
use crate::integrations::web::frame::Page;
use crate::integrations::web::parts::{self, badge, message, moment, nothing, visible};
use crate::integrations::web::visit::Visit;
use crate::memory::facts::{Author, Fact, FactHistory, Status};
use crate::memory::{PROGRAM, Result, time};
use crate::wording::plural::counted;

const FACTS_OF_PAGE: usize = 100;

/// It does not give the key away, which may hold a secret.
fn anchor_of(fact: &Fact) -> String {
    format!("fact-{}", names::hashed(format!("{}\0{}", fact.project, fact.key).as_bytes()))
}

/// The parameter finds its page, whichever that is by then. A file has them all on one.
pub(super) fn address_of(fact: &Fact) -> Address {
    Address::of(&["facts"]).with("fact", &anchor_of(fact)).at(anchor_of(fact))
}

pub(super) fn page(visit: &Visit<'_>, address: &Address) -> Result<Page> {
    let now = time::now();
    let mut all =
        visit.memory.fact_histories(&visit.viewer.owner, visit.project(address).as_ref(), visit)?;
    // What needs a person comes first, and what no longer holds last.
    all.sort_by_key(|history| match history.holding.status(now) {
        Status::Conflict => 0,
        Status::Recheck => 1,
        Status::Retired => 3,
        _ => 2,
    });
    let on_page = if visit.is_file() { all.len().max(1) } else { FACTS_OF_PAGE };
    let wanted =
        address.get("fact").and_then(|id| all.iter().position(|it| anchor_of(&it.holding) == id));
    let page = wanted.map_or(address.page(), |position| position / on_page);
    let address = &address.clone().with("fact", "").on_page(page);

    let body = html! {
        (parts::heading("Facts", "What holds now, who said so, and until when. Each new conversation is told those of its project."))
        @if !visit.is_file() { (parts::form(visit, "facts", parts::project_menu(visit, address, Some("All projects")))) }
        div #results {
            @if all.is_empty() {
                (nothing(&format!("there is none yet; `{PROGRAM} fact set KEY VALUE --source=TEXT` records one")))
            } @else {
                p.count role="status" { (counted(all.len() as u64, "fact")) }
                ol.rows.card.facts {
                    @for history in all.iter().skip(page * on_page).take(on_page) { (row(visit, history, now)) }
                }
                (parts::pager(visit, address, all.len().div_ceil(on_page), "Pages"))
            }
        }
    };
    Ok(Page { title: "Facts".into(), body })
}

fn row(visit: &Visit<'_>, history: &FactHistory, now: Timestamp) -> Markup {
    let link = visit.link(&address_of(&history.holding));
    let fact = history.holding.clone().masked();
    let status = fact.status(now);
    let (tone, word) = match status {
        Status::Current => ("good", "current"),
        Status::Unaudited => ("open", "unaudited"),
        Status::Recheck => ("doubt", "expired: recheck"),
        Status::Conflict => ("bad", "conflict"),
        Status::Retired | Status::Missing => ("plain", "retired"),
    };
    html! {
        li #(anchor_of(&history.holding)) data-find=[visit.is_file().then_some(&link)] {
            a.title.code href=(link) { (visible(&fact.key)) }
            span.aside.meta {
                @if fact.is_everywhere() { span { "all projects" } } @else { (parts::project(Some(&fact.project))) }
                (badge(tone, word))
            }
            @match status {
                Status::Conflict => (conflict(&fact)),
                Status::Recheck => {
                    p.excerpt.lapsed { "It was " q { (visible(&fact.value)) } ". Ask the source again." }
                    (provenance(&fact))
                },
                _ => (revision(&fact)),
            }
            @if history.revisions.len() > 1 {
                details.history {
                    summary { "History: " (counted(history.revisions.len() as u64, "revision")) }
                    ol.revisions { @for fact in history.revisions.iter().rev() { li { (revision(&fact.clone().masked())) } } }
                }
            }
        }
    }
}

fn conflict(fact: &Fact) -> Markup {
    let advice = format!("`{PROGRAM} fact set` with `--expect={}` settles it", fact.revision);
    html! {
        p.excerpt.lapsed { "It was revised differently in two places. " (message(&advice)) }
        ol.revisions { @for side in &fact.sides { li { (revision(side)) } } }
    }
}

fn revision(fact: &Fact) -> Markup {
    html! {
        @if !fact.is_retired {
            p.excerpt.value { (visible(&fact.value)) }
        } @else if fact.by.is_empty() {
            p.excerpt.lapsed { "It no longer holds." }
        } @else {
            p.excerpt.lapsed { "It is replaced by " code { (visible(&fact.by)) } "." }
        }
        (provenance(fact))
    }
}

fn provenance(fact: &Fact) -> Markup {
    html! {
        p.meta {
            span { "Source: " (visible(&fact.source)) }
            span { "since " (moment(fact.since)) }
            @match fact.until {
                Some(until) => span { "until " (moment(until)) },
                None if fact.is_retired => {},
                None => span { "never expires" },
            }
            span { "revision " (fact.revision) }
            @if fact.writer == Author::Model { span { "written by the model" } }
        }
    }
}
