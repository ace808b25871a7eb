//! The document around a page: its head, its navigation, and the policy that keeps it inert.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::address::Address;
use super::parts::message;
use super::visit::{Medium, Notice};
use crate::memory::PROGRAM;

const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/lists.css"),
    include_str!("assets/conversation.css"),
    include_str!("assets/notebook.css"),
);
const SERVER_SCRIPT: &str =
    concat!(include_str!("assets/common.js"), include_str!("assets/server.js"));
const FILE_SCRIPT: &str = concat!(include_str!("assets/common.js"), include_str!("assets/file.js"));
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Crect width='16' height='16' rx='4' fill='%230f766e'/%3E\
    %3Cpath d='M4 5h8M4 8h8M4 11h5' stroke='white' stroke-width='1.5' stroke-linecap='round'/%3E%3C/svg%3E";
/// A page names so many of the things that were left out. `verify` names them all.
const MOST_NOTICES: usize = 5;

/// The first segment of each section's address, with its name.
const SECTIONS: [(&str, &str); 7] = [
    ("", "Overview"),
    ("conversations", "Conversations"),
    ("search", "Search"),
    ("files", "Files"),
    ("facts", "Facts"),
    ("notebook", "Notebook"),
    ("context", "Context"),
];

pub(super) struct Page {
    pub(super) title: String,
    pub(super) body: Markup,
}

/// Only the style and the script of this program may apply, and they may ask only the server.
fn policy(script: &str, own_origin: &str) -> String {
    let hash = |text: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src {}; script-src {}; img-src data:; base-uri 'none'; \
         connect-src {own_origin}; form-action {own_origin}",
        hash(STYLE),
        hash(script),
    )
}

pub(super) static SERVER_POLICY: LazyLock<String> =
    LazyLock::new(|| policy(SERVER_SCRIPT, "'self'") + "; frame-ancestors 'none'");

/// The document of one page, as the server gives it.
pub(super) fn served(
    medium: Medium<'_>,
    address: &Address,
    page: &Page,
    notices: &[Notice],
) -> Markup {
    let more = notices.len().saturating_sub(MOST_NOTICES);
    let main = html! {
        @for notice in notices.iter().take(MOST_NOTICES) {
            p.notice.warning {
                (message(&notice.text))
                @if let Some(id) = &notice.session {
                    " " a href=(medium.link(&Address::of_conversation(id))) { "Open it" }
                }
            }
        }
        @if more > 0 {
            p.notice.warning { (message(&format!("{more} more are left out; `{PROGRAM} verify` names them all"))) }
        }
        (page.body)
    };
    document(medium, address, &page.title, main, html! {})
}

/// The document of the single file, whose script shows one of the `templates` at a time.
pub(super) fn of_file(templates: Markup) -> Markup {
    let main = html! { noscript { p.notice { "This file needs JavaScript to turn its pages." } } };
    document(Medium::File, &Address::default(), "Overview", main, templates)
}

fn document(
    medium: Medium<'_>,
    address: &Address,
    title: &str,
    main: Markup,
    rest: Markup,
) -> Markup {
    let is_file = matches!(medium, Medium::File);
    let current = address.segments().first().copied().unwrap_or_default();
    // The project that has been chosen holds from section to section.
    let project = address.get("project").unwrap_or_default();
    let link = |section| medium.link(&Address::of(&[section]).with("project", project));
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                @if is_file { meta http-equiv="Content-Security-Policy" content=(policy(FILE_SCRIPT, "'none'")); }
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="referrer" content="no-referrer";
                meta http-equiv="x-dns-prefetch-control" content="off";
                title { (title) " · " (PROGRAM) }
                link rel="icon" href=(ICON);
                style { (PreEscaped(STYLE)) }
            }
            body {
                header.top {
                    a.skip href="#main" { "Skip to the page" }
                    a.brand href=(medium.link(&Address::default())) { img src=(ICON) alt=""; (PROGRAM) }
                    nav aria-label="Sections" {
                        @for (section, name) in SECTIONS {
                            a href=(link(section)) data-section=(section)
                                aria-current=[(section == current).then_some("page")] {
                                (name)
                                @if section == "search" { kbd aria-hidden="true" { "/" } }
                            }
                        }
                    }
                }
                main #main tabindex="-1" { (main) }
                (rest)
                script { (PreEscaped(if is_file { FILE_SCRIPT } else { SERVER_SCRIPT })) }
            }
        }
    }
}
