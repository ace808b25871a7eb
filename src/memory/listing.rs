//! Listing conversations.

use super::index::{Entry, Index, Watcher};
use super::selection::Selection;
use super::time::{self, When};
use super::{Memory, Result};

/// The default lists every conversation.
#[derive(Default)]
pub(crate) struct ListRequest {
    pub(crate) selection: Selection,
    /// A conversation is listed if any of its turns falls within these.
    pub(crate) since: Option<When>,
    pub(crate) until: Option<When>,
    pub(crate) limit: Option<usize>,
}

pub(crate) struct ListedSession {
    pub(crate) session: Entry,
    pub(crate) first_prompt: Option<String>,
}

impl Memory {
    /// The conversations that were active last come first. One in which nothing was said, such as
    /// a file that only holds titles, is not listed.
    pub(crate) fn list_sessions(
        &self,
        request: &ListRequest,
        watcher: &dyn Watcher,
    ) -> Result<Vec<ListedSession>> {
        let times = time::between(request.since, request.until);
        Index::query(self, watcher, |index| {
            let mut listed = Vec::new();
            for session in index.selected(&request.selection)? {
                if Some(listed.len()) == request.limit {
                    break;
                }
                let spans_them = session.first <= *times.end() && session.last >= *times.start();
                // One that was left on Monday and resumed on Wednesday is no work of Tuesday's.
                let was_active = times.contains(&session.last)
                    || (spans_them && index.was_active(session.id, &times)?);
                if session.has_speech && was_active {
                    let first_prompt = index.first_prompt(session.id)?.map(|turn| turn.text);
                    listed.push(ListedSession { session, first_prompt });
                }
            }
            Ok(listed)
        })
    }
}
