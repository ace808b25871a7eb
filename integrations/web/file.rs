//! All the pages in one file. Each is a template, which the file's script shows when its address is
//! in the fragment.

use maud::{Markup, PreEscaped, html};

use super::Viewer;
use super::address::{Address, TURNS_OF_PAGE};
use super::frame::{self, Page};
use super::pages::{self, Output};
use super::visit::{Medium, Visit};
use crate::memory::Result;
use crate::memory::index::Entry;
use crate::memory::listing::ListRequest;
use crate::memory::selection::Selection;

/// A browser opens a file of this size in a few seconds.
pub(crate) const MOST_CONVERSATION_BYTES: usize = 30_000_000;

/// What a file holds.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) conversations: usize,
    /// How many older ones did not fit.
    pub(crate) conversations_left_out: usize,
    pub(crate) is_output_left_out: bool,
    pub(crate) facts: usize,
    pub(crate) notebook_projects: usize,
    /// What could not be read, and so is not in it.
    pub(crate) notices: Vec<String>,
}

/// The templates so far.
#[derive(Default)]
struct Templates(String);

impl Templates {
    fn add(&mut self, address: &Address, page: &Page) {
        self.push(html! { template data-address=(address.to_string()) data-title=(page.title) { (page.body) } });
    }

    /// Adds the page at `address`, if there is one. One that fails says why, as on the server.
    fn add_page_at(&mut self, visit: &Visit<'_>, address: &Address) {
        match pages::at(visit, address) {
            Ok(Some(page)) => self.add(address, &page),
            Ok(None) => {}
            Err(error) => {
                let message = (visit.viewer.word_error)(&error);
                self.add(address, &pages::failure(Medium::File, &message));
                visit.note(message);
            }
        }
    }

    fn push(&mut self, markup: Markup) {
        self.0.push_str(&markup.0);
    }
}

pub(crate) fn render_file(viewer: &Viewer) -> Result<(String, Contents)> {
    let visit = Visit::begin(viewer, Medium::File)?;
    let selection = Selection { project: viewer.project.clone(), agent: None };
    let listed =
        visit.memory.list_sessions(&ListRequest { selection, ..ListRequest::default() }, &visit)?;
    let sessions = Vec::from_iter(listed.into_iter().map(|listed| listed.session));

    let mut contents = Contents::default();
    let (mut templates, mut held) = conversations(&visit, &sessions, Output::Whole)?;
    if held < sessions.len() {
        contents.is_output_left_out = true;
        (templates, held) = conversations(&visit, &sessions, Output::LeftOut)?;
    }
    contents.conversations = held;
    contents.conversations_left_out = sessions.len() - held;
    templates.add(&Address::of(&["conversations"]), &pages::list_of(&visit, &sessions[..held]));

    for address in other_addresses(&visit)? {
        templates.add_page_at(&visit, &address);
    }
    contents.facts = visit
        .memory
        .fact_histories(&viewer.owner, viewer.project.as_ref(), &visit)
        .map_or(0, |it| it.len());
    // If the notebook cannot be read, its first page has said so.
    for overview in visit.memory.notebook_overviews(viewer.project.as_ref()).unwrap_or_default() {
        templates.add_page_at(&visit, &Address::of(&["notebook", &overview.name]));
        templates.push(pages::panes_of(&visit, &overview.name)?);
        contents.notebook_projects += 1;
    }

    templates.add(&Address::of(&["unknown"]), &pages::not_found(Medium::File));
    templates.push(html! { template #about { (pages::about_file(&contents)) } });
    contents.notices = visit.take_notices().into_iter().map(|notice| notice.text).collect();
    Ok((frame::of_file(PreEscaped(templates.0)).into_string(), contents))
}

/// The pages of as many of the first `sessions` as fit, and how many those are.
fn conversations(
    visit: &Visit<'_>,
    sessions: &[Entry],
    output: Output,
) -> Result<(Templates, usize)> {
    let mut templates = Templates::default();
    for (held, session) in sessions.iter().enumerate() {
        let (id, length_before) = (session.session_id(), templates.0.len());
        for page in 0..session.turns.div_ceil(TURNS_OF_PAGE) {
            let address = Address::of_conversation(&id).on_page(page);
            if let Some(page) = pages::conversation(visit, &id.to_string(), &address, output)? {
                templates.add(&address, &page);
            }
            if templates.0.len() > MOST_CONVERSATION_BYTES {
                templates.0.truncate(length_before);
                return Ok((templates, held));
            }
        }
    }
    Ok((templates, sessions.len()))
}

fn other_addresses(visit: &Visit<'_>) -> Result<Vec<Address>> {
    let sections = ["", "search", "files", "facts", "notebook", "context"];
    let mut addresses = Vec::from(sections.map(|section| Address::of(&[section])));
    for project in visit.projects() {
        addresses.extend(
            ["", "files", "facts", "notebook", "context"]
                .map(|it| Address::of(&[it]).with("project", &project.path)),
        );
    }
    for file in pages::changed_files(visit, &Address::default())? {
        addresses.push(Address::of_file(&file.path, file.project.as_deref()));
    }
    Ok(addresses)
}
