//! Gathering what the events say of the conversation as a whole.

use foldhash::HashMap;

use crate::memory::details::Response;
use crate::memory::event::{Runner, Title};

#[derive(Default)]
pub(super) struct About {
    /// The latest.
    pub(super) branch: Option<String>,
    /// The first.
    pub(super) folder: Option<String>,
    pub(super) runner: Option<Runner>,
    pub(super) titles: Vec<Title>,
    /// The times of the compactions.
    pub(super) compacted_at: Vec<i64>,
    pub(super) responses: Vec<Response>,
    /// The position of each among `responses`, by its id.
    positions: HashMap<u64, usize>,
}

impl About {
    /// An agent may note a response before its counts are final, and they only grow.
    pub(super) fn add_response(&mut self, response: Response) {
        let position = *self.positions.entry(response.id).or_insert(self.responses.len());
        match self.responses.get_mut(position) {
            Some(known) => known.tokens = known.tokens.combined(response.tokens, u64::max),
            None => self.responses.push(response),
        }
    }

    /// The latest title of the best kind, among those that describe this conversation.
    pub(super) fn title(&self, has_record: impl Fn(u64) -> bool) -> Option<String> {
        let own = self.titles.iter().filter(|title| title.of_record.is_none_or(&has_record));
        let named = own.filter(|title| !title.text.trim().is_empty());
        named.max_by_key(|title| title.kind).map(|title| title.text.clone())
    }
}
